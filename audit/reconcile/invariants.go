package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// maxDiscrepancies bounds the result of each check.
const maxDiscrepancies = 10_000

// CheckLedger checks the payments of every network created at or after since against their entries and each other.
// With a zero since it covers all payments, and the running balances too.
func (r *Reconciler) CheckLedger(ctx context.Context, since time.Time) ([]audit.Discrepancy, error) {
	// A zero PaymentID is encoded as null, and a zero array is not.
	args := postgres.Args{"first_id": [16]byte(audit.FirstPaymentIDAt(since)), "limit": maxDiscrepancies}
	inEntries, err := r.db.QueryLong(ctx, "check entries", scanEntryDiscrepancy, checkEntriesSQL, args)
	if err != nil {
		return nil, err
	}
	inStates, err := r.db.QueryLong(ctx, "check states", scanStateDiscrepancy, checkStatesSQL, args)
	if err != nil {
		return nil, err
	}
	if !since.IsZero() {
		return slices.Concat(inEntries, inStates), nil
	}
	inBalances, err := r.db.QueryLong(ctx, "check balances", scanBalanceDiscrepancy, checkBalancesSQL, postgres.Args{"limit": maxDiscrepancies})
	return slices.Concat(inEntries, inStates, inBalances), err
}

// checkEntriesSQL derives the expected sums of a payment's entries from its state alone.
// It repeats the posting table and the kinds on purpose, so that a mistake in either shows as a discrepancy.
const checkEntriesSQL = `
	WITH sides AS (
		SELECT p.id, side.account, side.amount AS expected, 0 AS posted
		FROM payments p, LATERAL (SELECT
			p.kind IN ('call', 'deposit') AND p.state NOT IN ('authorized', 'failed', 'reversed') AS received,
			p.kind IN ('call', 'prepaid') AND (p.state = 'delivered' OR p.state = 'reversed' AND p.delivered_at IS NOT NULL) AS earned,
			p.kind IN ('withdrawal', 'payout', 'goodwill', 'sweep') AND p.state <> 'written_off' AS debited,
			p.kind NOT IN ('call', 'deposit', 'prepaid', 'credit', 'inflow') AND p.state = 'settled' AS sent) f,
		LATERAL (VALUES
			('wallet:0x' || encode(p.payee, 'hex'), p.amount, received OR p.kind IN ('own_transfer', 'inflow')),
			('wallet:0x' || encode(p.payer, 'hex'), -p.amount, sent),
			('unearned', -p.amount, (received OR p.kind = 'prepaid') AND p.state = 'settled'),
			('revenue', p.seller_share - p.amount, earned),
			('seller:0x' || encode(p.seller, 'hex'), -p.seller_share, earned AND p.state = 'delivered' AND p.seller IS NOT NULL),
			(p.account, -p.amount, p.kind = 'deposit' AND p.state = 'delivered' OR p.kind = 'credit'),
			(p.account, p.amount - p.shortfall, debited OR p.kind = 'prepaid' AND p.state <> 'refunded'),
			('outgoing', -p.amount, debited AND p.state = 'authorized'),
			('losses', p.shortfall, debited),
			('losses', p.amount - p.seller_share, earned AND p.state = 'reversed'),
			('refunds_owed', -p.amount, received AND p.state IN ('refund_pending', 'refunded', 'written_off')),
			('refunds_owed', p.amount, p.kind = 'refund' AND p.state <> 'authorized'),
			('unclaimed', -p.amount, p.kind = 'refund' AND p.state = 'written_off'),
			('goodwill', p.amount, p.kind = 'credit'),
			('external', CASE p.kind WHEN 'inflow' THEN -p.amount ELSE p.amount END, p.kind IN ('inflow', 'outflow'))
		) AS side(account, amount, applies)
		WHERE applies AND p.state <> 'voided' AND p.id >= @first_id
		UNION ALL
		SELECT e.payment_id, side.account, 0, side.amount
		FROM entries e, LATERAL (VALUES (e.debit, e.amount), (e.credit, -e.amount)) AS side(account, amount)
		WHERE e.payment_id >= @first_id
	), mismatched AS (
		SELECT id, account, sum(expected)::bigint AS expected, sum(posted)::bigint AS posted
		FROM sides GROUP BY id, account HAVING sum(expected) <> sum(posted))
	SELECT w.id, p.tx_hash, coalesce(p.state, 'unknown') AS state, w.account, expected, posted
	FROM mismatched w LEFT JOIN payments p USING (id) ORDER BY w.id, w.account LIMIT @limit`

func scanEntryDiscrepancy(row pgx.CollectableRow) (audit.Discrepancy, error) {
	discrepancy := audit.Discrepancy{Kind: audit.IncorrectEntry}
	var state audit.State
	var account audit.Account
	var expected, posted usdc.Amount
	err := postgres.Targets{
		"id": &discrepancy.PaymentID, "tx_hash": postgres.FixedBytes(discrepancy.Transaction[:]),
		"state": &state, "account": &account, "expected": &expected, "posted": &posted,
	}.Scan(row)
	if posted == 0 {
		discrepancy.Kind = audit.MissingEntry
	}
	discrepancy.Cause = fmt.Sprintf("the payment is %s, so its entries in %s should sum to %s, but they sum to %s", state, account, expected, posted)
	return discrepancy, err
}

// In the authorization flow a tool starts before settlement, so an authorized, voided or failed payment may have started.
const checkStatesSQL = `
	SELECT p.id, p.tx_hash, rule.cause
	FROM payments p LEFT JOIN payments r ON r.refund_of = p.id AND r.kind = 'refund', LATERAL (VALUES
		('delivered without a tool run', p.state = 'delivered' AND NOT p.started AND p.kind <> 'deposit'),
		('credited before it was confirmed', p.state = 'delivered' AND NOT p.confirmed AND p.kind = 'deposit'),
		('its tool ran without a settlement', p.started AND p.tx_hash IS NULL AND p.kind <> 'prepaid'
			AND NOT (p.kind = 'call' AND p.state IN ('authorized', 'voided', 'failed'))),
		('posted without a transaction', p.state NOT IN ('authorized', 'failed', 'written_off', 'voided') AND p.tx_hash IS NULL
			AND p.kind NOT IN ('prepaid', 'credit')),
		('voided although it may have been broadcast', p.state = 'voided' AND p.seen_block IS NOT NULL),
		('joined another call although its own tool ran', p.joined_to IS NOT NULL AND p.started),
		('refunded without a settled refund', p.state = 'refunded' AND r.state IS DISTINCT FROM 'settled' AND p.kind <> 'prepaid'),
		('has a settled refund but is not refunded', r.state = 'settled' AND p.state <> 'refunded'),
		('has a refund that it is not owed', r.id IS NOT NULL AND p.state NOT IN ('refund_pending', 'refunded', 'written_off')),
		('only one of the payment and its refund is written off', r.id IS NOT NULL AND (r.state = 'written_off') <> (p.state = 'written_off')),
		('its refund has another amount, wallet or network', r.amount <> p.amount OR r.payee <> p.payer OR r.network_id <> p.network_id),
		('unfinished, but not in the recovery queue', p.due_at IS NULL AND (p.state = 'authorized'
			OR p.state = 'settled' AND p.kind IN ('call', 'deposit', 'prepaid')
			OR p.state = 'delivered' AND NOT p.confirmed
			OR p.state = 'refund_pending' AND r.id IS NULL))) AS rule(cause, is_violated)
	WHERE is_violated AND p.id >= @first_id ORDER BY p.id LIMIT @limit`

func scanStateDiscrepancy(row pgx.CollectableRow) (audit.Discrepancy, error) {
	discrepancy := audit.Discrepancy{Kind: audit.InvalidState}
	err := postgres.Targets{"id": &discrepancy.PaymentID, "tx_hash": postgres.FixedBytes(discrepancy.Transaction[:]), "cause": &discrepancy.Cause}.Scan(row)
	return discrepancy, err
}

// checkBalancesSQL compares each running balance with the sum of its entries.
const checkBalancesSQL = `
	WITH sums AS (
		SELECT side.name COLLATE "C", sum(side.amount)::bigint AS posted
		FROM entries e, LATERAL (VALUES (e.credit, e.amount), (e.debit, -e.amount)) AS side(name, amount)
		WHERE side.name ^@ 'agent:' OR side.name ^@ 'seller:' GROUP BY 1)
	SELECT name, coalesce(balance, 0) AS balance, coalesce(posted, 0) AS posted FROM accounts FULL JOIN sums USING (name)
	WHERE coalesce(balance, 0) <> coalesce(posted, 0) OR balance < 0 ORDER BY name LIMIT @limit`

func scanBalanceDiscrepancy(row pgx.CollectableRow) (audit.Discrepancy, error) {
	var account audit.Account
	var balance, posted usdc.Amount
	err := postgres.Targets{"name": &account, "balance": &balance, "posted": &posted}.Scan(row)
	return audit.Discrepancy{Kind: audit.WrongBalance, Cause: fmt.Sprintf("the balance of %s is %s, but its entries sum to %s", account, balance, posted)}, err
}
