//go:build interop

package anvil_test

import (
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/anvil"
)

func TestTimedNodeMinesUntilClosed(t *testing.T) {
	node, err := anvil.Start(t.Context(), anvil.Options{BlockTime: 250 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	wallet := node.NewKeyWallet().Address
	if err := node.Fund(t.Context(), 5, wallet); err != nil {
		t.Error(err)
	}
	if balance, err := node.GetBalance(t.Context(), wallet); balance != 5 {
		t.Errorf("balance %d (%v), expected 5", balance, err)
	}
	if err := node.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := node.Client.BlockNumber(t.Context()); err == nil {
		t.Error("anvil responds after Close")
	}
}
