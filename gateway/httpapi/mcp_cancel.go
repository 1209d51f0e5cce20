package httpapi

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway/mcpcancel"
)

const headerMCPSessionID = "Mcp-Session-Id"

// mcpMessage is the part of a JSON-RPC message that cancellation depends on.
type mcpMessage struct {
	Method string         `json:"method"`
	ID     jsontext.Value `json:"id"`
	Params struct {
		RequestID jsontext.Value `json:"requestId"`
	} `json:"params"`
}

// trackCancellation implements notifications/cancelled, which clients of protocol versions before 2026-07-28
// send while they leave the HTTP request open. A cancellation ends the request's context, as a disconnect does.
// It returns the registration of a call that can be cancelled, and nil for any other message.
//
// The session id is only a secret that scopes request ids, so that no other client can cancel them. Nothing stores it.
func (h *mcpHandler) trackCancellation(c echo.Context, body []byte) *mcpcancel.Request {
	var message mcpMessage
	// The SDK reports a malformed message. Checking for duplicate names would allocate for each one.
	if json.Unmarshal(body, &message, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	ctx, sessionID := c.Request().Context(), c.Request().Header.Get(headerMCPSessionID)
	switch {
	case message.Method == "initialize":
		c.Response().Header().Set(headerMCPSessionID, rand.Text())
		c.Response().Header().Add(echo.HeaderAccessControlExposeHeaders, headerMCPSessionID)
	case sessionID == "":
	case message.Method == "notifications/cancelled":
		if err := h.cancellations.Cancel(ctx, mcpcancel.NewKey(sessionID, message.Params.RequestID)); err != nil {
			h.outageLog.Do(func() { h.log.Warn("an MCP cancellation did not reach the other replicas", "error", err) })
		}
	case message.Method == "tools/call":
		cancellable, registration := h.cancellations.Register(ctx, mcpcancel.NewKey(sessionID, message.ID))
		c.SetRequest(c.Request().WithContext(cancellable))
		return registration
	}
	return nil
}

var errMCPRequestEnded = errors.New("the MCP client cancelled the request or disconnected")

// mcpResponseWriter makes the end of a request's context and its response mutually exclusive. A call whose context
// has ended is not charged, so its result must not be written: the client may still be reading. And a call whose
// result is being written can no longer be cancelled. There is no Flush, which a JSON response does not need.
type mcpResponseWriter struct {
	http.ResponseWriter
	ctx context.Context
	// registration is nil unless the request can be cancelled.
	registration      *mcpcancel.Request
	decided, withheld bool
}

// isWithheld decides on its first call whether the response is withheld.
func (w *mcpResponseWriter) isWithheld() bool {
	if !w.decided {
		if w.registration != nil {
			w.registration.Unregister()
		}
		w.decided, w.withheld = true, w.ctx.Err() != nil
	}
	return w.withheld
}

func (w *mcpResponseWriter) WriteHeader(status int) {
	if !w.isWithheld() {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *mcpResponseWriter) Write(data []byte) (int, error) {
	if w.isWithheld() {
		return 0, errMCPRequestEnded
	}
	return w.ResponseWriter.Write(data)
}

// finish responds to a withheld request with 202, since the protocol gives a cancelled request no JSON-RPC response.
func (w *mcpResponseWriter) finish() {
	if w.isWithheld() {
		w.Header().Del(echo.HeaderContentType)
		w.ResponseWriter.WriteHeader(http.StatusAccepted)
	}
}
