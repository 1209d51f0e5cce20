package payments

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// FindWithdrawal returns the transfers that were created under key, in their original order and each with
// the RequestHash of that request. It returns none if key is unused.
func (t *Transfers) FindWithdrawal(ctx context.Context, key audit.WithdrawalKey) ([]audit.Payment, error) {
	scan := postgres.RowToTargets(func(p *audit.Payment) postgres.Targets {
		return postgres.Targets{
			"id": &p.ID, "network_id": &p.Network, "account": &p.Account, "payee": &p.To, "amount": &p.Value, "request_hash": &p.RequestHash,
		}
	})
	return t.db.Query(ctx, "find withdrawal", scan, `
		SELECT p.id, p.network_id, p.account, p.payee, p.amount, r.request_hash
		FROM withdrawal_requests r, unnest(r.payment_ids) WITH ORDINALITY AS listed(id, position) JOIN payments p USING (id)
		WHERE r.requester = @requester AND r.idempotency_key = @idempotency_key ORDER BY listed.position`,
		postgres.Args{"requester": key.Requester, "idempotency_key": key.IdempotencyKey})
}

// fundingEvent is one commit of an account's deposits or withdrawals, or the present, with the account's totals just before it.
type fundingEvent struct {
	// Change is the amount by which the event changes the depositor's funds. It is zero for another wallet's deposit.
	Change, Spend, Balance usdc.Amount
}

// GetUnspentDeposits returns what wallet has deposited into account and has neither spent nor withdrawn.
func (t *Transfers) GetUnspentDeposits(ctx context.Context, account audit.Account, wallet common.Address) (audit.UnspentDeposits, error) {
	events, err := t.db.Query(ctx, "list funding events", pgx.RowToStructByName[fundingEvent], `
		WITH changes AS (
			SELECT coalesce(delivered_at, created_at) AS at,
				sum(CASE WHEN kind <> 'deposit' THEN -amount WHEN payer = @wallet AND network_id = @network THEN amount ELSE 0 END)::bigint AS change
			FROM payments WHERE account = @account AND (kind = 'deposit' OR sequence IS NOT NULL)
				AND CASE WHEN kind = 'deposit' THEN state = 'delivered' ELSE payee = @wallet AND network_id = @network AND state <> 'written_off' END
			GROUP BY 1)
		SELECT change, spend, balance FROM (
			SELECT c.at, c.change, coalesce(t.spend, 0) AS spend, coalesce(t.balance_after, 0) AS balance
			FROM changes c LEFT JOIN LATERAL (
				SELECT spend, balance_after FROM trail WHERE account_id = (SELECT id FROM accounts WHERE name = @account) AND at < c.at
				ORDER BY at DESC, line DESC LIMIT 1) t ON true
			UNION ALL
			SELECT 'infinity', 0, spend, balance FROM accounts WHERE name = @account) events
		ORDER BY at`, postgres.Args{"network": t.network, "account": account, "wallet": wallet[:]})
	if err != nil {
		return audit.UnspentDeposits{}, err
	}
	return computeUnspentDeposits(events), nil
}

// computeUnspentDeposits charges each call to the depositor first. The ledger does not record whose deposit paid
// for a call, and no other rule keeps every depositor from the others' money in every order of events.
func computeUnspentDeposits(events []fundingEvent) audit.UnspentDeposits {
	var previous fundingEvent
	var unspent, deposited usdc.Amount
	for _, event := range events {
		unspent = max(min(unspent-max(event.Spend-previous.Spend, 0), event.Balance), 0)
		unspent = max(unspent+event.Change, 0)
		deposited += event.Change
		previous = event
	}
	// A call that was credited back after a later event stays deducted in unspent, but not in this lower bound.
	lowerBound := min(deposited-previous.Spend, previous.Balance)
	return audit.UnspentDeposits{Amount: max(min(max(unspent, lowerBound), deposited), 0), AccountSpend: previous.Spend}
}
