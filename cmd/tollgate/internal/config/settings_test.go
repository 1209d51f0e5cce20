package config_test

import (
	"context"
	"flag"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

var sampleEnvironment = environment{"SUMMARIZE_TOKEN": "SECRET", "TOLLGATE_TREASURY_KEY": "SECRET", "BROKEN": "SECRET\nSECRET"}

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadText(t *testing.T, text string) (config.Settings, error) {
	t.Helper()
	return config.Load(writeFile(t, filepath.Join(t.TempDir(), "t.yaml"), text), sampleEnvironment.get)
}

func readSample(t testing.TB) string {
	text, err := os.ReadFile("testdata/tollgate.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEverySetting(t *testing.T) {
	base, _ := usdc.FindNetwork("base")
	payTo := common.HexToAddress("0x5aaeb6053f3e94c9b9a09f33669435e7ef1beaed")
	expected := config.Settings{
		Listen: "127.0.0.1:9402", AdminListen: "127.0.0.1:8403", PublicURL: "https://tools.example.com", Network: base, PayTo: &payTo, RequireMemo: true,
		ChallengeTTL: 90 * time.Second, SettleTimeout: 45 * time.Second, ResumeWindow: 3 * time.Minute, ResultTTL: 2 * time.Hour, ReconcileInterval: time.Minute,
		Confirmations: 7, MaxFeePerGas: big.NewInt(250_000_000), MaxBodyBytes: 4096, MaxCalls: 500, PayoutThreshold: 2_500_000,
		WalletFactories: []common.Address{common.HexToAddress("0xfb6916095ca1df60bb79ce92ce3ea74c37c5d359")},
		TrustedProxies:  []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("::1/128")},
	}
	expected.RateLimits.PerWallet, expected.RateLimits.Registrations = 12, 3
	expected.MaxBufferedBytes, expected.MaxUnrecoveredGas = 128<<20, 20_000_000
	expected.NativeCoinPrice, expected.MaxGasCostRatio = new(decimal.RequireFromString("2500.50")), decimal.RequireFromString("0.5")
	expected.MinWithdrawal, expected.LowBalance = 500_000, 20_000
	expected.Compliance = audit.Thresholds{CallsPerHour: 5000, SpikeFactor: 4, SpikeMinimum: 7_500_000, RefundPercent: 35, RefundMinCalls: 50}
	const expectedTools = `get_pricing 0 0s <nil>
echo 0 0s <nil>
size 2010000 0s <nil>
summarize 10000 5s &{0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359 0.85}
Size a café's trade|Summarize a text|{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}|{"text":"1"}
{"z":1.10,"big":123456789012345678901234567890,"small":1e-3,"yes":true,"none":null,"at":"0x01"}`

	for name, transform := range map[string]func(string) string{
		"plain":    strings.Clone,
		"windows":  func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"markers":  func(text string) string { return "%YAML 1.2\n---\n" + text + "...\n" },
		"capitals": strings.NewReplacer(": base", ": BASE", "calculate_position", "Calculate_Position", "true", "TRUE", "price: 0\n", "price: Free\n").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			if err := os.CopyFS(directory, os.DirFS("testdata")); err != nil {
				t.Fatal(err)
			}
			writeFile(t, filepath.Join(directory, "tools.d", ".#a.yaml"), "[")
			writeFile(t, filepath.Join(directory, "tools.d", "notes.txt"), "[")
			actual, err := config.Load(writeFile(t, filepath.Join(directory, "t.yaml"), transform(readSample(t))), sampleEnvironment.get)
			if err != nil {
				t.Fatal(err)
			}
			var listed strings.Builder
			for _, tool := range actual.Tools {
				fmt.Fprintln(&listed, tool.Name, tool.Price.Units(), tool.Timeout, tool.Seller)
			}
			last := actual.Tools[3]
			fmt.Fprintf(&listed, "%s|%s|%s|%s\n%s", actual.Tools[2].Description, last.Description, last.InputSchema, last.ExampleInput, last.ExampleOutput)
			if listed.String() != expectedTools {
				t.Errorf("got\n%s\nexpected\n%s", &listed, expectedTools)
			}
			if actual.Tools, actual.ToolFiles = nil, nil; !reflect.DeepEqual(actual, expected) {
				t.Errorf("got  %+v\nexpected %+v", actual, expected)
			}
		})
	}
}

const minimalConfig = "network: polygon\ntools: [{builtin: get_pricing}]\n"

func TestDefaults(t *testing.T) {
	s, err := loadText(t, minimalConfig)
	actual := fmt.Sprintln(s.Listen, s.AdminListen+s.PublicURL == "", s.PayTo, s.ChallengeTTL, s.SettleTimeout, s.ResumeWindow, s.ResultTTL,
		s.ReconcileInterval, s.Confirmations, s.MaxFeePerGas, s.RateLimits, s.MaxBodyBytes, s.PayoutThreshold, s.MinWithdrawal, s.LowBalance, s.Compliance, err)
	if expected := "127.0.0.1:8402 true <nil> 5m0s 30s 2m0s 1h0m0s 10m0s 32 2000000000000 {6000 3000 10} 1048576 1.00 0.10 0.10 {1000 10 1.00 20 20} <nil>\n"; actual != expected {
		t.Errorf("got  %sexpected %s", actual, expected)
	}
}

func TestLimitDefaults(t *testing.T) {
	s, err := loadText(t, minimalConfig)
	if err != nil || s.MaxBufferedBytes != 256<<20 || s.NativeCoinPrice != nil || s.MaxGasCostRatio.String() != "1" || s.MaxUnrecoveredGas != 100_000_000 {
		t.Errorf("got %+v, %v", s, err)
	}
	s, err = loadText(t, minimalConfig+"max_body_bytes: 67108864\nmax_gas_cost_ratio: 0")
	if err != nil || s.MaxBufferedBytes != 1<<30 || !s.MaxGasCostRatio.IsZero() {
		t.Errorf("with the largest max_body_bytes: got %+v, %v", s, err)
	}
}

func TestSideEffectsDefaultByMethod(t *testing.T) {
	for fields, expected := range map[string]bool{
		"": false, "method: GET": false, "method: POST": false, "method: put": true, "method: PATCH": true, "method: DELETE": true,
		"side_effects: true": true, "method: DELETE, side_effects: false": false,
	} {
		s, err := loadText(t, "network: base\ntools: [{name: a, price: 1, upstream: 'http://127.0.0.1/', max_stream_duration: 2h, "+fields+"}]")
		if err != nil || s.Tools[0].SideEffects != expected || s.Tools[0].MaxStreamDuration != 2*time.Hour {
			t.Errorf("%q: got %+v, %v; expected SideEffects %t", fields, s.Tools, err, expected)
		}
	}
}

func TestLoadForDevIgnoresDeploymentSettings(t *testing.T) {
	noNetwork := writeFile(t, filepath.Join(t.TempDir(), "t.yaml"), "pay_to: 0x…\nlisten: 127.0.0.1:9402\ntools: [{builtin: get_pricing}]")
	for _, path := range []string{"testdata/tollgate.yaml", noNetwork} {
		s, err := config.LoadForDev(path, sampleEnvironment.get)
		if err != nil || s.Network.ChainID != 84532 || s.PayTo != nil || s.PublicURL != "" || s.Confirmations != 1 || s.MaxFeePerGas.Int64() != 10e9 || s.Listen != "127.0.0.1:9402" {
			t.Errorf("got %+v, %v", s, err)
		}
	}
}

func TestErrorsIncludeLineAndOmitSecrets(t *testing.T) {
	const tool = "network: base\ntools:\n  - name: a\n    upstream: http://127.0.0.1:9000/?key=SECRET\n"
	const priced = tool + "    price: 1\n"
	for _, c := range [][2]string{
		{"", "1: network: is required"},
		{"network: base", "1: tools: at least one tool"},
		{"network: mars", "1: network: unknown network"},
		{minimalConfig + "treasury_key: SECRET", "3: treasury_key: unknown setting"},
		{minimalConfig + "network: base", "3: network: is already set on line 1"},
		{minimalConfig + "# one\r\n# two\r\nlisten: 8402\r\n", "5: listen: must be host:port"},
		{minimalConfig + "admin_listen: 127.0.0.1:8402", "3: admin_listen: must differ"},
		{minimalConfig + "public_url: https://a:SECRET@example.com", "3: public_url: must have no credentials"},
		{minimalConfig + "pay_to:", "3: pay_to: expected a single value, found nothing"},
		{minimalConfig + "pay_to: 0xSECRET", "3: pay_to: must be an address"},
		{minimalConfig + "pay_to: 0x5AAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "3: pay_to: fails its EIP-55"},
		{minimalConfig + "pay_to: 0x" + strings.Repeat("0", 40), "3: pay_to: must not be the zero"},
		{minimalConfig + "require_memo: yes", "3: require_memo: must be true or false"},
		{minimalConfig + "challenge_ttl: 14s", "3: challenge_ttl: must be a duration from 15s to 1h"},
		{minimalConfig + "challenge_ttl: 61m", "3: challenge_ttl: must be a duration"},
		{minimalConfig + "confirmations: 65\nsettle_timeout: 30", "3: confirmations: must be an integer from 1 to 64"},
		{minimalConfig + "confirmations: 65\nsettle_timeout: 30", "4: settle_timeout: must be a duration"},
		{minimalConfig + "max_fee_gwei: 0", "3: max_fee_gwei: must be a plain decimal above 0"},
		{minimalConfig + "max_buffered_bytes: 8388608", "3: max_buffered_bytes: must be at least"},
		{minimalConfig + "native_coin_price: 0", "3: native_coin_price: must be a price in dollars above 0"},
		{minimalConfig + "max_gas_cost_ratio: 50%", "3: max_gas_cost_ratio: must be a plain decimal"},
		{minimalConfig + "max_unrecovered_gas: 0", "3: max_unrecovered_gas: must be an integer from 1000000"},
		{minimalConfig + "payment_flow: deferred", "3: payment_flow: must be upfront or authorization"},
		{minimalConfig + "payment_flow: ''", "3: payment_flow: must be upfront or authorization"},
		{priced + "    payment_flow: SECRET", "6: tools[0].payment_flow: must be upfront or authorization"},
		{"network: base\ntools: [{builtin: get_pricing, payment_flow: [upfront]}]", "2: tools[0].payment_flow: expected a single value"},
		{priced + "    side_effects: yes", "6: tools[0].side_effects: must be true or false"},
		{priced + "    max_stream_duration: 25h", "6: tools[0].max_stream_duration: must be a duration from 1s to 24h"},
		{minimalConfig + "trusted_proxies:\n - ::1\n - proxy", "5: trusted_proxies[1]: must be an IP"},
		{minimalConfig + "rate_limits:\n  per_ip: -1", "4: rate_limits.per_ip: must be an integer"},
		{minimalConfig + "min_withdrawal: -1", "3: min_withdrawal: \"-1\" is not an amount"},
		{minimalConfig + "compliance:\n  refund_percent: 0.2", "4: compliance.refund_percent: must be an integer from 0 to 100"},
		{minimalConfig + "compliance: {calls_per_hour: 0}", "3: compliance.calls_per_hour: must be an integer from 1"},
		{minimalConfig + "tools_dir: absent", "3: tools_dir: open"},
		{minimalConfig + "---\nlisten: :1", "4: YAML: a file holds one document"},
		{minimalConfig + "a: &a [*a]", "3: a[0]: is an alias of no earlier anchor"},
		{minimalConfig + "a: " + strings.Repeat("[", 100_000), "3: YAML: nested more than 64"},
		{minimalConfig + "a: &a [1,1,1,1,1,1,1,1]\nb: &b [" + strings.Repeat("*a,", 200) + "*a]\nc: [" + strings.Repeat("*b,", 200) + "*b]", "expands to more than"},
		{"network: base\ntools: [{builtin: nope}]", "2: tools[0].builtin: unknown built-in tool: choose from"},
		{"network: base\ntools: [{builtin: get_pricing, upstream: SECRET}]", "2: tools[0].upstream: unknown setting"},
		{"network: base\ntools: [{name: a, price: 1, upstream: SECRET}]", "2: tools[0].upstream: must be an http"},
		{"network: base\ntools: [{builtin: get_pricing, name: a b}]", "2: tools[0].name: must be 1 to 64"},
		{tool, "3: tools[0].price: is required"},
		{tool + "    price: 0.0000001", "5: tools[0].price: \"0.0000001\" has more than the 6"},
		{tool + "    price: 1e-3", "5: tools[0].price: \"1e-3\" is not an amount"},
		{tool + "    price: -1", "5: tools[0].price: \"-1\" is not an amount"},
		{tool + "    price: 0x10", "5: tools[0].price: \"0x10\" is not an amount"},
		{priced + "  - {builtin: get_pricing, name: a}", "6: tools[1].name: a is already defined at"},
		{priced + "    seller: {share: 85}", "6: tools[0].seller.share: must be a fraction"},
		{priced + "    seller: {share: 1}", "6: tools[0].seller.address: is required"},
		{priced + "    input_schema: {type: objct}", "6: tools[0].input_schema: not a valid JSON Schema: type"},
		{priced + "    input_schema: {minimum: .5}", "6: tools[0].input_schema.minimum: write this number as JSON does"},
		{priced + "    example_input: [1]", "6: tools[0].example_input: Invalid arguments"},
		{priced + "    headers: {A: 'SECRET ${UNSET}'}", "6: tools[0].headers.A: the environment variable UNSET is not set"},
		{priced + "    headers: {A: '${TOLLGATE_TREASURY_KEY}'}", "6: tools[0].headers.A: ${TOLLGATE_TREASURY_KEY} is not expanded"},
		{priced + "    headers: {A: '${SECRET'}", "6: tools[0].headers.A: a variable is written"},
		{priced + "    headers: {A: '${BROKEN}'}", "6: tools[0].headers.A: holds a line break"},
		{priced + "    headers: {A: {file: SECRET}}", "6: tools[0].headers.A.file: no such file"},
		{priced + "    headers: {A: SECRET, a: SECRET}", "6: tools[0].headers.a: is already set"},
		{priced + "    headers: {Idempotency-Key: SECRET}", "6: tools[0].headers.Idempotency-Key: is a header that Tollgate reserves"},
		{priced + "    headers: {Authorization Bearer SECRET}", "6: "},
		{priced + "    headers: {A: \"SECRET}", "6: YAML: "},
		{priced + "    headers:\n      A: >SECRET\n", "7: YAML: "},
		{priced + "    headers:\n      A: *SECRET\n", "7: YAML: is an alias"},
		{priced + "    headers:\n      A: !SECRET x\n", "7: tools[0].headers.A: tags are not supported"},
	} {
		_, err := loadText(t, c[0])
		if err == nil || !strings.Contains(err.Error(), c[1]) || !positionPattern.MatchString(err.Error()) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.200q:\n got %.300v\nexpected %s", c[0], err, c[1])
		}
	}
}

var positionPattern = regexp.MustCompile(`t\.yaml:\d+: \S+: \S`)

func TestPricesAreExact(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		units, quote := rapid.Int64Range(0, 1e18-1).Draw(r, "units"), rapid.SampledFrom([]string{"", `"`, "'"}).Draw(r, "quote")
		s, err := loadText(t, fmt.Sprintf("network: base\ntools: [{builtin: get_pricing, price: %s%d.%06d%[1]s}]", quote, units/1e6, units%1e6))
		if err != nil || int64(s.Tools[0].Price) != units {
			r.Fatalf("got %v, %v", s.Tools, err)
		}
	})
}

func TestSecretsReachTheUpstreamButNotTheCaller(t *testing.T) {
	seen := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := strings.Join([]string{r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("X-Key")}, " | ")
		seen <- request
		http.Error(w, request, http.StatusBadRequest)
	}))
	defer server.Close()
	directory := t.TempDir()
	writeFile(t, filepath.Join(directory, "key.txt"), "\uFEFF${FROM_FILE}\r\n")
	s, err := config.Load(writeFile(t, filepath.Join(directory, "t.yaml"), `
network: base
tools:
  - &first
    name: a
    price: 1
    upstream: `+server.URL+`/${PATH_KEY}
    headers:
      Authorization: Bearer ${TOKEN}
      X-Key: {file: key.txt}
  - name: b
    <<: *first
`), environment{"PATH_KEY": "k1", "TOKEN": "${PATH_KEY}\r"}.get)
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := tools.NewCatalog(s.Tools)
	if err != nil {
		t.Fatal(err)
	}
	merged, _ := catalog.Find("b")
	job, err := merged.PrepareJob(context.Background(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, failure := job.Run(t.Context(), tools.Caller{}); failure.UpstreamMessage != "/[removed] | [removed] | [removed]" {
		t.Fatalf("got %#v", failure)
	}
	if actual := <-seen; actual != "/k1 | Bearer ${PATH_KEY} | ${FROM_FILE}" {
		t.Errorf("the upstream received %s", actual)
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{minimalConfig, strings.Replace(readSample(f), "tools_dir", "#", 1), "a: &a {b: [1, ~]}\nc: {<<: *a}\n? d\n: !!str e\n"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "t.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		// Without these two keys, the loader opens no file but its own.
		text = strings.NewReplacer("tools_dir", "x", "file", "x").Replace(text)
		s, err := config.Load(writeFile(t, path, text), sampleEnvironment.get)
		if err == nil {
			if _, err := tools.NewCatalog(s.Tools); err != nil {
				t.Fatalf("loaded tools that do not compile: %v", err)
			}
		} else if !strings.HasPrefix(err.Error(), path+":") || strings.Contains(err.Error(), "SECRET") && !strings.Contains(text, "SECRET") {
			t.Fatalf("got %v", err)
		}
	})
}
