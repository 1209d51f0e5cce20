package losspolicy

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// WithdrawalReservations holds the gas of one withdrawal request, by recipient.
// Without it, each deposit would allow MaxDailyWithdrawals transfers that no budget counts.
type WithdrawalReservations map[common.Address]*lossbudget.Reservation

// ReserveWithdrawal adds a reservation for wallet unless it has one.
// Its error is a *LimitError or an *UnavailableError. The caller must call reservations.Finish in either case.
func (l *Policy) ReserveWithdrawal(ctx context.Context, reservations WithdrawalReservations, wallet common.Address) error {
	if reservations[wallet] != nil {
		return nil
	}
	reserved, err := l.budget.Reserve(ctx, lossbudget.Payment{Wallet: wallet, Gas: refundGas, IsWithdrawal: true}, l.getQueueTimeout())
	if err != nil {
		return translateLossError(err)
	}
	reservations[wallet] = reserved
	return nil
}

// Finish charges the recipients of transfers, and releases the other reservations.
func (reservations WithdrawalReservations) Finish(transfers []audit.Payment) {
	for wallet, reserved := range reservations {
		if slices.ContainsFunc(transfers, func(transfer audit.Payment) bool { return transfer.To == wallet }) {
			reserved.RecordLoss(refundGas)
		} else {
			reserved.Release()
		}
	}
}
