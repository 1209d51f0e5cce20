package relay

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/settlement"
)

// submitter is the batchHandler of Submit. It sends each batch as one transaction.
type submitter struct {
	simulator    *simulator
	settler      *settlerTracker
	keys         *txmanager.KeyPool
	transactions *txmanager.Manager
	quota        *nodeQuota
	checkReady   func() error
	token        common.Address
	timing       Timing
	log          *slog.Logger

	// journalMu makes each batch see the pending payments, nonce and key balance that the previous one left.
	journalMu sync.Mutex
}

// getBatchDelay adds no delay while nothing is pending. Otherwise the next block is still to come, and a fuller batch
// costs less gas. The window grows with the transactions in flight, so that replicas do not exhaust a shared key.
func (s *submitter) getBatchDelay(waiting []*queuedRequest) time.Duration {
	window := s.quota.getSubmissionWindow(waiting)
	if pendingCount, inFlightCount := s.keys.GetLoad(); pendingCount > 0 {
		window = max(window, s.timing.BatchWindow+time.Duration(inFlightCount)*s.timing.BatchWindowPerInFlight)
	}
	return window - time.Since(waiting[0].queuedAt)
}

// checkCapacity returns an error if every key is underfunded or stuck, since waiting would not help.
func (s *submitter) checkCapacity(dispatchCount int) (bool, error) {
	if s.keys.GetCapacity() > uint64(dispatchCount) {
		return true, nil
	}
	if err := s.checkReady(); txmanager.IsKeyError(err) {
		return false, err
	}
	return false, nil
}

// dispatch simulates batch, and sends as many of the passing requests as one transaction's gas allows.
// Dispatches call the node concurrently, and are serialized only while they journal.
func (s *submitter) dispatch(ctx context.Context, batch []*queuedRequest) requeuedRequests {
	simulated, ok := s.simulator.simulate(ctx, batch)
	if !ok {
		return requeuedRequests{}
	}
	if len(simulated.passed) == 0 {
		s.quota.chargeRejectedSubmission()
	}
	journaled, requeued := s.journalNextBatch(ctx, simulated)
	if journaled != nil {
		s.transactions.Broadcast(ctx, journaled.tx)
		completeAll(journaled.awaitingBroadcast, settlement.SubmitResult{Status: settlement.SubmitPending})
	}
	requeued.waiting = slices.Concat(requeued.waiting, simulated.skipped)
	return requeued
}

// journalNextBatch journals one transaction for the passed requests that can be sent now. It returns nil if none can.
func (s *submitter) journalNextBatch(ctx context.Context, simulated simulatedBatch) (*journaledBatch, requeuedRequests) {
	lockRequestedAt := time.Now()
	s.journalMu.Lock()
	defer s.journalMu.Unlock()
	if time.Since(lockRequestedAt) > s.timing.StaleBatchTimeout {
		// The batcher drops the requests that were canceled meanwhile, and simulates the rest again.
		return nil, requeuedRequests{waiting: simulated.passed}
	}
	funded, deferred := s.simulator.partitionByFunds(ctx, simulated, false)
	sender, affordableGas, found := s.keys.SelectSender()
	if !found || len(funded) == 0 {
		return nil, requeuedRequests{waiting: funded, deferred: deferred}
	}
	count := countWithinGasLimit(funded, min(affordableGas, contracts.MaxTransactionGas))
	if count == 0 {
		funded[0].complete(newUnavailableResult(errPaymentGasTooHigh))
		return nil, requeuedRequests{waiting: funded[1:], deferred: deferred}
	}
	members, overflow := funded[:count], funded[count:]
	journaled, err := s.journalBatch(ctx, sender, members, simulated.block)
	if err != nil {
		return nil, requeuedRequests{waiting: slices.Concat(s.handleJournalError(ctx, members, err), overflow), deferred: deferred}
	}
	s.quota.recordJournaled(members)
	return journaled, requeuedRequests{waiting: overflow, deferred: deferred}
}

// countWithinGasLimit returns how many of the first requests fit in a transaction of gasLimit.
func countWithinGasLimit(requests []*queuedRequest, gasLimit uint64) int {
	gas := uint64(contracts.BatchOverheadGas)
	for index, request := range requests {
		gas += request.toBatchItem().Gas()
		if gas > gasLimit {
			return index
		}
	}
	return len(requests)
}

func (s *submitter) journalBatch(ctx context.Context, sender common.Address, members []*queuedRequest, simulatedBlock uint64) (*journaledBatch, error) {
	items := make([]contracts.BatchItem, len(members))
	entry := audit.JournalEntry{Members: make([]audit.BatchMember, len(members)), LastUnusedBlock: simulatedBlock, NextCheckIn: s.timing.RecoveryDelay}
	for index, request := range members {
		items[index], entry.Members[index] = request.toBatchItem(), request.BatchMember
	}
	to, data, gas, err := s.settler.getContract().BuildCalldata(items)
	if err != nil {
		return nil, err
	}
	batch := newJournaledBatch(s.token, members)
	batch.tx, err = s.transactions.Journal(ctx, txmanager.Request{
		Sender: sender, Params: txmanager.TxParams{To: &to, Data: data, Gas: gas}, Entry: entry, Listener: batch,
	})
	return batch, err
}

// handleJournalError returns the members that can join another batch, and completes the rest.
func (s *submitter) handleJournalError(ctx context.Context, members []*queuedRequest, err error) (retryable []*queuedRequest) {
	if errors.Is(err, txmanager.ErrMaxInFlight) {
		return members
	}
	stale, isStale := errors.AsType[*audit.StaleBatchError](err)
	if !isStale {
		// The commit may have succeeded. The monitor then broadcasts it, and the payments' rows show that.
		s.log.WarnContext(ctx, "journaling a batch failed", "payments", len(members), "error", err)
		completeAll(members, newUnavailableResult(errDatabaseUnreachable))
		return nil
	}
	for _, request := range members {
		if slices.Contains(stale.IDs, request.ID) {
			request.complete(settlement.SubmitResult{Status: settlement.SubmitPending})
		} else {
			retryable = append(retryable, request)
		}
	}
	return retryable
}
