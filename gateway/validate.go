package gateway

import (
	"context"

	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// prepareJob validates the arguments of call within the request's memory budget.
func prepareJob(ctx context.Context, tool *tools.Tool, call Call) (*tools.Job, error) {
	if len(call.RequestErrors) > 0 {
		return nil, call.RequestErrors
	}
	release, err := membudget.ReserveParse(ctx, tool.EstimateCheckBytes(call.Arguments))
	if err != nil {
		return nil, wrapPrepareError(err)
	}
	var jobBytes int64
	defer func() { release(jobBytes) }()
	job, err := tool.PrepareJob(ctx, call.Arguments)
	if err != nil {
		return nil, wrapPrepareError(err)
	}
	jobBytes = tool.EstimateJobBytes(call.Arguments)
	return job, nil
}

// wrapPrepareError converts exhausted memory or a canceled request to an outage. That promises
// an unused payment, which holds because the lookup of the payment's claim follows.
func wrapPrepareError(err error) error {
	switch {
	case hasType[tools.ValidationErrors](err):
		return err
	case hasType[*membudget.TooLargeError](err):
		return &MemoryError{Cause: err}
	}
	return &payment.UnavailableError{Message: err.Error()}
}
