//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// TestTakeover uses the default timeouts, since a short lease would improve the times. It prints them and asserts no limit.
func TestTakeover(t *testing.T) {
	cl := newCluster(t, 3, 0, shortToolTimeout, "")
	db, survivor := cl.connect(), cl.replicas[2]
	for i, scenario := range []struct {
		name   string
		signal syscall.Signal
	}{{"kill -9", syscall.SIGKILL}, {"SIGSTOP", syscall.SIGSTOP}} {
		target, c := cl.replicas[i], cl.newCall(stockV2, rand.New(rand.NewPCG(1, uint64(i))))
		c.flow = tools.FlowUpfront
		signed := c.sign(t.Context(), x402.V2)
		if signed == nil {
			t.Fatal("the gateway issued no challenge")
		}
		discarded := cl.discardNextTransaction()
		ctx, disconnect := context.WithCancel(t.Context())
		var caller sync.WaitGroup
		caller.Go(func() { c.pay(ctx, target, signed, "") })
		gatewaytest.WaitUntil(t, "the replica broadcasts", discarded.Load)
		target.Signal(scenario.signal)
		signalledAt := time.Now()
		target.healthy.Store(false)

		// The signalled replica never returns the payment id.
		var id audit.PaymentID
		gatewaytest.RequireNoError(t, db.QueryRow(ctx, `SELECT id FROM payments WHERE nonce = $1`, signed.Nonce[:]).Scan(&id))
		gatewaytest.WaitUntil(t, "the payment is included", func() bool {
			return gatewaytest.Must(cl.chain.GetBalance(ctx, c.wallet.Address))(t) == initialBalance-price
		})
		inclusionDelay := time.Since(signalledAt)
		gatewaytest.WaitUntil(t, "the payment shows as settled", func() bool { return cl.getPaymentState(survivor, id) == audit.Settled })
		fmt.Printf("Takeover after %s: on chain in %.1f s, shown as settled in %.1f s (target: under 10)\n",
			scenario.name, inclusionDelay.Seconds(), time.Since(signalledAt).Seconds())

		disconnect()
		caller.Wait()
		target.Kill()
	}
}

func (cl *cluster) discardNextTransaction() *atomic.Bool {
	var discarded atomic.Bool
	for _, proxy := range cl.proxies {
		proxy.Intercept(func(call *gatewaytest.RPC) {
			if !discarded.Load() && discardTransaction(cl.chain, call) {
				discarded.Store(true)
			} else {
				cl.chain.forward(call)
			}
		})
	}
	return &discarded
}

func (cl *cluster) getPaymentState(r *replica, id audit.PaymentID) audit.State {
	reader := http.Client{Transport: cl.transport, Timeout: gatewaytest.WaitTimeout}
	response := gatewaytest.Must(reader.Get(r.URL + "/v1/payments/" + id.String()))(cl.t) //nolint:bodyclose // closed below
	defer response.Body.Close()
	var status payment.Status
	gatewaytest.RequireNoError(cl.t, json.NewDecoder(response.Body).Decode(&status))
	return status.State
}
