package operator

import (
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// These values are on chain or stored. If one changes, a transfer can be sent twice, or a request not recognized.
func TestDerivedValuesMatchGoldenVectors(t *testing.T) {
	wallet := common.HexToAddress("0xabcdef0123456789abcdef0123456789abcdef01")
	const agent audit.AgentID = "agt_example"
	nonce := common.HexToHash(strings.Repeat("11", 32))
	other := common.HexToAddress("0xaa")
	transfers := []contracts.TransferEvent{{From: wallet, To: other, Value: 1_500_000}, {From: other, To: wallet, Value: 1}}
	for _, vector := range []struct {
		name     string
		actual   common.Hash
		expected string
	}{
		{"sweep nonce", hashAction(&audit.Action{Kind: audit.SweepAction, Target: wallet.Hex(), Reason: "January"}), "0xd3d142810b50e90250fef9b256299a36d8115f773afb978e4f02a5eea2b26362"},
		{"credit key", hashAction(&audit.Action{Kind: audit.CreditAction, Target: string(agent), Reason: "Outage"}), "0x0dcd5af1d080d42187e22c17b35c3adf65501d8ba5cb52c0616a2e3ea4b69a28"},
		{"explain key", hashExplanation(nonce, transfers), "0x716c1c594bc46683fbac50028c562bee50c5409a3c450bff85bd059741d3d497"},
	} {
		if vector.actual.Hex() != vector.expected {
			t.Errorf("%s = %s, expected %s", vector.name, vector.actual, vector.expected)
		}
	}
}
