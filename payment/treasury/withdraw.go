package treasury

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/losspolicy"
)

// MaxDailyWithdrawals bounds the gas of a wallet that repeatedly deposits and withdraws.
// It counts for each wallet of an account, so that one depositor cannot use up another's.
const MaxDailyWithdrawals = 10

// maxListedAgents bounds the agent ids in an error message.
const maxListedAgents = 100

// ErrNotADepositor reports that a signed-in wallet has not funded the account.
var ErrNotADepositor = errors.New("this wallet has made no deposit to withdraw")

// ErrTooManyWithdrawals reports that a wallet has reached MaxDailyWithdrawals.
var ErrTooManyWithdrawals = fmt.Errorf("an account can make %d withdrawals to one wallet in 24 hours", MaxDailyWithdrawals)

// WithdrawalError reports an invalid WithdrawalRequest.
type WithdrawalError struct{ Detail string }

func (e *WithdrawalError) Error() string { return e.Detail }

// WithdrawalRequest asks for money from an agent's account.
type WithdrawalRequest struct {
	// Agent may be empty for a sign-in by a wallet that has funded only one agent.
	Agent  audit.AgentID
	Amount usdc.Amount
	// Wallet, if set, is the only recipient.
	Wallet *common.Address
	// SignedIn is true if Wallet made the request, and false if the agent's API key did.
	SignedIn bool
	// IdempotencyKey may be empty.
	IdempotencyKey string
}

func (r WithdrawalRequest) buildKey() audit.WithdrawalKey {
	key := audit.WithdrawalKey{Requester: r.Agent.Account(), IdempotencyKey: r.IdempotencyKey}
	if r.SignedIn {
		key.Requester = audit.PayerAccount(*r.Wallet)
	}
	var wallet []byte
	if r.Wallet != nil {
		wallet = r.Wallet[:]
	}
	key.RequestHash = sha256.Sum256(fmt.Appendf(nil, "%q %d %x", r.Agent, int64(r.Amount), wallet))
	return key
}

// Withdraw sends an amount back to the wallets that deposited it, and never more to a wallet than it deposited.
// It returns the transfers, which recovery then sends. A repeated request with an idempotency key returns the first one's.
func (t *Treasury) Withdraw(ctx context.Context, request WithdrawalRequest) ([]audit.Payment, error) {
	if err := payment.CheckIdempotencyKey(request.IdempotencyKey); err != nil {
		return nil, err
	}
	key := request.buildKey()
	earlier, err := t.findWithdrawal(ctx, key)
	if err != nil || len(earlier) > 0 {
		return earlier, err
	}
	if request.SignedIn {
		request.Agent, err = t.findFundedAgent(ctx, *request.Wallet, request.Agent)
		if err != nil {
			return nil, err
		}
	}
	reservations := losspolicy.WithdrawalReservations{}
	transfers, err := t.createOutboundTransfers(ctx, newWithdrawalSource(request.Agent.Account()), func(destinations []audit.Destination) (outboundPlan, error) {
		plan, planErr := t.planWithdrawal(ctx, request, destinations)
		if planErr == nil {
			planErr = t.reserveWithdrawalLoss(ctx, reservations, plan.allocations)
		}
		plan.key = key
		// The key is read last, so a concurrent duplicate that took the money or the loss budget is always found.
		var findErr error
		earlier, findErr = t.findWithdrawal(ctx, key)
		if findErr != nil || len(earlier) > 0 {
			return outboundPlan{}, findErr
		}
		return plan, planErr
	})
	reservations.Finish(transfers)
	if len(earlier) > 0 {
		return earlier, nil
	}
	return transfers, err
}

// findWithdrawal returns the transfers of an earlier request with the key, or none.
func (t *Treasury) findWithdrawal(ctx context.Context, key audit.WithdrawalKey) ([]audit.Payment, error) {
	if key.IdempotencyKey == "" {
		return nil, nil
	}
	transfers, err := t.transfers.FindWithdrawal(ctx, key)
	if err != nil {
		return nil, payment.NewDatabaseError(err)
	}
	if len(transfers) > 0 && transfers[0].RequestHash != key.RequestHash {
		return nil, payment.ErrIdempotencyConflict
	}
	return transfers, nil
}

// findFundedAgent returns the agent that wallet withdraws from. requestedAgent may be empty if wallet has funded only one.
func (t *Treasury) findFundedAgent(ctx context.Context, wallet common.Address, requestedAgent audit.AgentID) (audit.AgentID, error) {
	fundedAccounts, err := t.transfers.ListAccountsFundedBy(ctx, wallet)
	switch {
	case err != nil:
		return "", payment.NewDatabaseError(err)
	case requestedAgent != "" && slices.Contains(fundedAccounts, requestedAgent.Account()):
		return requestedAgent, nil
	case requestedAgent != "" || len(fundedAccounts) == 0:
		return "", ErrNotADepositor
	case len(fundedAccounts) == 1:
		return fundedAccounts[0].Agent(), nil
	}
	agents := make([]audit.AgentID, min(len(fundedAccounts), maxListedAgents))
	for i := range agents {
		agents[i] = fundedAccounts[i].Agent()
	}
	return "", &WithdrawalError{fmt.Sprintf("agent_id is required, since this wallet has funded several accounts: %s", agents)}
}
