package txmanager

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/parallel"
)

// maxUnminedAge is the default settle_timeout, which is not scaled. A transaction behind an older one would most
// likely time out too, whether the chain has halted or the node drops or rejects broadcasts.
const maxUnminedAge = 30 * time.Second

// ErrJournalUnavailable marks an error of RunMonitorPass that the database caused. The node caused any other.
var ErrJournalUnavailable = errors.New("the transaction journal is unavailable")

// monitorState persists between monitor passes. It needs no lock, because passes do not overlap.
type monitorState struct {
	refreshedAt, rotatedAt time.Time
	// isChainAdvancing is true if the head changed within Timing.BlockTimeout before this pass.
	isChainAdvancing bool
	// retries has an entry for each open reservation. Within a pass, one goroutine uses each entry.
	retries map[audit.ReservationID]*retryState
}

type retryState struct {
	rebroadcastAt time.Time
	// rejectedSince is zero unless the node keeps rejecting the transaction.
	rejectedSince time.Time
	// receiptMissingSince is zero unless the nonce is used and no attempt has a receipt.
	receiptMissingSince time.Time
	// isAtMaxFee is true if blocks omit the transaction, and a replacement would exceed max_fee_gwei.
	isAtMaxFee bool
}

// RunMonitorPass refreshes the chain state, and advances the open reservations of every replica toward confirmation.
// While nothing is in flight and forceRefresh is false, it calls the node only once per Timing.IdleRefreshInterval.
// refreshed reports whether this pass did. Calls must not overlap.
func (m *Manager) RunMonitorPass(ctx context.Context, forceRefresh bool) (refreshed bool, _ error) {
	startedAt := time.Now()
	open, err := m.journal.ListOpenReservations(ctx)
	if err != nil {
		return false, fmt.Errorf("%w: %w", ErrJournalUnavailable, err)
	}
	for _, tx := range m.keys.syncPending(open, startedAt) {
		tx.listener.HandleDone()
	}
	m.monitor.syncRetries(open)
	defer m.keys.markStuckKeys(open, m.monitor.checkStuck)

	isIdle := len(open) == 0 && !m.keys.hasInFlight()
	if isIdle && !forceRefresh && time.Since(m.monitor.refreshedAt) < m.timing.IdleRefreshInterval {
		return false, nil
	}
	if err := m.refreshChainState(ctx); err != nil {
		return false, err
	}
	headChangedAt := m.chain.State().HeadChangedAt
	m.monitor.refreshedAt = time.Now()
	m.monitor.isChainAdvancing = startedAt.Sub(headChangedAt) < m.timing.BlockTimeout
	if time.Since(headChangedAt) > m.timing.StallTimeout && time.Since(m.monitor.rotatedAt) > m.timing.StallTimeout {
		m.node.Rotate()
		m.monitor.rotatedAt = time.Now()
	}

	// An error for one transaction is not an outage, so it is logged and not returned.
	err = parallel.ForEach(groupBySender(open), func(reservations []audit.NonceReservation) error {
		return m.monitorSender(ctx, reservations[0].Sender, reservations)
	})
	if err != nil && ctx.Err() == nil {
		m.log.WarnContext(ctx, "monitoring a transaction failed", "error", err)
	}
	return true, nil
}

// syncRetries keeps exactly one retryState for each of open.
func (s *monitorState) syncRetries(open []audit.NonceReservation) {
	retries := make(map[audit.ReservationID]*retryState, len(open))
	for _, reservation := range open {
		retry := s.retries[reservation.ID]
		if retry == nil {
			retry = &retryState{}
		}
		retries[reservation.ID] = retry
	}
	s.retries = retries
}

// checkStuck returns the reason why an unmined reservation blocks its key's later nonces, or nil.
func (s *monitorState) checkStuck(reservation audit.NonceReservation) error {
	switch {
	case s.retries[reservation.ID].isAtMaxFee:
		return errStuckAtMaxFee
	case reservation.Age > maxUnminedAge:
		return errNotMined
	}
	return nil
}

func groupBySender(reservations []audit.NonceReservation) [][]audit.NonceReservation {
	groups := make(map[common.Address][]audit.NonceReservation)
	for _, reservation := range reservations {
		groups[reservation.Sender] = append(groups[reservation.Sender], reservation)
	}
	return slices.Collect(maps.Values(groups))
}

// monitorSender rebroadcasts or replaces the sender's unmined transactions, and closes its confirmed reservations.
func (m *Manager) monitorSender(ctx context.Context, sender common.Address, open []audit.NonceReservation) error {
	minedCount, err := m.node.GetNonce(ctx, sender, nil)
	if err != nil {
		return err
	}
	confirmedCount := minedCount
	if m.chain.confirmations > 1 {
		confirmedCount, err = m.node.GetNonce(ctx, sender, m.chain.GetConfirmedBlock(m.chain.State().Head))
		if err != nil {
			return err
		}
	}
	var errs []error
	var confirmed []audit.NonceReservation
	for _, reservation := range open {
		if reservation.Nonce >= minedCount {
			m.monitor.retries[reservation.ID].receiptMissingSince = time.Time{}
			errs = append(errs, m.rebroadcastOrReplace(ctx, reservation, reservation.Nonce == minedCount))
		} else if reservation.Nonce < confirmedCount {
			confirmed = append(confirmed, reservation)
		}
	}
	confirmErr := parallel.ForEach(confirmed, func(reservation audit.NonceReservation) error { return m.confirmReservation(ctx, reservation) })
	return errors.Join(errors.Join(errs...), confirmErr, m.fillNonceGap(ctx, sender, minedCount, open))
}

// confirmReservation closes a reservation whose nonce is used at a confirmed block.
func (m *Manager) confirmReservation(ctx context.Context, reservation audit.NonceReservation) error {
	pending := m.keys.findPending(reservation.ID)
	// The sending replica's poller is about to read this receipt.
	if reservation.Age < m.timing.BlockTimeout && (pending != nil || m.chain.confirmations == 1) {
		return nil
	}
	receipt, confirmed, err := m.chain.FindReceipt(ctx, reservation.Hashes...)
	if err != nil {
		return err
	}
	if receipt == nil {
		return m.handleMissingReceipt(ctx, reservation)
	}
	if pending != nil {
		m.handleReceipt(ctx, pending, receipt, confirmed)
	}
	if !confirmed {
		return nil
	}
	return m.closeReservation(ctx, reservation.ID, receipt)
}

// handleMissingReceipt abandons a reservation whose used nonce has had no receipt for Timing.MissingReceiptTimeout.
func (m *Manager) handleMissingReceipt(ctx context.Context, reservation audit.NonceReservation) error {
	retry := m.monitor.retries[reservation.ID]
	if retry.receiptMissingSince.IsZero() {
		retry.receiptMissingSince = time.Now()
	}
	if time.Since(retry.receiptMissingSince) < m.timing.MissingReceiptTimeout {
		return nil
	}
	m.log.WarnContext(ctx, "a transaction that is not in the journal used a relayer key's nonce", "sender", reservation.Sender, "nonce", reservation.Nonce)
	return m.journal.AbandonReservation(ctx, reservation.ID)
}
