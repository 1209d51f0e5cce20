package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// callHandler serves the routes that call a tool.
type callHandler struct {
	pipeline    *gateway.Pipeline
	protocols   *protocol.Set
	getCatalog  func() *tools.Catalog
	toolNames   *gateway.CatalogCache[string]
	bodies      bodyReader
	errorMapper *errorMapper
}

// callByPath serves POST /tools/{name}/call, whose body is the arguments and whose response is the raw output.
func (h *callHandler) callByPath(c echo.Context) error {
	offered, err := decodePayment(c, h.protocols)
	if err != nil {
		return err
	}
	return h.callNamedTool(c, offered)
}

// probePrice serves the GET or HEAD with which directories ask for a challenge. It never runs a tool.
func (h *callHandler) probePrice(c echo.Context) error {
	offered, err := decodePayment(c, h.protocols)
	if err != nil {
		return err
	}
	tool, found := h.getCatalog().Find(tools.Name(c.Param("name")))
	if found && tool.Price == 0 || offered.IsPresent() && !offered.IsReusable {
		c.Response().Header().Set(echo.HeaderAllow, http.MethodPost)
		return newAPIError(http.StatusMethodNotAllowed, "Call a tool with POST")
	}
	return h.callNamedTool(c, protocol.Payment{})
}

func (h *callHandler) callNamedTool(c echo.Context, offered protocol.Payment) error {
	arguments, err := h.bodies.readBody(c)
	if err != nil {
		return err
	}
	call := gateway.Call{
		Tool: tools.Name(c.Param("name")), Arguments: arguments, RequestErrors: checkNoQuery(c.Request()),
		OpenStream: func(paid *audit.Payment) tools.Stream { return &eventStream{c: c, offered: offered, paid: paid} },
	}
	response, err := h.callTool(c, call, offered)
	switch hasStreamed := c.Response().Committed; {
	case errors.Is(err, gateway.ErrUnknownTool):
		return newToolNotFoundError(call.Tool)
	case err != nil && hasStreamed:
		return writeErrorEvent(c, h.errorMapper.toAPIError(err))
	case err != nil:
		return err
	case hasStreamed && response.StreamedBytes < len(response.Body):
		return call.OpenStream(nil).Send(response.Body[response.StreamedBytes:])
	case hasStreamed:
		return nil
	}
	return writeRawOutput(c, response.Result)
}

func newToolNotFoundError(name tools.Name) error {
	return newAPIError(http.StatusNotFound, "Tool '%.64s' not found", name)
}

func writeRawOutput(c echo.Context, output audit.Result) error {
	// The output is untrusted, so a browser must not run it in the gateway's origin.
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "sandbox")
	return c.Blob(http.StatusOK, cmp.Or(output.ContentType, echo.MIMEOctetStream), output.Body)
}

// callByBody serves POST /v1/tools/call, whose body names the tool and whose response wraps the output.
func (h *callHandler) callByBody(c echo.Context) error {
	body, err := h.bodies.readBody(c)
	if err != nil {
		return err
	}
	call, err := parseEnvelope(body)
	if err != nil {
		return newAPIError(http.StatusBadRequest, `The body must be {"tool_name": "…", "arguments": {…}}: %v`, err)
	}
	call.RequestErrors = append(call.RequestErrors, checkNoQuery(c.Request())...)
	offered, err := decodePayment(c, h.protocols)
	if err != nil {
		return err
	}
	response, err := h.callTool(c, call, offered)
	if errors.Is(err, gateway.ErrUnknownTool) {
		names, _ := h.toolNames.Get()
		return newAPIError(http.StatusNotFound, "Unknown tool: '%.64s'. Available: %s", call.Tool, names)
	} else if err != nil {
		return err
	}
	if err := membudget.ReserveResult(c.Request().Context(), estimateEnvelopeBytes(response.Result)); err != nil {
		return describeMemoryError(err)
	}
	wrapped, err := wrapOutput(call.Tool, response.Result)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, append(wrapped, '\n'))
}

// callTool runs the pipeline and sets the payment's headers. It returns a failed run as an error.
func (h *callHandler) callTool(c echo.Context, call gateway.Call, offered protocol.Payment) (gateway.Response, error) {
	call.Payment, call.ClientAddress = offered.Payment, getClientAddress(c)
	response, err := h.pipeline.CallTool(c.Request().Context(), call)
	if err != nil {
		return response, setErrorReceipt(c, offered, err)
	}
	if response.Charge != nil {
		expectDelivery(c.Request().Context(), response.Charge)
		if err := setPaymentHeaders(c, offered, &response.Charge.Payment); err != nil {
			return response, err
		}
	}
	return response, response.CheckRun(call.Tool)
}

// checkNoQuery rejects a query string. The tool would never see it, so the caller would pay for a call that it did not intend.
func checkNoQuery(request *http.Request) tools.ValidationErrors {
	if request.URL.RawQuery == "" {
		return nil
	}
	location := []any{"query"}
	if query := request.URL.Query(); len(query) > 0 {
		location = append(location, fmt.Sprintf("%.64s", slices.Min(slices.Collect(maps.Keys(query)))))
	}
	return tools.ValidationErrors{{Loc: location, Msg: "Arguments go in the JSON body, not in the query string", Type: "extra_forbidden"}}
}

func formatToolNames(catalog *tools.Catalog) (string, error) {
	const maxNameCount = 50
	var names []string
	for _, tool := range catalog.All() {
		if len(names) == maxNameCount {
			names = append(names, "...")
			break
		}
		names = append(names, string(tool.Name))
	}
	return strings.Join(names, ", "), nil
}
