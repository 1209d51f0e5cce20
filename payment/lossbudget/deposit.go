package lossbudget

import (
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// maxDepositors is how many of an account's latest depositors are credited with its margin.
const maxDepositors = 16

// depositor is a wallet with the margin that its deposits can still earn it.
type depositor struct {
	Wallet common.Address `json:"wallet"`
	Gas    Gas            `json:"gas"`
}

// depositRecord lists an account's depositors, the latest first. A deposit is a loss to its wallet
// until the account's delivered calls repay it.
type depositRecord struct {
	Depositors []depositor `json:"depositors,omitempty"`
}

func (r *depositRecord) addDeposit(deposit depositor) {
	depositors := []depositor{deposit}
	for _, earlier := range r.Depositors {
		if earlier.Wallet == deposit.Wallet {
			depositors[0].Gas = min(maxCredit, deposit.Gas+earlier.Gas)
		} else if len(depositors) < maxDepositors {
			depositors = append(depositors, earlier)
		}
	}
	r.Depositors = depositors
}

// distributeMargin returns each depositor's part of margin. The latest are served first.
func (r *depositRecord) distributeMargin(margin Gas) (parts []depositor) {
	r.Depositors = slices.Clone(r.Depositors)
	for i := 0; i < len(r.Depositors) && margin > 0; i++ {
		part := min(margin, r.Depositors[i].Gas)
		r.Depositors[i].Gas -= part
		margin -= part
		parts = append(parts, depositor{r.Depositors[i].Wallet, part})
	}
	r.Depositors = slices.DeleteFunc(r.Depositors, func(d depositor) bool { return d.Gas <= 0 })
	return parts
}

// depositEntry is this replica's state for one account's depositors.
type depositEntry struct {
	schedule
	unwrittenDeposits []depositor
	unwrittenMargin   Gas

	// Only Run uses the fields below.
	cachedRecord[depositRecord]
	batchDeposits []depositor
	batchMargin   Gas
	parts         []depositor
}

// RecordDeposit makes the delivered calls of account earn credit for wallet, up to value. It does not block.
func (b *Budget) RecordDeposit(account string, wallet common.Address, value Gas) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.getDepositEntry(account)
	e.unwrittenDeposits = append(e.unwrittenDeposits, depositor{wallet, min(value, maxCredit)})
	b.markDirty(e)
}

// getDepositEntry creates the entry if it does not exist. The caller holds b.mu.
func (b *Budget) getDepositEntry(account string) *depositEntry {
	e := b.deposits[account]
	if e == nil {
		e = &depositEntry{}
		e.key = "deposits:" + account
		b.deposits[account] = e
	}
	return e
}

// addPrepaidMargin schedules margin for distribution to the account's depositors. The caller holds b.mu.
func (b *Budget) addPrepaidMargin(account string, margin Gas, now time.Time) {
	e := b.getDepositEntry(account)
	e.unwrittenMargin += margin
	e.scheduleBy(now.Add(accountWriteInterval))
}

func (e *depositEntry) beginBatch() {
	e.batchDeposits, e.unwrittenDeposits = e.unwrittenDeposits, nil
	e.batchMargin, e.unwrittenMargin = e.unwrittenMargin, 0
}

func (e *depositEntry) prepareWrite(*Budget, *batch) Write {
	e.next = e.record
	for _, deposit := range e.batchDeposits {
		e.next.addDeposit(deposit)
	}
	e.parts = e.next.distributeMargin(e.batchMargin)
	if len(e.next.Depositors) == 0 {
		return e.encodeNext(emptyTTL)
	}
	return e.encodeNext(creditTTL)
}

func (e *depositEntry) commitBatch(b *Budget, current *batch) {
	e.commitNext(current.stored)
	for _, part := range e.parts {
		b.addWalletEvent(part.Wallet, walletEvent{update: func(record *walletRecord) sharedGas {
			record.addExemption(part.Gas)
			return record.addCredit("", part.Gas)
		}})
	}
}
