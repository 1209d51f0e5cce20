package client_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestV2PaymentEchoesTheChallengeAndIsBoundToItsMemo(t *testing.T) {
	transport, signer := newTransport(t)
	const resource, extensions = `{"url":"u","tags":["a"]}`, `{"new":{"info":{"n":12345678901234567890}},"payment-identifier":{"info":{"required":false}}}`
	entry := editEntry(`"name":"USDC"`, `"name":"Another Token"`)
	payment, err := signChallenge(transport, `{"x402Version":2,"resource":`+resource+`,"extensions":`+extensions+`,"accepts":[`+entry+`]}`, bodyV1)
	requireNoError(t, err)

	fields := decodeHeaderFields(t, payment.Value)
	for name, expected := range map[string]string{"x402Version": "2", "accepted": entry, "resource": resource, "extensions": extensions} {
		if string(fields[name]) != expected {
			t.Errorf("%s = %s, expected %s", name, fields[name], expected)
		}
	}
	sent, err := x402.ParsePayment(payment.Value)
	requireNoError(t, err)
	expected := usdc.Authorization{
		From: signer.Address(), To: common.HexToAddress(payee), Value: 10_000, ValidBefore: 1_800_000_060,
		Nonce: usdc.Nonce(append([]byte("TGm1"), crypto.Keccak256([]byte("m-1"))[:28]...)),
	}
	if sent.Authorization != expected || payment.Authorization != expected {
		t.Errorf("sent %+v, reported %+v, expected %+v", sent.Authorization, payment.Authorization, expected)
	}
	if !usdc.BaseSepolia.Domain().SignedByKey(expected, sent.Signature) {
		t.Error("the signature is not for USDC's own domain")
	}
	if payment.Header != "Payment-Signature" || payment.Memo != "m-1" || payment.Amount != 10_000 || payment.Network.ChainID != 84532 {
		t.Errorf("payment = %+v", payment)
	}
}

func TestNonceIsRandomInV1AndWithoutAMemo(t *testing.T) {
	transport, _ := newTransport(t)
	for challenge, header := range map[string]string{"": "X-Payment", "not JSON": "X-Payment", buildChallenge(editEntry(`"memo":"m-1",`, "")): "Payment-Signature"} {
		first, err := signChallenge(transport, challenge, bodyV1)
		requireNoError(t, err)
		second, err := signChallenge(transport, challenge, bodyV1)
		requireNoError(t, err)
		if first.Header != header || first.Memo != "" || first.Authorization.Nonce == second.Authorization.Nonce {
			t.Errorf("challenge %q gave %+v, then %+v", challenge, first, second)
		}
	}
}

func TestV1PaymentNamesOnlySchemeAndNetwork(t *testing.T) {
	transport, _ := newTransport(t)
	payment, err := signChallenge(transport, "", bodyV1)
	requireNoError(t, err)
	fields := decodeHeaderFields(t, payment.Value)
	actual := fmt.Sprintf("%d %s %s %s %d", len(fields), fields["x402Version"], fields["scheme"], fields["network"], payment.Amount)
	if expected := `4 1 "exact" "base-sepolia" 7000`; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestRequiredIdentifierIsAdded(t *testing.T) {
	transport, _ := newTransport(t)
	payment, err := signChallenge(transport, `{"x402Version":2,"accepts":[`+entryV2+`],"extensions":{"other":1,"payment-identifier":{"info":{"required":true,"x":2}}}}`, "")
	requireNoError(t, err)
	expected := regexp.MustCompile(`^{"other":1,"payment-identifier":{"info":{"id":"[0-9a-f]{32}","required":true,"x":2}}}$`)
	if actual := decodeHeaderFields(t, payment.Value)["extensions"]; !expected.Match(actual) {
		t.Errorf("extensions = %s", actual)
	}
}

func TestValidityIsAtMostAnHour(t *testing.T) {
	transport, _ := newTransport(t)
	for requestedDelay, expected := range map[string]usdc.UnixTime{"1": 1, "3600": 3600, "3601": 3600, "9223372036854775807": 3600, "0": 300, "-5": 300} {
		payment, err := signChallenge(transport, buildChallenge(editEntry(":60,", ":"+requestedDelay+",")), "")
		requireNoError(t, err)
		if actual := payment.Authorization.ValidBefore - 1_800_000_000; actual != expected {
			t.Errorf("requested %s seconds, signed for %d, expected %d", requestedDelay, actual, expected)
		}
	}
}

func TestUnacceptableTermsAreNeverSigned(t *testing.T) {
	transport, signer := newTransport(t)
	transport.Networks = []usdc.Network{usdc.BaseSepolia}
	for _, c := range []struct{ challenge, body, cause string }{
		{buildChallenge(editEntry("exact", "upto")), bodyV1, `scheme "upto"`},
		{buildChallenge(editEntry(`"memo"`, `"assetTransferMethod":"permit2","memo"`)), "", `method "permit2"`},
		{buildChallenge(editEntry(`"memo"`, `"paymentFlow":"escrow","memo"`)), "", `flow "escrow"`},
		{buildChallenge(editEntry("84532", "31337")), "", `network "eip155:31337"`},
		{buildChallenge(editEntry("84532", "8453", sepoliaToken, baseToken)), "", `network "eip155:8453"`},
		{buildChallenge(editEntry(sepoliaToken, baseToken)), "", "is not USDC"},
		{buildChallenge(editEntry(sepoliaToken, "0xff"+sepoliaToken[2:])), "", "is not USDC"},
		{buildChallenge(editEntry(payee, "0xA1")), "", "payTo"},
		{buildChallenge(editEntry(payee, common.Address{}.Hex())), "", "payTo"},
		{buildChallenge(editEntry("10000", "-1")), "", "price"},
		{buildChallenge(editEntry("10000", "0.01")), "", "price"},
		{buildChallenge(editEntry("10000", "18446744073709551617")), "", "price"},
		{buildChallenge("7"), "", "malformed entry"},
		{buildChallenge(), "", "accepts is empty"},
		{`{"x402Version":3,"accepts":[` + entryV2 + `]}`, "", "no challenge"},
		{"", "<h1>Payment Required</h1>", "no challenge"},
		{"", bodyV1 + strings.Repeat(" ", 1<<20), "1 MiB"},
	} {
		if _, err := signChallenge(transport, c.challenge, c.body); !errors.Is(err, client.ErrNoAcceptableTerms) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("expected an error that names %s, got %v", c.cause, err)
		}
	}
	if n := signer.signatures.Load(); n != 0 {
		t.Errorf("%d signatures", n)
	}
}

func TestFirstEntryWithinMaxPriceIsPaid(t *testing.T) {
	transport, _ := newTransport(t)
	rapid.Check(t, func(t *rapid.T) {
		prices := rapid.SliceOfN(rapid.Int64Range(1, 8), 1, 5).Draw(t, "prices")
		limit := rapid.Int64Range(0, 8).Draw(t, "cap")
		entries := []string{`{"scheme":"upto","amount":1}`}
		for _, price := range prices {
			entries = append(entries, editEntry("10000", fmt.Sprint(price), sepoliaToken, strings.ToLower(sepoliaToken)))
		}
		transport.MaxPrice = usdc.Amount(limit)
		payment, err := signChallenge(transport, buildChallenge(entries...), "")
		if first := slices.IndexFunc(prices, func(price int64) bool { return price <= limit }); first >= 0 {
			if err != nil || int64(payment.Authorization.Value) != prices[first] {
				t.Fatalf("paid %d, %v", payment.Authorization.Value, err)
			}
		} else if priceErr, ok := errors.AsType[*client.PriceError](err); !ok || int64(priceErr.Price) != slices.Min(prices) || int64(priceErr.Max) != limit {
			t.Fatalf("error = %v", err)
		}
	})
}

func FuzzPay(f *testing.F) {
	f.Add(buildChallenge(entryV2), "")
	f.Add(`{"x402Version":2,"accepts":[`+entryV2+`],"extensions":{"Payment-Identifier":{"info":{"required":true}}}}`, "")
	f.Add("", bodyV1)
	transport, _ := newTransport(f)
	f.Fuzz(func(t *testing.T, challenge, body string) {
		payment, err := signChallenge(transport, challenge, body)
		if a := payment.Authorization; err == nil && (a.Value < 0 || a.Value > 10_000 || a.ValidBefore > 1_800_003_600 || !slices.Contains(usdc.Networks, payment.Network)) {
			t.Errorf("signed %+v", payment)
		}
	})
}

func TestClientImportsNoServerCode(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	requireNoError(t, err)
	allowed := regexp.MustCompile(`/tollgate/(payment/client|payment/x402|contracts/usdc)$|/go-ethereum/(common|crypto|rlp)(/|$)` +
		`|^github.com/(shopspring/decimal|holiman/uint256|decred/dcrd)|^golang.org/x/(crypto|sys)/`)
	packages := strings.Fields(string(output))
	if len(packages) < 3 {
		t.Fatalf("go list gave %q", output)
	}
	for _, name := range packages {
		if !allowed.MatchString(name) {
			t.Errorf("the client depends on %s", name)
		}
	}
}
