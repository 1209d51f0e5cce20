package e2e_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/gateway/httpapi"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// openAPIDocument is a gateway's OpenAPI document, with the set of operations for which a response was validated.
type openAPIDocument struct {
	*openapi3.T
	t         *testing.T
	schemas   *jsonschema.Compiler
	validated map[*openapi3.Operation]bool
}

func fetchOpenAPI(t *testing.T, h *gatewaytest.Harness) openAPIDocument {
	text := h.Get("/openapi.json").AssertStatus(t, 200, "openapi", "3.1.0").Body
	p := openAPIDocument{gatewaytest.Must(openapi3.NewLoader().LoadFromData([]byte(text)))(t), t, jsonschema.NewCompiler(), map[*openapi3.Operation]bool{}}
	gatewaytest.RequireNoError(t, p.Validate(t.Context()))
	p.schemas.AssertFormat()
	gatewaytest.RequireNoError(t, p.schemas.AddResource("test:///openapi", gatewaytest.Must(jsonschema.UnmarshalJSON(strings.NewReader(text)))(t)))
	return p
}

// assertDescribes asserts that response has status, and that the document lists that status and matches the headers and body.
func (p openAPIDocument) assertDescribes(method, path string, response gatewaytest.Response, status int) gatewaytest.Response {
	t := p.t
	t.Helper()
	response.AssertStatus(t, status)
	operation := p.Paths.Value(path).GetOperation(method)
	described := operation.Responses.Status(status)
	if described == nil {
		t.Fatalf("%s %s does not list %d", method, path, status)
	}
	p.validated[operation] = true
	for name, header := range described.Value.Headers {
		if header.Value.Required && response.Header.Get(name) == "" {
			t.Errorf("%s %s: the %d lacks %s", method, path, status, name)
		}
	}
	content := described.Value.Content.Get(response.Header.Get("Content-Type"))
	if content == nil {
		t.Fatalf("%s %s: the %d has the undocumented Content-Type %s", method, path, status, response.Header.Get("Content-Type"))
	}
	if content.Schema != nil {
		at := cmp.Or(described.Ref, fmt.Sprintf("#/paths/%s/%s/responses/%d", url.PathEscape(strings.ReplaceAll(path, "/", "~1")), strings.ToLower(method), status))
		schema := gatewaytest.Must(p.schemas.Compile("test:///openapi" + at + "/content/application~1json/schema"))(t)
		if err := schema.Validate(gatewaytest.Must(jsonschema.UnmarshalJSON(strings.NewReader(response.Body)))(t)); err != nil {
			t.Errorf("%s %s: the %d does not match its schema: %v", method, path, status, err)
		}
	}
	return response
}

func TestOpenAPIDescribesRealResponses(t *testing.T) {
	var seller gatewaytest.Wallet
	h := startHarness(t, func(h *gatewaytest.Harness) {
		seller = h.Chain.NewKeyWallet()
		h.GetToolDefinition("echo").Seller = &tools.Seller{Address: seller.Address, Share: gatewaytest.Must(decimal.NewFromString("0.5"))(t)}
	})
	document, wallet := fetchOpenAPI(t, h), h.NewWallet()
	sendAs := func(path string, request gatewaytest.Request, status int) gatewaytest.Response {
		t.Helper()
		return document.assertDescribes(cmp.Or(request.Method, "POST"), path, h.Do(request), status)
	}
	send := func(request gatewaytest.Request, status int) gatewaytest.Response {
		t.Helper()
		path, _, _ := strings.Cut(request.Path, "?")
		return sendAs(path, request, status)
	}
	var anonymous gatewaytest.Agent
	agent := gatewaytest.Agent{APIKey: send(anonymous.NewPostRequest("/v1/agents/register", `{"agent_name":"a"}`), 201).Field("api_key")}
	send(agent.NewPostRequest("/v1/billing/deposit", `{"amount":"0.10"}`), 402)
	send(h.NewDepositRequest(agent, wallet, 100_000), 200)
	created := send(agent.NewPostRequest("/v1/agents/keys", `{"allowed_tools":["expensive"],"max_spend":"1"}`), 201)
	limited := gatewaytest.Agent{APIKey: created.Field("api_key")}

	unpaid, paid := send(anonymous.NewPostRequest(gatewaytest.EchoToolPath, helloBody), 402), h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	send(paid, 200)
	send(paid, 402).AssertStatus(t, 402, "payment_status", "delivered")
	send(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"text":1}`), 422)
	failed := send(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody), 500)
	send(agent.NewPostRequest(gatewaytest.EchoToolPath, `{"text":1}`), 400)
	send(agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody), 500)
	send(gatewaytest.Agent{APIKey: "unknown"}.NewPostRequest(gatewaytest.EchoToolPath, helloBody), 401)
	send(limited.NewPostRequest(gatewaytest.EchoToolPath, helloBody), 403)
	send(anonymous.NewPostRequest("/tools/get_pricing/call", ""), 200)
	sendAs("/tools/{name}/call", anonymous.NewPostRequest("/tools/absent/call", ""), 404)
	sendAs("/tools/{name}/call", anonymous.NewGetRequest(gatewaytest.EchoToolPath), 402)
	send(agent.NewPostRequest("/v1/tools/call", `{"tool_name":"echo"}`), 200)
	send(anonymous.NewPostRequest("/v1/tools/call", `{"tool_name":"echo"}`), 402)
	send(anonymous.NewPostRequest("/v1/tools/call", `{}`), 400)
	sendAs("/v1/payments/{id}", anonymous.NewGetRequest("/v1/payments/"+failed.PaymentID()), 200)
	sendAs("/v1/payments/{id}", anonymous.NewGetRequest("/v1/payments/absent"), 404)
	keyed := agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)
	keyed.IdempotencyKey = testIdempotencyKey + "-kept"
	sendAs("/v1/payments/{id}/result", agent.NewGetRequest("/v1/payments/"+h.Do(keyed).AssertStatus(t, 200).PaymentID()+"/result"), 200)
	sendAs("/v1/payments/{id}/result", agent.NewGetRequest("/v1/payments/"+failed.PaymentID()+"/result"), 404)
	sendAs("/tools/{name}", anonymous.NewGetRequest("/tools/echo"), 200)
	sendAs("/tools/{name}", anonymous.NewGetRequest("/tools/absent"), 404)
	send(limited.NewGetRequest("/v1/agents/keys"), 403)
	sendAs("/v1/agents/keys/{id}", gatewaytest.Request{Method: "DELETE", Path: "/v1/agents/keys/" + created.Field("key_id"), APIKey: agent.APIKey}, 200)
	send(agent.NewPostRequest("/v1/billing/withdraw", `{"amount":"0.08"}`), 202)
	for path := range strings.FieldsSeq(`/v1/agents/me /v1/agents/keys /v1/billing/balance /v1/billing/usage /v1/billing/pricing /v1/audit/trail
		/v1/audit/trail?limit=1&from_date=2020-01-01 /v1/audit/compliance-check /v1/tools/list / /openapi.json /llms.txt /.well-known/x402
		/discovery/resources /healthz /readyz`) {
		send(agent.NewGetRequest(path), 200)
	}
	for _, path := range []string{"/v1/audit/trail?limit=0", "/discovery/resources?offset=-1", "/?page=x", "/?q=" + strings.Repeat("a", 201)} {
		send(agent.NewGetRequest(path), 400)
	}
	send(anonymous.NewGetRequest("/v1/agents/me"), 401)
	send(anonymous.NewGetRequest("/v1/sellers/me"), 402)
	document.assertDescribes("GET", "/v1/sellers/me", h.DoWithSignIn(seller, anonymous.NewGetRequest("/v1/sellers/me")), 200).AssertStatus(t, 200, "total_earned", "0.015")
	document.assertDescribes("GET", "/v1/audit/trail", h.DoWithSignIn(wallet, anonymous.NewGetRequest("/v1/audit/trail")), 200)

	call := document.Paths.Value(gatewaytest.EchoToolPath).Post
	gatewaytest.AssertEqual(t, "x-payment-info", string(gatewaytest.Must(json.Marshal(call.Extensions["x-payment-info"]))(t)),
		`{"price":{"amount":"0.01","currency":"USD","mode":"fixed"},"protocols":[{"x402":{}}]}`)
	gatewaytest.AssertEqual(t, "a free tool's x-payment-info", document.Paths.Value("/tools/get_pricing/call").Post.Extensions["x-payment-info"], nil)
	for _, status := range regexp.MustCompile(`"status":(\d+)`).FindAllStringSubmatch(unpaid.Body, -1) {
		if call.Responses.Value(status[1]) == nil {
			t.Errorf("the 402 lists status %s, and the document does not", status[1])
		}
	}

	for _, route := range httpapi.ListRoutes() {
		item := document.Paths.Value(regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		switch {
		case item == nil:
			t.Errorf("%s is not in the document", route.Path)
		case route.Method == http.MethodHead || route.Path == "/mcp":
			// GET covers HEAD, and the MCP specification defines the methods of /mcp.
		case !document.validated[item.GetOperation(route.Method)]:
			t.Errorf("%s %s is not in the document, or no response was validated against it", route.Method, route.Path)
		}
	}
}

// getWithHost fetches path with the given Host header, and returns the decoded challenge, if any, followed by the body.
func getWithHost(t *testing.T, h *gatewaytest.Harness, host, path string) string {
	request := gatewaytest.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, h.URL+path, nil))(t)
	request.Host, request.Close = host, true
	response, err := http.DefaultTransport.RoundTrip(request)
	gatewaytest.RequireNoError(t, err)
	defer response.Body.Close()
	return string(gatewaytest.Must(base64.StdEncoding.DecodeString(response.Header.Get(x402.HeaderChallenge)))(t)) + string(gatewaytest.Must(io.ReadAll(response.Body))(t))
}

func TestListingsFollowTheHostAndTheCatalog(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.GetToolDefinition("echo").Description = "Echoes\n## Not a heading"
		h.Options.Settings.Tools = []tools.Definition{*h.GetToolDefinition("echo"), *h.GetToolDefinition("expensive"), *h.GetToolDefinition("get_pricing")}
	})
	paths := []string{gatewaytest.EchoToolPath, "/openapi.json", "/llms.txt", "/.well-known/x402", "/discovery/resources", "/tools/echo"}
	for _, path := range paths {
		first, second := getWithHost(t, h, "first.example", path), getWithHost(t, h, "second.example", path)
		if !strings.Contains(first, "https://first.example") || !strings.Contains(second, "https://second.example") || strings.Contains(second, "first.example") {
			t.Errorf("%s does not use each request's Host header", path)
		}
	}
	if response := getWithHost(t, h, strings.Repeat("a", 9000), gatewaytest.EchoToolPath); !strings.HasPrefix(response, `{"detail":"The Host header is too long`) {
		t.Errorf("a long Host got %.100s", response)
	}
	h.Get("/.well-known/x402").AssertStatus(t, 200, "version", "1", "resources", fmt.Sprintf("[%q,%q]", h.URL+gatewaytest.EchoToolPath, h.URL+gatewaytest.ExpensiveToolPath))
	if text := h.Get("/llms.txt").Body; !strings.Contains(text, "- [echo]("+h.URL+gatewaytest.EchoToolPath+"): $0.01 a call. Echoes ## Not a heading\n") {
		t.Errorf("llms.txt is %s", text)
	}
	page := h.Get("/discovery/resources?type=http&limit=1&offset=1").AssertStatus(t, 200, "pagination", `{"limit":1,"offset":1,"total":2}`)
	var items []struct {
		Resource string
		Accepts  []x402.PaymentRequirements
	}
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(page.Field("items")), &items))
	quoted := h.NewPayment(h.Chain.NewKeyWallet(), gatewaytest.ExpensiveToolPath).Accepted
	quoted.Extra.Memo = ""
	if len(items) != 1 || items[0].Resource != h.URL+gatewaytest.ExpensiveToolPath || !slices.Equal(items[0].Accepts, []x402.PaymentRequirements{quoted}) {
		t.Errorf("the second resource is %+v", items)
	}
	h.Get("/discovery/resources?type=mcp").AssertStatus(t, 200, "items", "[]")
	h.Get("/discovery/resources?limit=1000&offset=9223372036854775807").AssertStatus(t, 200, "items", "[]", "pagination", `{"limit":100,"offset":9223372036854775807,"total":2}`)

	h.Options.Settings.Tools = slices.Clone(h.Options.Settings.Tools)
	h.GetToolDefinition("echo").Description, h.GetToolDefinition("expensive").Name = "Reworded", "Reworded"
	h.Reload(func() (config.Settings, error) { return h.Options.Settings, nil })
	for _, path := range append(paths, "/") {
		if !strings.Contains(h.Get(path).Body, "Reworded") {
			t.Errorf("%s is stale after a reload", path)
		}
	}
}

func TestChallengeHeaderSizeIsBoundedForAnyTool(t *testing.T) {
	// Each of these characters takes six bytes in JSON. The sizes cross the limit of each form of the challenge.
	sizes := []int{0, 100, 200, 300, 400, 500, 700, 20_000}
	h := startHarness(t, func(h *gatewaytest.Harness) {
		for _, size := range sizes {
			tool, text := *h.GetToolDefinition("echo"), strings.Repeat("<", size)
			tool.Name, tool.Description = tools.Name(strconv.Itoa(size)), text
			tool.InputSchema = fmt.Appendf(nil, `{"properties":{"a%s":{"type":"string","description":"%[1]s"}}}`, text)
			tool.ExampleInput, tool.ExampleOutput = fmt.Appendf(nil, `{"b":"%s"}`, text), fmt.Appendf(nil, `"%s"`, text)
			h.Options.Settings.Tools = append(h.Options.Settings.Tools, tool)
		}
	})
	for _, size := range sizes {
		for _, request := range []gatewaytest.Request{{Path: fmt.Sprintf("/tools/%d/call", size)}, {Path: "/v1/tools/call", Body: fmt.Sprintf(`{"tool_name":"%d"}`, size)}} {
			header := h.Do(request).AssertStatus(t, 402).Header.Get(x402.HeaderChallenge)
			var challenge x402.PaymentRequired
			gatewaytest.RequireNoError(t, x402.DecodeHeader(header, &challenge))
			bazaar := string(challenge.Extensions.Bazaar)
			if len(header) > 7000 || bazaar == "" || size <= 100 && !strings.Contains(bazaar, `"output"`) {
				t.Errorf("at size %d, %s has a header of %d bytes with the bazaar %.300s", size, request.Path, len(header), bazaar)
			}
		}
	}
}

// BenchmarkCatalogSize alternates between two replicas, so that background load affects both equally.
func BenchmarkCatalogSize(b *testing.B) {
	h := gatewaytest.Prepare(b)
	model := *h.GetToolDefinition("calculate_position_size")
	model.Price = 1
	var replicas []*gatewaytest.Replica
	for _, size := range []int{5, 5000} {
		h.Options.Settings.Tools = nil
		for i := range size {
			model.Name = tools.Name("tool" + strconv.Itoa(i))
			h.Options.Settings.Tools = append(h.Options.Settings.Tools, model)
		}
		replicas = append(replicas, h.StartReplica())
	}
	h.Replica = replicas[0]
	const path = "/tools/tool4/call"
	compare := func(request gatewaytest.Request, status int) func(*testing.B) {
		return func(b *testing.B) {
			var durations [2][]time.Duration
			for b.Loop() {
				for i, replica := range replicas {
					startedAt := time.Now()
					replica.Do(request).AssertStatus(b, status)
					durations[i] = append(durations[i], time.Since(startedAt))
				}
			}
			median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
			few, many := median(durations[0]), median(durations[1])
			b.ReportMetric(few/1000, "µs/5-tools")
			b.ReportMetric(many/1000, "µs/5000-tools")
			if many > 1.5*few {
				b.Errorf("5,000 tools cost %.2f times as much as 5", many/few)
			}
		}
	}
	b.Run("402", compare(gatewaytest.Request{Path: path}, 402))
	b.Run("call", compare(h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance).NewPostRequest(path, string(model.ExampleInput)), 200))
}
