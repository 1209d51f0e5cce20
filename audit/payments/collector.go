package payments

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

const (
	// openStatesSQL lists the states of a call that has no outcome yet.
	openStatesSQL = `('authorized', 'settled')`
	// collectableStatesSQL lists the states in which a request can collect a call's result.
	collectableStatesSQL = `('authorized', 'settled', 'delivered')`
	// isJoinableSQL checks the state too, because a replica of schema version 3 leaves collector_until set when it refunds a call.
	isJoinableSQL = `(p.collector_until IS NOT NULL AND p.state IN ` + collectableStatesSQL + `)`
)

// maxJoinableCalls bounds the calls that one request considers joining.
const maxJoinableCalls = 16

// ListJoinable returns the other joinable calls with the payer, API key and request of presented. Those with no collector come first,
// oldest first. It omits a call whose replica stopped during the run, and a charged call whose last collector left more than maxIdle ago.
func (s *Store) ListJoinable(ctx context.Context, presented *audit.Payment, maxIdle time.Duration) ([]audit.Payment, error) {
	return s.db.Query(ctx, "list joinable calls", scanPayment, selectPaymentsSQL+`WHERE p.id = ANY (ARRAY(
			SELECT id FROM payments p
			WHERE payer = @payer AND request_hash = @request_hash AND coalesce(key_id, '') = @key_id AND id <> @id AND `+isJoinableSQL+`
				AND (NOT started OR kind = 'deposit' OR lease_until > now() OR `+hasResultSQL+`)
				AND (state <> 'delivered' OR collector_until > now() - @max_idle::interval)
			ORDER BY collector_until > now(), created_at LIMIT @limit))
		ORDER BY p.collector_until > now(), p.created_at`,
		postgres.Args{
			"payer": presented.From[:], "request_hash": presented.RequestHash[:], "key_id": presented.APIKey, "id": presented.ID,
			"max_idle": maxIdle, "limit": maxJoinableCalls,
		})
}

// AcquireCollectorLease makes a request the only collector of a call that has none. A call whose lease
// expired before its tool started qualifies even though it was never made joinable.
func (s *Store) AcquireCollectorLease(ctx context.Context, id audit.PaymentID, collector audit.LeaseOwner, lease time.Duration) (bool, error) {
	return s.db.Exec(ctx, "acquire collector lease", `
		UPDATE payments p SET collector = @collector, collector_until = now() + @lease
		WHERE id = @id AND (`+isJoinableSQL+` AND collector_until <= now()
			OR collector_until IS NULL AND state IN `+openStatesSQL+` AND NOT started AND lease_until <= now())`,
		postgres.Args{"id": id, "collector": collector, "lease": lease})
}

// MarkPartlySent records that collector is about to receive the beginning of a running stream.
func (s *Store) MarkPartlySent(ctx context.Context, id audit.PaymentID, collector audit.LeaseOwner) (bool, error) {
	return s.db.Exec(ctx, "mark partly sent", `UPDATE payments SET partly_sent = true WHERE id = @id AND collector = @collector AND state = 'settled'`,
		postgres.Args{"id": id, "collector": collector})
}

// ReopenCall makes a delivered call joinable again, because the caller did not receive its whole response.
func (s *Store) ReopenCall(ctx context.Context, id audit.PaymentID, result audit.Result) error {
	if err := s.StoreResult(id, result); err != nil {
		return err
	}
	_, err := s.db.Exec(ctx, "reopen call", `
		UPDATE payments SET answered = false, collector = NULL, collector_until = now() WHERE id = @id AND state = 'delivered' AND answered`,
		postgres.Args{"id": id})
	return err
}

var voidJoinedSQL = `
	INSERT INTO payments AS p (id, network_id, kind, payer, payee, amount, valid_after, valid_before, nonce,
		account, key_id, tool, memo, idempotency_key, request_hash, holder, state, joined_to, cause)
	SELECT id, network_id, kind, payer, payee, amount, valid_after, valid_before, nonce,
		nullif(account, ''), nullif(key_id, ''), tool, nullif(memo, ''), nullif(idempotency_key, ''), request_hash, holder, 'voided', @joined_to, @cause
	FROM ` + claimRows.SQL + `
	ON CONFLICT (id) DO UPDATE SET state = 'voided', joined_to = excluded.joined_to, cause = excluded.cause,
		idempotency_key = excluded.idempotency_key, signature = NULL, lease_until = now(), due_at = NULL, collector_until = NULL
	WHERE p.state IN ('authorized', 'voided') AND p.seen_block IS NULL AND NOT p.started AND p.holder = excluded.holder`

// VoidJoined records that p will never be settled or debited, because its request joined the call joinedTo. It converts p's claim, if any.
// The row keeps its authorization, memo and idempotency key from buying another call. VoidJoined reports false
// if another payment has one of those, if p may have been broadcast, or if its tool has started.
func (s *Store) VoidJoined(ctx context.Context, p *audit.Payment, joinedTo audit.PaymentID) (bool, error) {
	if err := checkNetwork(p); err != nil {
		return false, err
	}
	args := postgres.Args{"joined_to": joinedTo, "cause": "not charged: the request joined " + joinedTo.String()}
	voided, err := s.db.Exec(ctx, "void payment", voidJoinedSQL, claimRows.Bind(args, audit.ClaimRequest{Payment: p}))
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return false, nil
	}
	return voided, err
}

// DeleteVoided lets a voided payment be presented again, because the call that it joined ended without a result.
// It keeps a payment whose tool has started.
func (s *Store) DeleteVoided(ctx context.Context, id audit.PaymentID) error {
	_, err := s.db.Exec(ctx, "delete voided payment", `DELETE FROM payments WHERE id = @id AND state = 'voided' AND NOT started`, postgres.Args{"id": id})
	return err
}
