package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/gateway/queryparams"
	"github.com/tollgate/tollgate/gateway/storefront"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
)

// catalogHandler serves the storefront, the tool listings and the discovery documents.
type catalogHandler struct {
	getCatalog  func() *tools.Catalog
	urls        urlBuilder
	networkName string
	listing     *gateway.CatalogCache[[]byte]
	views       *gateway.CatalogCache[catalogViews]
}

// catalogViews describes one catalog to programs and to people.
type catalogViews struct {
	directory *discovery.Directory
	index     storefront.Index
}

func newCatalogHandler(config Config, urls urlBuilder) *catalogHandler {
	description := discovery.Gateway{Network: config.Network.Name, DescribeTerms: func(tool *tools.Tool, url string) (x402.Resource, []x402.PaymentRequirements) {
		return protocol.NewResource(tool, url), config.Challenger.ListRequirements(gateway.NewQuote(tool), "")
	}}
	for _, row := range listPaidCallErrors(toolFailed) {
		description.Errors = append(description.Errors, discovery.CallError{Status: row.Status, When: row.When, Retry: row.Retry})
	}
	return &catalogHandler{
		getCatalog: config.GetCatalog, urls: urls, networkName: config.Network.Name,
		listing: gateway.NewCatalogCache(config.GetCatalog, encodeListing),
		views: gateway.NewCatalogCache(config.GetCatalog, func(catalog *tools.Catalog) (catalogViews, error) {
			return catalogViews{discovery.New(catalog, description), storefront.NewIndex(catalog)}, nil
		}),
	}
}

func (h *catalogHandler) getViews() catalogViews {
	// Building the views cannot fail.
	views, _ := h.views.Get()
	return views
}

func encodeListing(catalog *tools.Catalog) ([]byte, error) {
	entries := mcpserver.DescribeTools(catalog)
	return json.Marshal(struct {
		Count int              `json:"tool_count"`
		Tools []mcpserver.Tool `json:"tools"`
	}{len(entries), entries})
}

func (h *catalogHandler) listTools(c echo.Context) error {
	listing, err := h.listing.Get()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, listing)
}

func (h *catalogHandler) listPrices(c echo.Context) error {
	return c.JSON(http.StatusOK, builtin.ListPrices(h.getCatalog()))
}

func (h *catalogHandler) getOpenAPI(c echo.Context) error {
	document, err := h.getViews().directory.BuildOpenAPI(h.urls.getBaseURL(c.Request()))
	if err != nil {
		return err
	}
	return c.Stream(http.StatusOK, echo.MIMEApplicationJSON, document)
}

func (h *catalogHandler) getLLMsText(c echo.Context) error {
	return c.Blob(http.StatusOK, echo.MIMETextPlainCharsetUTF8, h.getViews().directory.BuildLLMsText(h.urls.getBaseURL(c.Request())))
}

func (h *catalogHandler) getManifest(c echo.Context) error {
	return c.JSON(http.StatusOK, h.getViews().directory.BuildManifest(h.urls.getBaseURL(c.Request())))
}

func newIntParser(target *int, minimum int) func(string) error {
	return queryparams.Into(target, func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < minimum {
			return 0, fmt.Errorf("it must be a whole number, %d or more", minimum)
		}
		return number, nil
	})
}

func (h *catalogHandler) listResources(c echo.Context) error {
	query := discovery.Query{Type: c.QueryParam("type"), Limit: discovery.DefaultLimit}
	parsers := queryparams.Parsers{"limit": newIntParser(&query.Limit, 1), "offset": newIntParser(&query.Offset, 0)}
	if err := parsers.ParseValues(c.QueryParams()); err != nil {
		return err
	}
	// Crawlers ask for more than any server returns, and paginate by the limit in the response.
	query.Limit = min(query.Limit, discovery.MaxLimit)
	page, err := h.getViews().directory.ListResources(h.urls.getBaseURL(c.Request()), query)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, page)
}

func (h *catalogHandler) getIndexPage(c echo.Context) error {
	query, pageNumber := strings.TrimSpace(c.QueryParam("q")), 1
	if utf8.RuneCountInString(query) > storefront.MaxQuery {
		return newAPIError(http.StatusBadRequest, "Invalid q: it must be at most %d characters", storefront.MaxQuery)
	}
	parsers := queryparams.Parsers{"page": newIntParser(&pageNumber, 1)}
	if err := parsers.ParseValues(c.QueryParams()); err != nil {
		return err
	}
	return h.writePage(c, func(site storefront.Site) ([]byte, error) { return h.getViews().index.Page(site, query, pageNumber) })
}

func (h *catalogHandler) getToolPage(c echo.Context) error {
	name := tools.Name(c.Param("name"))
	tool, found := h.getCatalog().Find(name)
	if !found {
		return newToolNotFoundError(name)
	}
	return h.writePage(c, func(site storefront.Site) ([]byte, error) { return storefront.ToolPage(site, tool) })
}

func (h *catalogHandler) writePage(c echo.Context, render func(storefront.Site) ([]byte, error)) error {
	page, err := render(storefront.Site{URL: h.urls.getBaseURL(c.Request()), Network: h.networkName})
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, storefront.Policy)
	return c.HTMLBlob(http.StatusOK, page)
}
