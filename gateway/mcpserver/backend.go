package mcpserver

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/netip"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// GatewayInstructions tell the clients of a gateway's endpoint how to pay.
const GatewayInstructions = `Each tool's description ends with its price in USDC. Pay for a call with x402 in _meta["x402/payment"], ` +
	`or from a prepaid account with an X-API-Key header. A host that can do neither can connect through "tollgate mcp".`

// Caller is what a tool call needs from its HTTP request.
type Caller struct {
	// Context ends when the caller disconnects or cancels the call. The SDK's own context does so only in its newest protocol version.
	Context context.Context
	Header  http.Header
	Address netip.Addr
	// ExpectDelivery is called before a response that holds a paid result is written. The HTTP layer then finishes and closes the charge.
	ExpectDelivery func(*payment.ChargeResult)
}

type callerKey struct{}

// WithCaller returns the context of an HTTP request that a PipelineBackend is to serve.
func WithCaller(caller Caller) context.Context {
	return context.WithValue(caller.Context, callerKey{}, caller)
}

// ErrorResponse is an error as the HTTP API would report it.
type ErrorResponse struct {
	Status int
	Body   any
	// RetryAfterSeconds is 0 if the error has no Retry-After.
	RetryAfterSeconds int
}

// PipelineBackend serves a gateway's catalog through its call pipeline.
type PipelineBackend struct {
	pipeline      *gateway.Pipeline
	protocols     *protocol.Set
	listing       *gateway.CatalogCache[Listing]
	describeError func(error) ErrorResponse
}

// NewPipelineBackend returns a backend for requests whose context comes from WithCaller.
func NewPipelineBackend(pipeline *gateway.Pipeline, protocols *protocol.Set, getCatalog func() *tools.Catalog, describeError func(error) ErrorResponse) *PipelineBackend {
	listing := gateway.NewCatalogCache(getCatalog, func(catalog *tools.Catalog) (Listing, error) { return NewListing(DescribeTools(catalog)) })
	return &PipelineBackend{pipeline: pipeline, protocols: protocols, listing: listing, describeError: describeError}
}

// Listing implements Backend.
func (b *PipelineBackend) Listing(context.Context) (Listing, error) { return b.listing.Get() }

// Call implements Backend.
func (b *PipelineBackend) Call(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
	caller := ctx.Value(callerKey{}).(Caller)
	offered, err := b.protocols.DecodePayment(protocol.Message{IsMCP: true, Header: caller.Header, Meta: call.Meta})
	if err != nil {
		return b.newErrorResult(call.Tool, offered, err)
	}
	response, err := b.pipeline.CallTool(caller.Context, gateway.Call{Tool: call.Tool, Arguments: call.Arguments, Payment: offered.Payment, ClientAddress: caller.Address})
	if err != nil {
		return b.newErrorResult(call.Tool, offered, err)
	}
	charge := response.Charge
	if err := membudget.ReserveResult(caller.Context, EstimateOutputBytes(response.Body)); err != nil {
		// An error result is an HTTP 200 too, so the charge must end as undelivered before it is written.
		if charge != nil {
			b.pipeline.CloseCharge(caller.Context, charge)
		}
		return b.newErrorResult(call.Tool, offered, &gateway.MemoryError{Cause: err})
	}
	if charge != nil {
		caller.ExpectDelivery(charge)
	}
	result, err := b.newRunResult(call.Tool, offered, response)
	if err != nil || charge == nil {
		return result, err
	}
	result.Meta[MetaPaymentID] = charge.Payment.ID
	return result, offered.EncodeReceipt(protocol.Message{IsMCP: true, Meta: result.Meta}, &charge.Payment)
}

func (b *PipelineBackend) newRunResult(tool tools.Name, offered protocol.Payment, response gateway.Response) (*mcp.CallToolResult, error) {
	if err := response.CheckRun(tool); err != nil {
		return b.newErrorResult(tool, offered, err)
	}
	return NewOutputResult(tool, response.ContentType, response.Body), nil
}

func (b *PipelineBackend) newErrorResult(tool tools.Name, offered protocol.Payment, cause error) (result *mcp.CallToolResult, err error) {
	if errors.Is(cause, gateway.ErrUnknownTool) {
		return nil, NewUnknownToolError(tool)
	}
	if required, found := errors.AsType[*gateway.PaymentRequiredError](cause); found {
		result, err = b.newChallengeResult(tool, required)
	} else {
		response := b.describeError(cause)
		result, err = NewErrorResult(response.Status, response.Body)
		if err == nil && response.RetryAfterSeconds > 0 {
			result.Meta[MetaRetryAfter] = response.RetryAfterSeconds
		}
	}
	if err != nil {
		return nil, err
	}
	return result, offered.EncodeErrorReceipt(protocol.Message{IsMCP: true, Meta: result.Meta}, cause)
}

func (b *PipelineBackend) newChallengeResult(tool tools.Name, required *gateway.PaymentRequiredError) (*mcp.CallToolResult, error) {
	message := protocol.Message{IsMCP: true, Meta: mcp.Meta{}}
	if err := b.protocols.EncodeChallenge(&message, protocol.Challenge{PaymentRequiredError: required, URL: getResourceURL(tool)}); err != nil {
		return nil, err
	}
	result, err := NewErrorResult(http.StatusPaymentRequired, message.Body)
	if err != nil {
		return nil, err
	}
	maps.Copy(result.Meta, message.Meta)
	// The challenge has a field for the reason code, but none for its detail.
	result.Content = append(result.Content, &mcp.TextContent{Text: required.Rejection.Detail})
	if required.PaymentState != "" {
		result.Meta[MetaPaymentStatus] = required.PaymentState
	}
	if !required.PaymentID.IsZero() {
		result.Meta[MetaPaymentID] = required.PaymentID
	}
	return result, nil
}
