package gatewaytest

import (
	"context"
	"math/big"
	"net/http"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// GetBalance reads a wallet's USDC on chain.
func (h *Harness) GetBalance(wallet common.Address) usdc.Amount {
	h.T.Helper()
	return Must(h.Chain.GetBalance(context.Background(), wallet))(h.T)
}

// AssertSpent fails the test unless a wallet from NewWallet has spent exactly amount.
func (h *Harness) AssertSpent(wallet Wallet, amount usdc.Amount) {
	h.T.Helper()
	AssertEqual(h.T, "spent on chain", InitialBalance-h.GetBalance(wallet.Address), amount)
}

// AssertRunCount fails the test unless the upstream has run expected times.
func (h *Harness) AssertRunCount(expected int) {
	h.T.Helper()
	AssertEqual(h.T, "tool runs", len(h.Upstream.Runs()), expected)
}

// QueryCount runs a query that returns one integer.
func (h *Harness) QueryCount(sql string, args ...any) (n int) {
	h.T.Helper()
	RequireNoError(h.T, h.DB.QueryRow(context.Background(), sql, args...).Scan(&n))
	return n
}

// ExecWithTableLock runs sql directly on the database. It locks the payments table first, to avoid a deadlock with a replica's
// commit that locks the same rows in another order.
func (h *Harness) ExecWithTableLock(sql string, args ...any) {
	h.T.Helper()
	ctx := h.T.Context()
	RequireNoError(h.T, pgx.BeginFunc(ctx, h.DB, func(tx pgx.Tx) (err error) {
		if _, err = tx.Exec(ctx, `LOCK payments IN EXCLUSIVE MODE`); err == nil {
			_, err = tx.Exec(ctx, sql, args...)
		}
		return err
	}))
}

// WaitForStatus waits until the public API reports status for the payment id.
func (h *Harness) WaitForStatus(id string, status audit.State) (last Response) {
	h.T.Helper()
	WaitUntil(h.T, id+" is "+string(status), func() bool {
		last = h.Get("/v1/payments/" + id)
		return last.Status == http.StatusOK && last.Field("status") == string(status)
	})
	return last
}

// WaitForPendingTransactions waits until the relayer keys have at least count transactions in the node's pool.
func (h *Harness) WaitForPendingTransactions(count uint) {
	h.T.Helper()
	WaitUntil(h.T, "transactions are pending", func() bool {
		var pending uint
		for _, key := range h.Options.Secrets.RelayerKeys {
			address := crypto.PubkeyToAddress(key.PublicKey)
			pending += uint(Must(h.Chain.Client.PendingNonceAt(context.Background(), address))(h.T) -
				Must(h.Chain.Client.NonceAt(context.Background(), address, nil))(h.T))
		}
		return pending >= count
	})
}

// ListRelayReceipts returns the receipts of the relayer keys' mined transactions, except the Settler's deployment.
func (h *Harness) ListRelayReceipts() (receipts []*types.Receipt) {
	h.T.Helper()
	ctx, signer := context.Background(), types.LatestSignerForChainID(big.NewInt(int64(usdc.BaseSepolia.ChainID)))
	for number := range Must(h.Chain.Client.BlockNumber(ctx))(h.T) + 1 {
		for _, tx := range Must(h.Chain.Client.BlockByNumber(ctx, new(big.Int).SetUint64(number)))(h.T).Transactions() {
			if Must(types.Sender(signer, tx))(h.T) != h.Chain.Admin && tx.To() != nil {
				receipts = append(receipts, Must(h.Chain.Client.TransactionReceipt(ctx, tx.Hash()))(h.T))
			}
		}
	}
	return receipts
}

// IsIdle reports whether no payment or transaction is in progress. A failed payment that is still monitored does not count.
func (h *Harness) IsIdle() bool {
	h.T.Helper()
	return h.QueryCount(`SELECT (SELECT count(*) FROM payments WHERE due_at IS NOT NULL AND state <> 'failed')
		+ (SELECT count(*) FROM relay_slots WHERE closed_at IS NULL)`) == 0
}

// WaitUntilIdle waits until IsIdle is true, and mines the blocks that confirmations need.
func (h *Harness) WaitUntilIdle() {
	h.T.Helper()
	WaitUntil(h.T, "no payment or transaction is in progress", func() bool {
		if h.Options.Settings.Confirmations > 1 {
			h.Chain.Commit()
		}
		return h.IsIdle()
	})
}

// Reconcile reconciles the ledger with every block since the deployment started.
func (h *Harness) Reconcile() audit.Report {
	h.T.Helper()
	return Must(h.DirectStores.Reconciler.Reconcile(context.Background(), h.DirectStores.Chain, audit.Scope{FromBlock: &h.firstBlock}))(h.T)
}

// AssertReconciled asserts that the ledger reconciles with the chain, and that the upstream never ran twice for one payment.
func (h *Harness) AssertReconciled() {
	h.T.Helper()
	h.WaitUntilIdle()
	report := h.Reconcile()
	if len(report.Discrepancies) > 0 || report.InTransit > 0 {
		h.T.Errorf("the ledger does not reconcile with the chain: %+v", report)
	}
	seen := make(map[string]bool)
	for _, run := range h.Upstream.Runs() {
		if seen[run.PaymentID] && run.PaymentID != "" {
			h.T.Errorf("payment %s ran the tool twice", run.PaymentID)
		}
		seen[run.PaymentID] = true
	}
}
