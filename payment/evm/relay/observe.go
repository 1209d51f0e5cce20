package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/internal/parallel"
	"github.com/tollgate/tollgate/payment/settlement"
)

const (
	// searchMarginBlocks allows for a reorg of the block at which an authorization was seen unused.
	searchMarginBlocks = 64
	// maxSearchTopics stays within providers' limits on the values of one topic.
	maxSearchTopics = 100
)

// errSearchComplete stops a log scan early.
var errSearchComplete = errors.New("every authorization was found")

// observer determines the chain status of authorizations from receipts, nonce states and logs.
type observer struct {
	node    *rpcclient.Client
	chain   *txmanager.ChainView
	settler *settlerTracker
	token   common.Address
}

// inspection observes one batch of payments at one head. It reads each receipt once.
type inspection struct {
	*observer
	head         rpcclient.Header
	observations map[audit.PaymentID]settlement.Observation

	// receiptsMu guards receipts during prefetchReceipts. A nil entry is a transaction that the node does not know.
	receiptsMu sync.Mutex
	receipts   map[common.Hash]*parsedReceipt
}

func (o *observer) observe(ctx context.Context, payments []*audit.Payment) (map[audit.PaymentID]settlement.Observation, error) {
	observations := make(map[audit.PaymentID]settlement.Observation, len(payments))
	for batch := range slices.Chunk(payments, contracts.MaxUsedIDs) {
		head, err := o.chain.ReadHead(ctx)
		if err != nil {
			return observations, err
		}
		in := &inspection{observer: o, head: head, observations: observations, receipts: make(map[common.Hash]*parsedReceipt)}
		if err := in.inspectBatch(ctx, batch); err != nil {
			return observations, err
		}
	}
	return observations, nil
}

// inspectBatch checks each payment's recorded transactions first, and reads the nonce states of the rest.
func (in *inspection) inspectBatch(ctx context.Context, payments []*audit.Payment) error {
	in.prefetchReceipts(ctx, payments)
	var unresolved []*audit.Payment
	for _, p := range payments {
		found, err := in.matchReceipts(ctx, p, p.Inclusion.Tx, p.LastSubmission.Tx)
		if err != nil {
			return err
		}
		if !found {
			unresolved = append(unresolved, p)
		}
	}
	if len(unresolved) == 0 {
		return nil
	}
	block, isUsed, err := in.settler.getContract().AreNoncesUsed(ctx, nil, listAuthorizationIDs(unresolved))
	if err != nil {
		return err
	}
	var used, expiring []*audit.Payment
	for index, p := range unresolved {
		receipt := in.receipts[p.LastSubmission.Tx]
		switch {
		case isUsed[index]:
			used = append(used, p)
		case block.Time >= p.ValidBefore:
			expiring = append(expiring, p)
		case receipt != nil && receipt.confirmed && !p.LastSubmission.IsPending && block.Number >= receipt.block:
			in.observations[p.ID] = settlement.Observation{Status: settlement.Reverted, LastUnusedBlock: block.Number}
		case p.LastSubmission.IsPending || p.LastSubmission.Tx == (common.Hash{}) || block.Number > p.LastUnusedBlock+searchMarginBlocks:
			in.observations[p.ID] = settlement.Observation{Status: settlement.Unused, LastUnusedBlock: block.Number}
		}
	}
	if err := in.findExpired(ctx, expiring); err != nil {
		return err
	}
	for batch := range slices.Chunk(used, maxSearchTopics) {
		if err := in.searchLogs(ctx, batch); err != nil {
			return fmt.Errorf("search for used authorizations: %w", err)
		}
	}
	return nil
}

func listAuthorizationIDs(payments []*audit.Payment) []contracts.AuthorizationID {
	ids := make([]contracts.AuthorizationID, len(payments))
	for index, p := range payments {
		ids[index] = getAuthorizationID(p.Authorization)
	}
	return ids
}

// matchReceipts records p's observation from the first of txs that decides it, or Unknown if none does.
func (in *inspection) matchReceipts(ctx context.Context, p *audit.Payment, txs ...common.Hash) (found bool, _ error) {
	in.observations[p.ID] = settlement.Observation{Status: settlement.Unknown}
	for _, tx := range txs {
		receipt, err := in.loadReceipt(ctx, tx)
		if err != nil {
			return false, err
		}
		if receipt == nil {
			continue
		}
		if observation, found := receipt.findAuthorization(p.Authorization); found {
			in.observations[p.ID] = observation
			return true, nil
		}
	}
	return false, nil
}

// prefetchReceipts concurrently reads the receipt most likely to decide each payment. It stops at the first error,
// which matchReceipts reports if it needs that receipt.
func (in *inspection) prefetchReceipts(ctx context.Context, payments []*audit.Payment) {
	txs := make(map[common.Hash]bool)
	for _, p := range payments {
		txs[cmp.Or(p.Inclusion.Tx, p.LastSubmission.Tx)] = true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = parallel.ForEach(slices.Collect(maps.Keys(txs)), func(tx common.Hash) error {
		_, err := in.loadReceipt(ctx, tx)
		if err != nil {
			cancel()
		}
		return err
	})
}

// loadReceipt returns nil for the zero hash, and for a transaction that the node does not know.
func (in *inspection) loadReceipt(ctx context.Context, tx common.Hash) (*parsedReceipt, error) {
	in.receiptsMu.Lock()
	parsed, isCached := in.receipts[tx]
	in.receiptsMu.Unlock()
	if isCached || tx == (common.Hash{}) {
		return parsed, nil
	}
	receipt, confirmed, err := in.chain.FindReceipt(ctx, tx)
	if err != nil {
		return nil, err
	}
	if receipt != nil {
		parsed = parseReceipt(in.token, receipt, confirmed)
	}
	in.receiptsMu.Lock()
	defer in.receiptsMu.Unlock()
	in.receipts[tx] = parsed
	return parsed, nil
}

// findExpired reads the nonce states at the confirmed block, where no reorg can change them or the timestamp.
func (in *inspection) findExpired(ctx context.Context, payments []*audit.Payment) error {
	if len(payments) == 0 {
		return nil
	}
	block, isUsed, err := in.settler.getContract().AreNoncesUsed(ctx, in.chain.GetConfirmedBlock(in.head), listAuthorizationIDs(payments))
	if err != nil {
		return err
	}
	for index, p := range payments {
		if !isUsed[index] && block.Time >= p.ValidBefore {
			in.observations[p.ID] = settlement.Observation{Status: settlement.Expired}
		}
	}
	return nil
}

// searchLogs finds the transactions, from any sender, that used the nonces of at most maxSearchTopics payments.
func (in *inspection) searchLogs(ctx context.Context, payments []*audit.Payment) error {
	filter := rpcclient.LogFilter{
		Contract: in.token, From: uint64(in.head.Number), To: uint64(in.head.Number),
		Topics: [][]common.Hash{{contracts.TopicAuthorizationUsed, contracts.TopicAuthorizationCanceled}, nil, nil},
	}
	remaining := make(map[[2]common.Hash]*audit.Payment)
	for _, p := range payments {
		payer, nonce := common.BytesToHash(p.From[:]), common.Hash(p.Nonce)
		remaining[[2]common.Hash{payer, nonce}] = p
		filter.Topics[1], filter.Topics[2] = append(filter.Topics[1], payer), append(filter.Topics[2], nonce)
		filter.From = min(filter.From, max(p.LastUnusedBlock, searchMarginBlocks)-searchMarginBlocks)
	}
	err := in.node.ScanLogs(ctx, filter, func(logs []*types.Log, _ uint64) error {
		for _, log := range logs {
			if len(log.Topics) != 3 {
				continue
			}
			payerAndNonce := [2]common.Hash(log.Topics[1:])
			if p := remaining[payerAndNonce]; p != nil {
				delete(remaining, payerAndNonce)
				if _, err := in.matchReceipts(ctx, p, log.TxHash); err != nil {
					return err
				}
			}
		}
		if len(remaining) == 0 {
			return errSearchComplete
		}
		return nil
	})
	if errors.Is(err, errSearchComplete) {
		return nil
	}
	return err
}
