// Package gatewaytest runs whole gateways for tests, on a real Postgres, Redis and chain, with fault injection.
package gatewaytest

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/market/venue"
	"github.com/tollgate/tollgate/tools/proxy"
)

// The harness serves the built-in tools, and these two from its Upstream.
const (
	EchoToolPath = "/tools/echo/call"
	Price        = usdc.Amount(10_000)

	ExpensiveToolPath  = "/tools/expensive/call"
	ExpensiveToolPrice = usdc.Amount(50_000)
)

// timeScale shortens the gateway's background intervals.
const timeScale = 0.1

// PollInterval is the duration of a one-second background interval in the harness's gateways.
const PollInterval = time.Duration(timeScale * float64(time.Second))

// Harness is one deployment. It embeds its first replica.
type Harness struct {
	*Replica
	T testing.TB
	// Options configure the next replica that starts.
	Options  app.Options
	Chain    *devchain.Chain
	Redis    *devstack.Redis
	Upstream *Upstream
	// DB and DirectStores connect to the database and the chain directly, so that injected faults do not affect them.
	DB           *pgxpool.Pool
	DirectStores *app.Stores
	// ExpectDiscrepancies disables the final AssertReconciled, for a test that causes discrepancies and checks them itself.
	ExpectDiscrepancies bool

	log        *LogBuffer
	firstBlock uint64
	finished   bool
}

// New starts a deployment with one replica, on a chain that mines at once.
func New(t testing.TB, configure ...func(*Harness)) *Harness {
	h := Prepare(t, configure...)
	h.Replica = h.StartReplica()
	return h
}

// Prepare is New without a replica. When the test ends, the deployment must become idle and its ledger must reconcile with the
// chain.
func Prepare(t testing.TB, configure ...func(*Harness)) *Harness {
	t.Helper()
	h := &Harness{T: t, Redis: devstacktest.NewRedis(t), Upstream: NewUpstream(t), log: &LogBuffer{}}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the gateways' log:\n%.20000s", h.Log())
		}
	})
	h.Chain = Must(devchain.Start(devchain.Options{}))(t)
	t.Cleanup(func() { _ = h.Chain.Close() })
	h.Chain.SetMiningMode(devchain.Instant)

	settings := config.Defaults(usdc.BaseSepolia)
	settings.Listen, settings.RateLimits.PerIP, settings.RateLimits.PerWallet = "127.0.0.1:0", 10_000_000, 10_000_000
	settings.RateLimits.Registrations = 1000
	// Each block advances the chain's clock by a second, so instant mining runs ahead of the system clock.
	settings.ChallengeTTL = time.Hour
	upstream := proxy.New(proxy.Upstream{URL: h.Upstream.URL})
	schema := json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`)
	// No test may reach a live venue, so the market tools use a server that returns 404.
	notFoundServer := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(notFoundServer.Close)
	venues := venue.URLs{BinanceSpot: notFoundServer.URL, BinanceFutures: notFoundServer.URL, Bybit: notFoundServer.URL, OKX: notFoundServer.URL, GoPlus: notFoundServer.URL}
	settings.Tools = append(builtin.ListWithVenues(venue.New(venues)),
		tools.Definition{Name: "echo", Description: "Echoes its arguments", Price: Price, InputSchema: schema, Prepare: upstream},
		tools.Definition{Name: "expensive", Price: ExpensiveToolPrice, Prepare: upstream})
	// The Redis client retries a command that times out, which would count twice against a rate limit.
	redisURL := h.Redis.URL() + "?read_timeout=" + WaitTimeout.String()
	secrets := Must(app.GenerateDevSecrets(t.Context(), h.Chain.Controls, devstacktest.NewDatabase(t), redisURL))(t)
	h.Options = app.Options{Settings: settings, Secrets: secrets, TimeScale: timeScale, Log: slog.New(slog.NewTextHandler(h.log, nil))}
	for _, change := range configure {
		change(h)
	}
	h.firstBlock = Must(h.Chain.Client.BlockNumber(t.Context()))(t) + 1
	h.DB = Must(pgxpool.New(context.Background(), secrets.DatabaseURL))(t)
	t.Cleanup(h.DB.Close)
	return h
}

// assertFinalState runs once, in the first of the replicas' cleanups, while all replicas are still running.
func (h *Harness) assertFinalState() {
	if !h.finished && h.DirectStores != nil && !h.T.Failed() && !h.ExpectDiscrepancies {
		h.finished = true
		h.AssertReconciled()
	}
}

// GetToolDefinition returns the definition of the named tool, which a test may change before the next replica starts.
func (h *Harness) GetToolDefinition(name tools.Name) *tools.Definition {
	definitions := h.Options.Settings.Tools
	return &definitions[slices.IndexFunc(definitions, func(d tools.Definition) bool { return d.Name == name })]
}

// Log returns the log output of all replicas.
func (h *Harness) Log() string { return h.log.String() }

// Must returns a call's value, or fails the test on its error: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		RequireNoError(t, err)
		return value
	}
}

// RequireNoError fails the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// AssertEqual fails the test unless actual equals expected.
func AssertEqual[T comparable](t testing.TB, description string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Fatalf("%s: actual %v, expected %v", description, actual, expected)
	}
}

// WaitTimeout only keeps a failing test from hanging. No test asserts a duration with it.
const WaitTimeout = 60 * time.Second

// WaitUntil polls condition, and fails the test if it is still false after WaitTimeout.
func WaitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(WaitTimeout); !condition(); time.Sleep(PollInterval / 4) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

// AvoidMidnight sleeps past midnight UTC if that is less than WaitTimeout away, so that the next steps run on one date.
func AvoidMidnight() {
	const day = 24 * time.Hour
	if remaining := time.Until(time.Now().Truncate(day).Add(day)); remaining < WaitTimeout {
		time.Sleep(remaining)
	}
}
