package payments

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// hasResultSQL is true if a result of the payment p is stored.
const hasResultSQL = `coalesce((SELECT true FROM results WHERE payment_id = p.id), false)`

// AcquireLease gives a call's collector its lease, if no request holds it and the tool has not started.
func (s *Store) AcquireLease(ctx context.Context, id audit.PaymentID, collector audit.LeaseOwner, lease time.Duration) (bool, error) {
	return s.db.Exec(ctx, "acquire lease", `
		UPDATE payments p SET holder = @collector, lease_until = now() + @lease, collector_until = now() + @lease
		WHERE id = @id AND collector = @collector AND lease_until <= now() AND NOT started AND state IN `+openStatesSQL,
		postgres.Args{"id": id, "collector": collector, "lease": lease})
}

// ReleaseLease ends the lease of a request that has not run the tool, and makes the call joinable.
// Its StartRun may have committed unacknowledged, so the start is undone unless an earlier run has stored a result.
func (s *Store) ReleaseLease(ctx context.Context, id audit.PaymentID, owner audit.LeaseOwner) error {
	_, err := s.db.Exec(ctx, "release lease", `
		UPDATE payments p SET holder = 0, lease_until = now(), due_at = now(), collector = @owner, collector_until = now(),
			started = started AND `+hasResultSQL+`
		WHERE id = @id AND holder = @owner AND state IN `+openStatesSQL, postgres.Args{"id": id, "owner": owner})
	return err
}

// RenewLease reports false if the call has ended, or if renewal.Owner is neither its lease owner nor its collector.
// Concurrent renewals share a commit.
func (s *Store) RenewLease(renewal audit.Renewal) (bool, error) { return s.renewals.Write(renewal) }

var renewalRows = postgres.NewRowset("r",
	postgres.NewColumn("id uuid", func(r *audit.Renewal) audit.PaymentID { return r.ID }),
	postgres.NewColumn("owner bigint", func(r *audit.Renewal) int64 { return int64(r.Owner) }),
	postgres.NewColumn("lease interval", func(r *audit.Renewal) time.Duration { return r.Lease }),
	postgres.NewColumn("caller_disconnected boolean", func(r *audit.Renewal) bool { return r.CallerDisconnected }),
)

var renewLeasesSQL = `
	UPDATE payments p SET
		lease_until = CASE WHEN p.holder = r.owner THEN greatest(p.lease_until, now() + r.lease) ELSE p.lease_until END,
		collector = coalesce(p.collector, r.owner),
		collector_until = CASE WHEN p.collector <> r.owner THEN p.collector_until WHEN r.caller_disconnected THEN now() ELSE now() + r.lease END
	FROM ` + renewalRows.SQL + `
	WHERE p.id = r.id AND r.owner IN (p.holder, p.collector) AND NOT p.answered AND (p.state IN ` + openStatesSQL + ` OR ` + isJoinableSQL + `)
	RETURNING p.id`

func newRenewalCommitter(db *postgres.DB) *postgres.GroupCommitter[audit.Renewal, bool] {
	update := func(ctx context.Context, renewals []audit.Renewal) ([]audit.PaymentID, error) {
		return db.Query(ctx, "renew leases", pgx.RowTo[audit.PaymentID], renewLeasesSQL, renewalRows.Bind(nil, renewals...))
	}
	return newUpdateCommitter(update, func(r *audit.Renewal) audit.PaymentID { return r.ID }, nil)
}
