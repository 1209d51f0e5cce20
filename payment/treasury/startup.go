package treasury

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

const (
	// gapMarginBlocks extends a history gap past the head, for a node that lags.
	gapMarginBlocks = 64
	// maxBlocksPerSecond converts the validity of a signature to blocks. It is the rate of the fastest rollups.
	maxBlocksPerSecond = 4
)

// Journal gives the nonce after a relayer's last journaled transaction.
type Journal interface {
	GetNextNonce(ctx context.Context, sender common.Address) (uint64, error)
}

// StartupConfig holds what RecordStartup reads and writes.
type StartupConfig struct {
	Reconciler *reconcile.Reconciler
	Journal    Journal
	Node       *rpcclient.Client
	// Wallets and Relayers are the configured addresses.
	Wallets, Relayers []common.Address
}

// RecordStartup stores the configured wallets and relayers, and a history gap if the database may have been restored:
// a relayer has sent transactions that the journal lacks, or a key is new and may have been used before.
func RecordStartup(ctx context.Context, config StartupConfig) error {
	reconciler, node := config.Reconciler, config.Node
	wallets, err := reconciler.ListWallets(ctx, nil)
	if err != nil {
		return err
	}
	known, err := reconciler.ListRelayers(ctx)
	if err != nil {
		return err
	}
	relayers := slices.Clone(known)
	for _, address := range config.Relayers {
		if !evm.IsRelayer(relayers, address) {
			relayers = append(relayers, audit.Relayer{Address: address})
		}
	}
	hasUnjournaled, hasUnjournaledPending, err := compareNonces(ctx, node, config.Journal, relayers)
	if err != nil {
		return fmt.Errorf("compare the relayers' nonces with the journal: %w", err)
	}
	head, err := node.GetHeader(ctx, nil)
	if err != nil {
		return err
	}
	// Transfers before the first start are not reconciled.
	if err := reconciler.StartCursor(ctx, uint64(head.Number)+1); err != nil {
		return err
	}

	startup := audit.Startup{HeadBlock: uint64(head.Number), Wallets: config.Wallets, Relayers: relayers}
	hasNewWallet := slices.ContainsFunc(startup.Wallets, func(address common.Address) bool { return !wallets.Contains(address) })
	if len(known) > 0 && (hasUnjournaled || hasNewWallet || len(relayers) > len(known)) {
		startup.Gap = &audit.HistoryGap{BlockRange: audit.BlockRange{To: startup.HeadBlock + gapMarginBlocks}}
		// A pending transaction may carry another key's signature, which the current key's nonce does not exclude.
		if hasUnjournaledPending && (hasNewWallet || len(wallets) > len(startup.Wallets)) {
			startup.Gap.To += signatureValiditySeconds * maxBlocksPerSecond
			startup.Gap.HoldUntil = usdc.UnixTime(head.Time) + signatureValiditySeconds
		}
	}
	return reconciler.RecordStartup(ctx, startup)
}

// compareNonces sets each relayer's NextNonce to its count of mined transactions. It reports whether any relayer has
// a transaction that the database lacks, and whether such a transaction is still pending.
func compareNonces(ctx context.Context, node *rpcclient.Client, journal Journal, relayers []audit.Relayer) (hasUnjournaled, hasPending bool, _ error) {
	for i := range relayers {
		relayer := &relayers[i]
		pending, err := node.GetPendingNonce(ctx, relayer.Address)
		if err != nil {
			return false, false, err
		}
		mined, err := node.GetNonce(ctx, relayer.Address, nil)
		if err != nil {
			return false, false, err
		}
		// A running replica journals before it broadcasts, so the journal is read after the chain.
		journaled, err := journal.GetNextNonce(ctx, relayer.Address)
		if err != nil {
			return false, false, err
		}
		recorded := max(journaled, relayer.NextNonce)
		hasUnjournaled = hasUnjournaled || max(pending, mined) > recorded
		hasPending = hasPending || pending > max(mined, recorded)
		relayer.NextNonce = mined
	}
	return hasUnjournaled, hasPending, nil
}
