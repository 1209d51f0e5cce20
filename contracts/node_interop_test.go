//go:build interop

package contracts_test

import (
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/anvil"
	"github.com/tollgate/tollgate/contracts/devchain"
)

// startNode starts a node with Circle's token.
func startNode(t testing.TB) devchain.Controls {
	node, err := anvil.Start(t.Context(), anvil.Options{})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, node.Close()) })
	return node.Controls
}
