// Package admin is the operator's console and the admin API. Each view is one function,
// whose result is rendered by a template, or encoded as JSON under /api.
package admin

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

const (
	// maxBodyBytes fits the longest target and reason with every character escaped.
	maxBodyBytes = 16 << 10
	apiPrefix    = "/api"
	signInPath   = "/sign-in"
)

type console struct {
	config        Config
	authenticator *authenticator
	templates     pageTemplates
}

// New returns the handler of every admin route.
func New(config Config) http.Handler {
	s := &console{config: config, authenticator: newAuthenticator(config.Token, config.PayTo), templates: parseTemplates(config.Network)}
	router := echo.New()
	router.HTTPErrorHandler = s.writeError
	// Authentication applies to the whole router, so that a new route cannot be left open.
	router.Use(newBrowserProtection(), s.authenticate)

	readMethods := []string{http.MethodGet, http.MethodHead}
	for _, view := range []struct {
		path, page string
		load       func(echo.Context) (any, error)
	}{
		{"/overview", "overview", s.getOverview},
		{"/payments", "payments", s.listPayments},
		{"/payments/:id", "payment", s.getPayment},
		{"/refunds", "refunds", s.listPendingTransfers},
		{"/accounts", "accounts", s.listAccounts},
		{"/accounts/:name", "account", s.getAccount},
		{"/compliance", "compliance", s.listComplianceFlags},
		{"/sellers", "sellers", s.listSellers},
		{"/tools", "tools", s.listTools},
		{"/blocked", "blocked", s.listBlockedWallets},
		{"/actions", "actions", s.listActions},
	} {
		handleView := func(c echo.Context) error {
			data, err := view.load(c)
			if err != nil {
				return err
			}
			return s.writeResponse(c, http.StatusOK, view.page, data)
		}
		router.Match(readMethods, view.path, handleView)
		router.Match(readMethods, apiPrefix+view.path, handleView)
	}
	router.Match(readMethods, "/", func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, "/overview") })
	router.Match(readMethods, "/act", s.getActionForm)
	router.POST("/act", s.postActionForm)
	router.POST(apiPrefix+"/actions", s.postActionJSON)
	router.Match(readMethods, signInPath, s.getSignInForm)
	router.POST(signInPath, s.signIn)
	router.POST("/sign-out", s.signOut)
	return http.MaxBytesHandler(router, maxBodyBytes)
}

// newBrowserProtection returns middleware that sets the security headers and rejects cross-origin writes.
func newBrowserProtection() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Response().Header().Set(echo.HeaderContentSecurityPolicy, contentSecurityPolicy)
			c.Response().Header().Set(echo.HeaderReferrerPolicy, "same-origin")
			if protection.Check(c.Request()) != nil {
				return newAPIError(http.StatusForbidden, "A request from another site is not allowed")
			}
			return next(c)
		}
	}
}

func isAPIRequest(c echo.Context) bool { return strings.HasPrefix(c.Request().URL.Path, apiPrefix+"/") }

// writeResponse encodes the whole body before it writes anything, so that an error can still be sent instead.
func (s *console) writeResponse(c echo.Context, status int, page string, view any) error {
	if isAPIRequest(c) {
		body, err := json.Marshal(view)
		if err != nil {
			return err
		}
		return c.JSONBlob(status, body)
	}
	body, err := s.templates.render(pageData{Page: page, Query: c.QueryParams(), SignedIn: s.authenticator.hasValidSession(c.Request()), View: view})
	if err != nil {
		return err
	}
	return c.Blob(status, "text/html; charset=utf-8", body)
}
