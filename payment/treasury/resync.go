package treasury

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
)

// ResyncRequest asks to record the transfers that a restored database lacks.
type ResyncRequest struct {
	// Quotes are the quotes of the tools. A payment of one of their prices counts as a call.
	Quotes []payment.Quote
	// FormerWallets and FormerRelayers were in use only after the backup, so the database does not know them.
	FormerWallets, FormerRelayers []common.Address
	Reason                        string
	DryRun                        bool
}

// ResyncResult lists what Resync has recorded, or would record in a dry run.
type ResyncResult struct {
	Transfers []audit.Payment
	// RemainingCount is the number of unmatched transfers that it leaves to the operator or to recovery.
	RemainingCount int
}

// Resync records the transfers that our relayers sent and the database lacks. It is safe to repeat, and to run during live traffic.
func (t *Treasury) Resync(ctx context.Context, request ResyncRequest) (ResyncResult, error) {
	return t.resyncer.recordLostTransfers(ctx, request)
}

// resyncer records the transfers that a restored database lacks.
type resyncer struct {
	transfers  *payments.Transfers
	accounts   *accounts.Store
	reconciler *reconcile.Reconciler
	nonces     *nonceFinder
	networkID  audit.NetworkID
	chain      evm.ChainReader
	log        *slog.Logger
}

func newResyncer(config Config) *resyncer {
	return &resyncer{
		transfers: config.Transfers, accounts: config.Accounts, reconciler: config.Reconciler, nonces: newNonceFinder(config),
		networkID: config.NetworkID, chain: config.Chain, log: config.Log,
	}
}

func (r *resyncer) recordLostTransfers(ctx context.Context, request ResyncRequest) (ResyncResult, error) {
	action := audit.Action{Kind: audit.ResyncAction, Target: "database", Reason: strings.TrimSpace(request.Reason)}
	if err := r.recordFormerKeys(ctx, request); err != nil {
		return ResyncResult{}, err
	}
	state, err := r.loadResyncState(ctx, request.Quotes)
	if err != nil {
		return ResyncResult{}, err
	}
	lost, unmatchedCount, err := r.listLostTransfers(ctx)
	if err != nil {
		return ResyncResult{}, err
	}
	if err := r.identifyGoodwill(ctx, lost); err != nil {
		return ResyncResult{}, err
	}
	state.classifyTransfers(lost)
	result := ResyncResult{Transfers: lost, RemainingCount: unmatchedCount - len(lost)}
	if request.DryRun || len(lost) == 0 {
		return result, nil
	}
	action.Summary = fmt.Sprintf("Record %d transfers that the restored database lacked", len(lost))
	applied, err := r.transfers.RecordLostTransfers(ctx, action, lost)
	if err != nil {
		return ResyncResult{}, err
	}
	if !applied {
		return ResyncResult{}, errors.New("another process recorded one of the transfers first, so none was recorded: run resync again")
	}
	r.log.InfoContext(ctx, "operator action", "action", action.Kind, "reason", action.Reason, "transfers", len(lost))
	return result, nil
}

func (r *resyncer) recordFormerKeys(ctx context.Context, request ResyncRequest) error {
	if len(request.FormerWallets)+len(request.FormerRelayers) == 0 {
		return nil
	}
	if request.DryRun {
		return errors.New("a former wallet or relayer is recorded permanently, so a dry run cannot name one")
	}
	gaps, err := r.reconciler.ListHistoryGaps(ctx, 0)
	if err != nil {
		return err
	}
	if len(gaps) == 0 {
		return errors.New("the database has no history gap, so it lacks no former wallet or relayer")
	}
	span := gaps[0]
	for _, gap := range gaps {
		span.To = max(span.To, gap.To)
	}
	for _, wallet := range request.FormerWallets {
		err = errors.Join(err, r.reconciler.AddFormerWallet(ctx, wallet, span))
	}
	for _, relayer := range request.FormerRelayers {
		err = errors.Join(err, r.reconciler.AddRelayer(ctx, relayer))
	}
	return err
}

// loadResyncState reads the accounts, and records the former treasury keys that paid one of their destinations.
func (r *resyncer) loadResyncState(ctx context.Context, quotes []payment.Quote) (*resyncState, error) {
	destinations, destinationsErr := r.transfers.ListAllDestinations(ctx)
	balances, balancesErr := r.accounts.ListAgentBalances(ctx)
	sellers, sellersErr := r.accounts.ListSellers(ctx, nil)
	gaps, gapsErr := r.reconciler.ListHistoryGaps(ctx, 0)
	if err := errors.Join(destinationsErr, balancesErr, sellersErr, gapsErr); err != nil {
		return nil, err
	}
	var queries []nonceQuery
	for _, d := range destinations {
		queries = append(queries, newWithdrawalSource(d.Account).buildNonceQueries(maxSkippedSequences, d.Destination)...)
	}
	for _, seller := range sellers {
		source := newPayoutSource(seller)
		queries = append(queries, source.buildNonceQueries(maxSkippedSequences, *source.sellerWallet)...)
	}
	return newResyncState(quotes, destinations, balances), r.nonces.discoverWallets(ctx, gaps, queries)
}

// listLostTransfers returns the unmatched transfers that our relayers sent, as inflows and outflows with their nonces,
// and the number of all unmatched transfers. It omits those that recovery records for an open payment.
func (r *resyncer) listLostTransfers(ctx context.Context) (lost []audit.Payment, unmatchedCount int, _ error) {
	if _, err := r.reconciler.Reconcile(ctx, r.chain, audit.Scope{Ledger: audit.NoLedger}); err != nil {
		return nil, 0, err
	}
	// Open payments are read first, so one that finishes meanwhile is either listed here or no longer unmatched.
	open, openErr := r.transfers.ListOpenPayments(ctx)
	unmatched, unmatchedErr := r.reconciler.ListUnmatchedTransfers(ctx)
	wallets, walletsErr := r.reconciler.ListWallets(ctx, r.chain.Wallets())
	if err := errors.Join(openErr, unmatchedErr, walletsErr); err != nil {
		return nil, 0, err
	}
	origins, err := r.reconciler.ReadOrigins(ctx, r.chain, unmatched)
	if err != nil {
		return nil, 0, err
	}
	isOpen := make(map[usdc.Nonce]bool)
	for _, p := range open {
		isOpen[p.Nonce], isOpen[payment.RefundNonce(p.Authorization)] = true, true
	}
	for i, event := range unmatched {
		origin := origins[i]
		if !origin.Relayed || !origin.Authorized || isOpen[origin.Nonce] {
			continue
		}
		p := audit.Payment{ID: audit.NewPaymentID(), Network: r.networkID, Kind: audit.KindInflow,
			Authorization: usdc.Authorization{From: event.From, To: event.To, Value: event.Value, Nonce: origin.Nonce},
			Inclusion:     audit.Inclusion{Tx: event.Tx, Block: event.Block, LogIndex: event.LogIndex, Confirmed: true}}
		if wallets.Contains(event.From) {
			p.Kind = audit.KindOutflow
		}
		lost = append(lost, p)
	}
	return lost, len(unmatched), nil
}

// identifyGoodwill turns each outflow that has the refund nonce of a delivered call into that call's goodwill refund.
func (r *resyncer) identifyGoodwill(ctx context.Context, lost []audit.Payment) error {
	callsByTerms := make(map[usdc.Authorization][]audit.Payment)
	for i := range lost {
		p := &lost[i]
		if p.Kind != audit.KindOutflow {
			continue
		}
		terms := usdc.Authorization{From: p.To, Value: p.Value}
		calls, isLoaded := callsByTerms[terms]
		if !isLoaded {
			var err error
			calls, err = r.transfers.ListUnrefundedCalls(ctx, p.To, p.Value)
			if err != nil {
				return err
			}
			callsByTerms[terms] = calls
		}
		index := slices.IndexFunc(calls, func(call audit.Payment) bool { return payment.RefundNonce(call.Authorization) == p.Nonce })
		if index >= 0 {
			p.Kind, p.Account, p.RefundOf, p.Tool = audit.KindGoodwill, audit.Goodwill, calls[index].ID, calls[index].Tool
		}
	}
	return nil
}
