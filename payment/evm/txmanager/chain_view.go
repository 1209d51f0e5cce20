package txmanager

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// ChainView caches the head and the priority fee of a chain, and decides which receipts are confirmed.
type ChainView struct {
	node          Node
	confirmations uint64
	maxFeePerGas  *big.Int
	stallTimeout  time.Duration

	mu    sync.Mutex
	state ChainState
}

// ChainState is a snapshot of a ChainView.
type ChainState struct {
	Head          rpcclient.Header
	HeadChangedAt time.Time
	// PriorityFee is the node's suggestion, in wei per gas.
	PriorityFee *big.Int
}

// GasPrice returns the base fee plus the priority fee, in wei.
func (s ChainState) GasPrice() *big.Int {
	return new(big.Int).Add(s.Head.BaseFee.ToInt(), s.PriorityFee)
}

// NewChainView returns an empty view, which a Manager keeps up to date.
func NewChainView(node Node, confirmations uint64, maxFeePerGas *big.Int, timing Timing) *ChainView {
	return &ChainView{
		node: node, confirmations: confirmations, maxFeePerGas: maxFeePerGas, stallTimeout: timing.StallTimeout,
		state: ChainState{PriorityFee: new(big.Int)},
	}
}

// State returns the cached state. It does no I/O.
func (v *ChainView) State() ChainState {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.state
}

// CheckBaseFee returns an error if no transaction within the fee limit can be included at the cached base fee.
func (v *ChainView) CheckBaseFee() error {
	head := v.State().Head
	if baseFee := head.BaseFee.ToInt(); baseFee.Cmp(v.maxFeePerGas) > 0 {
		return fmt.Errorf("base fee %s gwei exceeds max_fee_gwei %s", formatGwei(baseFee), formatGwei(v.maxFeePerGas))
	}
	return nil
}

// ReadHead returns the node's head. Nodes lag, so a lower head replaces the cached one only after the stall timeout.
func (v *ChainView) ReadHead(ctx context.Context) (rpcclient.Header, error) {
	head, err := v.node.GetHeader(ctx, nil)
	if err != nil {
		return head, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	cached := v.state.Head
	if head.Hash != cached.Hash && (head.Number >= cached.Number || time.Since(v.state.HeadChangedAt) > v.stallTimeout) {
		v.state.Head, v.state.HeadChangedAt = head, time.Now()
	}
	return head, nil
}

func (v *ChainView) refresh(ctx context.Context) error {
	if _, err := v.ReadHead(ctx); err != nil {
		return err
	}
	priorityFee, err := v.node.GetPriorityFee(ctx)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.state.PriorityFee = priorityFee
	return nil
}

func (v *ChainView) getMarketFees() fees {
	state := v.State()
	return computeMarketFees(state.Head.BaseFee.ToInt(), state.PriorityFee, v.maxFeePerGas)
}

// GetConfirmedBlock returns the number of the newest block that has the configured confirmations at head.
func (v *ChainView) GetConfirmedBlock(head rpcclient.Header) *big.Int {
	return new(big.Int).SetUint64(head.ConfirmedBlockNumber(v.confirmations))
}

// FindReceipt returns the receipt of whichever of hashes was mined, or nil. It queries the last hash first.
// confirmed is true if the receipt's block is sealed, canonical and has the configured confirmations.
func (v *ChainView) FindReceipt(ctx context.Context, hashes ...common.Hash) (_ *rpcclient.Receipt, confirmed bool, _ error) {
	for _, hash := range slices.Backward(hashes) {
		receipt, err := v.node.GetReceipt(ctx, hash)
		switch {
		case err != nil:
			return nil, false, err
		case receipt == nil:
			continue
		case v.confirmations == 1:
			return receipt, receipt.IsSealed(), nil
		case !receipt.IsSealed() || uint64(receipt.Block) > v.State().Head.ConfirmedBlockNumber(v.confirmations):
			return receipt, false, nil
		}
		// A node can keep serving a receipt from a block that a reorg has removed.
		header, err := v.node.GetHeader(ctx, new(big.Int).SetUint64(uint64(receipt.Block)))
		if err != nil {
			return nil, false, err
		}
		if header.Hash == *receipt.BlockHash {
			return receipt, true, nil
		}
	}
	return nil, false, nil
}
