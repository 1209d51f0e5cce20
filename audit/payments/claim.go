package payments

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// ClaimPayment stores a new payment of any scheme. Concurrent claims share a commit.
// If Payment.Joinable is set, the lease owner is also the collector.
func (s *Store) ClaimPayment(request audit.ClaimRequest) (audit.ClaimResult, error) {
	if err := checkNetwork(request.Payment); err != nil {
		return audit.ClaimResult{}, err
	}
	if request.Payment.Kind != audit.KindPrepaid {
		return s.claims.Write(request)
	}
	for {
		// Each commit accepts at least one of an account's affordable debits, so the loop ends.
		result, err := s.debits.Write(request)
		if err != nil || result.Status != retryInNextGroup {
			return result, err
		}
	}
}

var claimRows = postgres.NewRowset("c",
	postgres.NewColumn("id uuid", func(c *audit.ClaimRequest) audit.PaymentID { return c.Payment.ID }),
	postgres.NewColumn("network_id smallint", func(c *audit.ClaimRequest) int16 { return int16(c.Payment.Network) }),
	postgres.NewColumn("kind text", func(c *audit.ClaimRequest) string { return string(c.Payment.Kind) }),
	postgres.NewColumn("payer bytea", func(c *audit.ClaimRequest) []byte { return c.Payment.From[:] }),
	postgres.NewColumn("payee bytea", func(c *audit.ClaimRequest) []byte { return encodePayee(c.Payment) }),
	postgres.NewColumn("amount bigint", func(c *audit.ClaimRequest) int64 { return int64(c.Payment.Value) }),
	postgres.NewColumn("valid_after bigint", func(c *audit.ClaimRequest) int64 { return int64(c.Payment.ValidAfter) }),
	postgres.NewColumn("valid_before bigint", func(c *audit.ClaimRequest) int64 { return int64(c.Payment.ValidBefore) }),
	postgres.NewColumn("nonce bytea", func(c *audit.ClaimRequest) []byte { return encodeNonce(c.Payment) }),
	postgres.NewColumn("signature bytea", func(c *audit.ClaimRequest) []byte { return c.Payment.Signature }),
	postgres.NewColumn("account text", func(c *audit.ClaimRequest) string { return string(c.Payment.Account) }),
	postgres.NewColumn("key_id text", func(c *audit.ClaimRequest) string { return string(c.Payment.APIKey) }),
	postgres.NewColumn("tool text", func(c *audit.ClaimRequest) string { return c.Payment.Tool }),
	postgres.NewColumn("seller bytea", func(c *audit.ClaimRequest) []byte { return postgres.NullIfZero(c.Payment.Share.Seller) }),
	postgres.NewColumn("seller_share bigint", func(c *audit.ClaimRequest) int64 { return int64(c.Payment.Share.Amount) }),
	postgres.NewColumn("memo text", func(c *audit.ClaimRequest) string { return c.Payment.Memo }),
	postgres.NewColumn("idempotency_key text", func(c *audit.ClaimRequest) string { return c.Payment.IdempotencyKey }),
	postgres.NewColumn("request_hash bytea", func(c *audit.ClaimRequest) []byte { return c.Payment.RequestHash[:] }),
	postgres.NewColumn("client_hash bytea", func(c *audit.ClaimRequest) []byte { return postgres.NullIfZero(c.Payment.ClientHash) }),
	postgres.NewColumn("holder bigint", func(c *audit.ClaimRequest) int64 { return int64(c.Payment.LeaseOwner) }),
	postgres.NewColumn("lease interval", func(c *audit.ClaimRequest) time.Duration { return c.Lease }),
	postgres.NewColumn("joinable boolean", func(c *audit.ClaimRequest) bool { return c.Payment.Joinable }),
	postgres.NewColumn("ignore_joinable boolean", func(c *audit.ClaimRequest) bool { return c.IgnoreJoinable }),
)

// insertClaimsSQL inserts the rows of new_claims, which has the columns of claimRows and is_debited.
// A debited payment is settled and confirmed from the start, and its tool is marked as started.
const insertClaimsSQL = `
	INSERT INTO payments AS p (id, network_id, kind, payer, payee, amount, valid_after, valid_before, nonce, signature,
		account, key_id, tool, seller, seller_share, memo, idempotency_key, request_hash, client_hash,
		holder, lease_until, due_at, collector, collector_until,
		state, started, confirmed, settled_at)
	SELECT id, network_id, kind, payer, payee, amount, valid_after, valid_before, nonce, signature,
		nullif(account, ''), nullif(key_id, ''), tool, seller, seller_share, nullif(memo, ''), nullif(idempotency_key, ''), request_hash, client_hash,
		holder, now() + lease, now() + lease, CASE WHEN joinable THEN holder END, CASE WHEN joinable THEN now() + lease END,
		CASE WHEN is_debited THEN 'settled' ELSE 'authorized' END, is_debited, is_debited, CASE WHEN is_debited THEN now() END
	FROM new_claims`

// The order keeps two replicas that insert the same payments from deadlocking.
var claimAuthorizationsSQL = `
	WITH new_claims AS (SELECT *, false AS is_debited FROM ` + claimRows.SQL + `)` + insertClaimsSQL + `
	ORDER BY payer, nonce
	ON CONFLICT DO NOTHING
	RETURNING id, coalesce((SELECT true FROM payments j
		WHERE j.payer = p.payer AND j.request_hash = p.request_hash AND j.collector_until IS NOT NULL LIMIT 1), false) AS has_joinable`

func newClaimCommitter(db *postgres.DB) *postgres.GroupCommitter[audit.ClaimRequest, audit.ClaimResult] {
	type insertedRow struct {
		ID          audit.PaymentID
		HasJoinable bool
	}
	return postgres.NewGroupCommitter(func(ctx context.Context, requests []audit.ClaimRequest) ([]audit.ClaimResult, error) {
		db.CountInserted(len(requests))
		rows, err := db.Query(ctx, "claim payments", pgx.RowToStructByName[insertedRow], claimAuthorizationsSQL, claimRows.Bind(nil, requests...))
		claimed := make(map[audit.PaymentID]audit.ClaimResult, len(rows))
		for _, row := range rows {
			claimed[row.ID] = audit.ClaimResult{Status: audit.Claimed, HasJoinable: row.HasJoinable}
		}
		return postgres.MapSlice(requests, func(request *audit.ClaimRequest) audit.ClaimResult {
			return cmp.Or(claimed[request.Payment.ID], audit.ClaimResult{Status: audit.ClaimDuplicate})
		}), err
	}, func(request audit.ClaimRequest) int { return len(request.Payment.Signature) })
}

// FindClaim returns the stored payment that conflicts with presented, or fails with audit.ErrNotFound. It matches the authorization,
// then the payer's idempotency key, then the memo. The authorization comes first so that a mined one reveals nothing about the key.
func (s *Store) FindClaim(ctx context.Context, presented *audit.Payment) (audit.Payment, error) {
	return s.db.QueryOne(ctx, "find claim", scanPayment, selectPaymentsSQL+`WHERE p.id = coalesce(
			(SELECT id FROM payments WHERE payer = @payer AND nonce = @nonce),
			(SELECT id FROM payments WHERE payer = @payer AND idempotency_key = @idempotency_key),
			(SELECT id FROM payments WHERE memo = @memo))`,
		postgres.Args{"payer": presented.From[:], "nonce": presented.Nonce[:], "idempotency_key": presented.IdempotencyKey, "memo": presented.Memo})
}

// DeleteUnsentClaim deletes a claim, so that the same payment can be presented again. It reports false if the payment
// may have been broadcast, if its tool has started, or if a request other than owner holds its lease.
func (s *Store) DeleteUnsentClaim(ctx context.Context, id audit.PaymentID, owner audit.LeaseOwner) (bool, error) {
	return s.db.Exec(ctx, "delete unsent claim", `
		DELETE FROM payments WHERE id = @id AND state = 'authorized' AND seen_block IS NULL AND NOT started AND (holder = @owner OR lease_until <= now())`,
		postgres.Args{"id": id, "owner": owner})
}

// ClearIdempotencyKey lets the payer use the payment's idempotency key again.
func (s *Store) ClearIdempotencyKey(ctx context.Context, id audit.PaymentID) error {
	_, err := s.db.Exec(ctx, "clear idempotency key", `UPDATE payments SET idempotency_key = NULL WHERE id = @id`, postgres.Args{"id": id})
	return err
}

// ReplaceIdempotencyKey gives a call another idempotency key, and frees its own. It reports false if another payment has key.
func (s *Store) ReplaceIdempotencyKey(ctx context.Context, id audit.PaymentID, key string) (bool, error) {
	replaced, err := s.db.Exec(ctx, "replace idempotency key", `UPDATE payments SET idempotency_key = @key WHERE id = @id`, postgres.Args{"id": id, "key": key})
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return false, nil
	}
	return replaced, err
}
