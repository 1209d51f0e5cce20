package payments_test

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/audit/txjournal"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		panic(err)
	}
	devstacktest.Main(m)
}

// replica is the stores of one process.
type replica struct {
	*payments.Store
	*payments.Transfers
	pool       *pgxpool.Pool
	queue      *payments.RecoveryQueue
	journal    *txjournal.Journal
	accounts   *accounts.Store
	reports    *report.Store
	reconciler *reconcile.Reconciler
}

func newReplica(pool *pgxpool.Pool) *replica {
	const network = audit.PrimaryNetwork
	db := postgres.New(pool)
	transfers := payments.NewTransfers(db, network)
	return &replica{
		Store: payments.New(db), Transfers: transfers, pool: pool, queue: payments.NewRecoveryQueue(db, network), journal: txjournal.New(db, network),
		accounts: accounts.New(db), reports: report.New(db, network), reconciler: reconcile.New(db, network, transfers),
	}
}

// newReplicas returns two replicas on one new database.
func newReplicas(t *testing.T) [2]*replica {
	pool := audittest.NewPool(t)
	return [2]*replica{newReplica(pool), newReplica(pool)}
}

func (r *replica) reloadPayment(t audittest.T, p *audit.Payment) *audit.Payment {
	t.Helper()
	return new(audittest.Must(r.GetPayment(context.Background(), p.ID))(t))
}

// requireConsistentLedger runs the ledger checker, and compares the event of each entry with the one that its accounts imply.
func (r *replica) requireConsistentLedger(t audittest.T) {
	t.Helper()
	ctx := context.Background()
	audittest.RequireEqual(t, "discrepancies", fmt.Sprint(audittest.Must(r.reconciler.CheckLedger(ctx, time.Time{}))(t)), "[]")
	var wrongEvents string
	audittest.RequireNoError(t, r.pool.QueryRow(ctx, `
		SELECT coalesce(string_agg(concat_ws(' ', event, debit, credit), ', '), '') FROM entries e JOIN payments p ON p.id = e.payment_id
		WHERE event IS NULL OR infer_entry_event(debit, credit, kind, tool) IS DISTINCT FROM CASE WHEN event <> ALL ($1) THEN event END`,
		[]audit.Event{
			audit.EventDepositPaid, audit.EventDepositReversed, audit.EventRevenueEarned, audit.EventRefundOwed, audit.EventTransferFunded,
			audit.EventTransferSent, audit.EventTransferWrittenOff, audit.EventShortfall, audit.EventExternalTransfer,
		}).Scan(&wrongEvents))
	audittest.RequireEqual(t, "entries with a wrong event", wrongEvents, "")
}

func requireApplied(applied bool, err error) func(audittest.T) {
	return func(t audittest.T) {
		t.Helper()
		audittest.RequireEqual(t, "applied", audittest.Must(applied, err)(t), true)
	}
}

func requireNotApplied(applied bool, err error) func(audittest.T) {
	return func(t audittest.T) {
		t.Helper()
		audittest.RequireEqual(t, "applied", audittest.Must(applied, err)(t), false)
	}
}

func newInclusion(confirmed bool) audit.Inclusion {
	return audit.Inclusion{Tx: audittest.NewHash(), Block: 2, Confirmed: confirmed}
}

// newFundedAgent registers an agent, and delivers a deposit of amount from Payer into its account.
func (r *replica) newFundedAgent(t *testing.T, amount usdc.Amount) (audit.AgentID, audit.APIKeyID) {
	agent, key := audit.AgentID("agt_"+rand.Text()), audit.APIKeyID("key_"+rand.Text())
	audittest.Must(r.accounts.RegisterAgent(t.Context(), agent, "", key, audittest.NewHash()))(t)
	deposit := audittest.NewCall()
	deposit.Kind, deposit.Tool, deposit.Account, deposit.Value = audit.KindDeposit, "", agent.Account(), amount
	requireApplied(r.RecordInclusion(audittest.Claim(t, r.Store, deposit), newInclusion(true), 0))(t)
	requireApplied(r.MarkDelivered(r.reloadPayment(t, deposit)))(t)
	return agent, key
}

func newPrepaidCall(agent audit.AgentID, key audit.APIKeyID) *audit.Payment {
	p := audittest.NewCall()
	p.Kind, p.State, p.Account, p.APIKey = audit.KindPrepaid, audit.Settled, agent.Account(), key
	p.Authorization, p.Signature = usdc.Authorization{From: agent.Payer(), Value: p.Value}, nil
	return p
}
