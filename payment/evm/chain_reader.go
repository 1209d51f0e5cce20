// Package evm reads an EVM network for reconciliation, and verifies its wallets' signatures.
package evm

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"golang.org/x/sync/errgroup"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// ChainReader reads the balances and transfers of the gateway's wallets, for reconciliation. It implements audit.Chain.
type ChainReader struct {
	Node            *rpcclient.Client
	Token           common.Address
	PayTo, Treasury common.Address
	Confirmations   uint64
}

// Wallets lists each of the configured wallets once.
func (r ChainReader) Wallets() []common.Address {
	return slices.Compact([]common.Address{r.PayTo, r.Treasury})
}

// GetConfirmedBlock returns the newest block that has r.Confirmations.
func (r ChainReader) GetConfirmedBlock(ctx context.Context) (uint64, error) {
	head, err := r.Node.GetHeader(ctx, nil)
	return head.ConfirmedBlockNumber(r.Confirmations), err
}

// GetBalance reads a wallet's USDC at a block.
func (r ChainReader) GetBalance(ctx context.Context, wallet common.Address, block uint64) (usdc.Amount, error) {
	return contracts.Token{Address: r.Token, Node: r.Node}.BalanceOf(ctx, wallet, new(big.Int).SetUint64(block))
}

// ScanTransfers reads the transfers into and out of wallets. It omits those of zero value, which anyone can log.
func (r ChainReader) ScanTransfers(ctx context.Context, wallets []common.Address, blocks audit.BlockRange, visit func(audit.BlockRange, []contracts.TransferEvent) error) error {
	var walletTopics []common.Hash
	for _, wallet := range wallets {
		walletTopics = append(walletTopics, common.BytesToHash(wallet[:]))
	}
	incoming := rpcclient.LogFilter{Contract: r.Token, Topics: [][]common.Hash{{contracts.TopicTransfer}, nil, walletTopics}, From: blocks.From, To: blocks.To}
	outgoing := rpcclient.LogFilter{Contract: r.Token, Topics: [][]common.Hash{{contracts.TopicTransfer}, walletTopics}, From: blocks.From}
	return r.Node.ScanLogs(ctx, incoming, func(logs []*types.Log, lastBlock uint64) error {
		var transfers []contracts.TransferEvent
		collectTransfers := func(logs []*types.Log, isIncoming bool) {
			for _, log := range logs {
				// A transfer between two of the wallets matches both filters, and counts as incoming.
				if transfer, ok := contracts.DecodeTransfer(log); ok && transfer.Value > 0 && slices.Contains(wallets, transfer.To) == isIncoming {
					transfers = append(transfers, transfer)
				}
			}
		}
		collectTransfers(logs, true)
		outgoing.To = lastBlock
		err := r.Node.ScanLogs(ctx, outgoing, func(logs []*types.Log, _ uint64) error {
			collectTransfers(logs, false)
			return nil
		})
		if err != nil {
			return err
		}
		scanned := audit.BlockRange{From: outgoing.From, To: lastBlock}
		outgoing.From = lastBlock + 1
		return visit(scanned, transfers)
	})
}

// maxConcurrentReceipts bounds the node requests that ReadOrigins has in flight.
const maxConcurrentReceipts = 4

// ReadOrigins returns the origin of each of transfers, in order. It reads each transaction's receipt once.
func (r ChainReader) ReadOrigins(ctx context.Context, transfers []contracts.TransferEvent, relayers []audit.Relayer) ([]audit.TransferOrigin, error) {
	indexesByTx := make(map[common.Hash][]int)
	for i, transfer := range transfers {
		indexesByTx[transfer.Tx] = append(indexesByTx[transfer.Tx], i)
	}
	origins := make([]audit.TransferOrigin, len(transfers))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(maxConcurrentReceipts)
	for tx, indexes := range indexesByTx {
		reads.Go(func() error {
			sender, events, err := r.ReadAuthorizations(ctx, tx)
			if err != nil {
				return err
			}
			for _, i := range indexes {
				origins[i].Relayed = IsRelayer(relayers, sender)
				index := slices.IndexFunc(events, func(event contracts.AuthorizationEvent) bool { return event.Transfer.LogIndex == transfers[i].LogIndex })
				if index >= 0 {
					origins[i].Authorized, origins[i].Nonce = true, events[index].Nonce
				}
			}
			return nil
		})
	}
	return origins, reads.Wait()
}

// ReadAuthorizations returns the sender of a mined transaction and the authorizations that it used.
func (r ChainReader) ReadAuthorizations(ctx context.Context, tx common.Hash) (common.Address, []contracts.AuthorizationEvent, error) {
	sender, logs, err := r.Node.GetSenderAndLogs(ctx, tx)
	return sender, contracts.ParseAuthorizationEvents(r.Token, logs), err
}

// IsRelayer reports whether address is one of relayers.
func IsRelayer(relayers []audit.Relayer, address common.Address) bool {
	return slices.ContainsFunc(relayers, func(relayer audit.Relayer) bool { return relayer.Address == address })
}

// HistoricalChainReader implements audit.HistoricalChainReader.
type HistoricalChainReader struct{ ChainReader }

// GetBlockTime reads a block's time.
func (r HistoricalChainReader) GetBlockTime(ctx context.Context, block uint64) (time.Time, error) {
	header, err := r.Node.GetHeader(ctx, new(big.Int).SetUint64(block))
	return time.Unix(int64(header.Time), 0).UTC(), err
}

// GetBalance treats any rejection as audit.ErrNoState and wraps it, because nodes have no standard error for a pruned block.
func (r HistoricalChainReader) GetBalance(ctx context.Context, wallet common.Address, block uint64) (usdc.Amount, error) {
	balance, err := r.ChainReader.GetBalance(ctx, wallet, block)
	if rpcclient.IsRPCError(err) {
		err = fmt.Errorf("%w (%w)", audit.ErrNoState, err)
	}
	return balance, err
}
