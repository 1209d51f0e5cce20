package payment

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestHashRequest(t *testing.T) {
	type request struct{ tool, arguments string }
	// Requests are the same within a row, and different between rows.
	rows := [][]request{
		{{"a", ""}, {"a", " \n"}, {"a", "{}"}, {"a", "{ }"}},
		{{"b", "{}"}},
		{{"a", `{"x":[1,2]}`}, {"a", "{\n\t\"x\": [1, 2]\n}\n"}},
		{{"a", `{"x":"p q"}`}}, {{"a", `{"x":"pq"}`}},
		{{"a", `{"x":9007199254740992}`}}, {{"a", `{"x":9007199254740993}`}},
		{{"a", "12"}}, {{"a1", "2"}}, {{"a", "1 2"}},
		{{"a", `{"x":`}}, {{"a", `{"y":`}},
	}
	rowOf := make(map[common.Hash]int)
	for i, row := range rows {
		hash := hashRequest(row[0].tool, []byte(row[0].arguments))
		if earlier, taken := rowOf[hash]; taken {
			t.Errorf("%q has the hash of %q", row[0], rows[earlier][0])
		}
		rowOf[hash] = i
		for _, r := range row[1:] {
			if hashRequest(r.tool, []byte(r.arguments)) != hash {
				t.Errorf("%q differs from %q", r, row[0])
			}
		}
	}
}

// Claims keep the hash, so a retry must get the same one from any release.
func FuzzRequestHashKeepsItsForm(f *testing.F) {
	for _, seed := range []string{`{ "a" : [1.0, "\u0041<\ud800", 1E2], "a": -0 }`, "\"\xff\u2028\" ", `{"a": 1`, ` 1 2`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, arguments []byte) {
		text := bytes.NewBufferString("tool\x00")
		if len(bytes.TrimSpace(arguments)) == 0 {
			text.WriteString("{}")
		} else if json.Compact(text, arguments) != nil {
			text.Write(arguments)
		}
		if hashRequest("tool", arguments) != sha256.Sum256(text.Bytes()) {
			t.Errorf("%q is not hashed as %q", arguments, text)
		}
	})
}

func TestSellersShareIsTheExactFractionRoundedDown(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		amount, parts := rapid.Int64Min(1).Draw(t, "amount"), rapid.Int64Range(0, 1e18).Draw(t, "parts in 1e18")
		expected := new(big.Int).Mul(big.NewInt(amount), big.NewInt(parts))
		expected.Div(expected, big.NewInt(1e18))
		quote := Quote{SellerFraction: decimal.New(parts, -18)}
		if actual := quote.GetSellerShare(usdc.Amount(amount)); actual != (audit.SellerShare{}) {
			t.Fatalf("a share of %+v without a seller", actual)
		}
		quote.Seller = common.Address{1}
		if actual := quote.GetSellerShare(usdc.Amount(amount)); actual.Seller != quote.Seller || int64(actual.Amount) != expected.Int64() {
			t.Fatalf("actual %+v, expected %s units", actual, expected)
		}
	})
}
