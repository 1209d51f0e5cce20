package lossbudget

import (
	"slices"
	"time"
)

const (
	// PlainPaymentGas is the loss of an ordinary wallet's payment that settles alone and is refunded alone.
	PlainPaymentGas Gas = 200_000

	// UnpaidRunGas is what a run that was never paid counts as. It cost no gas, but it used the upstream.
	UnpaidRunGas = PlainPaymentGas

	// walletLimit is twelve failures on one tool, and one more call on another.
	walletLimit = 13 * PlainPaymentGas
	// walletRefillPerSecond allows one failure in 80 seconds, so that no minute has the gas of two.
	walletRefillPerSecond Gas = 2_500
	// maxCredit is a thousand ordinary payments in flight.
	maxCredit = 1000 * PlainPaymentGas
)

// toolGas is gas by tool name. Its methods never modify the receiver, so copies of a record can share it.
type toolGas []toolGasItem

type toolGasItem struct {
	Tool string `json:"tool"`
	Gas  Gas    `json:"gas"`
}

func (t toolGas) get(tool string) Gas {
	for _, item := range t {
		if item.Tool == tool {
			return item.Gas
		}
	}
	return 0
}

// add returns t with delta added to tool's gas. A tool whose gas is not positive is omitted.
func (t toolGas) add(tool string, delta Gas) toolGas {
	sum := t.get(tool) + delta
	result := slices.DeleteFunc(slices.Clone(t), func(item toolGasItem) bool { return item.Tool == tool })
	if sum > 0 {
		result = append(result, toolGasItem{tool, sum})
	}
	return result
}

// reduce returns t with delta subtracted from each tool's gas, and none above limit.
func (t toolGas) reduce(delta, limit Gas) (result toolGas) {
	for _, item := range t {
		item.Gas = min(item.Gas-delta, limit)
		if item.Gas > 0 {
			result = append(result, item)
		}
	}
	return result
}

// walletUsage is the gas that a wallet has in flight.
type walletUsage struct {
	Total Gas `json:"total"`
	// Exempt is the part of Total that does not count against the deployment.
	Exempt Gas     `json:"exempt,omitzero"`
	Tools  toolGas `json:"tools,omitempty"`
}

func (u *walletUsage) add(tool string, gas Gas, exempt bool) {
	u.Total += gas
	u.Tools = u.Tools.add(tool, gas)
	if exempt {
		u.Exempt += gas
	}
}

func (u *walletUsage) merge(other walletUsage) {
	u.Total += other.Total
	u.Exempt += other.Exempt
	for _, item := range other.Tools {
		u.Tools = u.Tools.add(item.Tool, item.Gas)
	}
}

// walletRecord is the budget of one wallet, in total and on each tool.
type walletRecord struct {
	RefilledAt refillClock `json:"refilled"`
	// CreatedAt is in Unix milliseconds. Earlier payments are known only to the ledger.
	CreatedAt     int64 `json:"created"`
	HistoryLoaded bool  `json:"history_loaded,omitzero"`

	// Credit is margin that no loss has consumed. It raises the wallet's limits.
	Credit Gas `json:"credit,omitzero"`
	// Exemption is what the wallet may have in flight without counting against the deployment. A delivered call
	// adds at least its own gas, so that a payer whose calls have little margin also has a history.
	Exemption Gas `json:"exemption,omitzero"`
	// Loss is what Credit did not cover, less the refill. ToolLoss is its part on each tool.
	Loss     Gas     `json:"loss,omitzero"`
	ToolLoss toolGas `json:"tool_loss,omitempty"`
	// DeploymentLoss and FallbackLoss are what the wallet has lost of the shared budgets, and not repaid.
	// If a replica of an older version drops FallbackLoss, only the fallback's refill repays it.
	DeploymentLoss Gas `json:"deployment_loss,omitzero"`
	FallbackLoss   Gas `json:"fallback_loss,omitzero"`
	// Reversible is the loss of payments whose results may still be collected.
	Reversible Gas `json:"reversible,omitzero"`

	Leases []lease[walletUsage] `json:"leases,omitempty"`
}

func (r *walletRecord) refill(now time.Time) {
	if r.CreatedAt == 0 {
		r.CreatedAt = now.UnixMilli()
	}
	refilled := min(r.Loss, Gas(r.RefilledAt.advance(now))*walletRefillPerSecond)
	if refilled > 0 {
		r.Loss -= refilled
		r.Reversible = max(0, r.Reversible-refilled)
		r.ToolLoss = r.ToolLoss.reduce(refilled, r.Loss)
	}
}

// addWalletLoss charges gas to the wallet's own limits.
func (r *walletRecord) addWalletLoss(tool string, gas Gas) {
	covered := min(gas, r.Credit)
	r.Credit -= covered
	r.Loss += gas - covered
	r.ToolLoss = r.ToolLoss.add(tool, gas-covered)
}

// addLoss charges gas to the wallet, and returns the change in each shared budget's loss.
func (r *walletRecord) addLoss(tool string, gas Gas, charge sharedCharge) (delta sharedGas) {
	r.addWalletLoss(tool, gas)
	switch {
	case charge.exempt:
		r.Exemption = max(0, r.Exemption-gas)
		return delta
	case charge.index == fallbackIndex:
		r.FallbackLoss += gas
	default:
		r.DeploymentLoss += gas
	}
	delta[charge.index] = gas
	return delta
}

func (r *walletRecord) addReversible(gas Gas) { r.Reversible = min(r.Reversible+gas, maxCredit) }

// takeReversible returns how much of gas may be reversed, and deducts it from Reversible.
func (r *walletRecord) takeReversible(gas Gas) Gas {
	gas = min(gas, r.Reversible)
	r.Reversible -= gas
	return gas
}

// repayWalletLoss repays the wallet's own loss with gas. What is left, after sharedRepaid too, becomes Credit.
func (r *walletRecord) repayWalletLoss(tool string, gas, sharedRepaid Gas) {
	repaid := min(gas, r.Loss)
	r.Loss -= repaid
	r.Credit = min(maxCredit, r.Credit+gas-max(repaid, sharedRepaid))
	if len(r.ToolLoss) > 0 {
		r.ToolLoss = r.ToolLoss.add(tool, -repaid).reduce(0, r.Loss)
	}
}

// addCredit repays the wallet's losses with gas, keeps the rest as Credit, and returns the change in each shared budget's loss.
func (r *walletRecord) addCredit(tool string, gas Gas) sharedGas {
	fallbackRepaid := min(gas, r.FallbackLoss)
	deploymentRepaid := min(gas-fallbackRepaid, r.DeploymentLoss)
	r.FallbackLoss -= fallbackRepaid
	r.DeploymentLoss -= deploymentRepaid
	r.repayWalletLoss(tool, gas, fallbackRepaid+deploymentRepaid)
	return sharedGas{deploymentIndex: -deploymentRepaid, fallbackIndex: -fallbackRepaid}
}

func (r *walletRecord) addExemption(gas Gas) { r.Exemption = min(maxCredit, r.Exemption+gas) }

// addDelivery records a delivered payment and reverses reversedGas of loss. It returns the change in each shared budget's loss.
func (r *walletRecord) addDelivery(payment Payment, margin, reversedGas Gas) sharedGas {
	r.addExemption(max(margin, payment.Gas))
	return r.addCredit(payment.Tool, margin+reversedGas)
}

// checkLimits returns nil if payment fits in addition to inFlight. RetryAfter is the time until it fits with nothing in flight.
func (r *walletRecord) checkLimits(payment Payment, inFlight walletUsage) *ExceededError {
	credit := r.Credit
	if payment.HasRun {
		// The loss of the payment's own run must not block its settlement.
		credit += UnpaidRunGas
	}
	// One tool's limit leaves room for one such payment on another tool.
	toolLimit := max(payment.Gas, walletLimit-payment.Gas)
	toolExcess := r.ToolLoss.get(payment.Tool) + payment.Gas - toolLimit - credit
	walletExcess := r.Loss + payment.Gas - walletLimit - credit
	overTool := toolExcess+inFlight.Tools.get(payment.Tool) > 0
	if !overTool && walletExcess+inFlight.Total <= 0 {
		return nil
	}
	exceeded := &ExceededError{ScopeWallet, getRefillTime(max(toolExcess, walletExcess), walletRefillPerSecond)}
	if overTool && payment.Tool != "" {
		exceeded.Scope = ScopeWalletTool
	}
	return exceeded
}

// getRefillTime returns the whole seconds in which excess is refilled, and at least queueRetryAfter.
func getRefillTime(excess, perSecond Gas) time.Duration {
	return max(queueRetryAfter, time.Duration((excess+perSecond-1)/perSecond)*time.Second)
}

func (r *walletRecord) getTTL() time.Duration {
	switch {
	case r.Credit > 0 || r.Exemption > 0:
		return creditTTL
	case r.Loss > 0 || r.DeploymentLoss > 0 || r.FallbackLoss > 0:
		return lossTTL
	}
	return emptyTTL
}
