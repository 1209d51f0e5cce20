package txjournal_test

import (
	"errors"
	"math/big"
	"slices"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/txjournal"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

func TestJournalRejectsConflictingEntries(t *testing.T) {
	pool, ctx := audittest.NewPool(t), t.Context()
	store, journal := payments.New(postgres.New(pool)), txjournal.New(postgres.New(pool), audit.PrimaryNetwork)
	sent, queued, deleted, failed := audittest.Claim(t, store, audittest.NewCall()), audittest.Claim(t, store, audittest.NewCall()), audittest.Claim(t, store, audittest.NewCall()), audittest.Claim(t, store, audittest.NewCall())
	onOtherNetwork := audittest.NewCall()
	onOtherNetwork.Network = audittest.SecondNetwork
	audittest.Claim(t, store, onOtherNetwork)

	first := audittest.NewJournalEntry(0, audit.BatchMember{ID: sent.ID})
	first.Deploys = audittest.NewHash()
	reservation := audittest.Must(journal.AppendJournalEntry(ctx, first))(t)
	audittest.RequireEqual(t, "last submission", audittest.Must(store.GetPayment(ctx, sent.ID))(t).LastSubmission,
		audit.Submission{Reservation: reservation, IsPending: true, Tx: first.Attempt.Hash})
	audittest.RequireEqual(t, "a sent claim is deleted", audittest.Must(store.DeleteUnsentClaim(ctx, sent.ID, 1))(t), false)
	audittest.RequireEqual(t, "an unsent claim is deleted", audittest.Must(store.DeleteUnsentClaim(ctx, deleted.ID, 1))(t), true)
	audittest.Must(store.RecordTerminalFailure(failed, audit.Failed, audit.Failure{}))(t)

	appendRejected := func(entry audit.JournalEntry) error {
		t.Helper()
		_, err := journal.AppendJournalEntry(ctx, entry)
		audittest.RequireEqual(t, "reservations, attempts and sends", audittest.QueryValue[string](t, pool,
			`SELECT concat_ws(' ', (SELECT count(*) FROM relay_slots), (SELECT count(*) FROM relay_attempts), sum(sends)) FROM payments`), "1 1 1")
		return err
	}
	audittest.RequireEqual(t, "a reserved nonce", appendRejected(audittest.NewJournalEntry(0, audit.BatchMember{ID: queued.ID})), audit.ErrNonceReserved)
	redeployment := audittest.NewJournalEntry(1)
	redeployment.Deploys = first.Deploys
	audittest.RequireEqual(t, "a second deployment", appendRejected(redeployment), audit.ErrNonceReserved)
	for name, id := range map[string]audit.PaymentID{"sent": sent.ID, "deleted": deleted.ID, "failed": failed.ID, "on another network": onOtherNetwork.ID} {
		err := appendRejected(audittest.NewJournalEntry(1, audit.BatchMember{ID: queued.ID}, audit.BatchMember{ID: id}))
		if stale, ok := errors.AsType[*audit.StaleBatchError](err); !ok || !slices.Equal(stale.IDs, []audit.PaymentID{id}) {
			t.Errorf("a member that is %s: got %v, expected only %s to be stale", name, err, id)
		}
	}

	audittest.Must(journal.AppendJournalEntry(ctx, audittest.NewJournalEntry(1, audit.BatchMember{ID: queued.ID}, audit.BatchMember{ID: sent.ID, LastReservation: reservation})))(t)
	audittest.RequireEqual(t, "next nonce", audittest.Must(journal.GetNextNonce(ctx, audittest.Relayer))(t), 2)
}

func TestOneOfManyConcurrentEntriesSubmitsAPayment(t *testing.T) {
	db := postgres.New(audittest.NewPool(t))
	p, journal := audittest.Claim(t, payments.New(db), audittest.NewCall()), txjournal.New(db, audit.PrimaryNetwork)
	audittest.RequireEqual(t, "transactions", audittest.CountSuccesses(t, 12, func(i int) (bool, error) {
		_, err := journal.AppendJournalEntry(t.Context(), audittest.NewJournalEntry(uint64(i), audit.BatchMember{ID: p.ID}))
		if _, isStale := errors.AsType[*audit.StaleBatchError](err); isStale {
			return false, nil
		}
		return true, err
	}), 1)
}

func TestNoncesDeploymentsAndGasAreKeptPerNetwork(t *testing.T) {
	pool, ctx, codeHash := audittest.NewPool(t), t.Context(), audittest.NewHash()
	for _, network := range []audit.NetworkID{audit.PrimaryNetwork, audittest.SecondNetwork} {
		journal := txjournal.New(postgres.New(pool), network)
		audittest.RequireEqual(t, "next nonce", audittest.Must(journal.GetNextNonce(ctx, audittest.Relayer))(t), 0)
		entry := audittest.NewJournalEntry(0)
		entry.Deploys = codeHash
		id := audittest.Must(journal.AppendJournalEntry(ctx, entry))(t)
		audittest.RequireEqual(t, "deployment", audittest.Must(journal.GetDeployment(ctx, codeHash))(t).Hashes[0], entry.Attempt.Hash)
		audittest.RequireEqual(t, "open reservations", len(audittest.Must(journal.ListOpenReservations(ctx))(t)), 1)

		audittest.RequireNoError(t, journal.CloseReservation(ctx, id, audit.GasEntry{Tx: entry.Attempt.Hash, ExecutionWei: big.NewInt(5), L1Wei: new(big.Int)}, false))
		audittest.RequireEqual(t, "gas entries", audittest.QueryValue[int](t, pool, `SELECT count(*) FROM gas_entries WHERE network_id = $1`, network), 1)
		audittest.RequireNoError(t, journal.ReopenReservation(ctx, id))
	}
}
