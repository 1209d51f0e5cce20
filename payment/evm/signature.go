package evm

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
	"github.com/tollgate/tollgate/payment/x402"
)

// ContractWallets verifies the signatures of contract wallets (ERC-1271).
type ContractWallets interface {
	VerifyERC1271(ctx context.Context, transfer contracts.SignedAuthorization, digest common.Hash) (bool, error)
}

// SignatureVerifier verifies the signatures of externally owned accounts, of contract wallets, and of those not yet deployed (ERC-6492).
type SignatureVerifier struct {
	wallets          ContractWallets
	allowedFactories []common.Address
}

// NewSignatureVerifier returns a verifier that lets allowedFactories deploy a payer's wallet at the operator's expense.
func NewSignatureVerifier(wallets ContractWallets, allowedFactories []common.Address) *SignatureVerifier {
	return &SignatureVerifier{wallets: wallets, allowedFactories: allowedFactories}
}

// BuildTransfer removes the ERC-6492 wrapper from signature. It drops a deployment by a
// factory that is not allowed, which a deployed wallet does not need.
func (v *SignatureVerifier) BuildTransfer(authorization usdc.Authorization, signature []byte) (contracts.SignedAuthorization, error) {
	transfer, _, err := v.unwrapSignature(authorization, signature)
	return transfer, err
}

func (v *SignatureVerifier) unwrapSignature(authorization usdc.Authorization, signature []byte) (transfer contracts.SignedAuthorization, isFactoryDenied bool, err error) {
	transfer.Authorization = authorization
	transfer.Signature, transfer.Deployment, err = contracts.UnwrapSignature(signature)
	isFactoryDenied = transfer.Deployment != nil && !slices.Contains(v.allowedFactories, transfer.Deployment.Factory)
	if isFactoryDenied {
		transfer.Deployment = nil
	}
	return transfer, isFactoryDenied, err
}

// SignatureCheck is a Signature of Digest to verify against Signer.
type SignatureCheck struct {
	Signer    common.Address
	Signature []byte
	Digest    common.Hash
	// IsSignedByKey verifies an unwrapped signature as that of an externally owned account.
	IsSignedByKey func(signature []byte) bool
	// Reason and Mismatch are the reason and detail of the rejection of an invalid signature.
	Reason   x402.Reason
	Mismatch string
}

// Verify returns an *x402.RejectedError if the signature is invalid. Only a contract wallet or an invalid signature costs an RPC call.
// If that call fails or exceeds its budget, the error is a *payment.UnavailableError or a *payment.LimitError, since the signature may be valid.
func (v *SignatureVerifier) Verify(ctx context.Context, check SignatureCheck) error {
	transfer, isFactoryDenied, err := v.unwrapSignature(usdc.Authorization{From: check.Signer}, check.Signature)
	if err != nil {
		return x402.Rejectf(check.Reason, "%v", err)
	}
	if check.IsSignedByKey(transfer.Signature) {
		return nil
	}
	switch isValid, err := v.wallets.VerifyERC1271(ctx, transfer, check.Digest); {
	case errors.Is(err, rpcbudget.ErrExhausted):
		return &payment.LimitError{
			Detail:     "Rate limit exceeded: too many contract wallet signatures were checked without a payment. Send the same request again",
			RetryAfter: 2 * time.Second,
		}
	case err != nil:
		return payment.NewChainError(err)
	case isValid:
		return nil
	case isFactoryDenied:
		return x402.Rejectf(check.Reason, "the wallet is not deployed, and its ERC-6492 factory is not one that this gateway allows")
	}
	return x402.Rejectf(check.Reason, "%s", check.Mismatch)
}
