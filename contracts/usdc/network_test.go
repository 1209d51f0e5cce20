package usdc_test

import (
	"strings"
	"testing"

	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestFindNetwork(t *testing.T) {
	for name, expected := range map[string]usdc.ChainID{"base": 8453, "Base-Sepolia": 84532, "eip155:84532": 84532, "eip155:137": 137, "AVALANCHE": 43114} {
		if actual, err := usdc.FindNetwork(name); actual.ChainID != expected {
			t.Errorf("FindNetwork(%q) = chain %d, %v", name, actual.ChainID, err)
		}
	}
	for _, name := range []string{"", "sepolia", "8453", "eip155:845"} {
		if _, err := usdc.FindNetwork(name); err == nil || !strings.Contains(err.Error(), "base, base-sepolia") {
			t.Errorf("FindNetwork(%q) returned %v, expected the list of networks", name, err)
		}
	}
}
