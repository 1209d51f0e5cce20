package httpapi

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/tollgate/tollgate/gateway/mcpcancel"
	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools/membudget"
)

// mcpHandler serves /mcp. It keeps no sessions, so any replica serves any request.
type mcpHandler struct {
	sdkHandler    http.Handler
	bodies        bodyReader
	cancellations *mcpcancel.Registry
	log           *slog.Logger
	// outageLog keeps a Redis outage from flooding the log.
	outageLog rate.Sometimes
}

func newMCPHandler(config Config, protocols *protocol.Set, bodies bodyReader, mapper *errorMapper) *mcpHandler {
	backend := mcpserver.NewPipelineBackend(config.Pipeline, protocols, config.GetCatalog, func(err error) mcpserver.ErrorResponse {
		response := mapper.toAPIError(err)
		return mcpserver.ErrorResponse{Status: response.Status, Body: response.Body, RetryAfterSeconds: response.getRetryAfterSeconds()}
	})
	server := mcpserver.NewServer(backend, mcpserver.GatewayInstructions, config.Log)
	sdkHandler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: config.MaxBodyBytes,
		// The protection would reject a reverse proxy on the same host, and network access to this API grants no privilege.
		DisableLocalhostProtection: true,
	})
	return &mcpHandler{sdkHandler: sdkHandler, bodies: bodies, cancellations: config.MCPCancellations, log: config.Log, outageLog: rate.Sometimes{Interval: time.Second}}
}

// serveMessage serves one JSON-RPC message. The SDK returns only after its tool handler, so a shutdown waits for a paid call.
func (h *mcpHandler) serveMessage(c echo.Context) error {
	body, err := h.readMessage(c)
	if err != nil {
		return err
	}
	// A batch would count once against the per-IP limit, however many calls it held.
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return newAPIError(http.StatusBadRequest, "Send one JSON-RPC message in each request, not a batch")
	}
	registration := h.trackCancellation(c, body)
	ctx := c.Request().Context()
	response := &mcpResponseWriter{ResponseWriter: c.Response(), ctx: ctx, registration: registration}
	defer response.finish()
	request := c.Request().WithContext(mcpserver.WithCaller(mcpserver.Caller{
		Context: ctx, Header: c.Request().Header, Address: getClientAddress(c),
		ExpectDelivery: func(charge *payment.ChargeResult) { expectDelivery(ctx, charge) },
	}))
	request.Body = io.NopCloser(bytes.NewReader(body))
	// The SDK sets a weaker Cache-Control.
	c.Response().Before(func() { c.Response().Header().Set(echo.HeaderCacheControl, "no-store") })
	h.sdkHandler.ServeHTTP(response, request)
	return nil
}

// readMessage reads the body, and reserves memory for the SDK's decoded form of it.
func (h *mcpHandler) readMessage(c echo.Context) ([]byte, error) {
	body, err := h.bodies.readBodyWithCopies(c, mcpserver.RequestCopyCount)
	if err != nil {
		return nil, err
	}
	parsedBytes, err := mcpserver.EstimateRequestBytes(body)
	if errors.Is(err, mcpserver.ErrTooManyTokens) {
		return nil, tooLarge.withDetail(err.Error())
	} else if err != nil {
		return nil, newAPIError(http.StatusBadRequest, "The body is not valid JSON: %.200s", err.Error())
	}
	ctx := c.Request().Context()
	if err := membudget.FromContext(ctx).ReserveRequest(ctx, parsedBytes); err != nil {
		return nil, describeMemoryError(err)
	}
	return body, nil
}
