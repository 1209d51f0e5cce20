package httpapi

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
)

// agentHandler serves /v1/agents.
type agentHandler struct {
	accounts   *accounts.Store
	apiKeys    *auth.APIKeyService
	limiter    *ratelimit.Limiter
	getCatalog func() *tools.Catalog
	bodies     bodyReader
}

func (h *agentHandler) registerAgent(c echo.Context) error {
	body, err := readObject[struct {
		Name *nameField `json:"agent_name"`
	}](c, h.bodies)
	if err != nil {
		return err
	}
	if body.Known.Name == nil {
		return newMissingFieldError("agent_name")
	}
	if err := h.limiter.AllowRegistration(c.Request().Context(), getClientAddress(c)); err != nil {
		return gateway.WrapLimiterError(err)
	}
	agent, secret, err := h.apiKeys.RegisterAgent(c.Request().Context(), body.Known.Name.getText())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, struct {
		audit.Agent
		APIKey string `json:"api_key"`
	}{agent, secret})
}

func (h *agentHandler) getAgent(c echo.Context, key *audit.APIKey) error {
	agent, err := h.accounts.GetAgent(c.Request().Context(), key.Agent)
	if err != nil {
		return payment.WrapStoreError(err)
	}
	return c.JSON(http.StatusOK, agent)
}

type createKeyRequest struct {
	Name         *nameField       `json:"name"`
	MaxSpend     *amountField     `json:"max_spend"`
	DailyLimit   *amountField     `json:"daily_limit"`
	ExpiresAt    *futureTimeField `json:"expires_at"`
	AllowedTools *toolNamesField  `json:"allowed_tools"`
}

func (h *agentHandler) createKey(c echo.Context, owner *audit.APIKey) error {
	body, err := readStrictObject[createKeyRequest](c, h.bodies)
	if err != nil {
		return err
	}
	limits := audit.APIKeyLimits{MaxSpend: (*usdc.Amount)(body.MaxSpend), DailyLimit: (*usdc.Amount)(body.DailyLimit), ExpiresAt: (*time.Time)(body.ExpiresAt)}
	if body.AllowedTools != nil {
		limits.AllowedTools = *body.AllowedTools
	}
	for _, name := range limits.AllowedTools {
		if _, found := h.getCatalog().Find(tools.Name(name)); !found {
			return newAPIError(http.StatusBadRequest, "Invalid allowed_tools: there is no tool %.64q", name)
		}
	}
	key, secret, err := h.apiKeys.IssueKey(c.Request().Context(), owner, body.Name.getText(), limits)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, struct {
		audit.APIKey
		Secret string `json:"api_key"`
	}{key, secret})
}

func (h *agentHandler) listKeys(c echo.Context, owner *audit.APIKey) error {
	keys, err := h.accounts.ListAPIKeys(c.Request().Context(), owner.Agent)
	if err != nil {
		return payment.WrapStoreError(err)
	}
	return c.JSON(http.StatusOK, struct {
		Keys []audit.APIKey `json:"keys"`
	}{keys})
}

func (h *agentHandler) revokeKey(c echo.Context, owner *audit.APIKey) error {
	key, err := h.apiKeys.RevokeKey(c.Request().Context(), owner.Agent, audit.APIKeyID(c.Param("id")))
	if errors.Is(err, audit.ErrNotFound) {
		return newAPIError(http.StatusNotFound, "Key not found")
	} else if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, key)
}
