package treasury

import (
	"context"
	"log/slog"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/settlement"
)

// maxNoncesPerFilter is the number of values of one topic that providers accept.
const maxNoncesPerFilter = 100

// nonceQuery asks whether an outbound transfer has been made. The token keeps nonces for each signer,
// so it must be queried for every wallet that has been ours.
type nonceQuery struct {
	// transfer needs To, Nonce, and a LastUnusedBlock from which to search for the use.
	transfer audit.Payment
	// checkedBlock excludes the history gaps that end before it.
	checkedBlock uint64
}

// nonceUse is a queried transfer, with From set to the wallet that has used its nonce.
type nonceUse struct {
	transfer    audit.Payment
	observation settlement.Observation
}

// nonceFinder finds the outbound transfers that are on chain, whichever of our keys signed them.
type nonceFinder struct {
	reconciler *reconcile.Reconciler
	networkID  audit.NetworkID
	chain      evm.ChainReader
	node       *rpcclient.Client
	backend    Backend
	log        *slog.Logger
}

func newNonceFinder(config Config) *nonceFinder {
	return &nonceFinder{reconciler: config.Reconciler, networkID: config.NetworkID, chain: config.Chain, node: config.Node, backend: config.Backend, log: config.Log}
}

// findUsedNonces returns the uses of the queried nonces, and a block at which the others were unused.
// A former wallet's use counts only if it may have paid the recipient, since the former key may have leaked.
func (f *nonceFinder) findUsedNonces(ctx context.Context, queries []nonceQuery) (used []nonceUse, block uint64, _ error) {
	gaps, err := f.reconciler.ListHistoryGaps(ctx, 0)
	if err != nil {
		return nil, 0, payment.NewDatabaseError(err)
	}
	if err := f.discoverWallets(ctx, gaps, queries); err != nil {
		return nil, 0, err
	}
	wallets, err := f.reconciler.ListWallets(ctx, f.chain.Wallets())
	if err != nil {
		return nil, 0, payment.NewDatabaseError(err)
	}
	var probes []*audit.Payment
	for _, query := range queries {
		searchFrom := query.transfer.LastUnusedBlock
		for _, gap := range gaps {
			if gap.To >= query.checkedBlock {
				searchFrom = min(searchFrom, gap.From)
			}
		}
		for _, wallet := range wallets {
			transfer := &query.transfer
			probe := &audit.Payment{ID: audit.NewPaymentID(), Network: f.networkID, Kind: transfer.Kind, Account: transfer.Account, Sequence: transfer.Sequence,
				Authorization: transfer.Authorization, LastUnusedBlock: searchFrom}
			probe.From, probe.ValidBefore = wallet.Address, math.MaxInt64
			probes = append(probes, probe)
		}
	}
	observations, err := f.backend.Observe(ctx, probes)
	if err != nil {
		return nil, 0, payment.NewChainError(err)
	}
	for _, probe := range probes {
		observation := observations[probe.ID]
		// Only a refund's amount is fixed by its nonce.
		isRefund := probe.Kind == audit.KindRefund || probe.Kind == audit.KindGoodwill
		paysOther := observation.Status == settlement.NonceConsumed && (isRefund || observation.ConflictingTransfer.To != probe.To || observation.ConflictingTransfer.Value == 0)
		switch {
		case observation.Status == settlement.Unused:
			block = observation.LastUnusedBlock
		case probe.From == f.chain.Treasury || !paysOther:
			used = append(used, nonceUse{*probe, observation})
		}
	}
	return used, block, nil
}

// discoverWallets records the treasury keys that were in use only within gaps and made one of the queried transfers.
// Anyone can compute our nonces, and another deployment derives the same ones for a seller that it shares with us.
// So a signer counts only if one of our relayers sent its transaction.
func (f *nonceFinder) discoverWallets(ctx context.Context, gaps []audit.HistoryGap, queries []nonceQuery) error {
	for _, gap := range gaps {
		recipients := make(map[common.Hash]common.Address)
		var nonces []common.Hash
		for _, query := range queries {
			if gap.To >= query.checkedBlock {
				nonce := common.Hash(query.transfer.Nonce)
				nonces, recipients[nonce] = append(nonces, nonce), query.transfer.To
			}
		}
		logs, err := f.findAuthorizationLogs(ctx, gap.BlockRange, nonces)
		if err != nil {
			return payment.NewChainError(err)
		}
		for _, log := range logs {
			if err := f.recordSigner(ctx, gap, log, recipients[log.Topics[2]]); err != nil {
				return err
			}
		}
	}
	return nil
}

// findAuthorizationLogs returns the AuthorizationUsed logs of nonces in blocks, whoever signed.
func (f *nonceFinder) findAuthorizationLogs(ctx context.Context, blocks audit.BlockRange, nonces []common.Hash) (found []*types.Log, _ error) {
	if len(nonces) == 0 {
		return nil, nil
	}
	head, err := f.node.GetHeader(ctx, nil)
	if err != nil {
		return nil, err
	}
	for chunk := range slices.Chunk(nonces, maxNoncesPerFilter) {
		filter := rpcclient.LogFilter{Contract: f.chain.Token, From: blocks.From, To: min(blocks.To, uint64(head.Number)),
			Topics: [][]common.Hash{{contracts.TopicAuthorizationUsed}, nil, chunk}}
		err := f.node.ScanLogs(ctx, filter, func(logs []*types.Log, _ uint64) error {
			found = append(found, slices.DeleteFunc(logs, func(log *types.Log) bool { return len(log.Topics) != 3 })...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// recordSigner adds the signer of an AuthorizationUsed log to our wallets if our relayer sent its transfer to recipient.
func (f *nonceFinder) recordSigner(ctx context.Context, gap audit.HistoryGap, log *types.Log, recipient common.Address) error {
	signer := common.BytesToAddress(log.Topics[1][:])
	wallets, err := f.reconciler.ListWallets(ctx, f.chain.Wallets())
	if err != nil {
		return payment.NewDatabaseError(err)
	}
	// Our relayers also send payments to our own wallets, whose nonces their payers choose.
	if wallets.Contains(signer) || wallets.Contains(recipient) {
		return nil
	}
	relayers, err := f.reconciler.ListRelayers(ctx)
	if err != nil {
		return payment.NewDatabaseError(err)
	}
	sender, uses, err := f.chain.ReadAuthorizations(ctx, log.TxHash)
	if err != nil {
		return payment.NewChainError(err)
	}
	paysRecipient := slices.ContainsFunc(uses, func(use contracts.AuthorizationEvent) bool {
		return use.From == signer && common.Hash(use.Nonce) == log.Topics[2] && use.Transfer.To == recipient
	})
	if !paysRecipient || !evm.IsRelayer(relayers, sender) {
		return nil
	}
	f.log.InfoContext(ctx, "found a former treasury wallet on chain", "wallet", signer, "transaction", log.TxHash)
	return payment.WrapStoreError(f.reconciler.AddFormerWallet(ctx, signer, gap))
}
