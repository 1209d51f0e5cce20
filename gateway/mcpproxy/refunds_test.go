package mcpproxy

import (
	"log/slog"
	"testing"

	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/client"
)

func TestBudgetIsReleasedOnlyOnChainEvidence(t *testing.T) {
	const price = usdc.Amount(10_000)
	checkError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	chain, err := devchain.Start(devchain.Options{})
	checkError(err)
	t.Cleanup(func() { _ = chain.Close() })
	chain.SetMiningMode(devchain.Instant)
	payer, gateway, otherWallet := chain.NewKeyWallet(), chain.NewKeyWallet(), chain.NewKeyWallet()
	checkError(chain.Fund(t.Context(), 100*price, payer.Address, gateway.Address))
	submit := func(from devchain.Wallet, authorization usdc.Authorization) {
		t.Helper()
		signed, err := from.SignTransfer(authorization)
		checkError(err)
		_, err = chain.SubmitTransfer(t.Context(), signed)
		checkError(err)
	}

	for index, c := range []struct {
		name             string
		settled, expired bool
		refundTo         *devchain.Wallet
		refund, released usdc.Amount
	}{
		{name: "refunded", settled: true, refundTo: &payer, refund: price, released: price},
		{name: "refund only reported", settled: true},
		{name: "refunded in part", settled: true, refundTo: &payer, refund: price - 1},
		{name: "refunded to another wallet", settled: true, refundTo: &otherWallet, refund: price},
		{name: "unused, and still valid"},
		{name: "expired unused", expired: true, released: price},
		{name: "settled, and expired since", settled: true, expired: true},
	} {
		validUntil := usdc.At(chain.Now()) + 3600
		authorization := usdc.Authorization{From: payer.Address, To: gateway.Address, Value: price, ValidBefore: validUntil, Nonce: usdc.Nonce{byte(index + 1)}}
		if c.settled {
			submit(payer, authorization)
		}
		if c.refundTo != nil {
			submit(gateway, usdc.Authorization{
				From: gateway.Address, To: c.refundTo.Address, Value: c.refund, ValidBefore: validUntil, Nonce: payment.RefundNonce(authorization),
			})
		}
		if c.expired {
			authorization.ValidBefore = 1
		}
		budget := client.NewBudget(0)
		verifier := newRefundVerifier([]string{chain.URL}, budget, slog.New(slog.DiscardHandler))
		// A payment that is sent again is released only once.
		for range 2 {
			verifier.recordOutcome(paidCall{payment: &client.Payment{Amount: price, Network: chain.Network, Authorization: authorization}, refunded: true})
			verifier.verifyWatched(t.Context())
		}
		if budget.Left() != c.released {
			t.Errorf("%s: %s USDC was released, expected %s", c.name, budget.Left(), c.released)
		}
	}
}
