package txmanager

import (
	"context"
	"math/big"
	"sync"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/internal/parallel"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// PollReceipts polls for the receipts of this replica's pending transactions until ctx ends.
func (m *Manager) PollReceipts(ctx context.Context) {
	var pollers sync.WaitGroup
	for _, address := range m.keys.Addresses() {
		pollers.Go(func() { m.runPoller(ctx, m.keys.findKey(address)) })
	}
	pollers.Wait()
}

func (m *Manager) runPoller(ctx context.Context, k *key) {
	for k.broadcastSignal.Wait(ctx, m.timing.IdlePollInterval) {
		for interval := m.timing.MinReceiptPollInterval; ; interval = min(2*interval, m.timing.MaxReceiptPollInterval) {
			// Polls are aligned to the clock, so that the node's latency does not add to each interval.
			nextPollAt := time.Now().Truncate(interval).Add(interval)
			if !wait.Sleep(ctx, time.Until(nextPollAt)) || !m.pollKey(ctx, k) {
				break
			}
		}
	}
}

// pollKey queries the receipt of k's lowest pending nonce, which is mined first, and the others only if it exists.
// It reports whether k still has a pending transaction.
func (m *Manager) pollKey(ctx context.Context, k *key) bool {
	txs := m.keys.listPending(k)
	if len(txs) > 0 && m.pollReceipt(ctx, txs[0]) {
		_ = parallel.ForEach(txs[1:], func(tx *PendingTx) error {
			m.pollReceipt(ctx, tx)
			return nil
		})
	}
	return len(m.keys.listPending(k)) > 0
}

// pollReceipt reports whether tx is mined. An RPC error counts as unmined, and the next poll retries.
func (m *Manager) pollReceipt(ctx context.Context, tx *PendingTx) bool {
	receipt, confirmed, _ := m.chain.FindReceipt(ctx, m.keys.getHashes(tx)...)
	if receipt == nil {
		return false
	}
	m.handleReceipt(ctx, tx, receipt, confirmed)
	return true
}

// handleReceipt stops tracking tx and notifies its listener. It does nothing if another caller already has.
func (m *Manager) handleReceipt(ctx context.Context, tx *PendingTx, receipt *rpcclient.Receipt, confirmed bool) {
	gas := newGasEntry(receipt)
	if !m.keys.removeMined(tx, new(big.Int).Add(gas.ExecutionWei, gas.L1Wei)) {
		return
	}
	tx.listener.HandleReceipt(receipt, confirmed)
	if confirmed {
		if err := m.closeReservation(ctx, tx.reservationID, receipt); err != nil {
			m.log.WarnContext(ctx, "recording gas failed and will be retried", "transaction", receipt.Tx, "error", err)
		}
	}
	tx.listener.HandleDone()
}

// closeReservation records the gas of a confirmed receipt, and whether its transaction was a cancellation.
func (m *Manager) closeReservation(ctx context.Context, id audit.ReservationID, receipt *rpcclient.Receipt) error {
	canceled := false
	if len(receipt.Logs) == 0 {
		tx, _, err := m.loadAttempt(ctx, id, receipt.Tx)
		if err != nil {
			return err
		}
		canceled = isCancellation(tx)
	}
	return m.journal.CloseReservation(ctx, id, newGasEntry(receipt), canceled)
}

func newGasEntry(receipt *rpcclient.Receipt) audit.GasEntry {
	gas := audit.GasEntry{Tx: receipt.Tx, Block: uint64(receipt.Block), GasUsed: uint64(receipt.GasUsed), L1Wei: new(big.Int)}
	gas.ExecutionWei = new(big.Int).Mul(receipt.GasPrice.ToInt(), new(big.Int).SetUint64(gas.GasUsed))
	if receipt.L1Fee != nil {
		gas.L1Wei = receipt.L1Fee.ToInt()
	}
	return gas
}
