package txmanager

import (
	"cmp"
	"math/big"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// PendingTx is a transaction that this replica has journaled and has no receipt for.
type PendingTx struct {
	reservationID audit.ReservationID
	key           *key
	nonce         uint64
	firstAttempt  audit.Attempt
	// maxCost is the most that the transaction can deduct from the key's balance, in wei.
	maxCost     *big.Int
	journaledAt time.Time
	listener    Listener

	// broadcastDone is closed after the first broadcast. previousBroadcastDone is that of the key's previous transaction.
	previousBroadcastDone, broadcastDone chan struct{}
	// broadcastFailed makes the monitor rebroadcast without waiting for Timing.BlockTimeout.
	broadcastFailed atomic.Bool
	// hashes has one entry per attempt by any replica. KeyPool.mu guards it.
	hashes []common.Hash
}

// addPending counts tx against its key, and queues it behind the key's previous broadcast.
func (p *KeyPool) addPending(tx *PendingTx) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending[tx.reservationID] = tx
	tx.key.nextNonce = max(tx.key.nextNonce, tx.nonce+1)
	tx.previousBroadcastDone, tx.broadcastDone = tx.key.lastBroadcastDone, make(chan struct{})
	tx.key.lastBroadcastDone = tx.broadcastDone
}

// removeMined records that tx was mined at cost. It returns true to one caller only, which must notify the listener.
func (p *KeyPool) removeMined(tx *PendingTx, cost *big.Int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending[tx.reservationID] == nil {
		return false
	}
	delete(p.pending, tx.reservationID)
	tx.key.spentByNonce[tx.nonce] = cost
	p.raiseMinedCount(tx.key, tx.nonce+1)
	return true
}

// syncPending copies the attempts' hashes from open, which was read at readAt. It removes and returns the
// transactions whose reservations were closed before this replica saw a receipt.
func (p *KeyPool) syncPending(open []audit.NonceReservation, readAt time.Time) (closed []*PendingTx) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, tx := range p.pending {
		index := slices.IndexFunc(open, func(reservation audit.NonceReservation) bool { return reservation.ID == id })
		if index >= 0 {
			tx.hashes = open[index].Hashes
		} else if tx.journaledAt.Before(readAt) {
			delete(p.pending, id)
			tx.key.spentByNonce[tx.nonce] = tx.maxCost
			closed = append(closed, tx)
		}
	}
	return closed
}

// findPending returns nil unless this replica journaled the reservation and has no receipt for it.
func (p *KeyPool) findPending(id audit.ReservationID) *PendingTx {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pending[id]
}

// listPending returns k's pending transactions in nonce order.
func (p *KeyPool) listPending(k *key) (txs []*PendingTx) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, tx := range p.pending {
		if tx.key == k {
			txs = append(txs, tx)
		}
	}
	slices.SortFunc(txs, func(a, b *PendingTx) int { return cmp.Compare(a.nonce, b.nonce) })
	return txs
}

func (p *KeyPool) getHashes(tx *PendingTx) []common.Hash {
	p.mu.Lock()
	defer p.mu.Unlock()
	return tx.hashes
}

func (p *KeyPool) setHashes(id audit.ReservationID, hashes []common.Hash) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if tx := p.pending[id]; tx != nil {
		tx.hashes = hashes
	}
}
