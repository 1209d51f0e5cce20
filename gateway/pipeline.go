// Package gateway is the call pipeline. It takes a call from any transport, paid in any scheme,
// through admission, validation and the payment processor to its tool.
package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/metrics"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
)

// Processor charges payments. *payment.Processor implements it.
type Processor interface {
	CheckQuote(scheme payment.SchemeName, quote payment.Quote) error
	NewRequest(ctx context.Context, credential payment.Credential, purchase payment.Purchase) (*payment.ChargeRequest, error)
	Charge(ctx context.Context, request *payment.ChargeRequest, operation payment.Operation) (result *payment.ChargeResult, isNew bool, err error)
	Resume(ctx context.Context, request *payment.ChargeRequest, operation payment.Operation) (*payment.ChargeResult, error)
}

// WalletLimiter limits the rate of each wallet's new payments.
type WalletLimiter interface {
	AllowWallet(ctx context.Context, wallet common.Address) error
	ReleaseWalletToken(ctx context.Context, wallet common.Address)
}

// Metrics records the outcomes of paid calls.
type Metrics interface {
	RecordPaidCall(scheme payment.SchemeName, outcome metrics.Outcome)
	RecordSettlement(duration time.Duration)
}

// Config holds the dependencies of a Pipeline.
type Config struct {
	GetCatalog func() *tools.Catalog
	Admission  *Admission
	Challenger *Challenger
	Processor  Processor
	Limiter    WalletLimiter
	Metrics    Metrics
	Log        *slog.Logger
}

// Pipeline serves tool calls and deposits. It is safe for concurrent use.
type Pipeline struct {
	getCatalog func() *tools.Catalog
	admission  *Admission
	challenger *Challenger
	processor  Processor
	limiter    WalletLimiter
	metrics    Metrics
	log        *slog.Logger

	// overloadLookupCount counts the requests over max_calls whose earlier claim is being looked up or served.
	overloadLookupCount atomic.Int64
}

// NewPipeline returns a Pipeline.
func NewPipeline(config Config) *Pipeline {
	return &Pipeline{
		getCatalog: config.GetCatalog, admission: config.Admission, challenger: config.Challenger,
		processor: config.Processor, limiter: config.Limiter, metrics: config.Metrics, log: config.Log,
	}
}

// Payment is how a request offers to pay, as a protocol has decoded it. The zero value offers nothing.
type Payment struct {
	// Credential is nil if the request has none, or if DecodeErr is set.
	Credential payment.Credential
	DecodeErr  error
	// IsReusable means that Credential pays for any number of calls, as an API key does.
	IsReusable     bool
	IdempotencyKey string
}

// IsPresent reports whether the request has a credential, even a malformed one.
func (p Payment) IsPresent() bool { return p.Credential != nil || p.DecodeErr != nil }

// Call is a transport's request to run a tool.
type Call struct {
	Tool      tools.Name
	Arguments []byte
	// RequestErrors are the errors that the transport found outside Arguments. They count as invalid arguments.
	RequestErrors tools.ValidationErrors
	Payment       Payment
	// ClientAddress is the caller's address, as the trusted proxies report it.
	ClientAddress netip.Addr
	// OpenStream returns the stream to the caller, given the settled payment or nil for a free tool.
	// It is nil if the transport cannot stream.
	OpenStream func(*audit.Payment) tools.Stream
}

// CallTool serves a call. The transport must pass a Response.Charge to CloseCharge once the response has been sent or has failed.
func (p *Pipeline) CallTool(ctx context.Context, call Call) (Response, error) {
	overloadErr := p.admission.acquire()
	if overloadErr == nil {
		defer p.admission.release()
	}
	tool, _ := p.getCatalog().Find(call.Tool)
	rejection := cmp.Or(p.admission.checkTool(tool), overloadErr)
	if tool != nil && tool.Price == 0 {
		if rejection != nil {
			return Response{}, rejection
		}
		return p.callFreeTool(ctx, tool, call)
	}
	quote := NewQuote(tool)
	result, err := p.chargeCall(ctx, tool, quote, call, rejection)
	p.recordPaidCall(call.Payment, result, err)
	if err != nil {
		return Response{}, p.challenger.challengeIfRejected(ctx, tool, quote, err)
	}
	return NewPaidResponse(result), nil
}

func (p *Pipeline) callFreeTool(ctx context.Context, tool *tools.Tool, call Call) (Response, error) {
	job, err := prepareJob(ctx, tool, call)
	if err != nil {
		return Response{}, wrapValidationErrors(err)
	}
	// Nobody can collect the result of a free call, so its run ends with the request.
	run := p.runJob(ctx, call, job, nil, ctx.Done())
	return Response{Result: run.Result, StreamedBytes: run.StreamedBytes, failureMessage: run.FailureMessage}, nil
}

// CloseCharge ends a paid call and logs it. A result that has not been finished counts as not sent.
func (p *Pipeline) CloseCharge(ctx context.Context, result *payment.ChargeResult) {
	result.Close()
	paid := &result.Payment
	p.log.LogAttrs(ctx, slog.LevelInfo, "paid call", slog.String("payment_id", paid.ID.String()), slog.String("tool", paid.Tool),
		slog.String("payer", paid.PayerName()), slog.String("amount", paid.Value.String()), slog.String("status", string(paid.State)))
}
