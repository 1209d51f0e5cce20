package treasury

import (
	"context"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/settlement"
)

// RecordMissingTransfersTo records the withdrawals and payouts to wallet that are on chain and not in the database.
func (t *Treasury) RecordMissingTransfersTo(ctx context.Context, wallet common.Address) error {
	fundedAccounts, accountsErr := t.transfers.ListAccountsFundedBy(ctx, wallet)
	sellers, sellersErr := t.accounts.ListSellers(ctx, &wallet)
	if err := errors.Join(accountsErr, sellersErr); err != nil {
		return err
	}
	var sources []transferSource
	for _, account := range fundedAccounts {
		sources = append(sources, newWithdrawalSource(account))
	}
	for _, seller := range sellers {
		sources = append(sources, newPayoutSource(seller))
	}
	errs := make([]error, len(sources))
	for i, source := range sources {
		_, _, errs[i] = t.loadSyncedDestinations(ctx, source)
	}
	return errors.Join(errs...)
}

// loadSyncedDestinations records the transfers of source that the database lacks. It returns the destinations,
// and a block at which their next nonces were unused.
func (t *Treasury) loadSyncedDestinations(ctx context.Context, source transferSource) ([]audit.Destination, uint64, error) {
	destinations, err := t.listDestinations(ctx, source)
	for err == nil {
		used, block, lookupErr := t.nonces.findUsedNonces(ctx, source.buildNonceQueries(nonceLookahead, destinations...))
		if lookupErr != nil || len(used) == 0 {
			return destinations, block, lookupErr
		}
		// A concurrent request may have created a transfer since destinations was read, and that transfer may be mined already.
		current, listErr := t.listDestinations(ctx, source)
		if listErr != nil {
			return nil, 0, listErr
		}
		if haveSameSequences(destinations, current) {
			if err := t.recordMissingTransfers(ctx, used); err != nil {
				return nil, 0, err
			}
			current, err = t.listDestinations(ctx, source)
		}
		destinations = current
	}
	return nil, 0, err
}

func (t *Treasury) listDestinations(ctx context.Context, source transferSource) ([]audit.Destination, error) {
	destinations, err := t.transfers.ListDestinations(ctx, source.account)
	if err != nil {
		return nil, payment.NewDatabaseError(err)
	}
	seller := source.sellerWallet
	if seller != nil && !slices.ContainsFunc(destinations, func(d audit.Destination) bool { return d.Wallet == seller.Wallet }) {
		destinations = append(destinations, *seller)
	}
	return destinations, nil
}

func haveSameSequences(a, b []audit.Destination) bool {
	return slices.EqualFunc(a, b, func(x, y audit.Destination) bool { return x.Wallet == y.Wallet && x.NextSequence == y.NextSequence })
}

// recordMissingTransfers records, from their logs, the withdrawals or payouts that a restored database lacks.
func (t *Treasury) recordMissingTransfers(ctx context.Context, used []nonceUse) error {
	// All are checked first, since recording one moves the next sequence number past the earlier ones.
	for _, use := range used {
		if !isUnrecordedTransfer(&use.transfer, use.observation) {
			return &payment.UnavailableError{Message: "an earlier transfer from this account is not confirmed yet"}
		}
	}
	for _, use := range used {
		err := t.recordMissingTransfer(ctx, use.transfer, use.observation, nil)
		if err != nil && !errors.Is(err, audit.ErrSequenceTaken) {
			return payment.NewDatabaseError(err)
		}
	}
	return nil
}

// isUnrecordedTransfer reports whether an earlier transfer of ours to the same wallet used the nonce of p, a withdrawal or payout.
func isUnrecordedTransfer(p *audit.Payment, observation settlement.Observation) bool {
	earlier := observation.ConflictingTransfer
	return p.Kind.IsSequenced() && observation.Status == settlement.NonceConsumed && earlier.To == p.To && earlier.Value > 0
}

// recordMissingTransfer records the transfer that used the nonce of p. superseded is a stored transfer with that nonce, or nil.
func (t *Treasury) recordMissingTransfer(ctx context.Context, p audit.Payment, observation settlement.Observation, superseded *audit.Payment) error {
	p.ID, p.Value, p.Inclusion = audit.NewPaymentID(), observation.ConflictingTransfer.Value, observation.Inclusion
	return t.transfers.RecordMissingTransfer(ctx, &p, superseded)
}
