package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/gateway/auth"
)

func TestRegistration(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.RateLimits.Registrations = 2 })
	register := func(body string) gatewaytest.Response {
		return h.Do(gatewaytest.Request{Path: "/v1/agents/register", Body: body})
	}
	for _, bad := range []string{``, `[]`, `{"agent_name":7}`, `{"agent_name":" "}`, `{"agent_name":"a\u0000b"}`} {
		register(bad).AssertStatus(t, 400)
	}
	created := register("\ufeff"+`{"agent_name":"<b>Rö</b>","owner_email":"x","balance":"5"}`).AssertStatus(t, 201, "agent_name", "<b>Rö</b>")
	agent := gatewaytest.Agent{ID: created.Field("agent_id"), APIKey: created.Field("api_key")}
	if !strings.HasPrefix(agent.ID, "agt_") || !strings.HasSuffix(created.Field("created_at"), "Z") {
		t.Errorf("unexpected agent_id or created_at in %s", created.Body)
	}
	h.Do(agent.NewGetRequest("/v1/billing/balance")).AssertStatus(t, 200, "agent_id", agent.ID, "balance", "0.00", "is_low", "true")
	h.Do(gatewaytest.Request{Method: http.MethodGet, Path: "/v1/agents/me", Header: map[string]string{"Authorization": "bearer " + agent.APIKey}}).
		AssertStatus(t, 200, "agent_id", agent.ID, "agent_name", "<b>Rö</b>", "created_at", created.Field("created_at"), "api_key", "")
	h.RegisterAgent()
	register(`{"agent_name":"third"}`).AssertStatus(t, 429)

	secret := strings.TrimPrefix(agent.APIKey, "tg_")
	gatewaytest.AssertEqual(t, "rows that contain the key", h.QueryCount(`SELECT count(*) FROM api_keys k WHERE k::text LIKE '%' || $1 || '%' OR position($1::bytea IN hash) > 0`, secret), 0)
	if strings.Contains(h.Log()+h.Do(agent.NewGetRequest("/v1/agents/keys")).AssertStatus(t, 200).Body, secret) {
		t.Error("the API key appears in the log or the key list")
	}
	for _, path := range []string{"/v1/agents/me", "/v1/agents/keys", "/v1/billing/balance", "/v1/billing/usage"} {
		h.Get(path).AssertStatus(t, 401)
		h.Do(gatewaytest.Agent{APIKey: agent.APIKey + "a"}.NewGetRequest(path)).AssertStatus(t, 401)
	}
	h.Get("/v1/billing/pricing").AssertStatus(t, 200, "currency", "USDC")
}

func TestRevocationReachesEveryReplica(t *testing.T) {
	h := startHarness(t)
	second := h.StartReplica()
	owner, outsider := h.NewFundedAgent(h.NewWallet(), 10*gatewaytest.Price), h.RegisterAgent()
	created := h.Do(owner.NewPostRequest("/v1/agents/keys", `{"name":"laptop"}`)).AssertStatus(t, 201, "name", "laptop", "max_spend", "null")
	secondKey := gatewaytest.Agent{APIKey: created.Field("api_key")}
	second.Do(secondKey.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)

	revoke := gatewaytest.Request{Method: http.MethodDelete, Path: "/v1/agents/keys/" + created.Field("key_id"), APIKey: outsider.APIKey}
	h.Do(revoke).AssertStatus(t, 404)
	revoke.APIKey = owner.APIKey
	h.Do(revoke).AssertStatus(t, 200)
	// Debits and key creation are rejected at once, and reads when the key cache expires.
	second.Do(secondKey.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 401)
	second.Do(secondKey.NewPostRequest("/v1/agents/keys", "")).AssertStatus(t, 401)
	// A request that was authenticated before the revocation cannot create a key either.
	if _, _, err := auth.NewAPIKeyService(h.Accounts, 0).IssueKey(t.Context(), &audit.APIKey{ID: audit.APIKeyID(created.Field("key_id")), Agent: audit.AgentID(owner.ID)}, "", audit.APIKeyLimits{}); err == nil {
		t.Error("a revoked key created another key")
	}
	gatewaytest.WaitUntil(t, "the key is rejected", func() bool { return second.Do(secondKey.NewGetRequest("/v1/billing/balance")).Status == 401 })
	h.AssertAccountBalance(owner, 9*gatewaytest.Price)
}

func TestLimitedKeys(t *testing.T) {
	h := startHarness(t)
	owner := h.NewFundedAgent(h.NewWallet(), 50*gatewaytest.Price)
	for body, field := range map[string]string{
		`{"max_spnd":"1"}`: "max_spnd", `{"expires_at":"9999-12-31T23:59:59-01:00"}`: "expires_at", `{"max_spend":"-1"}`: "max_spend", `{"daily_limit":1e3}`: "daily_limit",
		`{"allowed_tools":["nope"]}`: "allowed_tools", `{"allowed_tools":"echo"}`: "allowed_tools", `{"expires_at":"2001-01-01T00:00:00Z"}`: "expires_at",
	} {
		if detail := h.Do(owner.NewPostRequest("/v1/agents/keys", body)).AssertStatus(t, 400).Field("detail"); !strings.Contains(detail, field) {
			t.Errorf("%s: %s", body, detail)
		}
	}
	tomorrow := time.Now().Add(24 * time.Hour).Format(time.RFC3339)
	budget, daily := h.NewLimitedKey(owner, `{"max_spend":0.02}`), h.NewLimitedKey(owner, `{"daily_limit":"0.02"}`)
	restricted, none := h.NewLimitedKey(owner, `{"allowed_tools":["expensive"]}`), h.NewLimitedKey(owner, `{"allowed_tools":[]}`)
	expiring := h.NewLimitedKey(owner, `{"expires_at":"`+tomorrow+`"}`)
	for _, limited := range []gatewaytest.Agent{budget, daily, restricted, none, expiring} {
		h.Do(limited.NewPostRequest("/v1/agents/keys", "{}")).AssertStatus(t, 403)
		h.Do(limited.NewGetRequest("/v1/agents/keys")).AssertStatus(t, 403)
		h.Do(limited.NewPostRequest("/v1/billing/withdraw", `{"amount":"0.10"}`)).AssertStatus(t, 403)
	}

	gatewaytest.AvoidMidnight()
	for _, capped := range []gatewaytest.Agent{budget, daily} {
		h.Do(capped.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 403, "reason", "budget_exceeded")
		h.Do(capped.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		// A refunded call does not count against the limit.
		h.Do(capped.NewPostRequest(gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
		h.Do(capped.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		h.Do(capped.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 403, "reason", "budget_exceeded")
	}
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE api_keys SET day = day - 1`))(t)
	h.Do(budget.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 403)
	h.Do(daily.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)

	h.Do(restricted.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 403, "reason", "tool_not_allowed")
	h.Do(none.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 403, "reason", "tool_not_allowed")
	h.Do(restricted.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(expiring.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE api_keys SET expires_at = now() WHERE expires_at IS NOT NULL`))(t)
	h.Do(expiring.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 401)
	h.AssertAccountBalance(owner, 44*gatewaytest.Price-gatewaytest.ExpensiveToolPrice)
}
