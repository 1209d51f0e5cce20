package txmanager

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// newCancellation returns a transfer of nothing from k to itself, which only consumes a nonce.
func newCancellation(k *key) TxParams { return TxParams{To: &k.address, Gas: params.TxGas} }

func isCancellation(tx *types.Transaction) bool { return len(tx.Data()) == 0 }

// rebroadcastOrReplace rebroadcasts an unmined transaction. It then raises the fees if blocks omit it, or cancels it
// if the node keeps rejecting it. isNextNonce is true if every lower nonce of the sender is mined.
func (m *Manager) rebroadcastOrReplace(ctx context.Context, reservation audit.NonceReservation, isNextNonce bool) error {
	retry := m.monitor.retries[reservation.ID]
	pending := m.keys.findPending(reservation.ID)
	isDue := reservation.AttemptAge >= m.timing.BlockTimeout || pending != nil && pending.broadcastFailed.Load()
	if !isDue || time.Since(retry.rebroadcastAt) < m.timing.BlockTimeout {
		return nil
	}
	tx, attempt, err := m.loadAttempt(ctx, reservation.ID, reservation.Hashes[len(reservation.Hashes)-1])
	if err != nil {
		return err
	}
	broadcastErr := m.broadcastAttempt(ctx, attempt)
	retry.recordBroadcast(broadcastErr)

	// A key that was removed from the configuration cannot sign a replacement.
	k := m.keys.findKey(reservation.Sender)
	if k == nil || reservation.AttemptAge < m.timing.FeeBumpDelay {
		return nil
	}
	current, market := fees{tipCap: tx.GasTipCap(), feeCap: tx.GasFeeCap()}, m.chain.getMarketFees()
	replacement, allowed := current.computeReplacement(market, m.chain.maxFeePerGas)
	isRejected := !retry.rejectedSince.IsZero() && time.Since(retry.rejectedSince) > m.timing.CancelTimeout
	if isNextNonce && isRejected && !isCancellation(tx) {
		if !allowed {
			// No pool contains the rejected transaction, so the cancellation need not exceed its fees.
			replacement = market
		}
		retry.isAtMaxFee = false
		return m.replaceTx(ctx, k, reservation, replacement, newCancellation(k))
	}
	baseFee := m.chain.State().Head.BaseFee
	isOmitted := retry.isAtMaxFee || m.monitor.isChainAdvancing || current.feeCap.Cmp(baseFee.ToInt()) < 0
	retry.isAtMaxFee = isNextNonce && !allowed && isOmitted
	// Higher fees have no effect while no blocks are produced, or while the key cannot pay the current ones.
	isEffective := m.monitor.isChainAdvancing && rpcclient.ClassifyTxError(broadcastErr) != rpcclient.InsufficientGasFunds
	if allowed && isEffective && (isNextNonce || current.isBelow(market)) {
		return m.replaceTx(ctx, k, reservation, replacement, TxParams{To: tx.To(), Data: tx.Data(), Gas: tx.Gas()})
	}
	return nil
}

// recordBroadcast notes the result of a rebroadcast. Transport errors and low fees do not count as rejections.
func (r *retryState) recordBroadcast(err error) {
	if err == nil {
		r.rebroadcastAt = time.Now()
	}
	if !rpcclient.IsRPCError(err) || rpcclient.ClassifyTxError(err) == rpcclient.Underpriced {
		r.rejectedSince = time.Time{}
	} else if r.rejectedSince.IsZero() {
		r.rejectedSince = time.Now()
	}
}

// replaceTx journals and broadcasts another attempt for the reservation, unless another replica has just added one.
func (m *Manager) replaceTx(ctx context.Context, k *key, reservation audit.NonceReservation, txFees fees, txParams TxParams) error {
	_, attempt, err := m.signTx(k, reservation.Nonce, txFees, txParams)
	if err != nil {
		return err
	}
	added, err := m.journal.AddAttempt(ctx, reservation, attempt)
	if !added {
		return err
	}
	m.keys.setHashes(reservation.ID, append(slices.Clone(reservation.Hashes), attempt.Hash))
	m.log.InfoContext(ctx, "replacing a transaction", "sender", k.address, "nonce", reservation.Nonce, "transaction", attempt.Hash, "fee_cap_wei", txFees.feeCap)
	return m.broadcastAttempt(ctx, attempt)
}

// fillNonceGap reopens or cancels the sender's next nonce if it blocks open reservations and is not open itself.
// A reorg leaves such a gap if it is deeper than the confirmations, or removes a transaction that was not journaled.
func (m *Manager) fillNonceGap(ctx context.Context, sender common.Address, nonce uint64, open []audit.NonceReservation) error {
	isBlocking := slices.ContainsFunc(open, func(r audit.NonceReservation) bool { return r.Nonce > nonce && r.Age > m.timing.FeeBumpDelay })
	isOpen := slices.ContainsFunc(open, func(r audit.NonceReservation) bool { return r.Nonce == nonce })
	if !isBlocking || isOpen {
		return nil
	}
	reservation, err := m.journal.GetReservation(ctx, sender, nonce)
	if err == nil {
		return m.journal.ReopenReservation(ctx, reservation.ID)
	}
	if !errors.Is(err, audit.ErrNotFound) {
		return err
	}
	k := m.keys.findKey(sender)
	if k == nil {
		return nil
	}
	_, attempt, err := m.signTx(k, nonce, m.chain.getMarketFees(), newCancellation(k))
	if err != nil {
		return err
	}
	if _, err := m.journal.AppendJournalEntry(ctx, audit.JournalEntry{Sender: sender, Nonce: nonce, Attempt: attempt}); err != nil {
		return err
	}
	return m.broadcastAttempt(ctx, attempt)
}
