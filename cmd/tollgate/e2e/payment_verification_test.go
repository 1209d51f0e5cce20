package e2e_test

import (
	"encoding/base64"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestEachInvalidPaymentHasItsReasonCode(t *testing.T) {
	h := startHarness(t)
	wallet, outsider := h.NewWallet(), h.Chain.NewKeyWallet()
	now := func() usdc.UnixTime { return usdc.At(h.Chain.Now()) }
	otherToken := usdc.BaseSepolia
	otherToken.Token = outsider.Address
	const exact = "invalid_exact_evm_payload_"

	for _, c := range []struct {
		name, reason string
		mutate       func(*gatewaytest.Payment)
	}{
		{"value too low", exact + "authorization_value_mismatch", func(p *gatewaytest.Payment) { p.Value-- }},
		{"value too high", exact + "authorization_value_mismatch", func(p *gatewaytest.Payment) { p.Value++ }},
		{"value too low, v1", exact + "authorization_value_mismatch", func(p *gatewaytest.Payment) { p.AsV1().Value-- }},
		{"value and accepted amount too low", exact + "authorization_value_mismatch", func(p *gatewaytest.Payment) { p.Value, p.Accepted.Amount = 1, "1" }},
		{"recipient", exact + "recipient_mismatch", func(p *gatewaytest.Payment) { p.To = outsider.Address }},
		{"recipient, v1", exact + "recipient_mismatch", func(p *gatewaytest.Payment) { p.AsV1().To = outsider.Address }},
		{"network", "invalid_network", func(p *gatewaytest.Payment) { p.Accepted.Network = "eip155:8453" }},
		{"network, v1", "invalid_network", func(p *gatewaytest.Payment) { p.AsV1().Accepted.Network = "base" }},
		{"token", "invalid_payment_requirements", func(p *gatewaytest.Payment) { p.Accepted.Asset = outsider.Address.Hex() }},
		{"token, v1", exact + "signature", func(p *gatewaytest.Payment) {
			p.AsV1().Signature = gatewaytest.Must(otherToken.Domain().Sign(p.Authorization, wallet.Key))(t)
		}},
		{"scheme", "unsupported_scheme", func(p *gatewaytest.Payment) { p.Accepted.Scheme = "upto" }},
		{"version", "invalid_x402_version", func(p *gatewaytest.Payment) { p.Version = 3 }},
		{"no memo", "memo_mismatch", func(p *gatewaytest.Payment) { p.Accepted.Extra.Memo = "" }},
		{"unknown memo", "challenge_expired", func(p *gatewaytest.Payment) { p.Accepted.Extra.Memo = "AAAAAAAAAAAAAAAAAAAAAAAAAA" }},
		{"memo with a NUL byte", "challenge_expired", func(p *gatewaytest.Payment) { p.Accepted.Extra.Memo = "\x00" }},
		{"nonce bound to another memo", "memo_mismatch", func(p *gatewaytest.Payment) {
			p.Nonce = h.NewPayment(wallet, gatewaytest.EchoToolPath).Accepted.Extra.Memo.BoundNonce()
		}},
		{"bound nonce without its memo", "memo_mismatch", func(p *gatewaytest.Payment) { p.AsV1().Nonce = p.Accepted.Extra.Memo.BoundNonce() }},
		{"expired", exact + "authorization_valid_before", func(p *gatewaytest.Payment) { p.ValidBefore = 1 }},
		{"three seconds left", exact + "authorization_valid_before", func(p *gatewaytest.Payment) { p.ValidBefore = usdc.At(time.Now()) + 3 }},
		{"valid for a year", exact + "authorization_valid_before", func(p *gatewaytest.Payment) { p.ValidBefore = now() + 365*86400 }},
		{"valid later", exact + "authorization_valid_after", func(p *gatewaytest.Payment) { p.ValidAfter = now() + 600 }},
		{"valid after the block's own time", exact + "authorization_valid_after", func(p *gatewaytest.Payment) {
			p.ValidAfter = usdc.UnixTime(gatewaytest.Must(h.Chain.Client.HeaderByNumber(t.Context(), nil))(t).Time)
		}},
		{"signature of another wallet", exact + "signature", func(p *gatewaytest.Payment) { p.Wallet = outsider }},
		{"short signature", exact + "signature", func(p *gatewaytest.Payment) { p.Signature = []byte{1} }},
		{"v of 0 or 1", exact + "signature", func(p *gatewaytest.Payment) { p.Signature = p.SignedAuthorization().Signature; p.Signature[64] -= 27 }},
		{"empty wallet", "insufficient_funds", func(p *gatewaytest.Payment) { p.Wallet, p.From = outsider, outsider.Address }},
	} {
		request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
		memo := request.Payment.Accepted.Extra.Memo
		c.mutate(request.Payment)
		response := h.Do(request)
		if response.Status != 402 || response.Field("reason") != c.reason {
			t.Errorf("%s: actual %d %s, expected 402 %s", c.name, response.Status, response.Field("reason"), c.reason)
		} else if fresh := decodeChallenge(t, response).Accepts[0].Extra.Memo; fresh == memo || fresh == "" {
			t.Errorf("%s: the response has no new challenge", c.name)
		}
	}
	for _, malformed := range []string{"!", base64.StdEncoding.EncodeToString([]byte("[]"))} {
		h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Header: map[string]string{x402.HeaderPayment: malformed}}).AssertStatus(t, 402, "reason", "invalid_payload")
	}
	h.AssertRunCount(0)
	h.AssertSpent(wallet, 0)
	gatewaytest.AssertEqual(t, "payment rows", h.QueryCount(`SELECT count(*) FROM payments`), 0)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 0)
}

func decodeChallenge(t *testing.T, response gatewaytest.Response) (challenge x402.PaymentRequired) {
	t.Helper()
	gatewaytest.RequireNoError(t, x402.DecodeHeader(response.Header.Get(x402.HeaderChallenge), &challenge))
	return challenge
}

func TestChallengeOfACheaperToolIsRejected(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath, Payment: payment}).AssertStatus(t, 402, "reason", "memo_mismatch")

	raised := *payment
	raised.Value, raised.Accepted.Amount = gatewaytest.ExpensiveToolPrice, gatewaytest.ExpensiveToolPrice.Units()
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath, Payment: &raised}).AssertStatus(t, 402, "reason", "memo_mismatch")
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath, Payment: payment.AsV1()}).AssertStatus(t, 402, "reason", "invalid_exact_evm_payload_authorization_value_mismatch")
	h.AssertRunCount(0)
}

func TestRequireMemoDisablesV1(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.RequireMemo = true })
	wallet := h.NewWallet()
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}).AssertStatus(t, 402, "reason", "memo_mismatch")
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}

func TestReplayIsRejected(t *testing.T) {
	h := startHarness(t)
	wallet, other := h.NewWallet(), h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	h.Do(request).AssertStatus(t, 200)

	h.Do(request).AssertStatus(t, 402, "reason", "replay", "payment_status", "delivered")
	for _, change := range []func(*gatewaytest.Request){
		func(again *gatewaytest.Request) { again.Payment.AsV1() },
		func(again *gatewaytest.Request) {
			again.Payment.Accepted = h.NewPayment(wallet, gatewaytest.EchoToolPath).Accepted
		},
		func(again *gatewaytest.Request) { again.Payment.Nonce[0]++ },
		func(again *gatewaytest.Request) { again.IdempotencyKey = testIdempotencyKey },
		func(again *gatewaytest.Request) { again.Body = "{" },
	} {
		again := request
		again.Payment = new(*request.Payment)
		change(&again)
		h.Do(again).AssertStatus(t, 402, "reason", "replay", "payment_status", "delivered")
	}

	// Hex in another letter case is the same authorization.
	_, header := new(*request.Payment).AsV1().Header()
	var envelope x402.PaymentPayload
	gatewaytest.RequireNoError(t, x402.DecodeHeader(header, &envelope))
	envelope.Payload.Authorization.From = "0x" + common.Bytes2Hex(wallet.Address[:])
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Header: map[string]string{x402.HeaderPayment: gatewaytest.Must(x402.EncodeHeader(envelope))(t)}}).AssertStatus(t, 402, "reason", "replay")

	reused := h.NewPaidRequest(other, gatewaytest.EchoToolPath, helloBody)
	reused.Payment.Accepted = request.Payment.Accepted
	h.Do(reused).AssertStatus(t, 402, "reason", "replay", "payment_status", "")
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
	h.AssertSpent(other, 0)
}

func TestAuthorizationUsedBeforeItsClaimIsNeitherServedNorRefunded(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), request.Payment.SignedAuthorization()))(t)

	h.Do(request).AssertStatus(t, 402, "reason", "replay")
	h.AssertRunCount(0)
	gatewaytest.AssertEqual(t, "payment rows", h.QueryCount(`SELECT count(*) FROM payments`), 0)
	assertDiscrepancies(h, "unexplained_transfer")
}

func TestConcurrentDuplicatesOnTwoReplicasRunOnce(t *testing.T) {
	h := startHarness(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	responses := doConcurrently(slices.Repeat([]gatewaytest.Request{h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)}, 50), h.Replica, second)

	gatewaytest.AssertEqual(t, "results", countStatus(responses, 200), 1)
	for _, response := range responses {
		if reason := response.Field("reason"); response.Status != 200 && reason != "payment_in_progress" && reason != "replay" {
			t.Errorf("a duplicate got %d %.200s", response.Status, response.Body)
		}
	}
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
	receipts := h.ListRelayReceipts()
	gatewaytest.AssertEqual(t, "transactions", len(receipts), 1)
	gatewaytest.AssertEqual(t, "transaction status", receipts[0].Status, 1)
}
