package admin

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
)

type accountOwner struct{ Role, ID string }

func parseOwner(account audit.Account) accountOwner {
	role, id, _ := strings.Cut(string(account), ":")
	return accountOwner{role, id}
}

// abbreviateID keeps both ends of an id, a wallet or a hash.
func abbreviateID(value any) string {
	text := []rune(fmt.Sprint(value))
	if len(text) <= 20 {
		return string(text)
	}
	return string(text[:10]) + "…" + string(text[len(text)-6:])
}

func formatAge(since time.Time) string {
	switch elapsed := max(time.Since(since), 0); {
	case elapsed < time.Minute:
		return "under a minute"
	case elapsed < time.Hour:
		return formatCount(int(elapsed/time.Minute), "minute")
	case elapsed < 2*day:
		return formatCount(int(elapsed/time.Hour), "hour")
	default:
		return formatCount(int(elapsed/day), "day")
	}
}

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return formatNumber(count) + " " + noun
}

// formatWei rounds up, so that a positive amount is never shown as zero.
func formatWei(wei decimal.Decimal) string { return formatNumber(wei.Shift(-18).RoundUp(6)) }

// formatNumber inserts thousands separators. It works on the text, so that an amount stays exact.
func formatNumber[Number any](number Number) string {
	text := fmt.Sprint(number)
	integerPart, _, _ := strings.Cut(text, ".")
	for index := len(integerPart) - 3; index > 0 && text[index-1] != '-'; index -= 3 {
		text = text[:index] + "," + text[index:]
	}
	return text
}
