package audit

import (
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// ClaimRequest is a new payment together with the lease of the request that presented it.
type ClaimRequest struct {
	Payment *Payment
	Lease   time.Duration
	// IgnoreJoinable debits a prepaid account even if its API key has a joinable call for the same request.
	IgnoreJoinable bool
}

// ClaimStatus is the outcome of a ClaimRequest.
type ClaimStatus string

const (
	// Claimed means that the payment is stored. A prepaid one has been debited, and its tool marked as started.
	Claimed ClaimStatus = "claimed"
	// ClaimDuplicate means that another payment has the same authorization, memo or idempotency key.
	// It can also be this payment, from a commit whose acknowledgement was lost.
	ClaimDuplicate ClaimStatus = "duplicate"
	// ClaimDeferred means that a prepaid payment was not stored, because its API key has a joinable call for the same request.
	ClaimDeferred ClaimStatus = "deferred"
	// ClaimInactiveAPIKey means that the API key is revoked or expired.
	ClaimInactiveAPIKey ClaimStatus = "inactive_api_key"
	// ClaimOverBudget means that the amount exceeds what remains of the API key's max_spend or daily_limit.
	ClaimOverBudget ClaimStatus = "over_budget"
	// ClaimInsufficientBalance means that the amount exceeds ClaimResult.Balance.
	ClaimInsufficientBalance ClaimStatus = "insufficient_balance"
)

// ClaimResult is the response to a ClaimRequest.
type ClaimResult struct {
	Status ClaimStatus
	// HasJoinable is true if the payer has a joinable call for the same request. It is always true for ClaimDeferred.
	HasJoinable bool
	// Balance is that of a prepaid payment's account, before the debit.
	Balance usdc.Amount
}
