// Package tools defines the catalog, validates a call's arguments and runs the tool. It does not handle payments.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// DefaultTimeout is the default of Definition.Timeout.
const DefaultTimeout = 30 * time.Second

// MaxTimeout is the largest timeout that a configuration may set.
const MaxTimeout = 10 * time.Minute

// DefaultMaxStreamDuration is the default of Definition.MaxStreamDuration.
const DefaultMaxStreamDuration = time.Hour

// Name identifies a tool in URLs and in the database.
type Name string

var namePattern = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

func (n Name) validate() error {
	// Clients resolve "." and ".." out of a URL's path, so such a tool could not be called.
	if !namePattern.MatchString(string(n)) || n == "." || n == ".." {
		return errors.New("must be 1 to 64 letters, digits, underscores, dots or hyphens")
	}
	return nil
}

// PaymentFlow selects whether a call's payment is settled before or after the tool runs.
type PaymentFlow string

const (
	// FlowUpfront settles the payment, runs the tool, and refunds a failed run.
	FlowUpfront PaymentFlow = "upfront"
	// FlowAuthorization verifies the payment, runs the tool, and settles only after a successful run.
	FlowAuthorization PaymentFlow = "authorization"
)

// Validate returns an error unless f is FlowUpfront or FlowAuthorization.
func (f PaymentFlow) Validate() error {
	if f != FlowUpfront && f != FlowAuthorization {
		return fmt.Errorf("must be %s or %s", FlowUpfront, FlowAuthorization)
	}
	return nil
}

// Definition is a tool's metadata and implementation.
type Definition struct {
	Name        Name
	Description string
	// Price is zero for a free tool.
	Price usdc.Amount
	// Timeout bounds a run, or the idle time of a stream. It defaults to DefaultTimeout.
	Timeout time.Duration
	// MaxStreamDuration bounds the length of a stream. It defaults to DefaultMaxStreamDuration.
	MaxStreamDuration time.Duration
	// SideEffects marks a tool that changes external state. Its run is charged even if the result is never collected.
	SideEffects bool
	// PaymentFlow defaults to FlowUpfront.
	PaymentFlow PaymentFlow
	// InputSchema defaults to any object. The examples may be nil.
	InputSchema, ExampleInput, ExampleOutput json.RawMessage
	// Seller is nil for the operator's own tools.
	Seller *Seller

	// Prepare applies the tool's own rules to arguments that passed the schema.
	Prepare Prepare
	// PrepareFrom replaces Prepare in a tool that reads the catalog that contains it.
	PrepareFrom func(*Catalog) Prepare
	// CoerceTypes converts decimals and enum values to the schema's type and letter case before validation.
	CoerceTypes bool
	// Ready,, if set, returns an error that is safe to show to callers while a call would fail.
	// It runs on unpaid requests too, so it must be cheap and do no I/O.
	Ready func() error
	// BreakerOpenDuration is how long an open breaker stays open. It defaults to 15 seconds.
	BreakerOpenDuration time.Duration
}

// Seller is the address that earns Share of a tool's price.
type Seller struct {
	Address common.Address
	Share   decimal.Decimal
}

// Prepare validates arguments and returns the Run for them. It is called before payment, so it must be cheap
// and have no side effects. Its error is shown to the caller.
type Prepare = func(arguments json.RawMessage) (Run, error)

// Run executes a tool. Its error is hidden from the caller unless it is a *Failure.
type Run func(ctx context.Context, caller Caller) (Output, error)

// Caller identifies the client of a run. Payer and PaymentID are empty on a free call.
type Caller struct {
	Payer, PaymentID string
	// ID distinguishes callers for the breaker: the payer of a paid call, or the client address of a free one.
	ID string
	// IsUnsettled is true if the payment is settled only after the run succeeds.
	IsUnsettled bool
	// Disconnected is closed when the client disconnects, which does not cancel a paid call. It may be nil.
	Disconnected <-chan struct{}
	// Stream is nil if the transport cannot stream. A Run always receives a non-nil Stream,
	// and after Begin the events that it sends replace its returned Output.
	Stream Stream
}

// Output is a tool's result.
type Output struct {
	ContentType string
	Body        []byte
	// Stream is set by Job.Run.
	Stream StreamReport
}

// DefinitionError reports an invalid field of a Definition.
type DefinitionError struct {
	Tool Name
	// Field is the configuration key, such as "input_schema".
	Field string
	Err   error
}

func (e *DefinitionError) Error() string {
	return "tool " + string(e.Tool) + ": " + e.Field + ": " + e.Err.Error()
}

func (e *DefinitionError) Unwrap() error { return e.Err }
