package venue

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"
)

const goPlusComplete = 1

var goPlusFaults = map[int]Fault{
	2004: NotListed, 2018: NotListed, 2020: NotListed, 2021: NotListed,
	4010: Blocked, 4011: Blocked, 4012: Blocked, 4022: Blocked, 4023: Blocked,
	4029: RateLimited, 5000: Unreachable,
}

// Token is a contract on an EVM chain.
type Token struct {
	ChainID uint64
	Address common.Address
}

// Scan is a GoPlus result. An omitted field is nil or not valid. Taxes are fractions.
type Scan struct {
	Honeypot, ReclaimableOwnership, Mintable, Proxy, Blacklist *bool
	BuyTax, SellTax                                            decimal.NullDecimal
}

type goPlusScan struct {
	Honeypot             string `json:"is_honeypot"`
	ReclaimableOwnership string `json:"can_take_back_ownership"`
	Mintable             string `json:"is_mintable"`
	Proxy                string `json:"is_proxy"`
	Blacklist            string `json:"is_blacklisted"`
	BuyTax               number `json:"buy_tax"`
	SellTax              number `json:"sell_tax"`
}

func (c *Client) addGoPlus(url string) {
	goPlus := &host{client: c, url: url, unwrap: unwrapGoPlus, rateLimitBackoff: time.Minute}
	// Without an API key, GoPlus reportedly rejects requests for a minute after about ten calls.
	scans := newCachedEndpoint(goPlus.newEndpoint("/api/v1/token_security/", newRateLimiter(10, time.Minute), 1), scanCachePolicy,
		func(byAddress map[string]goPlusScan) (map[string]goPlusScan, error) { return byAddress, nil })
	c.Scans.add("goplus", scans.endpoint, func(ctx context.Context, token Token) (timestamped[Scan], error) {
		address := strings.ToLower(token.Address.Hex())
		reading, err := scans.read(ctx, fmt.Sprintf("%d?contract_addresses=%s", token.ChainID, address))
		wire, found := reading.value[address]
		if err == nil && !found {
			err = NotListed
		}
		return timestamped[Scan]{wire.toScan(), reading.at}, err
	})
}

func (s goPlusScan) toScan() Scan {
	flag := func(text string) *bool {
		if text != "0" && text != "1" {
			return nil
		}
		return new(text == "1")
	}
	tax := func(n number) decimal.NullDecimal {
		return decimal.NullDecimal{Decimal: n.Decimal, Valid: n.Valid && !n.Decimal.IsNegative()}
	}
	return Scan{flag(s.Honeypot), flag(s.ReclaimableOwnership), flag(s.Mintable), flag(s.Proxy), flag(s.Blacklist), tax(s.BuyTax), tax(s.SellTax)}
}

func unwrapGoPlus(body []byte) ([]byte, error) {
	var envelope struct {
		Code   *int
		Result json.RawMessage
	}
	switch err := json.Unmarshal(body, &envelope); {
	case err != nil || envelope.Code == nil:
		return nil, Unreachable.wrapDetail("the body is not GoPlus's envelope")
	case *envelope.Code != goPlusComplete:
		return nil, convertErrorCode(goPlusFaults, *envelope.Code)
	}
	return envelope.Result, nil
}
