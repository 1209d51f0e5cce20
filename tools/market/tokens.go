package market

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

type chain string

const ethereum chain = "ethereum"

var chainIDs = map[chain]uint64{ethereum: 1, "optimism": 10, "bsc": 56, "polygon": 137, "base": 8453, "arbitrum": 42161, "avalanche": 43114}

// A chain's own coin has no contract to scan.
var nativeCoins = []venue.Symbol{
	"ADA", "ALGO", "APT", "ATOM", "AVAX", "BCH", "BNB", "BTC", "DOGE", "DOT", "ETC", "ETH",
	"FIL", "HBAR", "ICP", "LTC", "NEAR", "SOL", "SUI", "TON", "TRX", "XLM", "XMR", "XRP",
}

var majorTokens = map[venue.Symbol]contract{
	"AAVE": {"0x7fc66500c84a76ad7e9c93437bfc5ac33e2ddae9", ethereum},
	"ARB":  {"0x912ce59144191c1204e64559fe8253a0e49e6548", "arbitrum"},
	"CRV":  {"0xd533a949740bb3306d119cc777fa900ba034cd52", ethereum},
	"DAI":  {"0x6b175474e89094c44da98b954eedeac495271d0f", ethereum},
	"ENA":  {"0x57e114b691db790c35207b2e685d4a43181e6061", ethereum},
	"LINK": {"0x514910771af9ca656af840dff83e8264ecf986ca", ethereum},
	"ONDO": {"0xfaba6f8e4a5e8ab82f62fe7c39859fa577269be3", ethereum},
	"PEPE": {"0x6982508145454ce325ddbe47a25d4ec3d2311933", ethereum},
	"SHIB": {"0x95ad61b0a150d79219dcf64e1e6cc01f0b64c4ce", ethereum},
	"UNI":  {"0x1f9840a85d5af5bf1d1762f925bdaddc4201f984", ethereum},
	"USDC": {"0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48", ethereum},
	"USDT": {"0xdac17f958d2ee523a2206206994597c13d831ec7", ethereum},
	"WBTC": {"0x2260fac5e5542a773aa44fbcfedf7c193bc2c599", ethereum},
	"WETH": {"0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2", ethereum},
}

// contract names a token. It is empty when there is none to scan.
type contract struct {
	Address string `json:"token_address,omitempty"`
	Chain   chain  `json:"chain,omitempty"`
}

func buildContractProperties() string {
	names, _ := json.Marshal(slices.Sorted(maps.Keys(chainIDs)))
	return `"token_address": {"type": "string", "pattern": "^0x[0-9a-fA-F]{40}$", "description": "The token's contract. Major tokens are found by symbol"},
		"chain": {"type": "string", "enum": ` + string(names) + `, "description": "The chain of token_address. The default is ethereum"}`
}

// resolve validates c, and fills its defaults from the majorTokens entry of symbol.
func (c *contract) resolve(symbol venue.Symbol) error {
	known, isMajor := majorTokens[symbol]
	if c.Address == "" {
		if isMajor && c.Chain != "" && c.Chain != known.Chain {
			return tools.NewArgumentError("token_address", "is required for "+string(symbol)+" on "+string(c.Chain))
		}
		*c = known
		return nil
	}
	if _, err := usdc.ParseAddress(c.Address); err != nil {
		return tools.NewArgumentError("token_address", err.Error())
	}
	if c.Address = strings.ToLower(c.Address); c.Address == known.Address {
		c.Chain = cmp.Or(c.Chain, known.Chain)
	}
	c.Chain = cmp.Or(c.Chain, ethereum)
	return nil
}

func (c contract) token() venue.Token {
	return venue.Token{ChainID: chainIDs[c.Chain], Address: common.HexToAddress(c.Address)}
}
