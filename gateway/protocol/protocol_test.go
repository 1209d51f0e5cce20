package protocol_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

func newSet(t *testing.T, inputSchema string) (*protocol.Set, *tools.Tool) {
	t.Helper()
	catalog, err := tools.NewCatalog([]tools.Definition{{
		Name: "echo", Price: 10_000, InputSchema: json.RawMessage(inputSchema), Prepare: func(json.RawMessage) (tools.Run, error) { return nil, nil },
	}})
	if err != nil {
		t.Fatal(err)
	}
	return protocol.NewSet(protocol.Config{
		Network: usdc.BaseSepolia, GetCatalog: func() *tools.Catalog { return catalog },
		EncodeErrorTable: func(*tools.Tool) (json.RawMessage, error) { return json.RawMessage("[]"), nil },
	}), catalog.All()[0]
}

func newPayload(version x402.Version) x402.PaymentPayload {
	return x402.PaymentPayload{
		Version: version, Scheme: x402.SchemeExact, Accepted: json.RawMessage(`{"scheme":"exact"}`),
		Payload: x402.NewExactEVMPayload(usdc.Authorization{From: common.Address{1}}, []byte{1}),
	}
}

func encodePayload(t *testing.T, version x402.Version) []string {
	t.Helper()
	header, err := x402.EncodeHeader(newPayload(version))
	if err != nil {
		t.Fatal(err)
	}
	return []string{header}
}

func TestDecodePaymentSelectsOneCredential(t *testing.T) {
	set, _ := newSet(t, `{"type":"object"}`)
	v2, key := encodePayload(t, x402.V2), []string{"tg_secret"}
	for name, c := range map[string]struct {
		request  protocol.Message
		expected string
	}{
		"no credential":              {protocol.Message{}, "none"},
		"v1":                         {protocol.Message{Header: http.Header{x402.HeaderPaymentV1: encodePayload(t, x402.V1)}}, "exact"},
		"v2 before v1":               {protocol.Message{Header: http.Header{x402.HeaderPayment: v2, x402.HeaderPaymentV1: {"!"}}}, "exact"},
		"x402 before a key":          {protocol.Message{Header: http.Header{x402.HeaderPayment: v2, "X-Api-Key": key}}, "exact"},
		"invalid x402 before a key":  {protocol.Message{Header: http.Header{x402.HeaderPayment: {"!"}, "X-Api-Key": key}}, "invalid"},
		"bearer key":                 {protocol.Message{Header: http.Header{"Authorization": {"Bearer tg_secret"}}}, "prepaid"},
		"bearer token of a proxy":    {protocol.Message{Header: http.Header{"Authorization": {"Bearer other"}}}, "none"},
		"MCP metadata":               {protocol.Message{IsMCP: true, Meta: map[string]any{protocol.MetaPayment: newPayload(x402.V2)}}, "exact"},
		"MCP ignores an x402 header": {protocol.Message{IsMCP: true, Header: http.Header{x402.HeaderPayment: v2, "X-Api-Key": key}}, "prepaid"},
	} {
		decoded, err := set.DecodePayment(c.request)
		actual := "none"
		if decoded.DecodeErr != nil {
			actual = "invalid"
		} else if decoded.Credential != nil {
			actual = string(decoded.Credential.Scheme())
		}
		if err != nil || actual != c.expected || decoded.IsReusable != (actual == "prepaid") {
			t.Errorf("%s: credential is %s, IsReusable = %t, error %v, expected %s", name, actual, decoded.IsReusable, err, c.expected)
		}
	}
}

func TestReceiptReportsSuccessOnlyForASettledPayment(t *testing.T) {
	set, _ := newSet(t, `{"type":"object"}`)
	// The payment's version selects the receipt, whichever header carried it.
	offered, err := set.DecodePayment(protocol.Message{Header: http.Header{x402.HeaderPayment: encodePayload(t, x402.V1)}})
	if err != nil {
		t.Fatal(err)
	}
	assertReceipt := func(name string, encode func(protocol.Message) error, expected string) {
		t.Helper()
		response, actual := protocol.Message{Header: http.Header{}}, "none"
		err := encode(response)
		var receipt x402.Receipt
		if x402.DecodeHeader(response.Header.Get(x402.HeaderReceiptV1), &receipt) == nil {
			actual = fmt.Sprintf("%t %s %s", receipt.Success, receipt.Network, receipt.ErrorReason)
		}
		if err != nil || actual != expected {
			t.Errorf("%s: receipt is %q, error %v, expected %q", name, actual, err, expected)
		}
	}
	for state, expected := range map[audit.State]string{
		audit.Settled: "true base-sepolia ", audit.RefundPending: "true base-sepolia ", audit.Authorized: "none", audit.Voided: "none", audit.Failed: "none",
	} {
		assertReceipt(string(state), func(response protocol.Message) error {
			return offered.EncodeReceipt(response, &audit.Payment{State: state})
		}, expected)
	}
	rejection := x402.Rejectf(x402.InsufficientFunds, "the balance is too low")
	for cause, expected := range map[error]string{
		&payment.PendingError{}:                             "false base-sepolia settlement_pending",
		&gateway.PaymentRequiredError{Rejection: rejection}: "none",
		&gateway.PaymentRequiredError{Rejection: rejection, PaymentID: audit.PaymentID{1}}: "false base-sepolia insufficient_funds",
	} {
		assertReceipt(cause.Error(), func(response protocol.Message) error { return offered.EncodeErrorReceipt(response, cause) }, expected)
	}
}

func TestChallengeHeaderDropsDetailToFit(t *testing.T) {
	set, tool := newSet(t, `{"type":"object","description":"`+strings.Repeat("d", 3000)+`"}`)
	required := &gateway.PaymentRequiredError{
		Tool: tool, Rejection: x402.Rejectf(x402.InvalidPayload, "\xff"), Accepts: []x402.PaymentRequirements{{Scheme: x402.SchemeExact}, {Scheme: "other"}},
	}
	for urlBytes, expected := range map[int]string{100: "schema", 3000: "outline", 4600: "no bazaar", 5250: "too large"} {
		response := protocol.Message{Header: http.Header{}}
		err := set.EncodeChallenge(&response, protocol.Challenge{PaymentRequiredError: required, URL: strings.Repeat("u", urlBytes)})
		header, actual := response.Header.Get(x402.HeaderChallenge), "outline"
		var v2 x402.PaymentRequired
		var v1 struct{ Accepts []x402.PaymentRequirementsV1 }
		switch {
		case errors.Is(err, protocol.ErrChallengeTooLarge):
			actual = "too large"
		case errors.Join(err, x402.DecodeHeader(header, &v2), json.Unmarshal(response.Body, &v1)) != nil || len(v2.Accepts) != 2 || len(v1.Accepts) != 1:
			actual = "invalid"
		case v2.Extensions.Bazaar == nil:
			actual = "no bazaar"
		case len(v2.Extensions.Bazaar) > 3000:
			actual = "schema"
		}
		if actual != expected || len(header) > 7000 {
			t.Errorf("URL of %d bytes: header has %d bytes and %s, expected %s", urlBytes, len(header), actual, expected)
		}
	}
}
