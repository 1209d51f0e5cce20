package gateway

import (
	"cmp"
	"context"
	"errors"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// maxOverloadLookups keeps the requests over max_calls from starving the admitted ones of database connections.
const maxOverloadLookups = 64

var errNoPayment = &x402.RejectedError{Reason: x402.ReasonPaymentRequired, Detail: "Payment required"}

// chargeCall validates a call of a paid tool and charges its payment. tool is nil if it does not exist.
func (p *Pipeline) chargeCall(ctx context.Context, tool *tools.Tool, quote payment.Quote, call Call, rejection error) (*payment.ChargeResult, error) {
	if rejection == nil {
		rejection = p.checkQuote(call.Payment, quote)
	}
	var job *tools.Job
	if rejection == nil && call.Payment.IsPresent() {
		job, rejection = prepareJob(ctx, tool, call)
	}
	if call.Payment.IsReusable {
		rejection = wrapValidationErrors(rejection)
	}
	purchase := payment.Purchase{
		Quote: quote, Tool: string(call.Tool), Arguments: call.Arguments,
		IdempotencyKey: call.Payment.IdempotencyKey, ClientAddress: ratelimit.GetHostAddress(call.ClientAddress),
	}
	return p.chargePurchase(ctx, call.Payment, purchase, p.newOperation(ctx, tool, call, job), rejection)
}

// ChargeDeposit takes a single-use payment into an agent's account. The account is credited once the payment's state is Delivered.
func (p *Pipeline) ChargeDeposit(ctx context.Context, agent audit.AgentID, amount usdc.Amount, offered Payment) (*audit.Payment, error) {
	purchase := payment.NewDepositPurchase(agent, amount, offered.IdempotencyKey)
	rejection := p.admission.acquire()
	if rejection == nil {
		defer p.admission.release()
		rejection = p.checkQuote(offered, purchase.Quote)
	}
	result, err := p.chargePurchase(ctx, offered, purchase, payment.Operation{ReserveMemory: membudget.ReserveResult}, rejection)
	if err != nil {
		return nil, p.challenger.challengeIfRejected(ctx, nil, purchase.Quote, err)
	}
	return &result.Payment, nil
}

// checkQuote checks the scheme of the request's credential, or without one the schemes that a challenge would offer.
func (p *Pipeline) checkQuote(offered Payment, quote payment.Quote) error {
	if offered.Credential == nil {
		return p.challenger.checkQuote(quote)
	}
	return p.processor.CheckQuote(offered.Credential.Scheme(), quote)
}

// chargePurchase verifies and charges a payment of any scheme. If rejection is set, it only resumes an earlier claim.
func (p *Pipeline) chargePurchase(ctx context.Context, offered Payment, purchase payment.Purchase, operation payment.Operation, rejection error) (*payment.ChargeResult, error) {
	if offered.Credential == nil {
		return nil, cmp.Or(rejection, offered.DecodeErr, error(errNoPayment))
	}
	request, err := p.processor.NewRequest(ctx, offered.Credential, purchase)
	if err != nil {
		return nil, err
	}
	if rejection == nil {
		rejection = request.Validate(ctx)
	}
	wallet, hasWallet := request.Wallet()
	if rejection == nil && hasWallet {
		rejection = WrapLimiterError(p.limiter.AllowWallet(ctx, wallet))
	}
	if rejection != nil {
		return p.resumeOrReject(ctx, request, operation, rejection)
	}
	result, isNew, err := p.processor.Charge(ctx, request, operation)
	if hasWallet && (!isNew || hasType[*payment.ReplayError](err)) {
		p.limiter.ReleaseWalletToken(context.WithoutCancel(ctx), wallet)
	}
	return result, err
}

// resumeOrReject returns the result of an existing claim for request, or rejection if there is none.
// A rejection tells the client that its payment is unused, so the lookup comes first.
func (p *Pipeline) resumeOrReject(ctx context.Context, request *payment.ChargeRequest, operation payment.Operation, rejection error) (*payment.ChargeResult, error) {
	if errors.Is(rejection, errOverloaded) {
		defer p.overloadLookupCount.Add(-1)
		if p.overloadLookupCount.Add(1) > maxOverloadLookups {
			return nil, errOverloaded.WithClaimUnknown()
		}
	}
	result, err := p.processor.Resume(ctx, request, operation)
	if errors.Is(err, payment.ErrNoClaim) {
		return nil, rejection
	}
	return result, err
}
