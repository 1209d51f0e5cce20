package gateway

import (
	"errors"

	"github.com/tollgate/tollgate/gateway/metrics"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// recordPaidCall ignores a request without a credential, which only asks for the price.
func (p *Pipeline) recordPaidCall(offered Payment, result *payment.ChargeResult, err error) {
	if !offered.IsPresent() {
		return
	}
	var scheme payment.SchemeName
	if offered.Credential != nil {
		scheme = offered.Credential.Scheme()
	}
	p.metrics.RecordPaidCall(scheme, classifyOutcome(result, err))
}

func classifyOutcome(result *payment.ChargeResult, err error) metrics.Outcome {
	switch rejection, isRejected := errors.AsType[*x402.RejectedError](err); {
	case err == nil && result.Result.Failed:
		return metrics.ToolFailed
	case err == nil:
		return metrics.Delivered
	case isRejected:
		return metrics.Outcome(rejection.Reason)
	case hasType[*payment.ReplayError](err):
		return metrics.Outcome(x402.Replay)
	case hasType[*payment.InsufficientBalanceError](err):
		return metrics.Outcome(x402.InsufficientFunds)
	case hasType[tools.ValidationErrors](err), hasType[*BadArgumentsError](err):
		return metrics.InvalidArguments
	case hasType[*payment.PendingError](err):
		return metrics.Pending
	case hasType[*payment.UnavailableError](err):
		return metrics.Unavailable
	}
	return metrics.Refused
}
