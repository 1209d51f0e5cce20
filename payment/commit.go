package payment

import (
	"context"
	"fmt"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// maxCommitAttempts allows for a transition that shares its group commit with another one of the same payment, and is not applied.
const maxCommitAttempts = 4

// commitRunEnd applies the outcome of a run and stops its lease. It returns the payment's state, which is not end.To if another transition came first.
func (p *Processor) commitRunEnd(ctx context.Context, end audit.RunEnd, lease *leaseKeeper) (audit.State, error) {
	// A large result queues behind others, and recovery would refund the call if its lease expired meanwhile.
	if end.Result != nil && end.Result.IsLarge() {
		if err := p.store.StoreResult(end.Payment.ID, *end.Result); err != nil {
			return end.To, err
		}
		end.Result = nil
	}
	lease.stop()
	for range maxCommitAttempts {
		applied, err := p.store.EndRun(end)
		if applied || err != nil {
			return end.To, err
		}
		stored, err := p.store.GetPayment(ctx, end.Payment.ID)
		switch {
		case err != nil:
			return end.To, err
		case stored.State == audit.Delivered && end.To == audit.Delivered:
			// The charge is recorded, but perhaps not how much of this response was sent.
			end.Payment, end.LeaseOwner = &stored, 0
		case stored.State == audit.Settled && end.To == audit.Authorized:
			// Recovery has recorded the settlement, and the result must still be stored for the caller's retry.
			end.Payment, end.To = &stored, audit.Settled
		case stored.State != end.Payment.State || end.LeaseOwner != 0 && stored.LeaseOwner != end.LeaseOwner:
			return stored.State, nil
		}
	}
	return end.To, fmt.Errorf("concurrent transitions of %s took precedence in %d attempts", end.Payment.ID, maxCommitAttempts)
}

// commitOrRetry is commit for an outcome that the caller must not wait for. While the database
// is unreachable it returns end.To, and repeats the commit in the background until Config.Done closes.
func (p *Processor) commitOrRetry(end audit.RunEnd, lease *leaseKeeper) audit.State {
	ctx := context.Background()
	state, err := p.commitRunEnd(ctx, end, lease)
	if err == nil {
		return state
	}
	p.log.Warn("could not commit a call's outcome yet", "payment_id", end.Payment.ID, "error", err)
	go func() {
		defer lease.stop()
		for err != nil {
			select {
			case <-p.done:
				p.log.Error("stopping with a call's outcome uncommitted, so it will not be charged", "payment_id", end.Payment.ID, "error", err)
				return
			case <-time.After(p.timing.WriteRetryDelay):
				_, err = p.commitRunEnd(ctx, end, lease)
			}
		}
	}()
	return end.To
}
