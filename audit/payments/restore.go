package payments

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/actions"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// prepareMissing returns the row of a confirmed transfer that the database lost in a restore from a backup.
func (t *Transfers) prepareMissing(p *audit.Payment) audit.Payment {
	row := t.prepareObserved(p, "found on chain and not in the database")
	row.MayBeBroadcast, row.LastUnusedBlock = true, p.Inclusion.Block
	return row
}

// RecordMissingTransfer stores a withdrawal or payout that the chain has and a restored database lacks. What its account
// cannot cover is posted to Losses. superseded, if not nil, is a later transfer with the same sequence number, which can
// never be included: it is written off first. It fails with audit.ErrSequenceTaken if another payment has the number.
func (t *Transfers) RecordMissingTransfer(ctx context.Context, p, superseded *audit.Payment) error {
	batch := &pgx.Batch{}
	postgres.QueueAccountLocks(batch, p.Account)
	if superseded != nil {
		args, err := bindWriteOff(superseded)
		if err != nil {
			return err
		}
		batch.Queue(`UPDATE payments SET abandoned = true, cause = 'a transfer that the database had lost used its nonce' WHERE id = @id`,
			postgres.Args{"id": superseded.ID})
		batch.Queue(writeOffSQL, args)
	}
	queueSequencedTransfer(batch, t.prepareMissing(p))
	ctx, cancel := context.WithTimeout(ctx, postgres.StatementTimeout)
	defer cancel()
	err := t.db.ExecBatch(ctx, "record missing transfer", batch)
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return audit.ErrSequenceTaken
	}
	return err
}

// A seller's shares of unconfirmed calls cannot cover a payout, because a reorg may still reverse them.
const postMissingTransferSQL = `
	WITH applied AS (
		UPDATE payments p SET shortfall = least(amount, greatest(0, amount - coalesce((SELECT balance FROM accounts WHERE name = p.account), 0) + (
			SELECT coalesce(sum(c.seller_share), 0) FROM payments c
			WHERE c.due_at IS NOT NULL AND c.state = 'delivered' AND NOT c.confirmed AND c.seller = p.payee AND p.kind = 'payout')))
		WHERE id = @id RETURNING id, network_id, account, amount, shortfall
	), new_entries AS (
		SELECT id AS payment_id, network_id, e.*, @wallet::text AS credit
		FROM applied, LATERAL (VALUES (@debited::text, account, amount - shortfall), (@shortfall::text, 'losses', shortfall)) AS e(event, debit, amount)
	),` + insertEntriesSQL + `
	SELECT`

func queueSequencedTransfer(batch *pgx.Batch, row audit.Payment) {
	// If an operator has explained the transfer already, its row only gains the sequence number, and nothing is posted.
	batch.Queue(insertTransfersSQL+` ON CONFLICT (payer, nonce) DO UPDATE SET account = excluded.account, sequence = excluded.sequence`, transferRows.Bind(nil, row))
	batch.Queue(postMissingTransferSQL, postgres.Args{
		"id": row.ID, "wallet": audit.WalletAccount(row.From), "debited": audit.EventAccountDebited, "shortfall": audit.EventShortfall,
	})
}

// repayShortfallsSQL debits an account for what its transfers posted to Losses when a restored database lacked their funds.
// It reads the account and the maximum amount from the one row of credited, and returns the entries in repayments.
const repayShortfallsSQL = `
	repayments AS MATERIALIZED (
		SELECT * FROM (
			SELECT p.id AS payment_id, p.network_id, '` + string(audit.EventAccountDebited) + `' AS event, p.account AS debit, 'losses' AS credit,
				least(p.shortfall, c.amount - (sum(p.shortfall) OVER (ORDER BY p.id) - p.shortfall))::bigint AS amount
			FROM credited c JOIN payments p ON p.account = c.account AND p.sequence IS NOT NULL AND p.shortfall > 0) shares
		WHERE amount > 0
	), reduced AS (UPDATE payments p SET shortfall = p.shortfall - r.amount FROM repayments r WHERE p.id = r.payment_id)`

// RecordLostTransfers stores action and confirmed transfers that a restored database lacks, all or none.
// Each payment has its kind, terms and inclusion. It reports false if another run has stored one of them.
func (t *Transfers) RecordLostTransfers(ctx context.Context, action audit.Action, transfers []audit.Payment) (bool, error) {
	batch := &pgx.Batch{}
	postgres.QueueAccountLocks(batch, slices.Concat(
		postgres.MapSlice(transfers, func(p *audit.Payment) audit.Account { return p.Account }),
		postgres.MapSlice(transfers, func(p *audit.Payment) audit.Account { return audit.SellerAccount(p.Share.Seller) }))...)
	// Withdrawals and payouts come last, so that the deposits and calls cover them.
	var sequenced []audit.Payment
	credited := make(map[audit.Account]usdc.Amount)
	for _, row := range postgres.MapSlice(transfers, t.prepareMissing) {
		if row.Kind.IsSequenced() {
			sequenced = append(sequenced, row)
			continue
		}
		if err := queueFinishedTransfer(batch, row); err != nil {
			return false, err
		}
		if row.Kind == audit.KindDeposit {
			credited[row.Account] += row.Value
		} else if row.Share.Amount > 0 {
			credited[audit.SellerAccount(row.Share.Seller)] += row.Share.Amount
		}
	}
	for _, row := range sequenced {
		queueSequencedTransfer(batch, row)
	}
	for _, account := range slices.Sorted(maps.Keys(credited)) {
		batch.Queue(`
			WITH credited AS (SELECT @account::text AS account, least(@amount, balance) AS amount FROM accounts WHERE name = @account),`+repayShortfallsSQL+`,
			new_entries AS (SELECT * FROM repayments),`+insertEntriesSQL+` SELECT`, postgres.Args{"account": account, "amount": int64(credited[account])})
	}
	actionSQL, actionArgs := actions.BuildStatement(action, actions.CommittedEffectSQL, nil)
	batch.Queue(actionSQL, actionArgs)
	err := t.db.ExecBatch(ctx, "record lost transfers", batch)
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return false, nil
	}
	return err == nil, err
}

// queueFinishedTransfer inserts row in the final state of its kind, with the entries of every transition to that state.
func queueFinishedTransfer(batch *pgx.Batch, row audit.Payment) error {
	var path []audit.State
	switch {
	case row.Kind.IsInbound():
		row.State, path = audit.Authorized, []audit.State{audit.Settled, audit.Delivered}
	case row.Kind.IsOutbound():
		row.State, path = audit.Authorized, []audit.State{audit.Settled}
	}
	entries := appendEntryRows(nil, &row, row.BuildCreationEntries())
	for _, next := range path {
		posted, err := row.BuildTransitionEntries(next)
		if err != nil {
			return err
		}
		entries, row.State = appendEntryRows(entries, &row, posted), next
	}
	if row.Account == audit.HoldingAgent(row.From).Account() {
		batch.Queue(`INSERT INTO agents (id, name) VALUES (@id, @name) ON CONFLICT DO NOTHING`,
			postgres.Args{"id": row.Account.Agent(), "name": "Unassigned deposits of " + row.From.Hex()})
	}
	batch.Queue(`WITH applied AS (`+insertTransfersSQL+` RETURNING id),`+postEntriesSQL+` SELECT`, entryRows.Bind(transferRows.Bind(nil, row), entries...))
	return nil
}

// The shortfalls are read after the accounts are locked, so two assignments to one account cannot repay the same one.
const assignDepositSQL = `
	applied AS (
		UPDATE payments SET kind = 'deposit', state = 'delivered', account = @account, seen_block = block_number, delivered_at = now()
		WHERE id = @id AND coalesce(account, 'external') = @source AND kind IN ('inflow', 'deposit') RETURNING id, network_id, account, amount
	), credited AS (SELECT * FROM applied),` + repayShortfallsSQL + `,
	new_entries AS (
		SELECT 1 AS step, id AS payment_id, network_id, @event::text AS event, @source AS debit, account AS credit, amount FROM applied
		UNION ALL SELECT 2, * FROM repayments ORDER BY step
	),` + insertEntriesSQL

// AssignDeposit makes p, an inflow or a deposit of an audit.HoldingAgent, a deposit of its payer into account.
// It reports false if p has changed, and fails with audit.ErrOverdraft if the holding agent's balance is below p.Value.
func (t *Transfers) AssignDeposit(ctx context.Context, action audit.Action, p *audit.Payment, account audit.Account) (bool, error) {
	source, event := p.Account, audit.EventDepositReassigned
	if p.Kind == audit.KindInflow {
		source, event = audit.External, audit.EventDepositCredited
	}
	sql, args := actions.BuildStatement(action, assignDepositSQL, postgres.Args{"id": p.ID, "account": account, "source": source, "event": event})
	actionIDs, err := t.db.QueryLocked(ctx, "assign deposit", []audit.Account{source, account}, pgx.RowTo[int64], sql, args)
	if postgres.HasCode(err, postgres.CheckViolation) {
		return false, audit.ErrOverdraft
	}
	return len(actionIDs) > 0, err
}
