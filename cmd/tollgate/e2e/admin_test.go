package e2e_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

const adminToken = "an-admin-token-that-is-long-enough"

func withConsole(h *gatewaytest.Harness) {
	h.Options.Settings.AdminListen, h.Options.Secrets.AdminToken = "127.0.0.1:0", adminToken
}

// adminClient sends requests with a fixed set of headers, and follows no redirect.
type adminClient struct {
	t      testing.TB
	url    string
	header []string
}

func (v adminClient) withHeaders(header ...string) adminClient {
	v.header = slices.Concat(v.header, header)
	return v
}

func (v adminClient) do(method, path, body string) gatewaytest.Response {
	v.t.Helper()
	request := gatewaytest.Must(http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(body)))(v.t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(v.header); i += 2 {
		request.Header.Set(v.header[i], v.header[i+1])
	}
	response, err := new(http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	gatewaytest.RequireNoError(v.t, err)
	defer response.Body.Close()
	return gatewaytest.Response{Status: response.StatusCode, Header: response.Header, Body: string(gatewaytest.Must(io.ReadAll(response.Body))(v.t))}
}

func (v adminClient) get(path string) gatewaytest.Response { return v.do(http.MethodGet, path, "") }
func (v adminClient) post(path, body string) gatewaytest.Response {
	return v.do(http.MethodPost, path, body)
}

func (v adminClient) withBearerToken(token string) adminClient {
	return v.withHeaders("Authorization", "Bearer "+token)
}

func (v adminClient) signIn() adminClient {
	v.t.Helper()
	cookie := gatewaytest.Must(http.ParseSetCookie(v.post("/sign-in", "token="+adminToken).AssertStatus(v.t, 303).Header.Get("Set-Cookie")))(v.t)
	return v.withHeaders("Cookie", cookie.Name+"="+cookie.Value)
}

func assertPage(t testing.TB, page gatewaytest.Response, status int, texts ...string) gatewaytest.Response {
	t.Helper()
	_, content, _ := strings.Cut(page.Body, "</style>")
	for _, text := range append(texts, "") {
		if page.Status != status || !strings.Contains(page.Body, text) {
			t.Fatalf("actual status %d, expected %d with %q: %.3000s", page.Status, status, text, content+page.Field("detail"))
		}
	}
	return page
}

func listConsolePaths(payment, account string) []string {
	return []string{"/overview", "/payments", "/payments/" + payment, "/refunds", "/accounts", "/accounts/" + account,
		"/compliance", "/sellers", "/tools", "/blocked", "/actions"}
}

func TestAdminRoutesRequireTheAdminPortAndToken(t *testing.T) {
	h := startHarness(t, withConsole)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = testIdempotencyKey
	id := h.Do(request).AssertStatus(t, 200).PaymentID()
	stored := gatewaytest.Must(h.Payments.GetPayment(t.Context(), gatewaytest.Must(audit.ParsePaymentID(id))(t)))(t)
	outsider := adminClient{t: t, url: h.AdminURL}
	browser, apiClient := outsider.signIn(), outsider.withBearerToken(adminToken)
	public := browser.withBearerToken(adminToken)
	public.url = h.URL
	forged := outsider.withHeaders("Cookie", browser.header[1]+"x")

	for _, path := range listConsolePaths(id, stored.From.Hex()) {
		page, data := assertPage(t, browser.get(path), 200), apiClient.get("/api"+path).AssertStatus(t, 200)
		gatewaytest.AssertEqual(t, path+" is JSON", json.Valid([]byte(data.Body)), true)
		gatewaytest.AssertEqual(t, path+" has a Content-Security-Policy", strings.HasPrefix(page.Header.Get("Content-Security-Policy"), "default-src 'none'"), true)
		for _, secret := range []string{stored.Memo, testIdempotencyKey, hex.EncodeToString(stored.Signature), adminToken} {
			gatewaytest.AssertEqual(t, path+" contains "+secret, strings.Contains(page.Body+data.Body, secret), false)
		}
		assertPage(t, outsider.get(path), 401, `name="token"`)
		assertPage(t, forged.get(path), 401)
		outsider.get("/api"+path).AssertStatus(t, 401)
		browser.get("/api"+path).AssertStatus(t, 401)
		public.get(path).AssertStatus(t, 404)
		public.get("/api"+path).AssertStatus(t, 404)
	}
	const form, pause = "action=pause&target=echo&reason=test&confirm=yes", `{"action":"pause","target":"echo","reason":"test"}`
	for path, body := range map[string]string{"/act": form, "/api/actions": pause, "/sign-out": "", "/sign-in": "token=wrong"} {
		assertPage(t, outsider.post(path, body), 401)
		public.post(path, body).AssertStatus(t, 404)
		for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", h.URL}} {
			assertPage(t, browser.withBearerToken(adminToken).withHeaders(from...).post(path, body), 403, "another site")
		}
	}
	assertPage(t, browser.get("/act?"+form), 200)
	assertPage(t, browser.post("/act?confirm=yes", "action=pause&target=echo&reason=test"), 200, "Nothing has changed yet")
	assertPage(t, browser.post("/act", "action=pause&target=ecko&reason=typo&confirm=yes"), 422, "has no tool")
	gatewaytest.AssertEqual(t, "actions", h.QueryCount(`SELECT count(*) FROM actions`), 0)
	gatewaytest.AssertEqual(t, "the token is in the log", strings.Contains(h.Log(), adminToken), false)

	// A session is valid only on replicas that have the same token.
	other := browser
	other.url = h.StartReplica().AdminURL
	assertPage(t, other.get("/payments"), 200, id)
	h.Options.Secrets.AdminToken += "-rotated"
	other.url = h.StartReplica().AdminURL
	assertPage(t, other.get("/payments"), 401)
	h.Options.Secrets.AdminToken = ""
	disabled := adminClient{t: t, url: h.StartReplica().AdminURL}
	disabled.post("/sign-in", "token=").AssertStatus(t, 404)
	disabled.withBearerToken("").get("/api/payments").AssertStatus(t, 404)

	for next, expected := range map[string]string{"/payments?tool=echo": "/payments?tool=echo", "//example.com": "/overview", `/\example.com`: "/overview"} {
		response := outsider.withHeaders("Sec-Fetch-Site", "same-origin", "Origin", "https://console.example").post("/sign-in", "token="+adminToken+"&next="+url.QueryEscape(next))
		gatewaytest.AssertEqual(t, "redirect after sign-in", response.Header.Get("Location"), expected)
		gatewaytest.AssertEqual(t, "cookie attributes", strings.SplitN(response.Header.Get("Set-Cookie"), ";", 2)[1], " Path=/; Max-Age=43200; HttpOnly; Secure; SameSite=Strict")
	}
	// One failed attempt was made above.
	for range 9 {
		outsider.withBearerToken("wrong").get("/api/tools").AssertStatus(t, 401)
	}
	apiClient.get("/api/tools").AssertStatus(t, 429)
	assertPage(t, outsider.post("/sign-in", "token="+adminToken), 429)
	assertPage(t, browser.get("/tools"), 200)
}

func TestConsoleActions(t *testing.T) {
	h := startHarness(t, withConsole)
	browser, apiClient := adminClient{t: t, url: h.AdminURL}.signIn(), adminClient{t: t, url: h.AdminURL}.withBearerToken(adminToken)
	wallet, coldWallet := h.NewWallet(), h.Chain.NewKeyWallet().Address
	h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()

	// The surplus grows between the review of a sweep and its confirmation.
	sweep := "action=sweep&reason=profit&target=" + coldWallet.Hex()
	assertPage(t, browser.post("/act", sweep+"&confirm=yes"), 200, "Nothing has changed yet")
	review := assertPage(t, browser.post("/act", sweep), 200, "Send 0.05 USDC")
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	confirmation := url.Values{}
	for _, field := range regexp.MustCompile(`name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(review.Body, -1) {
		confirmation.Set(field[1], field[2])
	}
	assertPage(t, browser.post("/act", confirmation.Encode()), 200, "<b>Done")
	assertPage(t, browser.post("/act", confirmation.Encode()), 200, "Nothing to do")
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "swept", h.GetBalance(coldWallet), gatewaytest.ExpensiveToolPrice)

	agent := h.RegisterAgent()
	assertPage(t, browser.post("/act", "action=credit&amount=1&confirm=yes&target="+agent.ID), 422, "reason must have 1 to 500 characters")
	credit := `{"action":"credit","target":"` + agent.ID + `","amount":"0.01","reason":"<i>sorry</i>"`
	apiClient.post("/api/actions", credit+`,"dryrun":true}`).AssertStatus(t, 400)
	apiClient.post("/api/actions", credit+`}{}`).AssertStatus(t, 400)
	apiClient.post("/api/actions", credit+strings.Repeat(" ", 20_000)+`}`).AssertStatus(t, 413)
	apiClient.post("/api/actions", credit+`,"dry_run":true}`).AssertStatus(t, 200, "applied", "false")
	h.AssertAccountBalance(agent, 0)
	apiClient.post("/api/actions", credit+`}`).AssertStatus(t, 200, "applied", "true")
	h.AssertAccountBalance(agent, gatewaytest.Price)
	assertPage(t, browser.get("/actions"), 200, "&lt;i&gt;sorry&lt;/i&gt;", "Send 0.05 USDC")
	assertPage(t, apiClient.get("/api/overview"), 200, `"attention":[]`, `"held":"0.01","owed":"0.01","surplus":"0.00"`)

	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	assertPage(t, browser.get("/overview"), 200, "balances could not be read")
	h.NodeProxy.Intercept(nil)
}

func TestAdminSearchIsPaginatedAndValidatesItsQuery(t *testing.T) {
	h := startHarness(t, withConsole)
	apiClient, agent := adminClient{t: t, url: h.AdminURL}.withBearerToken(adminToken), h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	var created, listed []string
	for _, response := range doConcurrently(slices.Repeat([]gatewaytest.Request{agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)}, 51), h.Replica) {
		created = append(created, response.AssertStatus(t, 200).PaymentID())
	}
	h.WaitUntilIdle()
	search := "/api/payments?tool=echo&state=delivered&q=" + agent.ID + "&to_date=" + time.Now().UTC().Format(time.DateOnly)
	first := apiClient.get(search).AssertStatus(t, 200)
	second := apiClient.get(search+"&cursor="+first.Field("next_cursor")).AssertStatus(t, 200, "next_cursor", "")
	for _, found := range regexp.MustCompile(`"payment_id":"(\w+)"`).FindAllStringSubmatch(first.Body+second.Body, -1) {
		listed = append(listed, found[1])
	}
	slices.Sort(created)
	slices.Reverse(created)
	gatewaytest.AssertEqual(t, "both pages", fmt.Sprint(listed), fmt.Sprint(created))
	apiClient.get("/api/payments?to_date=2020-01-01").AssertStatus(t, 200, "payments", "[]")
	for _, query := range []string{"q=nonsense", "state=lost", "from_date=today", "cursor=1", "tool=%00", "tool=%zz", "tool=a&tool=b", "payer=x", "from_date=2030-01-02&to_date=2030-01-01"} {
		apiClient.get("/api/payments?"+query).AssertStatus(t, 400)
	}
	for _, path := range []string{"payments/1", "payments/" + audit.NewPaymentID().String(), "accounts/agt_", "accounts/%00", "nothing"} {
		apiClient.get("/api/"+path).AssertStatus(t, 404)
	}
}

func TestConsoleShowsVoidedPayments(t *testing.T) {
	h := startHarness(t, withConsole)
	browser, apiClient := adminClient{t: t, url: h.AdminURL}.signIn(), adminClient{t: t, url: h.AdminURL}.withBearerToken(adminToken)
	deliveredID, voidedID := h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID(), audit.NewPaymentID()
	h.WaitUntilIdle()
	totalsBefore := apiClient.get("/api/overview").Field("days")
	h.ExecWithTableLock(`INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool, joined_to)
		SELECT $1, kind, 'voided', payer, payee, amount, sha256(nonce), tool, id FROM payments`, voidedID)

	list := assertPage(t, browser.get("/payments?state=voided"), 200, voidedID.String(), `value="voided" selected`)
	gatewaytest.AssertEqual(t, "the filter lists the delivered payment", strings.Contains(list.Body, deliveredID), false)
	assertPage(t, apiClient.get("/api/payments?state=voided"), 200, voidedID.String(), `"status":"voided"`)
	assertPage(t, browser.get("/payments/"+voidedID.String()), 200, "nothing was charged")
	apiClient.get("/api/payments?state=failed").AssertStatus(t, 200, "payments", "[]")
	apiClient.get("/api/overview").AssertStatus(t, 200, "attention", "[]", "days", totalsBefore)
}

// historySQL inserts 60 days of calls, 100 for each wallet, in batches of ten. About 1% are refunded.
const historySQL = `
	SET LOCAL session_replication_role = replica;
	CREATE TEMP TABLE calls ON COMMIT DROP AS
	SELECT n, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || substr(md5(n::text), 1, 20))::uuid AS id,
		n %% (%[1]d / 100) + 1 AS wallet, decode(lpad(to_hex(n %% (%[1]d / 100) + 1), 40, '0'), 'hex') AS payer, n / (%[1]d / 100) + 1 AS line, n %% 101 = 0 AS refunded
	FROM generate_series(0, %[1]d - 1) n, LATERAL (SELECT now() - interval '60 days 10 minutes' + interval '60 days' * n / %[1]d AS at) t;
	INSERT INTO payments (id, kind, state, created_at, settled_at, payer, payee, amount, nonce, tool, tx_hash, block_number, log_index, confirmed)
	SELECT id, 'call', CASE WHEN refunded THEN 'refunded' ELSE 'delivered' END, at, at, payer, payer, 10000, uuid_send(id), 'tool_' || n %% 7,
		sha256(int4send(n / 10)), 0, n %% 10, true FROM calls;
	INSERT INTO entries (booked_at, payment_id, debit, credit, amount) SELECT at, id, debit, credit, 10000 FROM calls,
		LATERAL (VALUES ('wallet:ours', 'unearned'), ('unearned', CASE WHEN refunded THEN 'refunds_owed' ELSE 'revenue' END)) sides(debit, credit);
	INSERT INTO gas_entries SELECT sha256(int4send(n / 10)), at, payer, 0, 500000, 5e12, 0 FROM calls WHERE n %% 10 = 0;
	INSERT INTO accounts (id, name, funded, spend, calls, lines, at) OVERRIDING SYSTEM VALUE
	SELECT wallet, 'payer:0x' || encode(payer, 'hex'), 1000000, 1000000, 100, 100, at FROM calls WHERE line = 100;
	INSERT INTO trail SELECT wallet, at, line, 10000, 0, line * 10000, line * 10000, line, 0, 1, id, 'consumption', 'tool_' || n %% 7 FROM calls`

// BenchmarkConsole reports each page's median latency with 10,000 and with 1,000,000 payments. It alternates between the two
// deployments, so that background load affects both equally.
func BenchmarkConsole(b *testing.B) {
	type deployment struct {
		adminClient
		paths []string
	}
	var deployments []deployment
	for _, payments := range []int{10_000, 1_000_000} {
		h := gatewaytest.New(b, withConsole, func(h *gatewaytest.Harness) {
			h.ExpectDiscrepancies, h.Options.TimeScale, h.Options.Settings.ReconcileInterval = true, 1, time.Hour
		})
		gatewaytest.WaitUntil(b, "the first reconciliation has finished", func() bool { return h.QueryCount(`SELECT count(*) FROM last_reconciliation`) == 1 })
		gatewaytest.Must(h.DB.Exec(b.Context(), fmt.Sprintf(historySQL, payments)+`; UPDATE rolled_up SET until = '-infinity'`))(b)
		gatewaytest.Must(h.DB.Exec(b.Context(), `ANALYZE`))(b)
		gatewaytest.RequireNoError(b, h.DirectStores.Reports.RollUpTotals(b.Context()))
		monthAgo := time.Now().AddDate(0, 0, -30)
		p := gatewaytest.Must(h.Payments.ListPayments(b.Context(), audit.PaymentFilter{Until: monthAgo, Limit: 1}))(b)[0]
		paths := listConsolePaths(p.ID.String(), p.From.Hex())
		for _, query := range []string{"q=" + p.ID.String(), "q=" + p.From.Hex(), "q=" + p.Inclusion.Tx.Hex(), "tool=tool_3", "tool=unsold", "state=refunded", "state=delivered",
			"state=failed", "kind=sweep", "tool=tool_3&state=failed", "to_date=" + monthAgo.Format(time.DateOnly), "cursor=" + p.ID.String()} {
			paths = append(paths, "/payments?"+query)
		}
		deployments = append(deployments, deployment{adminClient{t: b, url: h.AdminURL}.signIn(), paths})
	}
	for page, path := range deployments[0].paths {
		b.Run(fmt.Sprintf("%.40s", path[1:]), func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				for i, d := range deployments {
					d.t = b
					startedAt := time.Now()
					assertPage(b, d.get(d.paths[page]), 200)
					times[i] = append(times[i], time.Since(startedAt))
				}
			}
			median := func(times []time.Duration) float64 {
				return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times[0]), "ms@10k")
			b.ReportMetric(median(times[1]), "ms@1M")
			b.ReportMetric(median(times[1])/median(times[0]), "ratio")
		})
	}
}
