package mcpproxy

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

const (
	// verifyTimeout limits how long a slow node delays a call.
	verifyTimeout = 3 * time.Second
	// refundLookbackBlocks covers a refund that was mined before the call that it belongs to returned.
	refundLookbackBlocks = 1000
	// watchDuration bounds the node requests for a payment that is never refunded.
	watchDuration = 2 * time.Hour
)

// watchedPayment is a payment that counts against the budget and has no result.
type watchedPayment struct {
	network usdc.Network
	// nextBlock is the first block not yet searched for the refund, or nil before the first search.
	nextBlock *uint64
	expiresAt time.Time
}

// refundVerifier returns a payment to the budget once the user's node shows that it was refunded or expired unused.
// It does not trust the gateway, which could otherwise drain the wallet by reporting false refunds. A nil verifier does nothing.
type refundVerifier struct {
	rpcURLs []string
	budget  *client.Budget
	log     *slog.Logger

	// mutex guards watched and finished.
	mutex   sync.Mutex
	watched map[usdc.Authorization]*watchedPayment
	// finished prevents a second release of a payment that is resent.
	finished map[usdc.Authorization]bool

	// verifying admits one verification at a time, and guards nodes and each watchedPayment.
	verifying sync.Mutex
	nodes     map[usdc.ChainID]*rpcclient.Client
}

func newRefundVerifier(rpcURLs []string, budget *client.Budget, log *slog.Logger) *refundVerifier {
	if len(rpcURLs) == 0 {
		return nil
	}
	return &refundVerifier{
		rpcURLs: rpcURLs, budget: budget, log: log,
		watched: make(map[usdc.Authorization]*watchedPayment), finished: make(map[usdc.Authorization]bool), nodes: make(map[usdc.ChainID]*rpcclient.Client),
	}
}

// recordOutcome watches outcome's payment unless it has a result.
func (v *refundVerifier) recordOutcome(outcome paidCall) {
	if v == nil || outcome.payment == nil {
		return
	}
	authorization := outcome.payment.Authorization
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if outcome.isPaidResult() {
		delete(v.watched, authorization)
	} else if v.watched[authorization] == nil && !v.finished[authorization] {
		v.watched[authorization] = &watchedPayment{network: outcome.payment.Network, expiresAt: time.Now().Add(watchDuration)}
	}
}

// releaseVerified checks the watched payments on chain, for at most verifyTimeout.
func (v *refundVerifier) releaseVerified(ctx context.Context) {
	if v == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, verifyTimeout)
	defer cancel()
	v.verifyWatched(ctx)
}

func (v *refundVerifier) verifyWatched(ctx context.Context) {
	v.verifying.Lock()
	defer v.verifying.Unlock()
	v.mutex.Lock()
	watched := maps.Clone(v.watched)
	v.mutex.Unlock()
	for authorization, entry := range watched {
		releasable, err := v.isRefundedOrExpired(ctx, authorization, entry)
		if releasable {
			v.budget.Release(authorization.Value)
		}
		if releasable || time.Now().After(entry.expiresAt) {
			v.mutex.Lock()
			delete(v.watched, authorization)
			v.finished[authorization] = true
			v.mutex.Unlock()
		}
		if err != nil {
			v.log.Warn("could not verify a refund through TOLLGATE_RPC_URL", "nonce", authorization.Nonce, "error", err)
			return
		}
	}
}

func (v *refundVerifier) isRefundedOrExpired(ctx context.Context, authorization usdc.Authorization, entry *watchedPayment) (bool, error) {
	chainID := entry.network.ChainID
	if v.nodes[chainID] == nil {
		node, err := rpcclient.Dial(ctx, v.rpcURLs, chainID)
		if err != nil {
			return false, err
		}
		v.nodes[chainID] = node
	}
	chain := v.nodes[chainID]
	head, err := chain.GetHeader(ctx, nil)
	if err != nil {
		return false, err
	}
	if usdc.UnixTime(head.Time) >= authorization.ValidBefore {
		id := contracts.AuthorizationID{From: authorization.From, Nonce: authorization.Nonce}
		used, err := contracts.Token{Address: entry.network.Token, Node: chain}.IsAuthorizationUsed(ctx, id, new(big.Int).SetUint64(uint64(head.Number)))
		if err != nil || !used {
			return err == nil, err
		}
	}
	return findRefund(ctx, chain, authorization, entry, uint64(head.Number))
}

// findRefund looks for a transfer of the full amount to the payer, from any wallet, under the payment's refund nonce.
func findRefund(ctx context.Context, chain *rpcclient.Client, authorization usdc.Authorization, entry *watchedPayment, head uint64) (found bool, err error) {
	if entry.nextBlock == nil {
		entry.nextBlock = new(head - min(head, refundLookbackBlocks))
	}
	token, nonce := entry.network.Token, payment.RefundNonce(authorization)
	filter := rpcclient.LogFilter{
		Contract: token, From: *entry.nextBlock, To: head,
		Topics: [][]common.Hash{{contracts.TopicAuthorizationUsed}, nil, {common.Hash(nonce)}},
	}
	err = chain.ScanLogs(ctx, filter, func(logs []*types.Log, through uint64) error {
		for _, log := range logs {
			receipt, err := chain.GetReceipt(ctx, log.TxHash)
			if err != nil {
				return err
			}
			if receipt == nil {
				return fmt.Errorf("the node has a log of transaction %s, but not its receipt", log.TxHash)
			}
			found = found || slices.ContainsFunc(contracts.ParseAuthorizationEvents(token, receipt.Logs), func(use contracts.AuthorizationEvent) bool {
				return use.Nonce == nonce && use.Transfer.To == authorization.From && use.Transfer.Value >= authorization.Value
			})
		}
		*entry.nextBlock = through + 1
		return nil
	})
	return found, err
}
