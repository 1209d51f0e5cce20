package payments_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestPaymentWithoutANetworkIsRejected(t *testing.T) {
	p := audittest.NewCall()
	p.Network = 0
	_, err := newReplica(audittest.NewPool(t)).tryClaim(p)
	audittest.RequireEqual(t, "error", fmt.Sprint(err), "payment "+p.ID.String()+" has no network")
}

func TestQueueEntriesAndLiabilitiesAreKeptPerNetwork(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	r.newFundedAgent(t, 10_000)
	p := audittest.NewCall()
	p.Network = audittest.SecondNetwork
	requireApplied(r.RecordInclusion(audittest.Claim(t, r.Store, p), newInclusion(true), 0))(t)
	audittest.RequireEqual(t, "the entry's network", audittest.QueryValue[audit.NetworkID](t, r.pool, `SELECT network_id FROM entries WHERE payment_id = $1`, p.ID), audittest.SecondNetwork)

	db := postgres.New(r.pool)
	audittest.RequireEqual(t, "due on the primary network", len(audittest.Must(r.queue.DequeueDuePayments(ctx, 10, time.Hour))(t)), 0)
	due := audittest.Must(payments.NewRecoveryQueue(db, audittest.SecondNetwork).DequeueDuePayments(ctx, 10, time.Hour))(t)
	audittest.RequireEqual(t, "due on the second network", len(due) == 1 && due[0].Network == audittest.SecondNetwork, true)

	for network, expected := range map[audit.NetworkID]usdc.Amount{audit.PrimaryNetwork: 10_000, audittest.SecondNetwork: 1000} {
		liabilities, _, err := reconcile.New(db, network, payments.NewTransfers(db, network)).SumLiabilities(ctx, audittest.PayTo, 100)
		audittest.RequireNoError(t, err)
		audittest.RequireEqual(t, fmt.Sprint("liabilities of network ", network), liabilities, expected)
	}
}

func TestOverlongAddressIsNotTruncated(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	p := audittest.Claim(t, r.Store, audittest.NewCall())
	audittest.Exec(t, r.pool, `UPDATE payments SET payer = nonce`)
	_, err := r.GetPayment(t.Context(), p.ID)
	audittest.RequireEqual(t, fmt.Sprint("the error ", err), strings.Contains(fmt.Sprint(err), "bytea has 32 bytes, expected 20"), true)
}
