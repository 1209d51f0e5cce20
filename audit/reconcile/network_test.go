package reconcile

import (
	"context"
	"fmt"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// fixedChain has one wallet, and one inflow into it in block 20.
type fixedChain struct {
	audit.Chain
	wallet         common.Address
	confirmedBlock uint64
}

func (c fixedChain) Wallets() []common.Address { return []common.Address{c.wallet} }

func (c fixedChain) GetConfirmedBlock(context.Context) (uint64, error) { return c.confirmedBlock, nil }

func (fixedChain) GetBalance(context.Context, common.Address, uint64) (usdc.Amount, error) {
	return 0, nil
}

func (c fixedChain) ScanTransfers(_ context.Context, _ []common.Address, blocks audit.BlockRange, visit func(audit.BlockRange, []contracts.TransferEvent) error) error {
	return visit(blocks, []contracts.TransferEvent{{From: audittest.Payer, To: c.wallet, Value: 1_000_000, Tx: audittest.NewHash(), Block: 20}})
}

func TestReconciliationStateIsKeptPerNetwork(t *testing.T) {
	pool, ctx := audittest.NewPool(t), t.Context()
	chains := map[audit.NetworkID]fixedChain{audit.PrimaryNetwork: {wallet: audittest.PayTo, confirmedBlock: 30}, audittest.SecondNetwork: {wallet: audittest.Seller, confirmedBlock: 40}}
	for network, chain := range chains {
		r := newReconciler(pool, network)
		audittest.RequireNoError(t, r.StartCursor(ctx, 10))
		audittest.RequireNoError(t, r.RecordStartup(ctx, audit.Startup{Wallets: chain.Wallets(), Relayers: []audit.Relayer{{Address: chain.wallet}}, Gap: &audit.HistoryGap{}}))
		audittest.Must(r.Reconcile(ctx, chain, audit.Scope{}))(t)
	}
	for network, chain := range chains {
		r := newReconciler(pool, network)
		audittest.RequireEqual(t, "cursor", audittest.Must(r.getCursor(ctx))(t), cursor{FirstBlock: 10, NextBlock: chain.confirmedBlock + 1})
		audittest.RequireEqual(t, "last block of the report", audittest.Must(r.GetLastReport(ctx))(t).Blocks.To, chain.confirmedBlock)
		audittest.RequireEqual(t, "wallets", fmt.Sprint(audittest.Must(r.ListWallets(ctx, nil))(t)), fmt.Sprint(audit.Wallets{{Address: chain.wallet}}))
		audittest.RequireEqual(t, "relayers", len(audittest.Must(r.ListRelayers(ctx))(t)), 1)
		audittest.RequireEqual(t, "history gaps", len(audittest.Must(r.ListHistoryGaps(ctx, 0))(t)), 1)
		unmatched := audittest.Must(r.ListUnmatchedTransfers(ctx))(t)
		audittest.RequireEqual(t, "the unmatched transfer is this network's", len(unmatched) == 1 && unmatched[0].To == chain.wallet, true)
	}
}
