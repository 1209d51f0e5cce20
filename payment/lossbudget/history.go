package lossbudget

import (
	"context"
	"time"
)

const (
	// maxHistoryLoads leaves most database connections to payments when many new wallets are blocked at once.
	maxHistoryLoads = 4
	// historyRetryDelay is how long a wallet counts as new after its history could not be loaded.
	historyRetryDelay = 10 * time.Second
)

// PastPayment is a payment from the ledger, as its effect on the wallet's budget. Either field may be negative.
type PastPayment struct {
	// Credit is its margin, or its loss.
	Credit Gas
	// Exemption is its effect on what the wallet may have in flight past the deployment's budget.
	Exemption Gas
}

// addHistory adds the payments that precede the record, unless another replica has.
func (r *walletRecord) addHistory(payments []PastPayment) {
	if r.HistoryLoaded {
		return
	}
	var credit, exemption Gas
	for _, payment := range payments {
		credit += payment.Credit
		exemption = max(0, exemption+payment.Exemption)
	}
	r.HistoryLoaded = true
	r.Credit = min(maxCredit, r.Credit+max(0, credit))
	r.addExemption(exemption)
}

func (e *walletEntry) needsHistory(now time.Time) bool {
	return !e.next.HistoryLoaded && !now.Before(e.historyRetryAt)
}

// startHistoryLoad reads the ledger in the background, so that a payer is not new because the Store lost its record.
// Only a wallet that a budget blocks costs this query. The caller holds b.mu.
func (b *Budget) startHistoryLoad(ctx context.Context, e *walletEntry) {
	if e.isLoadingHistory {
		return
	}
	e.isLoadingHistory = true
	before := time.UnixMilli(e.record.CreatedAt)
	b.historyLoads.Go(func() {
		b.historySlots <- struct{}{}
		payments, err := b.config.LoadHistory(ctx, e.wallet, before)
		<-b.historySlots
		if err != nil && ctx.Err() == nil {
			b.config.Log.WarnContext(ctx, "could not load a wallet's history for the loss budget", "wallet", e.wallet, "error", err)
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		// The update runs in Run, which owns these fields of e.
		b.addWalletEvent(e.wallet, walletEvent{update: func(record *walletRecord) sharedGas {
			e.isLoadingHistory = false
			if err != nil {
				e.historyRetryAt = time.Now().Add(historyRetryDelay)
			} else {
				record.addHistory(payments)
			}
			return sharedGas{}
		}})
	})
}
