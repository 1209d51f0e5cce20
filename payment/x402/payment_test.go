package x402_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const (
	from     = "0xabcdef0000000000000000000000000000000001"
	to       = "0xfedcba0000000000000000000000000000000002"
	nonce    = "0xaabbccddeeff0000000000000000000000000000000000000000000000000003"
	accepted = `"accepted":{"scheme":"exact","network":"eip155:84532","amount":"7","extra":{"memo":"m-1","unknown":1}},`
	payload  = `"payload":{"signature":"0xc0ffee","authorization":{"from":"` + from + `","to":"` + to +
		`","value":"3000","validAfter":"11","validBefore":"1800000000","nonce":"` + nonce + `"}}`
	paymentV1 = `{"x402Version":1,"scheme":"exact","network":"base-sepolia",` + payload + `}`
	paymentV2 = `{"x402Version":2,` + accepted + `"extensions":{"other":[],"payment-identifier":{"info":{"id":"order-1"}}},` + payload + `}`
)

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// editPayment returns the v2 header with each old string replaced by the new string that follows it.
func editPayment(oldNew ...string) string {
	return encodeBase64(strings.NewReplacer(oldNew...).Replace(paymentV2))
}

func TestParsePayment(t *testing.T) {
	a := usdc.Authorization{
		From: common.Address{0xab, 0xcd, 0xef, 19: 1}, To: common.Address{0xfe, 0xdc, 0xba, 19: 2}, Value: 3000,
		ValidAfter: 11, ValidBefore: 1_800_000_000, Nonce: usdc.Nonce{0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff, 31: 3},
	}
	signature := []byte{0xc0, 0xff, 0xee}
	v1 := &x402.Payment{Version: 1, Authorization: a, Signature: signature, Accepted: x402.PaymentRequirements{Scheme: "exact", Network: "base-sepolia"}}
	v2 := &x402.Payment{
		Version: 2, Authorization: a, Signature: signature, Identifier: "order-1",
		Accepted: x402.PaymentRequirements{Scheme: "exact", Network: "eip155:84532", Amount: "7", Extra: x402.Extra{Memo: "m-1"}},
	}
	upper := strings.ToUpper
	for name, c := range map[string]struct {
		header   string
		expected *x402.Payment
	}{
		"v1": {encodeBase64(paymentV1), v1},
		"v2": {encodeBase64(paymentV2), v2},
		// Equivalent encodings must parse to the same payment.
		"upper-case hex": {editPayment(from, upper(from), to, upper(to), nonce, upper(nonce), "c0ffee", "C0FFEE"), v2},
		"mixed-case hex": {editPayment("abcdef", "aBcDeF", "aabbcc", "AaBbCc"), v2},
		"leading zeros":  {editPayment(`"3000"`, `"0003000"`), v2},
	} {
		if got, err := x402.ParsePayment(c.header); !reflect.DeepEqual(got, c.expected) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestParsePaymentRejectionReasons(t *testing.T) {
	const malformed, timing, huge = "invalid_payload", "invalid_exact_evm_payload_authorization_valid_", `"9223372036854775808"`
	for _, c := range []struct {
		header string
		reason x402.Reason
		cause  string
	}{
		{"!!!", malformed, "base64"},
		{"", malformed, "JSON"},
		{encodeBase64("[]"), malformed, "JSON"},
		{encodeBase64(paymentV2 + "{}"), malformed, "JSON"},
		{encodeBase64("null"), "invalid_x402_version", "not 0"},
		{editPayment(`Version":2`, `Version":3`), "invalid_x402_version", "not 3"},
		{editPayment(accepted, ""), malformed, "accepted"},
		{editPayment(accepted, `"accepted":5,`), malformed, "accepted"},
		{editPayment("exact", "upto"), "unsupported_scheme", "upto"},
		{encodeBase64(strings.Replace(paymentV1, "exact", "upto", 1)), "unsupported_scheme", "upto"},
		{editPayment(`"order-1"`, "1"), malformed, "extensions"},
		{editPayment(payload, `"payload":{}`), malformed, "authorization.from"},
		{editPayment(from, from[2:]), malformed, "authorization.from"},
		{editPayment(from, from+"00"), malformed, "authorization.from"},
		{editPayment(to, to[:40]), malformed, "authorization.to"},
		{editPayment(nonce, nonce[:64]), malformed, "authorization.nonce"},
		{editPayment(nonce, ""), malformed, "authorization.nonce"},
		{editPayment("c0ffee", "c0ffe"), malformed, "signature"},
		{editPayment("0xc0ffee", ""), malformed, "signature"},
		{editPayment("c0ffee", strings.Repeat("00", 4097)), malformed, "4096"},
		{editPayment(`"3000"`, "3000"), malformed, "value"},
		{editPayment(`"3000"`, `"-3000"`), malformed, "authorization.value"},
		{editPayment(`"3000"`, `"3e3"`), malformed, "authorization.value"},
		{editPayment(`"11"`, `""`), malformed, "authorization.validAfter"},
		{editPayment(`"1800000000"`, `"0x1"`), malformed, "authorization.validBefore"},
		{editPayment(`"3000"`, huge), "invalid_exact_evm_payload_authorization_value_mismatch", "too large"},
		{editPayment(`"11"`, huge), timing + "after", "too large"},
		{editPayment(`"1800000000"`, huge), timing + "before", "too large"},
	} {
		payment, err := x402.ParsePayment(c.header)
		if rejection, ok := errors.AsType[*x402.RejectedError](err); payment != nil || !ok || rejection.Reason != c.reason || !strings.Contains(rejection.Detail, c.cause) {
			t.Errorf("expected %s naming %q, got %v", c.reason, c.cause, err)
		}
	}
}

func roundTripPayment(a usdc.Authorization, signature []byte) (*x402.Payment, error) {
	header, err := x402.EncodeHeader(x402.PaymentPayload{Version: x402.V1, Scheme: "exact", Payload: x402.NewExactEVMPayload(a, signature)})
	if err != nil {
		return nil, err
	}
	return x402.ParsePayment(header)
}

func TestPayloadRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawBytes := func(n int) []byte { return rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "bytes") }
		number := func() int64 { return rapid.Int64Min(0).Draw(t, "number") }
		a := usdc.Authorization{
			From: common.Address(drawBytes(20)), To: common.Address(drawBytes(20)), Value: usdc.Amount(number()),
			ValidAfter: usdc.UnixTime(number()), ValidBefore: usdc.UnixTime(number()), Nonce: usdc.Nonce(drawBytes(32)),
		}
		signature := bytes.Repeat(drawBytes(1), rapid.SampledFrom([]int{0, 65, 4096}).Draw(t, "length"))
		if got, err := roundTripPayment(a, signature); err != nil || got.Authorization != a || !bytes.Equal(got.Signature, signature) {
			t.Fatalf("decoded as %+v, %v", got, err)
		}
	})
}

func TestHeadersUsePaddedStandardBase64(t *testing.T) {
	if got, err := x402.EncodeHeader("?????~"); got != "Ij8/Pz8/fiI=" {
		t.Errorf("header = %q, %v", got, err)
	}
}

func FuzzParsePayment(f *testing.F) {
	f.Add(paymentV1)
	f.Add(paymentV2)
	f.Add(encodeBase64(paymentV2))
	f.Fuzz(func(t *testing.T, text string) {
		for _, header := range []string{text, encodeBase64(text)} {
			payment, err := x402.ParsePayment(header)
			if err != nil {
				if _, ok := errors.AsType[*x402.RejectedError](err); !ok {
					t.Fatalf("%v is not a *RejectedError", err)
				}
				continue
			}
			if again, err := roundTripPayment(payment.Authorization, payment.Signature); err != nil || again.Authorization != payment.Authorization {
				t.Fatalf("%+v decoded as %+v, %v", payment, again, err)
			}
		}
	})
}
