package payment

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// session is the state of one ChargeRequest while the Processor serves it.
type session struct {
	*Processor
	request   *ChargeRequest
	operation Operation
	startedAt time.Time
	// signalDisconnectRecorded tells identical requests on this replica that the database now shows whether they can join this call.
	signalDisconnectRecorded func()
}

type requestKey struct {
	payer common.Address
	hash  common.Hash
}

// disconnectWaitTimeout is far longer than the commit that it waits for, and matters only when the database is slow.
const disconnectWaitTimeout = 2 * time.Second

// beginSession first waits for identical requests on this replica whose callers have just disconnected.
// A client that times out retries at once, before its first call can be marked as joinable.
func (p *Processor) beginSession(ctx context.Context, request *ChargeRequest, operation Operation) *session {
	key, startedAt := requestKey{request.claim.From, request.claim.RequestHash}, time.Now()
	if recorded, found := p.disconnects.Load(key); found {
		select {
		case <-recorded.(chan struct{}):
		case <-time.After(disconnectWaitTimeout):
		case <-ctx.Done():
		}
	}
	recorded := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() {
		p.disconnects.Store(key, recorded)
		<-recorded
		p.disconnects.CompareAndDelete(key, recorded)
	})
	return &session{Processor: p, request: request, operation: operation, startedAt: startedAt, signalDisconnectRecorded: sync.OnceFunc(func() {
		stopWatching()
		close(recorded)
	})}
}

// endSession ends the session, unless result has yet to be delivered. ChargeResult.Close then ends it.
func (s *session) endSession(result *ChargeResult) {
	if result == nil || result.delivery == nil {
		s.signalDisconnectRecorded()
	}
}

// recordDisconnect lets an identical request join the call of lease, and wakes those that wait for that on this replica.
func (s *session) recordDisconnect(lease *leaseKeeper) {
	lease.recordDisconnect()
	s.signalDisconnectRecorded()
}

func newLeaseOwner() audit.LeaseOwner { return audit.LeaseOwner(rand.Int64() | 1) }

// newPayment returns the row that the request would become. A call with side effects is joinable
// from the start, so that a retry on any replica finds it before its disconnect is recorded.
func (s *session) newPayment() *audit.Payment {
	payment := s.request.claim
	payment.ID, payment.LeaseOwner, payment.Joinable = audit.NewPaymentID(), newLeaseOwner(), s.operation.SideEffects
	return &payment
}

func (s *session) getRunLease() time.Duration { return s.operation.Timeout + s.timing.LeaseMargin }

func (s *session) getSettlementLease() time.Duration {
	return s.timing.SettleTimeout + s.timing.LeaseMargin
}

// reserveLoss admits payment under flow. Only a call without side effects may fall back to FlowAuthorization.
func (s *session) reserveLoss(ctx context.Context, payment *audit.Payment, flow Flow) (LossReservation, error) {
	return s.losses.Reserve(ctx, LossRequest{Payment: payment, Flow: flow, MayFallBack: payment.Kind == audit.KindCall && !s.operation.SideEffects})
}

func (s *session) recordSettlementTime(elapsed time.Duration) {
	if s.operation.RecordSettlementTime != nil {
		s.operation.RecordSettlementTime(elapsed)
	}
}
