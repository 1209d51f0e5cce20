//go:build !interop

package contracts_test

import (
	"testing"

	"github.com/tollgate/tollgate/contracts/devchain"
)

// startNode starts a node with DevUSDC. The interop build uses Circle's token.
func startNode(t testing.TB) devchain.Controls {
	chain, err := devchain.Start(devchain.Options{})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, chain.Close()) })
	return chain.Controls
}
