package audit

import (
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// These values are stored, and account names are hashed into nonces on chain. None may change.
func TestStoredNamesMatchGoldenVectors(t *testing.T) {
	wallet := common.HexToAddress("0xabcdef0123456789abcdef0123456789abcdef01")
	const agent AgentID = "agt_example"
	for _, vector := range []struct{ name, actual, expected string }{
		{"agent account", string(agent.Account()), "agent:agt_example"},
		{"wallet account", string(WalletAccount(wallet)), "wallet:0xabcdef0123456789abcdef0123456789abcdef01"},
		{"seller account", string(SellerAccount(wallet)), "seller:0xabcdef0123456789abcdef0123456789abcdef01"},
		{"payer account", string(PayerAccount(wallet)), "payer:0xabcdef0123456789abcdef0123456789abcdef01"},
		{"agent's payer address", hexutil.Encode(agent.Payer().Bytes()), "0x10904dec2d7bcb3954fe0bb5523301a9ebc8db86"},
		{"holding agent", string(HoldingAgent(wallet)), "agt_a616487c855a513e23b371abcf"},
		{"log-derived nonce", hexutil.Encode(LogDerivedNonce(common.HexToHash(strings.Repeat("11", 32)), 7)), "0xcf31117c3740c5f8cdabf84aa5a8bb558f15d7273f9997cbfa187a896c56c877"},
	} {
		if vector.actual != vector.expected {
			t.Errorf("%s = %s, expected %s", vector.name, vector.actual, vector.expected)
		}
	}
}
