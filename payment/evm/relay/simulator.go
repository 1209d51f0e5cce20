package relay

import (
	"context"
	"log/slog"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/settlement"
)

// The gas limits of a simulated payment, by wallet type. A payment that needs more is rejected.
const (
	eoaGasLimit              = 200_000
	contractWalletGasLimit   = 700_000
	walletDeploymentGasLimit = 800_000
)

// maxAttempts applies to a simulation and to its database query. Most errors are transient, and a retry costs
// the caller less than a 503.
const maxAttempts = 4

// GasLimitFor returns the most gas that transfer may use in its simulation.
func GasLimitFor(transfer contracts.SignedAuthorization) uint64 {
	switch {
	case transfer.Deployment != nil:
		return contractWalletGasLimit + walletDeploymentGasLimit
	case len(transfer.Signature) != crypto.SignatureLength:
		return contractWalletGasLimit
	}
	return eoaGasLimit
}

type pendingPayments interface {
	SumPendingByPayer(ctx context.Context, block uint64, payers []common.Address, except []audit.PaymentID, includeRunning bool) (map[common.Address]usdc.Amount, error)
}

type batchSimulator interface {
	simulateBatch(ctx context.Context, items []contracts.BatchItem) (contracts.Block, []contracts.SimulationResult, error)
}

// simulator decides which requests of a batch would settle. It completes every request that it does not return.
type simulator struct {
	settler batchSimulator
	pending pendingPayments
	quota   *nodeQuota
	gasCaps *gasCapCache
	timing  Timing
	log     *slog.Logger
}

// simulatedBatch is the result of one eth_call. skipped holds the requests that exceeded the call's gas or size limit.
type simulatedBatch struct {
	block           uint64
	passed, skipped []*queuedRequest
}

// simulate runs the transfers of batch in order, in one eth_call. It returns false if the node failed.
func (s *simulator) simulate(ctx context.Context, batch []*queuedRequest) (_ simulatedBatch, ok bool) {
	items := make([]contracts.BatchItem, len(batch))
	for index, request := range batch {
		items[index] = contracts.BatchItem{SignedAuthorization: request.Transfer, GasCap: GasLimitFor(request.Transfer)}
	}
	var block contracts.Block
	var results []contracts.SimulationResult
	err := s.retryWithBackoff(ctx, func() (err error) {
		block, results, err = s.settler.simulateBatch(ctx, items)
		return err
	})
	if err != nil {
		s.log.WarnContext(ctx, "simulating a batch failed", "payments", len(batch), "error", err)
		completeAll(batch, newUnavailableResult(errChainUnreachable))
		return simulatedBatch{}, false
	}
	simulated := simulatedBatch{block: block.Number, skipped: batch[len(results):]}
	for index, result := range results {
		request := batch[index]
		if result.Status != contracts.SimulationOK {
			s.quota.removeRecentPayer(request.Transfer.From)
			request.complete(newRejectionResult(request, result.Status))
			continue
		}
		request.lastUnusedBlock, request.simulation = &block.Number, result
		s.gasCaps.record(&request.Request, result)
		simulated.passed = append(simulated.passed, request)
	}
	return simulated, true
}

func newRejectionResult(request *queuedRequest, status contracts.SimulationStatus) settlement.SubmitResult {
	wasUnused := request.PreviouslySimulated || request.lastUnusedBlock != nil
	if status == contracts.AlreadyUsed && wasUnused && !request.isDryRun {
		// The transaction that used the nonce since then may have settled this payment.
		return settlement.SubmitResult{Status: settlement.SubmitPending}
	}
	return settlement.SubmitResult{Status: settlement.SubmitRejected, Rejection: status}
}

// partitionByFunds defers the passed requests whose payer cannot also cover the payments that are broadcast and were
// not in the simulated block. Whether those take the funds is known only once they are mined.
// includeRunning also reserves the funds of payments whose tool runs before their settlement.
func (s *simulator) partitionByFunds(ctx context.Context, simulated simulatedBatch, includeRunning bool) (funded, deferred []*queuedRequest) {
	if len(simulated.passed) == 0 {
		return nil, nil
	}
	payers := make([]common.Address, len(simulated.passed))
	var resubmitted []audit.PaymentID
	for index, request := range simulated.passed {
		payers[index] = request.Transfer.From
		if request.LastReservation != 0 {
			resubmitted = append(resubmitted, request.ID)
		}
	}
	var pendingByPayer map[common.Address]usdc.Amount
	err := s.retryWithBackoff(ctx, func() (err error) {
		pendingByPayer, err = s.pending.SumPendingByPayer(ctx, simulated.block, payers, resubmitted, includeRunning)
		return err
	})
	if err != nil {
		s.log.WarnContext(ctx, "summing the pending payments of a batch's payers failed", "payments", len(payers), "error", err)
		completeAll(simulated.passed, newUnavailableResult(errDatabaseUnreachable))
		return nil, nil
	}
	for _, request := range simulated.passed {
		if request.simulation.Balance < pendingByPayer[request.Transfer.From] {
			deferred = append(deferred, request)
		} else {
			funded = append(funded, request)
		}
	}
	return funded, deferred
}

func (s *simulator) retryWithBackoff(ctx context.Context, operation func() error) error {
	for attempt, backoff := 1, s.timing.RetryBackoff; ; attempt, backoff = attempt+1, 2*backoff {
		if err := operation(); err == nil || attempt == maxAttempts || !wait.Sleep(ctx, backoff) {
			return err
		}
	}
}
