package losspolicy

import (
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

const (
	// refundGas is a refund or withdrawal in a transaction of its own, to a wallet that may be empty.
	refundGas lossbudget.Gas = 100_000
	// transactionOverheadGas is a transaction's base cost and one payment's calldata.
	transactionOverheadGas lossbudget.Gas = 30_000
)

// getMaxLoss returns what settling and refunding p can cost, as far as is known before its simulation.
func (l *Policy) getMaxLoss(p *audit.Payment) lossbudget.Gas {
	// Verify has rejected a signature that cannot be unwrapped.
	transfer, _ := l.config.Signatures.BuildTransfer(p.Authorization, p.Signature)
	if transfer.Deployment == nil && len(transfer.Signature) == crypto.SignatureLength {
		return lossbudget.PlainPaymentGas
	}
	return lossbudget.Gas(relay.GasLimitFor(transfer)) + refundGas
}

// getLoss returns what settling and refunding p costs, by its gas cap if it ran wallet code in a simulation on this replica.
func (l *Policy) getLoss(p *audit.Payment) lossbudget.Gas {
	gasCap, found := l.config.Gas.GetGasCap(p.ID)
	if !found {
		return l.getMaxLoss(p)
	}
	return lossbudget.Gas(gasCap) + transactionOverheadGas + refundGas
}

// getMargin returns the credit that the delivery of p earns. It assumes that p settled alone.
func (l *Policy) getMargin(p *audit.Payment) lossbudget.Gas {
	var spentGas lossbudget.Gas
	if p.Kind != audit.KindPrepaid {
		spentGas = l.getLoss(p) - lossbudget.PlainPaymentGas + SinglePaymentGas
	}
	return l.getGasPricing().getMargin(p.Value-p.Share.Amount, spentGas)
}
