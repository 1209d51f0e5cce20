package lossbudget

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// Payment is a call, deposit or withdrawal that settles on chain.
type Payment struct {
	Wallet common.Address
	// Tool is empty for a deposit or withdrawal.
	Tool string
	// Gas is the most that settling the payment and returning its money can cost.
	Gas Gas
	// IsWithdrawal means that the deployment's budget counts the payment but never blocks it, since the money is the wallet's.
	IsWithdrawal bool
	// MayFallBack admits the payment against the fallback while the deployment's budget is spent.
	MayFallBack bool
	// HasRun means that an earlier reservation ran the tool and ended with RecordReversibleLoss(UnpaidRunGas). This one's outcome replaces that loss.
	HasRun bool
}

// Reservation is a Payment in flight. Exactly one of Release and the Record methods must be called. None of them blocks.
type Reservation struct {
	waiter
	budget  *Budget
	payment Payment
	charge  sharedCharge
}

// Reserve waits until payment fits the budgets, for at most timeout. Its error is an *ExceededError or a context error.
// A payment that no call in flight could free enough capacity for is rejected without waiting.
func (b *Budget) Reserve(ctx context.Context, payment Payment, timeout time.Duration) (*Reservation, error) {
	r := &Reservation{waiter: waiter{result: make(chan error, 1)}, budget: b, payment: payment}
	b.mu.Lock()
	e := b.getWalletEntry(payment.Wallet)
	e.waiters = append(e.waiters, r)
	b.stats.QueuedCount++
	b.markDirty(e)
	b.mu.Unlock()
	if err := b.waitForAdmission(ctx, &r.waiter, timeout); err != nil {
		return nil, err
	}
	return r, nil
}

// IsFallback reports whether the payment was admitted against the fallback, so that its tool must run before it settles.
func (r *Reservation) IsFallback() bool { return r.charge.index == fallbackIndex }

// Release ends a reservation whose payment was never broadcast, and whose tool did not run.
func (r *Reservation) Release() { r.finish(nil) }

// RecordDelivery ends a reservation whose call was charged. margin is its revenue less its gas.
func (r *Reservation) RecordDelivery(margin Gas) {
	r.recordOutcome(func(record *walletRecord) sharedGas { return record.addDelivery(r.payment, margin, 0) })
}

// RecordLoss ends a reservation whose payment cost gas and has no revenue.
func (r *Reservation) RecordLoss(gas Gas) {
	r.recordOutcome(func(record *walletRecord) sharedGas { return record.addLoss(r.payment.Tool, gas, r.charge) })
}

// RecordReversibleLoss is RecordLoss for a call whose result may still be collected. See RecordLateDelivery.
func (r *Reservation) RecordReversibleLoss(gas Gas) {
	r.recordOutcome(func(record *walletRecord) sharedGas {
		record.addReversible(gas)
		return record.addLoss(r.payment.Tool, gas, r.charge)
	})
}

// RecordFailedRun ends a reservation whose tool failed before its payment was submitted. It counts against
// the wallet only, so that failing calls cannot spend a shared budget.
func (r *Reservation) RecordFailedRun() {
	r.finish(func(record *walletRecord) sharedGas {
		record.addWalletLoss(r.payment.Tool, UnpaidRunGas)
		return sharedGas{}
	})
}

// recordOutcome applies update in place of the loss of the payment's earlier run, if it has one.
func (r *Reservation) recordOutcome(update walletUpdate) {
	r.finish(func(record *walletRecord) (delta sharedGas) {
		if r.payment.HasRun {
			delta = record.addCredit(r.payment.Tool, record.takeReversible(UnpaidRunGas))
		}
		for index, gas := range update(record) {
			delta[index] += gas
		}
		return delta
	})
}

func (r *Reservation) finish(update walletUpdate) {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.budget.addWalletEvent(r.payment.Wallet, walletEvent{r, update})
}

// RecordLateDelivery reverses a RecordReversibleLoss of payment.Gas on any replica, and credits margin. It does not block.
func (b *Budget) RecordLateDelivery(payment Payment, margin Gas) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addWalletEvent(payment.Wallet, walletEvent{update: func(record *walletRecord) sharedGas {
		return record.addDelivery(payment, margin, record.takeReversible(payment.Gas))
	}})
}
