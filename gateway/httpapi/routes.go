package httpapi

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
)

var getOrHead = []string{http.MethodGet, http.MethodHead}

// ListRoutes returns the routes of the public server.
func ListRoutes() []*echo.Route {
	return newPublicRouter(Config{Log: slog.New(slog.DiscardHandler)}, &deliveryTracker{}).Routes()
}

// newRouter returns a router with the middleware and the health checks that both ports have.
func newRouter(config ServerConfig, writeError echo.HTTPErrorHandler) *echo.Echo {
	router := echo.New()
	router.HTTPErrorHandler, router.IPExtractor = writeError, NewClientIPExtractor(config.TrustedProxies)
	router.Use(recoverPanics, setResponseDefaults)
	health := healthHandler{checkReady: config.CheckReady}
	router.Match(getOrHead, "/healthz", health.getLiveness)
	router.Match(getOrHead, "/readyz", health.getReadiness)
	return router
}

func newPublicRouter(config Config, deliveries *deliveryTracker) *echo.Echo {
	protocols := protocol.NewSet(protocol.Config{Network: config.Network, GetCatalog: config.GetCatalog, EncodeErrorTable: encodeErrorTable})
	urls := urlBuilder{publicURL: config.PublicURL, trustedProxies: config.TrustedProxies}
	bodies, errorMapper := bodyReader{maxBytes: config.MaxBodyBytes}, newErrorMapper(config.Log)
	authenticator := &authenticator{apiKeys: config.APIKeys, signIns: config.SignIns, urls: urls, network: config.Network, payTo: config.PayTo}

	calls := &callHandler{
		pipeline: config.Pipeline, protocols: protocols, getCatalog: config.GetCatalog, bodies: bodies, errorMapper: errorMapper,
		toolNames: gateway.NewCatalogCache(config.GetCatalog, formatToolNames),
	}
	mcp := newMCPHandler(config, protocols, bodies, errorMapper)
	payments := paymentHandler{payments: config.Payments, authenticator: authenticator}
	agents := &agentHandler{accounts: config.Accounts, apiKeys: config.APIKeys, limiter: config.Limiter, getCatalog: config.GetCatalog, bodies: bodies}
	billing := &billingHandler{
		accounts: config.Accounts, pipeline: config.Pipeline, treasury: config.Treasury, protocols: protocols,
		authenticator: authenticator, bodies: bodies, lowBalance: config.LowBalance, log: config.Log,
	}
	audits := &auditHandler{reports: config.Reports, thresholds: config.Compliance}
	sellers := sellerHandler{accounts: config.Accounts, authenticator: authenticator}
	catalog := newCatalogHandler(config, urls)

	router := newRouter(config.ServerConfig, challengeWriter{protocols: protocols, urls: urls, next: errorMapper.writeError}.writeError)
	router.Pre(reserveMemory(config.Memory), recordRequests(config.Metrics))
	router.Use(allowCrossOrigin(protocols.ListResponseHeaders()), limitHeaders)
	rateLimit := limitByIP(config.Limiter)
	get := func(path string, handler echo.HandlerFunc) { router.Match(getOrHead, path, handler, rateLimit) }
	post := func(path string, handler echo.HandlerFunc) { router.POST(path, handler, rateLimit) }

	post("/tools/:name/call", deliveries.trackDelivery(calls.callByPath))
	get("/tools/:name/call", calls.probePrice)
	post("/v1/tools/call", deliveries.trackDelivery(calls.callByBody))
	post("/mcp", deliveries.trackDelivery(mcp.serveMessage))
	get("/v1/payments/:id", payments.getStatus)
	router.GET("/v1/payments/:id/result", deliveries.trackDelivery(payments.getResult), rateLimit)

	post("/v1/agents/register", agents.registerAgent)
	get("/v1/agents/me", authenticator.requireKey(agents.getAgent))
	post("/v1/agents/keys", authenticator.requireOwnerKey(agents.createKey))
	get("/v1/agents/keys", authenticator.requireOwnerKey(agents.listKeys))
	router.DELETE("/v1/agents/keys/:id", authenticator.requireOwnerKey(agents.revokeKey), rateLimit)

	post("/v1/billing/deposit", authenticator.requireKey(billing.createDeposit))
	post("/v1/billing/withdraw", billing.createWithdrawal)
	get("/v1/billing/balance", authenticator.requireKey(billing.getBalance))
	get("/v1/billing/usage", authenticator.requireKey(billing.getUsage))
	get("/v1/audit/trail", authenticator.requireSubject(audits.getTrail))
	get("/v1/audit/compliance-check", authenticator.requireSubject(audits.getCompliance))
	get("/v1/sellers/me", sellers.getSeller)

	get("/", catalog.getIndexPage)
	get("/tools/:name", catalog.getToolPage)
	get("/v1/tools/list", catalog.listTools)
	get("/v1/billing/pricing", catalog.listPrices)
	get("/openapi.json", catalog.getOpenAPI)
	get("/llms.txt", catalog.getLLMsText)
	get("/.well-known/x402", catalog.getManifest)
	get("/discovery/resources", catalog.listResources)
	return router
}
