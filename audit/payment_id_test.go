package audit_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
)

func TestPaymentIDRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := audit.PaymentID(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "id"))
		text, err := id.MarshalText()
		audittest.RequireNoError(t, err)
		var parsed audit.PaymentID
		audittest.RequireNoError(t, parsed.UnmarshalText(text))
		audittest.RequireEqual(t, "parsed id", parsed, id)
	})
}

func FuzzParsePaymentID(f *testing.F) {
	const digits = "0123456789abcdefABCDEF0123456789"
	for _, seed := range []string{"", "pay_", digits, "pay_" + digits, "pay_" + digits + "00", "pay_" + digits[1:], "pay_" + digits[1:] + "g"} {
		f.Add(seed)
	}
	pattern := regexp.MustCompile(`^pay_[0-9a-fA-F]{32}$`)
	f.Fuzz(func(t *testing.T, text string) {
		id, err := audit.ParsePaymentID(text)
		audittest.RequireEqual(t, "accepted", err == nil, pattern.MatchString(text))
		if err == nil {
			audittest.RequireEqual(t, "formatted id", id.String(), strings.ToLower(text))
		}
	})
}
