package httpapi

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

// A deposit, two calls in the last instant of that day, a call at midnight, and 250 calls a day ago.
const sampleTrail = `
	INSERT INTO accounts (name, balance, funded, spend) VALUES ('agent:agt_a', 241000, 1000000, 759000);
	INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tx_hash)
		VALUES (lpad('1', 32, '0')::uuid, 'deposit', 'delivered', '', '', 1000000, '', decode(repeat('ab', 32), 'hex'));
	INSERT INTO trail (account_id, at, line, amount, balance_after, funded, spend, calls, refunds, hour_peak, payment_id, action, operation)
	SELECT 1, CASE WHEN n = 0 THEN '2024-03-01 00:00Z' WHEN n < 3 THEN '2024-03-01 23:59:59.999999Z' WHEN n = 3 THEN '2024-03-02 00:00Z' ELSE now() - interval '1 day' END,
		n + 1, CASE WHEN n = 0 THEN 1000000 ELSE 3000 END, 1000000 - 3000 * n, 1000000, 3000 * n, n, 0, CASE WHEN n > 3 THEN 250 ELSE n END,
		lpad(to_hex(n + 1), 32, '0')::uuid, CASE WHEN n = 0 THEN 'deposit' ELSE 'consumption' END, CASE WHEN n > 0 THEN 'echo' END
	FROM generate_series(0, 253) n`

func TestAuditRoutes(t *testing.T) {
	config, err := postgres.PoolConfig(devstacktest.NewDatabase(t))
	if err != nil {
		t.Fatal(err)
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if err := postgres.Migrate(t.Context(), pool, usdc.BaseSepolia); err != nil {
		t.Fatal(err)
	}
	if _, err := pool.Exec(t.Context(), sampleTrail); err != nil {
		t.Fatal(err)
	}
	handler := &auditHandler{reports: report.New(postgres.New(pool), audit.PrimaryNetwork), thresholds: audit.DefaultThresholds()}
	handler.thresholds.CallsPerHour = 1
	router := newRouter(ServerConfig{}, newErrorMapper(slog.New(slog.DiscardHandler)).writeError)
	for path, serve := range map[string]func(echo.Context, subject) error{"/:id/trail": handler.getTrail, "/:id/check": handler.getCompliance} {
		router.GET(path, func(c echo.Context) error {
			return serve(c, subject{c.Param("id"), audit.AgentID(c.Param("id")).Account()})
		})
	}
	assertResponse := func(target string, status int, expected string) []byte {
		t.Helper()
		response := httptest.NewRecorder()
		router.ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
		if response.Code != status || !strings.Contains(response.Body.String(), expected) {
			t.Errorf("%s: got %d %.600s\nexpected %d %s", target, response.Code, response.Body, status, expected)
		}
		return response.Body.Bytes()
	}

	var first struct {
		Next string `json:"next_cursor"`
	}
	const day = "/agt_a/trail?from_date=2024-03-01&to_date=2024-03-01&limit=2"
	const prefix = `{"agent_id":"agt_a","from_date":"2024-03-01T00:00:00Z","to_date":"2024-03-01T23:59:59.999999Z","total_calls":2,"total_spend":"0.006","entries":[`
	if err := json.Unmarshal(assertResponse(day, http.StatusOK, prefix+`{"timestamp":"2024-03-01T23:59:59.999999Z","action":"consumption","operation":"echo",`+
		`"amount":"0.003","balance_after":"0.994","payment_id":"pay_00000000000000000000000000000003"},`), &first); err != nil {
		t.Fatal(err)
	}
	for target, expected := range map[string]string{
		day + "&cursor=" + first.Next: prefix + `{"timestamp":"2024-03-01T00:00:00Z","action":"deposit","operation":null,"amount":"1.00","balance_after":"1.00",` +
			`"payment_id":"pay_00000000000000000000000000000001","transaction":"0x` + strings.Repeat("ab", 32) + `"}],"next_cursor":null,"entry_count":1}`,
		"/agt_b/trail?cursor=" + first.Next: `{"agent_id":"agt_b","from_date":null,"to_date":null,"total_calls":0,"total_spend":"0.00","entries":[],"next_cursor":null,"entry_count":0}`,

		"/agt_a/trail?cursor=":                                 `"entry_count":200}`,
		"/agt_a/trail?limit=1000":                              `"entry_count":254}`,
		"/agt_a/trail?to_date=2024-03-02T02:00+02:00":          `"total_calls":3,`,
		"/agt_a/trail?from_date=0000-01-01&to_date=9999-12-31": `"total_calls":253,`,

		"/agt_b/check": `{"agent_id":"agt_b","is_clean":true,"total_calls":0,"total_spend":"0.00","flags":[],"flag_count":0}`,
		"/agt_a/check": `"total_calls":250,"total_spend":"0.75"`,
		"/agt_a/check?to_date=2024-03-30": `{"agent_id":"agt_a","is_clean":false,"total_calls":3,"total_spend":"0.009","flags":[{"severity":"warning",` +
			`"description":"High call volume in short period (\u003e1 calls/hour)","timestamp":"2024-03-01T23:00:00Z"}],"flag_count":1}`,
	} {
		assertResponse(target, http.StatusOK, expected)
	}
	for target, field := range map[string]string{
		"trail?from_date=yesterday": "from_date", "check?from_date=2024-02-30": "from_date", "check?to_date=1": "to_date",
		"trail?to_date=2024-03-01&to_date=2024-03-02": "to_date", "trail?from_date=2024-03-02&to_date=2024-03-01": "from_date", "trail?to_date=%zz": "query",
		"trail?limit=0": "limit", "trail?limit=1001": "limit", "trail?limit=1.5": "limit", "trail?cursor=x": "cursor", "trail?cursor=f_________8AAAAAAAAAAQ": "cursor",
	} {
		assertResponse("/agt_a/"+target, http.StatusBadRequest, `{"detail":"Invalid `+field+": ")
	}
	pool.Close()
	assertResponse("/agt_a/trail", http.StatusServiceUnavailable, `{"detail":"the database is unreachable"}`)
	assertResponse("/agt_a/check", http.StatusServiceUnavailable, `{"detail":"the database is unreachable"}`)
}
