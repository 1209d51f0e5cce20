package httpapi

import (
	"net/http"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/gateway/protocol"
)

var errNoAPIKey = newAPIError(http.StatusUnauthorized, "Send an API key in X-API-Key, or as Authorization: Bearer")

// authenticator identifies the caller of an account route, by API key or by wallet sign-in.
type authenticator struct {
	apiKeys *auth.APIKeyService
	signIns *auth.SignInService
	urls    urlBuilder
	network usdc.Network
	payTo   common.Address
}

func hasAPIKey(c echo.Context) bool { return protocol.GetAPIKey(c.Request().Header) != "" }

// authenticateKey accepts any active API key.
func (a *authenticator) authenticateKey(c echo.Context) (*audit.APIKey, error) {
	return a.apiKeys.Authenticate(c.Request().Context(), protocol.GetAPIKey(c.Request().Header))
}

// authenticateOwnerKey accepts only an active API key without limits.
func (a *authenticator) authenticateOwnerKey(c echo.Context) (*audit.APIKey, error) {
	return a.apiKeys.AuthenticateOwner(c.Request().Context(), protocol.GetAPIKey(c.Request().Header))
}

type keyHandler func(echo.Context, *audit.APIKey) error

func (a *authenticator) requireKey(next keyHandler) echo.HandlerFunc {
	return wrapKeyHandler(a.authenticateKey, next)
}

func (a *authenticator) requireOwnerKey(next keyHandler) echo.HandlerFunc {
	return wrapKeyHandler(a.authenticateOwnerKey, next)
}

func wrapKeyHandler(authenticate func(echo.Context) (*audit.APIKey, error), next keyHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !hasAPIKey(c) {
			return errNoAPIKey
		}
		key, err := authenticate(c)
		if err != nil {
			return err
		}
		return next(c, key)
	}
}

// subject is the authenticated caller whose records are read.
type subject struct {
	// ID is an agent's id or a wallet's checksummed address.
	ID      string
	Account audit.Account
}

// requireSubject accepts an API key or a wallet that signs in.
func (a *authenticator) requireSubject(next func(echo.Context, subject) error) echo.HandlerFunc {
	serveAgent := a.requireKey(func(c echo.Context, key *audit.APIKey) error {
		return next(c, subject{ID: string(key.Agent), Account: key.Agent.Account()})
	})
	return func(c echo.Context) error {
		if hasAPIKey(c) {
			return serveAgent(c)
		}
		wallet, err := a.authenticateWallet(c)
		if err != nil {
			return err
		}
		return next(c, subject{ID: wallet.Hex(), Account: audit.PayerAccount(wallet)})
	}
}
