package config

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

// These parsers do not quote an invalid value, which may be a misplaced private key.

const gweiDecimals = 9

var plainDecimalPattern = regexp.MustCompile(`^\d{1,9}(\.\d{1,9})?$`)

func parseText[T ~string](text string) (T, error) { return T(strings.TrimSpace(text)), nil }

func allowEmpty(parse func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}
}

func newPointerParser[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func parseBool(text string) (bool, error) {
	if text = strings.ToLower(text); text != "true" && text != "false" {
		return false, errors.New("must be true or false")
	}
	return text == "true", nil
}

// parsePaymentFlow returns FlowUpfront with its error, so that an invalid default is not reported again for each tool.
func parsePaymentFlow(text string) (tools.PaymentFlow, error) {
	flow := tools.PaymentFlow(strings.ToLower(text))
	if err := flow.Validate(); err != nil {
		return tools.FlowUpfront, err
	}
	return flow, nil
}

func newIntegerParser[T int | int64 | uint64](minimum, maximum T) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := strconv.ParseInt(text, 10, 64)
		if err != nil || value < int64(minimum) || value > int64(maximum) {
			return 0, fmt.Errorf("must be an integer from %d to %d", minimum, maximum)
		}
		return T(value), nil
	}
}

// newDurationParser takes its bounds as text, so that its error prints 1h instead of 1h0m0s.
func newDurationParser(minimum, maximum string) func(string) (time.Duration, error) {
	minDuration, _ := time.ParseDuration(minimum)
	maxDuration, _ := time.ParseDuration(maximum)
	return func(text string) (time.Duration, error) {
		value, err := time.ParseDuration(text)
		if err != nil || value < minDuration || value > maxDuration {
			return 0, fmt.Errorf("must be a duration from %s to %s, with its unit (ms, s, m or h)", minimum, maximum)
		}
		return value, nil
	}
}

// ParsePrice reads an amount of USDC, or "free".
func ParsePrice(text string) (usdc.Amount, error) {
	if strings.EqualFold(text, "free") {
		return 0, nil
	}
	return usdc.ParseAmount(text)
}

func parsePositiveDecimal(text string) (decimal.Decimal, bool) {
	if !plainDecimalPattern.MatchString(text) {
		return decimal.Zero, false
	}
	value := decimal.RequireFromString(text)
	return value, value.IsPositive()
}

func parseGwei(text string) (*big.Int, error) {
	gwei, ok := parsePositiveDecimal(text)
	if !ok {
		return nil, errors.New("must be a plain decimal above 0, such as 2 or 0.5, with at most 9 digits on each side of the point")
	}
	return gwei.Shift(gweiDecimals).BigInt(), nil
}

func parseCoinPrice(text string) (decimal.Decimal, error) {
	dollars, ok := parsePositiveDecimal(strings.TrimPrefix(text, "$"))
	if !ok {
		return decimal.Zero, errors.New("must be a price in dollars above 0, such as 3000 or 0.25, with at most 9 digits on each side of the point")
	}
	return dollars, nil
}

func parseRatio(text string) (decimal.Decimal, error) {
	if !plainDecimalPattern.MatchString(text) {
		return decimal.Zero, errors.New("must be a plain decimal such as 1 or 0.5, or 0 to disable the limit")
	}
	return decimal.RequireFromString(text), nil
}

func parseShare(text string) (decimal.Decimal, error) {
	share, ok := parsePositiveDecimal(text)
	if !ok || share.GreaterThan(decimal.New(1, 0)) {
		return decimal.Zero, errors.New("must be a fraction above 0 and at most 1, such as 0.85, with at most 9 decimal places")
	}
	return share, nil
}

func parseListen(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("must be host:port, such as 127.0.0.1:8402")
	}
	return text, nil
}

func parsePublicURL(text string) (string, error) {
	if err := proxy.CheckURL(text); err != nil {
		return "", err
	}
	address, err := url.Parse(text)
	if err != nil || address.User != nil || strings.ContainsAny(text, "?#") {
		return "", errors.New("must have no credentials, query or fragment")
	}
	return strings.TrimRight(address.String(), "/"), nil
}

func parseIPPrefix(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap()
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, errors.New("must be an IP address or a CIDR range such as 10.0.0.0/8")
	}
	return prefix.Masked(), nil
}
