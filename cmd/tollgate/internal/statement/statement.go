// Package statement checks a monthly statement against the chain.
package statement

import (
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// Reconcile compares each wallet's closing balance in statement with its balance on chain.
// If a wallet has a remainder, it returns both the comparison and an error.
func Reconcile(ctx context.Context, reconciler *reconcile.Reconciler, statement audit.Statement, settings config.Settings, rpcURLs []string) (*audit.StatementReconciliation, error) {
	node, err := rpcclient.Dial(ctx, rpcURLs, settings.Network.ChainID)
	if err != nil {
		return nil, fmt.Errorf("TOLLGATE_RPC_URL: %w", err)
	}
	defer node.Close()
	chain := evm.HistoricalChainReader{Node: node, Token: settings.Network.Token, Confirmations: settings.Confirmations}
	result, err := reconciler.ReconcileStatement(ctx, statement, chain)
	if err != nil {
		return result, err
	}
	return result, checkRemainders(result)
}

func checkRemainders(result *audit.StatementReconciliation) error {
	for _, w := range result.Wallets {
		switch {
		case w.Remainder == 0:
		case !result.Reconciled:
			return fmt.Errorf("%s USDC remains in %s, and reconciliation has not reached block %d: run tollgate reconcile", w.Remainder, w.Wallet, result.Block)
		case w.OpeningBalance == nil:
			return fmt.Errorf("%s USDC remains in %s, and may date from before the ledger began: %w", w.Remainder, w.Wallet, audit.ErrNoState)
		default:
			return fmt.Errorf("%s USDC remains in %s", w.Remainder, w.Wallet)
		}
	}
	return nil
}
