package client

import (
	"cmp"
	"encoding/json"
	"iter"
	"net/http"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

// Receipt is the server's report that a payment settled.
type Receipt struct {
	x402.Receipt
	// PaymentID is a Tollgate gateway's ID for the payment. It is empty for other servers.
	PaymentID string `json:"payment_id,omitempty"`
	// Amount is the signed value of the request's payment. An amount reported by the server is ignored.
	Amount usdc.Amount `json:"amount"`
}

// ReceiptOf returns the receipt of a settled payment from final, or from a redirect that led to it.
func ReceiptOf(final *http.Response) (Receipt, bool) {
	for response := range redirectChain(final) { //nolint:bodyclose // Only headers are read, and the bodies belong to others.
		receipt := Receipt{PaymentID: response.Header.Get(x402.HeaderPaymentID)}
		header := cmp.Or(response.Header.Get(x402.HeaderReceipt), response.Header.Get(x402.HeaderReceiptV1))
		if x402.DecodeHeader(header, &receipt.Receipt) != nil || !receipt.Success {
			continue
		}
		var sent x402.PaymentPayload
		if x402.DecodeHeader(getPaymentHeader(response.Request), &sent) != nil {
			continue
		}
		var err error
		receipt.Amount, err = usdc.ParseUnits(sent.Payload.Authorization.Value)
		return receipt, err == nil
	}
	return Receipt{}, false
}

// ReportsRefund reports whether body is a Tollgate error response whose payment is refunded or has a pending refund.
func ReportsRefund(body []byte) bool {
	status := parsePaymentStatus(body)
	return status == "refund_pending" || status == "refunded"
}

// ReportsVoid reports whether body is a Tollgate error response whose payment was voided, and so is never settled.
func ReportsVoid(body []byte) bool { return parsePaymentStatus(body) == "voided" }

func parsePaymentStatus(body []byte) string {
	var failure struct {
		PaymentStatus string `json:"payment_status"`
	}
	if json.Unmarshal(body, &failure) != nil {
		return ""
	}
	return failure.PaymentStatus
}

// redirectChain yields the response, then each redirect that http.Client followed to reach it.
func redirectChain(last *http.Response) iter.Seq[*http.Response] {
	return func(yield func(*http.Response) bool) {
		for response := last; response != nil && yield(response) && response.Request != nil; {
			response = response.Request.Response
		}
	}
}
