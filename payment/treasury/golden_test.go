package treasury

import (
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// These values are on chain or stored. If one changes, a transfer can be sent twice, or a request not recognized.
func TestDerivedValuesMatchGoldenVectors(t *testing.T) {
	wallet := common.HexToAddress("0xabcdef0123456789abcdef0123456789abcdef01")
	const agent audit.AgentID = "agt_example"
	for _, vector := range []struct {
		name     string
		actual   common.Hash
		expected string
	}{
		{"withdrawal nonce", common.Hash(deriveOutboundNonce(agent.Account(), wallet, 258)), "0xad41a5c0c4dbcdd55733cd2f797e76f74e3aa32ee0f4db255d2f6d5550a90f2d"},
		{"payout nonce", common.Hash(deriveOutboundNonce(audit.SellerAccount(wallet), wallet, 0)), "0x47c00e93e05e6750c51a7e3072a01f7c4788f1d4314f4f0f6e78348443ac9b34"},
		{"withdrawal hash", WithdrawalRequest{Agent: agent, Amount: 1_500_000, Wallet: &wallet}.buildKey().RequestHash, "0xd2cc137d753f05f76238c9053d38086c3927aff3d147a40182fc7b4f837a06e9"},
		{"withdrawal hash with no wallet", WithdrawalRequest{Agent: agent, Amount: 1_500_000}.buildKey().RequestHash, "0x343a094e063e83cffee8193e38632b125ce1a3f11262c478ecdf8613a9dfdcfe"},
	} {
		if vector.actual.Hex() != vector.expected {
			t.Errorf("%s = %s, expected %s", vector.name, vector.actual, vector.expected)
		}
	}
}
