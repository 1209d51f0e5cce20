package payment

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/settlement"
)

const toolOutput = "output"

// fixture is a Processor and a Recoverer over fake seams, in simulated time. It is also their Submitter and LossLimiter.
type fixture struct {
	t         *testing.T
	store     *fakeStore
	processor *Processor
	recoverer *Recoverer
	timing    Timing

	// flow is the tool's flow, and sideEffects its side_effects.
	flow        Flow
	sideEffects bool
	// onRun runs inside the tool, which then fails if toolFails is set.
	onRun     func()
	toolFails bool
	// simulation and submission are the back end's results.
	simulation, submission settlement.SubmitResult
	// isBudgetSpent makes the loss limiter fall back where it may, and reject the payment elsewhere.
	isBudgetSpent bool

	mu sync.Mutex
	// events lists the calls of the back end and the tool, in order.
	events           []string
	outcomes         []CallOutcome
	reservationCount int
}

var (
	included    = settlement.SubmitResult{Status: settlement.SubmitIncluded, Inclusion: audit.Inclusion{Tx: common.Hash{1}, Confirmed: true}}
	pending     = settlement.SubmitResult{Status: settlement.SubmitPending}
	unavailable = settlement.SubmitResult{Status: settlement.SubmitUnavailable, Err: errors.New("the chain is unreachable")}
	unfunded    = settlement.SubmitResult{Status: settlement.SubmitRejected, Rejection: contracts.InsufficientFunds}
)

// runFixture runs test in simulated time, and checks that it finished every loss reservation once.
func runFixture(t *testing.T, flow Flow, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{
			t: t, store: newFakeStore(), flow: flow, onRun: func() {},
			timing:     NewTiming(TimingSettings{SettleTimeout: 30 * time.Second, ResumeWindow: 2 * time.Minute, Confirmations: 1, TimeScale: 1}),
			simulation: settlement.SubmitResult{Status: settlement.SubmitSimulated, LastUnusedBlock: new(uint64(7))}, submission: included,
		}
		config := Config{
			Store: f.store, Schemes: map[SchemeName]Scheme{SchemeExact: fakeScheme{}, SchemePrepaid: fakeScheme{isDebit: true}},
			Submitters: map[audit.NetworkID]Submitter{audit.PrimaryNetwork: f}, Losses: f,
			WakeRecovery: func() {}, Done: t.Context().Done(), Timing: f.timing, Log: slog.New(slog.DiscardHandler),
		}
		f.processor, f.recoverer = NewProcessor(config), NewRecoverer(config)
		test(f)
		if len(f.outcomes) != f.reservationCount {
			t.Errorf("%d loss reservations were finished with %v", f.reservationCount, f.outcomes)
		}
	})
}

func (f *fixture) recordEvent(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, event)
}

func (f *fixture) Simulate(context.Context, settlement.Request) settlement.SubmitResult {
	f.recordEvent("simulate")
	return f.simulation
}

func (f *fixture) Submit(_ context.Context, request settlement.Request) settlement.SubmitResult {
	f.recordEvent("submit")
	if f.submission.Status == settlement.SubmitIncluded || f.submission.Status == settlement.SubmitPending {
		_, _ = f.store.update(request.ID, func(row *fakeRow) bool {
			if row.State != audit.Authorized {
				f.t.Errorf("a %s payment was submitted", row.State)
			}
			row.MayBeBroadcast = true
			return true
		})
	}
	return f.submission
}

type fakeReservation struct {
	fixture *fixture
	flow    Flow
}

func (r fakeReservation) Flow() Flow { return r.flow }

func (r fakeReservation) Finish(outcome CallOutcome) {
	r.fixture.mu.Lock()
	defer r.fixture.mu.Unlock()
	r.fixture.outcomes = append(r.fixture.outcomes, outcome)
}

func (f *fixture) Reserve(_ context.Context, request LossRequest) (LossReservation, error) {
	if f.isBudgetSpent {
		if !request.MayFallBack {
			return nil, &LimitError{Detail: "the loss budget is spent"}
		}
		request.Flow = FlowAuthorization
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reservationCount++
	return fakeReservation{f, request.Flow}, nil
}

func (f *fixture) CreditLateCharge(*audit.Payment) { f.recordEvent("late charge") }

// newCredential returns a payment with its own nonce and memo, or an API key under FlowDebit.
func (f *fixture) newCredential() fakeCredential {
	if f.flow == FlowDebit {
		return fakeCredential{Network: audit.PrimaryNetwork, Kind: audit.KindPrepaid, State: audit.Settled, Started: true, Inclusion: audit.Inclusion{Confirmed: true}}
	}
	id := audit.NewPaymentID()
	return fakeCredential{
		Network: audit.PrimaryNetwork, Kind: audit.KindCall, State: audit.Authorized, Memo: id.String(),
		Authorization: usdc.Authorization{Nonce: usdc.Nonce(common.BytesToHash(id[:])), ValidBefore: usdc.At(time.Now().Add(time.Hour))},
	}
}

// charge makes one request, and sends the whole of a successful result as a transport would.
func (f *fixture) charge(ctx context.Context, credential fakeCredential, idempotencyKey string) (*ChargeResult, error) {
	request, err := f.processor.NewRequest(ctx, credential, Purchase{Tool: "echo", Quote: Quote{Flow: f.flow}, IdempotencyKey: idempotencyKey})
	if err != nil {
		return nil, err
	}
	result, _, err := f.processor.Charge(ctx, request, Operation{
		Timeout: time.Minute, SideEffects: f.sideEffects, Run: f.runTool,
		GetUnsentStream: func() audit.StreamChunk { return audit.StreamChunk{} }, ReserveMemory: func(context.Context, int64) error { return nil },
	})
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if !result.Result.Failed {
		if stored, _ := f.store.GetPayment(ctx, result.Payment.ID); stored.State != audit.Settled && stored.State != audit.Delivered {
			f.t.Errorf("output was returned for a payment that is %s", stored.State)
		}
		result.Finish(DeliveryComplete)
	}
	return result, nil
}

func (f *fixture) runTool(_ context.Context, payment *audit.Payment, mayStream bool) RunResult {
	f.recordEvent("run")
	if mayStream != (payment.State == audit.Settled) {
		f.t.Errorf("mayStream is %t for a payment that is %s", mayStream, payment.State)
	}
	f.onRun()
	if f.toolFails {
		return RunResult{Failed: true, FailureMessage: "the tool failed"}
	}
	return RunResult{Body: []byte(toolOutput)}
}

// requireOutput makes a request that must return the tool's output.
func (f *fixture) requireOutput(credential fakeCredential, idempotencyKey string) {
	f.t.Helper()
	result, err := f.charge(f.t.Context(), credential, idempotencyKey)
	if err != nil || string(result.Result.Body) != toolOutput {
		f.t.Fatalf("Charge() = %+v, %v, expected the tool's output", result, err)
	}
}

// requireFailure makes a request that must report a failed run.
func (f *fixture) requireFailure(credential fakeCredential, idempotencyKey string) {
	f.t.Helper()
	result, err := f.charge(f.t.Context(), credential, idempotencyKey)
	if err != nil || !result.Result.Failed {
		f.t.Fatalf("Charge() = %+v, %v, expected a failed run", result, err)
	}
}

// requireError makes a request that must return an error of type E and no result.
func requireError[E error](f *fixture, credential fakeCredential, idempotencyKey string) E {
	f.t.Helper()
	result, err := f.charge(f.t.Context(), credential, idempotencyKey)
	typed, matches := errors.AsType[E](err)
	if !matches {
		f.t.Fatalf("Charge() = %+v, %v, expected a %T", result, err, typed)
	}
	return typed
}

// abandonCall makes a request whose caller disconnects during a run that succeeds.
func (f *fixture) abandonCall(credential fakeCredential) {
	f.t.Helper()
	ctx, disconnect := context.WithCancel(f.t.Context())
	defer disconnect()
	f.onRun = disconnect
	if result, err := f.charge(ctx, credential, ""); err == nil {
		f.t.Fatalf("Charge() = %+v for a caller that has disconnected", result)
	}
	f.onRun = func() {}
}

// runRecovery examines every payment once, with observation for those that were broadcast.
func (f *fixture) runRecovery(observation settlement.Observation) {
	for _, payment := range f.store.list(func(payment *audit.Payment) bool { return payment.State != audit.Voided }) {
		if err := f.recoverer.RecoverInbound(f.t.Context(), &payment, observation, time.Hour); err != nil {
			f.t.Error(err)
		}
	}
}

func (f *fixture) assertEvents(expected ...string) {
	f.t.Helper()
	if !slices.Equal(f.events, expected) {
		f.t.Errorf("events = %q, expected %q", f.events, expected)
	}
}

func (f *fixture) assertOutcomes(expected ...CallOutcome) {
	f.t.Helper()
	if !slices.Equal(f.outcomes, expected) {
		f.t.Errorf("loss outcomes = %v, expected %v", f.outcomes, expected)
	}
}

// assertHistories compares the states that each stored payment has had, as in "authorized settled". The order of payments is ignored.
func (f *fixture) assertHistories(expected ...string) {
	f.t.Helper()
	var actual []string
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	for _, row := range f.store.rows {
		actual = append(actual, strings.Trim(fmt.Sprint(row.history), "[]"))
	}
	slices.Sort(actual)
	slices.Sort(expected)
	if !slices.Equal(actual, expected) {
		f.t.Errorf("state histories = %q, expected %q", actual, expected)
	}
}
