package validation

import (
	"context"
	"math"
)

// A step is about the time of one map lookup. An ordinary schema takes one to three steps per input byte.
const (
	// BaseSteps is the work budget of an empty input.
	BaseSteps = 1_000_000
	// StepsPerByte is what each input byte adds to the work budget.
	StepsPerByte = 32

	// pollIntervalSteps is the work between two checks of the context.
	pollIntervalSteps = 8192
	// bytesPerStep is how many bytes one step hashes or compares.
	bytesPerStep = 64
)

// budget counts the work of one validation.
type budget struct {
	ctx                   context.Context
	used, nextPoll, limit int64
}

func newBudget(ctx context.Context, inputBytes int) budget {
	return budget{ctx: ctx, limit: BaseSteps + StepsPerByte*int64(inputBytes)}
}

// newUnlimitedBudget is for work on the schema's own text. It never aborts.
func newUnlimitedBudget() *budget { return &budget{nextPoll: math.MaxInt64} }

// spend aborts the validation if the budget is exhausted or the context has ended.
func (b *budget) spend(steps int) {
	b.used += int64(steps)
	if b.used > b.nextPoll {
		b.poll()
	}
}

// spendBytes charges for hashing or comparing text.
func (b *budget) spendBytes(text []byte) { b.spend(1 + len(text)/bytesPerStep) }

func (b *budget) poll() {
	if err := b.ctx.Err(); err != nil {
		abort(err)
	}
	if b.used > b.limit {
		abort(newLimitError("validation exceeds the work limit of %d steps (%d, plus %d per byte of arguments)", b.limit, BaseSteps, StepsPerByte))
	}
	b.nextPoll = min(b.used+pollIntervalSteps, b.limit)
}

type abortSignal struct{ err error }

// abort panics to recoverAbort. A returned failure is unsafe, because "not" and "if" can invert it to a success.
func abort(err error) { panic(abortSignal{err}) }

// recoverAbort must be deferred directly. It stores the error given to abort in target.
func recoverAbort(target *error) {
	switch cause := recover().(type) {
	case nil:
	case abortSignal:
		*target = cause.err
	default:
		panic(cause)
	}
}
