package usdc_test

import (
	"encoding/json"
	"flag"
	"math/big"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestParseAmountIsExact(t *testing.T) {
	for text, expected := range map[string]usdc.Amount{
		"2.01": 2_010_000, "0": 0, "0.000001": 1, "1.005": 1_005_000, "007": 7_000_000, "0.10000000": 100_000,
		"999999999999.999999": 999_999_999_999_999_999,
	} {
		if actual, err := usdc.ParseAmount(text); actual != expected || err != nil {
			t.Errorf("ParseAmount(%q) = %d, %v; expected %d", text, actual, err, expected)
		}
	}
}

func TestParseAmountErrors(t *testing.T) {
	for cause, texts := range map[string][]string{
		"decimal places": {"0.0000001", "1.0000005"},
		"plain decimal":  {"1e-3", "-1", "+1", "", ".5", "1.", "1,5", " 1", "1\n", "$1", "0x10", "NaN", "１", "1000000000000", "0." + strings.Repeat("0", 1<<20)},
	} {
		for _, text := range texts {
			if _, err := usdc.ParseAmount(text); err == nil || !strings.Contains(err.Error(), cause) || len(err.Error()) > 200 {
				t.Errorf("ParseAmount(%.20q) returned %.200v, expected %q", text, err, cause)
			}
		}
	}
}

func TestParseUnits(t *testing.T) {
	if actual, err := usdc.ParseUnits("9223372036854775807"); actual != 1<<63-1 || err != nil {
		t.Errorf("the largest count returned %d, %v", actual, err)
	}
	for _, text := range []string{"9223372036854775808", "-1", "+1", "1.0", "1e3", "0x1", "1_000", ""} {
		if actual, err := usdc.ParseUnits(text); err == nil {
			t.Errorf("ParseUnits(%q) = %d", text, actual)
		}
	}
}

func TestAmountString(t *testing.T) {
	for amount, expected := range map[usdc.Amount]string{0: "0.00", 1: "0.000001", 3000: "0.003", 100_000: "0.10", 2_010_000: "2.01", 5_000_000: "5.00", -1500: "-0.0015"} {
		if actual := amount.String(); actual != expected {
			t.Errorf("%d prints as %s, expected %s", amount, actual, expected)
		}
	}
}

func TestAmountRoundTripsThroughJSONAndUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := usdc.Amount(rapid.Int64Range(0, 1e18-1).Draw(t, "units"))
		text, err := json.Marshal(amount)
		var decoded usdc.Amount
		if err != nil || text[0] != '"' || json.Unmarshal(text, &decoded) != nil || decoded != amount {
			t.Fatalf("%s was decoded as %d, %v", text, decoded, err)
		}
		if decoded, err := usdc.ParseUnits(amount.Units()); decoded != amount {
			t.Fatalf("%s units were decoded as %d, %v", amount.Units(), decoded, err)
		}
	})
}

func FuzzParseAmount(f *testing.F) {
	for _, seed := range []string{"2.01", "0.0000001", "1e-3", "-1", "999999999999.999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := usdc.ParseAmount(text)
		if err != nil {
			return
		}
		if exact, ok := new(big.Rat).SetString(text); !ok || amount < 0 || exact.Cmp(big.NewRat(int64(amount), 1e6)) != 0 {
			t.Errorf("ParseAmount(%q) = %d", text, amount)
		}
	})
}
