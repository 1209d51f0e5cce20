package usdc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// ChainID is an EIP-155 chain id.
type ChainID uint64

// CAIP2 returns the name that x402 v2 uses for the chain.
func (id ChainID) CAIP2() string { return "eip155:" + strconv.FormatUint(uint64(id), 10) }

// Network is a chain together with Circle's USDC on it.
type Network struct {
	// Name is the configuration's name for it, and x402 v1's.
	Name    string
	ChainID ChainID
	Token   common.Address
	// TokenName and TokenVersion are the token's EIP-712 domain.
	TokenName    string
	TokenVersion string
	// Confirmations is the default depth at which a transfer is final. The sealed block itself is 1.
	Confirmations uint64
	// MaxFeeGwei is the default limit on the fee per gas, far above the chain's usual price.
	MaxFeeGwei uint64
	// GasCoin is the symbol of the native currency. Explorer shows /tx/HASH and /address/WALLET, and is empty for a local chain.
	GasCoin, Explorer string
	// AssumedCoinPrice is a high estimate of GasCoin's price in dollars, for a deployment that configures none.
	AssumedCoinPrice int64
	// IsTestnet means that the network's gas and USDC have no market value.
	IsTestnet bool
}

// BaseSepolia is Base's test network, which the local chain imitates.
var BaseSepolia = Network{"base-sepolia", 84532, common.HexToAddress("0x036CbD53842c5426634e7929541eC2318f3dCF7e"), "USDC", "2", 1, 10, "ETH", "https://sepolia.basescan.org", 5000, true}

// Networks lists every network that both x402 versions can name and that Tollgate supports.
var Networks = []Network{
	{"base", 8453, common.HexToAddress("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"), "USD Coin", "2", 5, 2, "ETH", "https://basescan.org", 5000, false},
	BaseSepolia,
	{"polygon", 137, common.HexToAddress("0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"), "USD Coin", "2", 32, 2000, "POL", "https://polygonscan.com", 2, false},
	{"avalanche", 43114, common.HexToAddress("0xB97EF9Ef8734C71904D8002F8b6Bc66Dd9c48a6E"), "USD Coin", "2", 1, 100, "AVAX", "https://snowtrace.io", 150, false},
}

// FindNetwork takes a network's name in any letter case, or its CAIP-2 id.
func FindNetwork(name string) (Network, error) {
	var known []string
	for _, network := range Networks {
		if strings.EqualFold(name, network.Name) || name == network.ChainID.CAIP2() {
			return network, nil
		}
		known = append(known, network.Name)
	}
	return Network{}, fmt.Errorf("unknown network %.40q: choose one of %s", name, strings.Join(known, ", "))
}
