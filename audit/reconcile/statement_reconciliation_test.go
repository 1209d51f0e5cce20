package reconcile

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// dailyChain has a block at each midnight, and block 50 is the first of March.
type dailyChain struct {
	oldestStateBlock uint64
	readCount        int
}

func (*dailyChain) GetConfirmedBlock(context.Context) (uint64, error) { return 1000, nil }

func (c *dailyChain) GetBlockTime(_ context.Context, block uint64) (time.Time, error) {
	c.readCount++
	return audittest.March.AddDate(0, 0, int(block)-50), nil
}

func (c *dailyChain) GetBalance(_ context.Context, _ common.Address, block uint64) (usdc.Amount, error) {
	if block < c.oldestStateBlock {
		return 0, audit.ErrNoState
	}
	return map[uint64]usdc.Amount{9: 80_000_000, 49: 87_604_321}[block], nil
}

func TestStatementOfAPastMonthReconciles(t *testing.T) {
	pool, ctx := audittest.NewPool(t), t.Context()
	audittest.InsertFebruaryLedger(t, pool)
	r := newReconciler(pool, audit.PrimaryNetwork)
	audittest.RequireNoError(t, r.StartCursor(ctx, 10))
	statement := audit.Statement{From: audittest.February, Until: audittest.March, Accounts: []audit.StatementLine{
		{Account: audit.Revenue, Closing: -6}, {Account: audit.WalletAccount(audittest.PayTo), Closing: 54_321},
	}}
	reconcileWallet := func(chain *dailyChain) audit.WalletReconciliation {
		result := audittest.Must(r.ReconcileStatement(ctx, statement, chain))(t)
		audittest.RequireEqual(t, "block", result.Block, 49)
		audittest.RequireEqual(t, "wallets", len(result.Wallets), 1)
		audittest.RequireEqual(t, "the search is binary", chain.readCount < 15, true)
		return result.Wallets[0]
	}
	audittest.RequireEqual(t, "remainder before the unmatched transfer is found", reconcileWallet(&dailyChain{}).Remainder, 7_000_000)

	newUnmatched := func(block uint64) contracts.TransferEvent {
		return contracts.TransferEvent{From: common.Address{2}, To: audittest.PayTo, Value: 7_000_000, Tx: audittest.NewHash(), Block: block}
	}
	audittest.RequireNoError(t, r.compareBlocks(ctx, audit.BlockRange{From: 10, To: 60}, []contracts.TransferEvent{newUnmatched(40), newUnmatched(50)}))
	wallet := reconcileWallet(&dailyChain{})
	audittest.RequireEqual(t, "opening balance", *wallet.OpeningBalance, 80_000_000)
	audittest.RequireEqual(t, "transfers in transit", len(wallet.InTransit), 2)
	audittest.RequireEqual(t, "sum in transit", sumItems(wallet.InTransit), 550_000)
	audittest.RequireEqual(t, "unexplained", sumItems(wallet.Unexplained), 7_000_000)
	audittest.RequireEqual(t, "remainder", wallet.Remainder, 0)

	wallet = reconcileWallet(&dailyChain{oldestStateBlock: 10})
	audittest.RequireEqual(t, "opening balance on a pruned node", wallet.OpeningBalance, nil)
	audittest.RequireEqual(t, "remainder on a pruned node", wallet.Remainder, 80_000_000)
	_, err := r.ReconcileStatement(ctx, statement, &dailyChain{oldestStateBlock: 50})
	audittest.RequireEqual(t, "no state for the month's end", errors.Is(err, audit.ErrNoState), true)
	_, err = r.ReconcileStatement(ctx, audit.Statement{Until: audittest.February.AddDate(0, -1, 0)}, &dailyChain{})
	audittest.RequireEqual(t, "a month before the ledger", fmt.Sprint(err), "the ledger began after this month")
}
