package httpapi

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/payment/x402"
)

// schemeSignIn marks an entry of accepts that no client can pay. It is there because the stock
// wrapFetchWithSIWx takes its chain from the first entry, and does not sign in if there is none.
const schemeSignIn = "sign-in-with-x"

var signInSchema = json.RawMessage(
	`{"type":"object","required":["domain","address","uri","version","chainId","type","nonce","issuedAt","signature"]}`)

// authenticateWallet returns the wallet that the request's SIGN-IN-WITH-X header proves.
// Without a valid header it sets a fresh sign-in challenge on the response, and returns an *apiError.
func (a *authenticator) authenticateWallet(c echo.Context) (common.Address, error) {
	r := c.Request()
	address, err := url.Parse(a.urls.getResourceURL(r))
	if err != nil || !a.urls.hasPublicURL() && !isLocalHost(r, address.Hostname()) {
		return common.Address{}, newAPIError(http.StatusUnauthorized,
			"Send X-API-Key. A wallet cannot sign in under this host name until the gateway's public_url is set")
	}
	body, _ := c.Get(bodyContextKey).([]byte)
	request := auth.SignInRequest{Method: r.Method, URL: address, Query: r.URL.RawQuery, Body: body}

	header := r.Header.Get(x402.HeaderSignIn)
	if header == "" {
		// Stock clients sign in only after a 402.
		return common.Address{}, a.writeSignInChallenge(c, request, http.StatusPaymentRequired, x402.SignInRequired,
			"Not authenticated: send X-API-Key or sign in with a wallet (sign-in-with-x)")
	}
	wallet, err := a.signIns.VerifySignIn(r.Context(), request, header)
	if rejection, ok := errors.AsType[*x402.RejectedError](err); ok {
		// After a second 402 they would try to pay, and their caller would never see the reason.
		return common.Address{}, a.writeSignInChallenge(c, request, http.StatusUnauthorized, rejection.Reason, "Sign-in rejected: "+rejection.Detail)
	}
	return wallet, err
}

// isLocalHost reports whether host can only name this machine. The caller chooses Host, so without
// this any site could fetch a challenge in its own name, have a visiting wallet sign it, and use it here.
func isLocalHost(r *http.Request, host string) bool {
	ip := net.ParseIP(host)
	local, known := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return host == "localhost" || ip.IsLoopback() || ip.IsUnspecified() || known && ip.Equal(local.IP)
}

func (a *authenticator) writeSignInChallenge(c echo.Context, request auth.SignInRequest, status int, reason x402.Reason, detail string) error {
	signIn, err := a.signIns.IssueChallenge(c.Request().Context(), request)
	if err != nil {
		return err
	}
	signIn.Schema = signInSchema
	network := a.network
	header, err := x402.EncodeHeader(x402.PaymentRequired{
		Version: x402.V2, Error: string(reason), Extensions: &x402.Extensions{SignIn: signIn},
		Resource: x402.Resource{URL: signIn.Info.URI, MimeType: echo.MIMEApplicationJSON},
		Accepts: []x402.PaymentRequirements{{
			Scheme: schemeSignIn, Network: network.ChainID.CAIP2(), Amount: "0", Asset: network.Token.Hex(), PayTo: a.payTo.Hex(),
			MaxTimeoutSeconds: int(challenge.SignInTTL.Seconds()), Extra: x402.Extra{Name: network.TokenName, Version: network.TokenVersion},
		}},
	})
	if err != nil {
		return err
	}
	c.Response().Header().Set(x402.HeaderChallenge, header)
	return &apiError{Status: status, Body: errorBody{Detail: detail, Reason: reason}}
}
