package losspolicy

import (
	"context"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// historyLength is how many of a wallet's payments replace a record that Redis does not have.
const historyLength = 200

// HistoryStore lists how a wallet's past payments ended.
type HistoryStore interface {
	ListPayerOutcomes(ctx context.Context, wallet common.Address, before time.Time, limit int) ([]audit.PayerOutcome, error)
}

// evaluateOutcomes converts outcomes, newest first, to their effects on a budget, oldest first.
func evaluateOutcomes(outcomes []audit.PayerOutcome, pricing *gasPricing) []lossbudget.PastPayment {
	const paymentGas = lossbudget.PlainPaymentGas
	var payments []lossbudget.PastPayment
	hasSpentDeposit := false
	for _, outcome := range slices.Backward(outcomes) {
		switch {
		case outcome.State != audit.Delivered:
			payments = append(payments, lossbudget.PastPayment{Credit: -paymentGas, Exemption: -paymentGas})
		case outcome.Kind == audit.KindDeposit:
			payments = append(payments, lossbudget.PastPayment{Credit: -paymentGas})
			hasSpentDeposit = hasSpentDeposit || outcome.AccountHasSpent
		default:
			margin := pricing.getMargin(outcome.OperatorAmount, SinglePaymentGas)
			payments = append(payments, lossbudget.PastPayment{Credit: margin, Exemption: max(margin, paymentGas)})
		}
	}
	// The ledger does not say whose deposit an account spent, so all of them together count as one delivered call.
	if hasSpentDeposit {
		payments = append(payments, lossbudget.PastPayment{Exemption: paymentGas})
	}
	return payments
}
