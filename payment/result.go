package payment

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// Payer is an authenticated caller: the owner of APIKey, or if that is nil, Wallet.
type Payer struct {
	Wallet common.Address
	APIKey *audit.APIKey
}

// mayRead reports whether the payer may read the result of call. A key with limits may read only its own calls.
func (p Payer) mayRead(call *audit.Payment) bool {
	if p.APIKey == nil {
		return call.Kind == audit.KindCall && call.From == p.Wallet
	}
	return call.Kind == audit.KindPrepaid && call.Account == p.APIKey.Agent.Account() && (call.APIKey == p.APIKey.ID || !p.APIKey.IsLimited())
}

// CollectResult returns the stored result of a call to its payer. If nobody has collected it yet, sending it charges the call.
// It returns audit.ErrNotFound if the call is not the payer's. Of operation it uses only ReserveMemory.
func (p *Processor) CollectResult(ctx context.Context, id audit.PaymentID, payer Payer, operation Operation) (result *ChargeResult, err error) {
	stored, err := p.store.GetPayment(ctx, id)
	if err != nil {
		return nil, WrapStoreError(err)
	}
	if !payer.mayRead(&stored) {
		return nil, audit.ErrNotFound
	}
	if isJoined(&stored) {
		stored, err = p.store.GetPayment(ctx, stored.JoinedTo)
		if err != nil {
			return nil, WrapStoreError(err)
		}
	}
	s := p.beginSession(ctx, &ChargeRequest{claim: stored}, operation)
	defer func() { s.endSession(result) }()
	call := p.waitForDeliveryCommit(ctx, &stored)
	if call.HasResult {
		lease, err := p.acquireCollectorLease(ctx, call)
		if err != nil {
			return nil, err
		}
		if lease != nil {
			result, err = s.deliverStored(ctx, call, lease, 0)
			if failure, hasFailed := errors.AsType[*SettlementError](err); hasFailed {
				return nil, &ResultGoneError{ID: call.ID, State: failure.State}
			}
			return result, err
		}
	}
	if isOpen(call) {
		return nil, ErrInProgress
	}
	if call.State == audit.Delivered {
		return s.loadDeliveredResult(ctx, call)
	}
	result, err = s.loadFailure(ctx, call, false)
	if errors.Is(err, ErrNoClaim) {
		return nil, &ResultGoneError{ID: call.ID, State: call.State}
	}
	return result, err
}
