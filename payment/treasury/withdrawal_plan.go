package treasury

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/losspolicy"
)

// planWithdrawal treats the unspent deposits of a wallet that signs in as the whole balance,
// so that neither its transfer nor an error depends on what else the account holds.
func (t *Treasury) planWithdrawal(ctx context.Context, request WithdrawalRequest, destinations []audit.Destination) (outboundPlan, error) {
	var plan outboundPlan
	var balance usdc.Amount
	if request.SignedIn {
		unspent, err := t.transfers.GetUnspentDeposits(ctx, request.Agent.Account(), *request.Wallet)
		if err != nil {
			return plan, payment.NewDatabaseError(err)
		}
		balance, plan.maxSpend = unspent.Amount, new(unspent.AccountSpend+unspent.Amount-request.Amount)
	} else {
		accountBalance, err := t.accounts.GetAccountBalance(ctx, request.Agent.Account())
		if err != nil {
			return plan, payment.NewDatabaseError(err)
		}
		balance = accountBalance.Balance
	}
	var err error
	plan.allocations, err = allocateWithdrawal(request.Amount, balance, t.minWithdrawal, destinations, request.Wallet)
	return plan, err
}

// allocateWithdrawal fills destinations in order. They are sorted by Withdrawable, descending, which gives the fewest transfers.
func allocateWithdrawal(amount, balance, minimum usdc.Amount, destinations []audit.Destination, onlyWallet *common.Address) ([]allocation, error) {
	var allocations []allocation
	var withdrawable usdc.Amount
	isOverDailyLimit := false
	for _, destination := range destinations {
		if destination.Withdrawable <= 0 || onlyWallet != nil && destination.Wallet != *onlyWallet {
			continue
		}
		if withdrawable < amount {
			allocations = append(allocations, allocation{destination, min(destination.Withdrawable, amount-withdrawable)})
			isOverDailyLimit = isOverDailyLimit || destination.SentToday >= MaxDailyWithdrawals
		}
		withdrawable += destination.Withdrawable
	}
	available := min(balance, withdrawable)
	switch {
	case amount > balance:
		return nil, &WithdrawalError{(&payment.InsufficientBalanceError{Required: amount, Available: balance}).Error()}
	case amount > withdrawable:
		return nil, &WithdrawalError{fmt.Sprintf("Only $%s can be withdrawn, since a wallet receives no more than it deposited", withdrawable)}
	case amount <= 0 || amount < minimum && amount < available:
		return nil, &WithdrawalError{fmt.Sprintf("amount must be at least %s, or all of the %s that can be withdrawn", minimum, available)}
	case len(allocations) > MaxDailyWithdrawals:
		return nil, &WithdrawalError{fmt.Sprintf("amount needs transfers to more than %d wallets: withdraw a smaller amount", MaxDailyWithdrawals)}
	case isOverDailyLimit:
		return nil, ErrTooManyWithdrawals
	}
	return allocations, nil
}

func (t *Treasury) reserveWithdrawalLoss(ctx context.Context, reservations losspolicy.WithdrawalReservations, allocations []allocation) error {
	for _, allocation := range allocations {
		if err := t.losses.ReserveWithdrawal(ctx, reservations, allocation.destination.Wallet); err != nil {
			return err
		}
	}
	return nil
}
