package contracts

import (
	"context"
	"fmt"
	"math/big"
)

// IsAuthorizationUsed reports whether the nonce was used or canceled at a block, or at the latest for nil.
func (t Token) IsAuthorizationUsed(ctx context.Context, id AuthorizationID, blockNumber *big.Int) (bool, error) {
	used, err := callContract(ctx, t.Node, t.Address, blockNumber, tokenABI.PackAuthorizationState(id.From, id.Nonce), tokenABI.UnpackAuthorizationState)
	if err != nil {
		return false, fmt.Errorf("read the state of nonce %s of %s: %w", id.Nonce, id.From, err)
	}
	return used, nil
}
