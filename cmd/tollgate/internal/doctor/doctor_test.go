package doctor_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9/logging"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/doctor"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

func TestMain(m *testing.M) {
	logging.Disable()
	devstacktest.Main(m)
}

// testDeployment is the input of RunChecks. Its node reports a gas price of 0.01 gwei.
type testDeployment struct {
	*gatewaytest.Harness
	env       map[string]string
	settings  string
	coinPrice int64
	headAge   time.Duration
	// stubbedResults replace the node's results, by JSON-RPC method.
	stubbedResults map[string]any
}

const healthySettings = "network: base-sepolia\nadmin_listen: 127.0.0.1:0\ntools:\n- {builtin: calculate_position_size, price: free}\n" +
	"- {name: echo, price: '0.01', upstream: '${UPSTREAM}/SECRET'}\n"

func newTestDeployment(r *gatewaytest.Harness) testDeployment {
	env := map[string]string{"UPSTREAM": r.Upstream.URL}
	for _, variable := range (&subprocess.Deployment{Secrets: r.Options.Secrets}).Env() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return testDeployment{Harness: r, env: env, settings: healthySettings}
}

// assertChecks runs the checks. Each of expected is "check: status: text", where text is a substring of the detail or the fix.
// Every other check must pass or be skipped, except durability: the shared Postgres runs without fsync.
func (p testDeployment) assertChecks(t *testing.T, expected ...string) []doctor.CheckResult {
	t.Helper()
	node := gatewaytest.NewNodeProxy(t, p.Chain.URL)
	node.Intercept(func(call *gatewaytest.RPC) {
		if reply, found := p.stubbedResults[call.Method]; found {
			call.Reply(reply)
		} else if call.Method == "eth_maxPriorityFeePerGas" {
			call.Reply(hexutil.Uint64(1e6))
		} else if call.Method == "eth_getBlockByNumber" {
			var head map[string]any
			_ = json.Unmarshal(call.Forward(), &head)
			head["baseFeePerGas"], head["timestamp"] = hexutil.Uint64(9e6), hexutil.Uint64(time.Now().Add(-p.headAge).Unix())
			call.Reply(head)
		}
	})
	env := maps.Clone(p.env)
	env["TOLLGATE_RPC_URL"] = strings.Replace(env["TOLLGATE_RPC_URL"], p.Chain.URL, node.URL+"/SECRET", 1)
	results := doctor.RunChecks(t.Context(), doctor.Options{
		ConfigPath: subprocess.WriteConfig(t, p.settings), Getenv: func(name string) string { return env[name] }, CoinPrice: decimal.NewFromInt(p.coinPrice),
	})
	gatewaytest.AssertEqual(t, "transactions sent", node.Count("eth_sendRawTransaction"), 0)
	gatewaytest.AssertEqual(t, "tool runs", len(p.Upstream.Runs()), 0)
	for _, f := range results {
		text := f.Detail + " " + f.Fix
		needsFix := f.Status == doctor.Failed || f.Status == doctor.Warning
		i := slices.IndexFunc(expected, func(w string) bool {
			operatorShare, found := strings.CutPrefix(w, fmt.Sprintf("%s: %s: ", f.Check, f.Status))
			return found && strings.Contains(text, operatorShare)
		})
		if i >= 0 {
			expected = slices.Delete(expected, i, i+1)
		} else if needsFix && f.Check != "durability" {
			t.Errorf("unexpected: %+v", f)
		}
		if needsFix != (f.Fix != "") || strings.Contains(text, "SECRET") || strings.Contains(text, p.env["TOLLGATE_RELAYER_KEYS"]) {
			t.Errorf("a fix is missing or unexpected, or a secret is in the text: %+v", f)
		}
	}
	if len(expected) > 0 {
		t.Errorf("no %q in %+v", expected, results)
	}
	return results
}

func (p *testDeployment) setVariable(name, value string) {
	p.env = maps.Clone(p.env)
	p.env[name] = value
}

// newUnreachableAddress keeps its port bound, so that no other process can listen on it.
func newUnreachableAddress(t *testing.T) string {
	proxy := gatewaytest.NewTCPProxy(t, "http://127.0.0.1:0")
	proxy.Disconnect()
	return strings.TrimPrefix(proxy.URL, "http://")
}

func TestBeforeTheFirstStart(t *testing.T) {
	t.Parallel()
	p := newTestDeployment(gatewaytest.Prepare(t))
	p.assertChecks(t, "migrations: ok: empty", "settler: ok: not deployed yet", "float: ok: holds 0.00 USDC", "durability: failed: fsync is off")
	gatewaytest.AssertEqual(t, "tables", p.QueryCount(`SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`), 0)

	// This pays for some payments, but not for the Settler.
	p.stubbedResults = map[string]any{"eth_getBalance": hexutil.Uint64(2e13)}
	p.assertChecks(t, "relayer 1: failed: enough for 23 unbatched payments")
	p.stubbedResults = nil

	database := pgx.Identifier{p.DB.Config().ConnConfig.Database}.Sanitize()
	gatewaytest.Must(p.DB.Exec(t.Context(), "ALTER DATABASE "+database+" SET default_transaction_read_only = on"))(t)
	p.assertChecks(t, "database: failed: read-only")
}

func TestEachFault(t *testing.T) {
	t.Parallel()
	r := gatewaytest.New(t)
	r.ExpectDiscrepancies = true
	r.NewFundedAgent(r.NewWallet(), 50_000)
	r.WaitUntilIdle()
	r.Crash()
	healthy := newTestDeployment(r)
	for _, f := range healthy.assertChecks(t, "settler: ok: this release's", "float: ok: holds 0.05 USDC, and 0.05 is owed", "upstream: ok: accepts") {
		if f.Status == doctor.Skipped {
			t.Errorf("skipped on a healthy deployment: %s", f.Check)
		}
	}
	setUntilCleanup := func(t *testing.T, set func(bool) error) {
		gatewaytest.RequireNoError(t, set(true))
		t.Cleanup(func() { gatewaytest.RequireNoError(t, set(false)) })
	}
	ctx := t.Context()
	sql := func(t *testing.T, change, revert string) {
		gatewaytest.Must(r.DB.Exec(ctx, change))(t)
		t.Cleanup(func() { gatewaytest.Must(r.DB.Exec(ctx, revert))(t) })
	}

	for _, fault := range []struct {
		inject   func(*testing.T, *testDeployment)
		expected []string
	}{
		{func(_ *testing.T, p *testDeployment) { p.settings += "nonsense: 1" }, []string{"configuration: failed: nonsense", "redis: ok: ", "migrations: ok: ", "token: skipped: "}},
		{func(_ *testing.T, p *testDeployment) { p.setVariable("TOLLGATE_TREASURY_KEY", "SECRET") }, []string{"secrets: failed: TOLLGATE_TREASURY_KEY", "relayer 1: ok: ", "float: skipped: "}},
		{func(t *testing.T, p *testDeployment) {
			p.setVariable("TOLLGATE_DATABASE_URL", "postgres://user:SECRET@"+newUnreachableAddress(t)+"/tollgate")
			p.setVariable("TOLLGATE_REDIS_URL", "redis://:SECRET@"+newUnreachableAddress(t))
			p.setVariable("TOLLGATE_RPC_URL", "http://"+newUnreachableAddress(t)+"/SECRET,"+p.Chain.URL)
		}, []string{"database: failed: TOLLGATE_DATABASE_URL", "redis: failed: TOLLGATE_REDIS_URL", "node 1: failed: TOLLGATE_RPC_URL", "node 2: ok: ", "token: ok: "}},
		{func(t *testing.T, _ *testDeployment) {
			sql(t, `CREATE TABLE removed_version AS SELECT * FROM goose_db_version ORDER BY version_id DESC LIMIT 1;
				DELETE FROM goose_db_version WHERE id = (SELECT id FROM removed_version)`,
				`INSERT INTO goose_db_version SELECT * FROM removed_version; DROP TABLE removed_version`)
		}, []string{"migrations: warning: behind this release", "database network: ok: ", "float: skipped: "}},
		{func(_ *testing.T, p *testDeployment) {
			p.settings = strings.Replace(p.settings, "base-sepolia", "base", 1)
		},
			[]string{"database network: failed: chain 84532", "node 1: failed: chain id 84532"}},
		{func(_ *testing.T, p *testDeployment) { p.headAge = time.Hour }, []string{"node 1: failed: is 1h0m"}},
		{func(_ *testing.T, p *testDeployment) { p.headAge = -time.Hour }, []string{"node 1: warning: ahead of this machine's clock"}},
		{func(_ *testing.T, p *testDeployment) {
			p.stubbedResults = map[string]any{"eth_call": hexutil.Bytes(make([]byte, 32))}
		},
			[]string{"token: failed: another EIP-712 domain", "float: failed: Send at least 0.05 USDC"}},
		{func(t *testing.T, _ *testDeployment) {
			setUntilCleanup(t, func(on bool) error { return r.Chain.SetPaused(ctx, on) })
		}, []string{"token: failed: paused"}},
		{func(t *testing.T, _ *testDeployment) {
			setUntilCleanup(t, func(on bool) error { return r.Chain.SetBlacklisted(ctx, r.PayTo(), on) })
		}, []string{"blacklist: failed: " + r.PayTo().Hex()}},
		{func(_ *testing.T, p *testDeployment) { p.stubbedResults = map[string]any{"eth_getCode": "0x00"} }, []string{"settler: failed: is not the Settler"}},
		{func(_ *testing.T, p *testDeployment) { p.stubbedResults = map[string]any{"eth_getCode": "0x"} }, []string{"settler: warning: no code"}},
		{func(_ *testing.T, p *testDeployment) { p.settings += "max_fee_gwei: 0.005" }, []string{"gas price: failed: 0.009 gwei is above"}},
		// A payment costs 86,000 × 0.01 gwei, so 10,000 cost 0.0086 ETH.
		{func(t *testing.T, p *testDeployment) {
			empty, low := r.Chain.NewKeyWallet(), r.Chain.NewKeyWallet()
			gatewaytest.RequireNoError(t, r.Chain.FundGas(ctx, big.NewInt(1e15), low.Address))
			p.setVariable("TOLLGATE_RELAYER_KEYS", subprocess.FormatKey(empty.Key)+","+subprocess.FormatKey(low.Key))
		}, []string{"relayer 1: failed: Send 0.0086 ETH", "relayer 2: warning: Send 0.0076 ETH"}},
		{func(t *testing.T, p *testDeployment) {
			p.setVariable("TOLLGATE_DATABASE_URL", devstacktest.NewDatabase(t))
			p.setVariable("TOLLGATE_TREASURY_KEY", subprocess.FormatKey(gatewaytest.Must(crypto.GenerateKey())(t)))
			p.settings += "pay_to: " + r.PayTo().Hex()
		}, []string{"float: failed: no USDC to refund from"}},
		// At $2,000, gas costs $0.00094 batched and $0.00172 unbatched.
		{func(_ *testing.T, p *testDeployment) {
			p.coinPrice = 2000
			p.settings += "- {name: a, price: '0.000939', upstream: '${UPSTREAM}'}\n- {name: b, price: '0.00094', upstream: '${UPSTREAM}'}\n" +
				"- {name: c, price: '0.00172', upstream: '${UPSTREAM}'}\n- {name: d, price: free, upstream: '${UPSTREAM}'}\n" +
				"- {name: e, price: '0.01', upstream: '${UPSTREAM}', seller: {address: " + r.PayTo().Hex() + ", share: 0.95}}\n"
		}, []string{"price: failed: keep 0.000939 USDC per", "price: warning: keep 0.00094 USDC per", "price: ok: keep 0.00172 USDC per", "price: failed: keep 0.0005 USDC per"}},
		{func(_ *testing.T, p *testDeployment) { p.settings = strings.Replace(p.settings, "0.01", "0.00047", 1) },
			[]string{"price: warning: ETH at $1000.00 batched and $546.51 unbatched; at $5000 (assumed"}},
		{func(t *testing.T, p *testDeployment) {
			server := httptest.NewUnstartedServer(http.NotFoundHandler())
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.StartTLS()
			t.Cleanup(server.Close)
			// Nothing can listen on port 0.
			p.settings += "- {name: a, price: free, upstream: 'http://127.0.0.1:0/SECRET'}\n- {name: b, price: free, upstream: '" + server.URL + "'}\n"
		}, []string{"upstream: failed: cannot connect", "upstream: failed: certificate is expired, untrusted", "upstream: ok: "}},
	} {
		t.Run(fault.expected[0], func(t *testing.T) {
			p := healthy
			fault.inject(t, &p)
			p.assertChecks(t, fault.expected...)
		})
	}
}

func TestRedisMemory(t *testing.T) {
	t.Parallel()
	p := newTestDeployment(gatewaytest.Prepare(t))
	if !p.Redis.IsReal() {
		p.assertChecks(t, "redis: ok: does not report its memory")
		return
	}
	client := gatewaytest.Must(challenge.Connect(p.Redis.URL()))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, client.Close()) })
	for _, c := range []struct{ limit, policy, expected string }{
		{"0", "allkeys-lru", "redis: ok: no limit"},
		{"1gb", "noeviction", "redis: ok: of 1024 MiB"},
		{"1gb", "volatile-ttl", "redis: warning: volatile-ttl evicts open challenges"},
		{"1", "noeviction", "redis: failed: full"},
	} {
		gatewaytest.RequireNoError(t, client.ConfigSet(t.Context(), "maxmemory-policy", c.policy).Err())
		gatewaytest.RequireNoError(t, client.ConfigSet(t.Context(), "maxmemory", c.limit).Err())
		p.assertChecks(t, c.expected)
	}
}
