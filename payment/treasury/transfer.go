package treasury

import (
	"context"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// signatureValiditySeconds is short, so that a transfer cannot be included long after it was written off.
const signatureValiditySeconds = 10 * 60

// BuildTransfer returns a signed transfer from account with the To, Value and Nonce of unsigned. It stores nothing.
func (t *Treasury) BuildTransfer(kind audit.Kind, account audit.Account, unsigned usdc.Authorization) (audit.Payment, error) {
	authorization, signature, err := t.signAuthorization(unsigned)
	return audit.Payment{
		ID: audit.NewPaymentID(), Network: t.networkID, Kind: kind, State: audit.Authorized, Account: account,
		Authorization: authorization, Signature: signature,
	}, err
}

// signAuthorization sets the From and ValidBefore of authorization, and signs it with the treasury's key.
func (t *Treasury) signAuthorization(authorization usdc.Authorization) (usdc.Authorization, []byte, error) {
	authorization.From, authorization.ValidBefore = t.chain.Treasury, t.backend.Now()+signatureValiditySeconds
	signature, err := t.domain.Sign(authorization, t.key)
	return authorization, signature, err
}

// CreateRefund signs and stores the refund of a confirmed payment.
func (t *Treasury) CreateRefund(ctx context.Context, p *audit.Payment) error {
	refund, signature, err := t.signAuthorization(usdc.Authorization{To: p.From, Value: p.Value, Nonce: payment.RefundNonce(p.Authorization)})
	if err != nil {
		return err
	}
	return t.transfers.CreateRefund(ctx, p.ID, refund, signature)
}

// IsTransferOnChain reports whether any of our wallets has used the nonce of transfer, and otherwise a block at which none had.
// checkedBlock excludes the history gaps that end before it.
func (t *Treasury) IsTransferOnChain(ctx context.Context, transfer audit.Payment, checkedBlock uint64) (isUsed bool, block uint64, _ error) {
	used, block, err := t.nonces.findUsedNonces(ctx, []nonceQuery{{transfer: transfer, checkedBlock: checkedBlock}})
	return len(used) > 0, block, err
}
