package payment

import (
	"cmp"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// isOpen reports whether the call can still be delivered for the first time.
func isOpen(call *audit.Payment) bool {
	return call.State == audit.Authorized || call.State == audit.Settled
}

// isJoined reports whether payment was voided because its request joined an earlier call.
func isJoined(payment *audit.Payment) bool { return !payment.JoinedTo.IsZero() }

// isCanceled reports whether the call's payment is refunded, due to be refunded, or was voided instead of settled.
func isCanceled(call *audit.Payment) bool {
	return call.State == audit.RefundPending || call.State == audit.Refunded || call.State == audit.WrittenOff || call.State == audit.Voided
}

// isUncharged reports whether the call has ended with no revenue.
func isUncharged(call *audit.Payment) bool {
	return isCanceled(call) || call.State == audit.Failed || call.State == audit.Reversed
}

// hasPrivateSignature reports whether the gateway has withheld the payment's signature from the chain so far.
func hasPrivateSignature(payment *audit.Payment) bool {
	return payment.State == audit.Voided || payment.State == audit.Authorized && payment.Started && !payment.MayBeBroadcast
}

// isBeingServed reports whether a connected request may be sending the call's response.
func isBeingServed(call *audit.Payment) bool {
	if call.Joinable {
		return call.Started && call.HasCollector()
	}
	return call.State == audit.Settled && call.Started && call.IsLeased() && call.Kind != audit.KindDeposit
}

// getTransactionHash returns the transaction that included payment, or else its last submission, or else zero.
func getTransactionHash(payment *audit.Payment) common.Hash {
	return cmp.Or(payment.Inclusion.Tx, payment.LastSubmission.Tx)
}
