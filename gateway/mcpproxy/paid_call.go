package mcpproxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

const (
	maxResponseBytes = 64 << 20
	// callTimeout is the longest tool run or stream, plus time for settlement and retries.
	callTimeout = max(tools.MaxTimeout, tools.DefaultMaxStreamDuration) + 5*time.Minute
)

// paidCall is the outcome of a call to the gateway. status is zero if no response was received.
type paidCall struct {
	// payment is nil if none was sent.
	payment     *client.Payment
	receipt     client.Receipt
	status      int
	contentType string
	// body is nil unless it was read completely.
	body []byte
	// refunded and voided are reported by the gateway, and are not verified. voided includes a failed settlement.
	refunded, voided bool
	// interrupted is true if the payment's outcome is unknown, so that the transport will resume it.
	interrupted bool
	// replayed is true if the result belongs to an earlier, cancelled call.
	replayed bool
}

func (c paidCall) isPaidResult() bool {
	return c.payment != nil && c.status == http.StatusOK && c.body != nil
}

// errorBody holds the fields of an error response that are forwarded to the host.
type errorBody struct {
	Detail any         `json:"detail"`
	Reason x402.Reason `json:"reason,omitempty"`
}

func (c paidCall) parseErrorBody() errorBody {
	parsed := errorBody{Detail: "The gateway rejected the payment"}
	// A body that is not JSON leaves the default detail.
	_ = json.Unmarshal(c.body, &parsed)
	return parsed
}

// isPaymentUnused reports whether the response shows that the same payment is valid for another call.
func (c paidCall) isPaymentUnused() bool {
	switch c.status {
	case http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
		return true
	case http.StatusPaymentRequired:
		// In the authorization flow the tool has run before settlement fails, which consumes the payment.
		return !c.voided && c.parseErrorBody().Reason == x402.InsufficientFunds
	default:
		return false
	}
}

// payForCall sends an unused payment, if there is one, before it signs another. This does not rely on the gateway's
// rejection: a signature can be spent only once, and the budget has already counted it.
// If resume is true, the transport sends the payment of an interrupted identical call instead.
func (p *proxy) payForCall(ctx context.Context, call mcpserver.Call, resume bool) (outcome paidCall, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var unusedPayment *client.Payment
	if !resume {
		unusedPayment = p.unusedPayments.take(call.Tool)
	}
	outcome, err = p.sendCall(ctx, call, unusedPayment)
	// A new payment replaces an expired one. After a failed settlement it would run the tool a second time.
	if unusedPayment != nil && outcome.status == http.StatusPaymentRequired && !outcome.isPaymentUnused() && !outcome.voided {
		outcome, err = p.sendCall(ctx, call, nil)
	}
	if outcome.payment != nil && outcome.isPaymentUnused() {
		p.unusedPayments.add(call.Tool, outcome.payment)
	}
	_, outcome.interrupted = errors.AsType[*client.UnknownOutcomeError](err)
	if failure, failed := errors.AsType[*client.StreamError](err); failed {
		outcome.refunded = failure.Refunded
	} else if outcome.status != http.StatusOK {
		outcome.refunded = client.ReportsRefund(outcome.body)
	}
	return outcome, err
}

func (p *proxy) sendCall(ctx context.Context, call mcpserver.Call, unusedPayment *client.Payment) (outcome paidCall, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.gateway.JoinPath("tools", string(call.Tool), "call").String(), bytes.NewReader(call.Arguments))
	if err != nil {
		return outcome, err
	}
	request.Header.Set("Content-Type", "application/json")
	var response *http.Response
	if unusedPayment != nil {
		outcome.payment = unusedPayment
		response, err = p.payer.SendPayment(request, *unusedPayment)
	} else {
		response, outcome.payment, err = p.payer.PayAndSend(request)
	}
	if err != nil {
		return outcome, err
	}
	defer response.Body.Close()
	outcome.status, outcome.contentType = response.StatusCode, response.Header.Get("Content-Type")
	outcome.receipt, _ = client.ReceiptOf(response)
	outcome.body, err = readResponseBody(response.Body)
	outcome.voided = outcome.status != http.StatusOK && client.ReportsVoid(outcome.body) || hasFailedSettlement(response)
	return outcome, err
}

// hasFailedSettlement reports whether response is a 402 with a receipt of success: false.
func hasFailedSettlement(response *http.Response) bool {
	var receipt x402.Receipt
	header := cmp.Or(response.Header.Get(x402.HeaderReceipt), response.Header.Get(x402.HeaderReceiptV1))
	return response.StatusCode == http.StatusPaymentRequired && x402.DecodeHeader(header, &receipt) == nil && !receipt.Success
}

func readResponseBody(reader io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(reader, maxResponseBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the result is incomplete: %w", err)
	}
	if len(body) > maxResponseBytes {
		return nil, fmt.Errorf("response body exceeds %d MiB", maxResponseBytes>>20)
	}
	return body, nil
}

// unusedPayments holds the payments that the gateway rejected unused, by the tool for which they were signed.
type unusedPayments struct {
	mu     sync.Mutex
	byTool map[tools.Name][]*client.Payment
}

func (u *unusedPayments) add(tool tools.Name, payment *client.Payment) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byTool == nil {
		u.byTool = map[tools.Name][]*client.Payment{}
	}
	u.byTool[tool] = append(u.byTool[tool], payment)
}

// take removes and returns the tool's newest payment, which is the least likely to have expired, or nil.
func (u *unusedPayments) take(tool tools.Name) *client.Payment {
	u.mu.Lock()
	defer u.mu.Unlock()
	payments := u.byTool[tool]
	if len(payments) == 0 {
		return nil
	}
	u.byTool[tool] = payments[:len(payments)-1]
	return payments[len(payments)-1]
}
