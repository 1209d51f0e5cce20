package relay

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// CheckToken returns an error unless the token's EIP-712 domain is the one that network tells payers to sign with.
func CheckToken(ctx context.Context, node *rpcclient.Client, network usdc.Network) error {
	domain, err := contracts.Token{Address: network.Token, Node: node}.GetDomain(ctx)
	if err != nil {
		return fmt.Errorf("read the EIP-712 domain of USDC at %s: %w", network.Token, err)
	}
	if domain != network.Domain() {
		return fmt.Errorf("the token at %s has another EIP-712 domain than %s's USDC (name %q, version %q), so no payment could settle",
			network.Token, network.Name, network.TokenName, network.TokenVersion)
	}
	return nil
}

// VerifyERC1271 reports whether the payer's contract wallet accepts the signature of digest. It fails with
// rpcbudget.ErrExhausted while too many such calls have led to no payment.
func (r *Relay) VerifyERC1271(ctx context.Context, transfer contracts.SignedAuthorization, digest common.Hash) (bool, error) {
	reservation, err := r.quota.reserveSignatureCheck(ctx, transfer.From)
	if err != nil {
		return false, err
	}
	defer reservation.Release()
	accepted, err := r.settler.getContract().VerifyERC1271(ctx, transfer, digest)
	if accepted {
		// A valid signature costs its sender nothing either: a mined one can be replayed, and a contract can accept any.
		rpcbudget.GetRequest(ctx).ChargeUnlessPaid(reservation)
	} else {
		reservation.Charge()
	}
	return accepted, err
}
