package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func (o *operatorEnv) testReload(t *testing.T) {
	var secret atomic.Value
	keyed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret.Store(r.Header.Get("X-Api-Key"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	defer keyed.Close()
	reloadUntil := func(message string) {
		t.Helper()
		before := strings.Count(o.server.Log(), message)
		o.server.Signal(syscall.SIGHUP)
		gatewaytest.WaitUntil(t, "the gateway logs "+message, func() bool { return strings.Count(o.server.Log(), message) > before })
	}
	const tool = "- {name: keyed, price: '%s', upstream: %q, headers: {X-Api-Key: {file: keyed.key}}}\n"
	wallet, backgroundWallet := newFundedWallet(t, o.chain), newFundedWallet(t, o.chain)
	assertCallSucceeds := func(expectedSecret string) {
		t.Helper()
		gatewaytest.AssertEqual(t, "status", o.callPaidTool(t, wallet, "keyed", "{}").status, http.StatusOK)
		gatewaytest.AssertEqual(t, "the upstream's secret", fmt.Sprint(secret.Load()), expectedSecret)
	}

	var stop atomic.Bool
	var traffic sync.WaitGroup
	defer traffic.Wait()
	defer stop.Store(true)
	traffic.Go(func() {
		for calls := 0; calls < 90 && !stop.Load(); calls++ {
			if result := o.callPaidTool(t, backgroundWallet, "echo", "{}"); result.status != http.StatusOK {
				t.Errorf("a call during the reloads got %+v", result)
			}
		}
	})

	slow := gatewaytest.NewUpstream(t)
	defer slow.Release()
	o.writeFile(t, "tools/keyed.key", "the-first-secret")
	o.writeFile(t, "tools/keyed.yaml", tool, "0.02", keyed.URL)
	o.writeFile(t, "tools/slow.yaml", "- {name: slow, price: '0.01', upstream: %q}\n", slow.URL)
	reloadUntil(`"reloaded"`)
	assertCallSucceeds("the-first-secret")
	held := make(chan httpResult, 1)
	traffic.Go(func() { held <- o.callPaidTool(t, wallet, "slow", `{"hold":true}`) })
	gatewaytest.WaitUntil(t, "a call is in flight", func() bool { return len(slow.Blocked) > 0 })

	o.writeFile(t, "tools/keyed.key", "the-second-secret")
	o.writeFile(t, "tools/keyed.yaml", tool, "0.05", keyed.URL)
	reloadUntil(`"reloaded"`)
	assertCallSucceeds("the-second-secret")

	o.writeFile(t, "tools/keyed.yaml", tool, "invalid", keyed.URL)
	reloadUntil(`"reloaded"`)
	assertCallSucceeds("the-second-secret")

	slow.Release()
	gatewaytest.AssertEqual(t, "the call that spanned two reloads", (<-held).status, http.StatusOK)
	o.waitForBalance(t, wallet.Address, gatewaytest.InitialBalance-20_000-10_000-2*50_000)
}
