package reconcile

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	// maxDustReceipts bounds the RPC requests that senders of dust can cause in one reconciliation.
	maxDustReceipts = 256
	dustBatchSize   = 1000
)

// RecordPrices stores the prices below audit.DustLimit, so that a payment of such an amount is not classified as dust.
func (r *Reconciler) RecordPrices(ctx context.Context, prices []usdc.Amount) error {
	_, err := r.db.Exec(ctx, "record prices", `
		INSERT INTO small_prices
		SELECT DISTINCT price FROM unnest(@prices::bigint[]) price WHERE price > 0 AND price < @dust_limit ORDER BY price ON CONFLICT DO NOTHING`,
		postgres.Args{"prices": postgres.MapSlice(prices, func(price *usdc.Amount) int64 { return int64(*price) }), "dust_limit": int64(audit.DustLimit)})
	return err
}

// resolveDust records against External each inflow below audit.DustLimit that cannot be a payment. Only an inflow whose amount
// is a price, or whose block is in a history gap, can be one. Only those need a receipt, which is read once.
func (r *Reconciler) resolveDust(ctx context.Context, chain audit.Chain, wallets audit.Wallets) error {
	mismatches, err := r.listMismatches(ctx)
	if err != nil {
		return err
	}
	mismatches = slices.DeleteFunc(mismatches, func(m mismatch) bool {
		return !m.isUnmatched() || m.mayBePayment || m.Value >= audit.DustLimit || wallets.Contains(m.From)
	})
	if len(mismatches) == 0 {
		return nil
	}
	prices, err := r.db.Query(ctx, "list small prices", pgx.RowTo[usdc.Amount], `SELECT amount FROM small_prices`, nil)
	if err != nil {
		return err
	}
	gaps, err := r.ListHistoryGaps(ctx, mismatches[0].Block)
	if err != nil {
		return err
	}
	var dust, ambiguous, possiblePayments []contracts.TransferEvent
	for _, m := range mismatches {
		isInGap := slices.ContainsFunc(gaps, func(gap audit.HistoryGap) bool { return gap.From <= m.Block && m.Block <= gap.To })
		if isInGap || slices.Contains(prices, m.Value) {
			ambiguous = append(ambiguous, m.TransferEvent)
		} else {
			dust = append(dust, m.TransferEvent)
		}
	}
	ambiguous = limitTransactions(ambiguous, maxDustReceipts)
	origins, err := r.ReadOrigins(ctx, chain, ambiguous)
	if err != nil {
		return err
	}
	for i, event := range ambiguous {
		if origins[i].Relayed || origins[i].Authorized && slices.Contains(prices, event.Value) {
			possiblePayments = append(possiblePayments, event)
		} else {
			dust = append(dust, event)
		}
	}
	for batch := range slices.Chunk(dust, dustBatchSize) {
		if err := r.transfers.RecordDust(ctx, batch, wallets.Addresses()); err != nil {
			return err
		}
	}
	_, err = r.db.Exec(ctx, "mark possible payments", `
		UPDATE mismatches SET maybe_payment = true
		WHERE network_id = @network AND (block_number, log_index) IN (SELECT block_number, log_index FROM `+eventRows.SQL+`)`,
		eventRows.Bind(postgres.Args{"network": r.network}, possiblePayments...))
	return err
}

// limitTransactions returns the longest prefix of events, which are in log order, that spans at most limit transactions.
func limitTransactions(events []contracts.TransferEvent, limit int) []contracts.TransferEvent {
	for i := range events {
		if i == 0 || events[i].Tx != events[i-1].Tx {
			limit--
		}
		if limit < 0 {
			return events[:i]
		}
	}
	return events
}

// ReadOrigins returns the origin of each of events, in order.
func (r *Reconciler) ReadOrigins(ctx context.Context, chain audit.Chain, events []contracts.TransferEvent) ([]audit.TransferOrigin, error) {
	relayers, err := r.ListRelayers(ctx)
	if err != nil {
		return nil, err
	}
	return chain.ReadOrigins(ctx, events, relayers)
}
