// Package mcpproxy implements `tollgate mcp`: an MCP server that forwards calls to a gateway and pays for them,
// for hosts without x402 support.
package mcpproxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/tools"
)

// Config holds the gateway's URL, the wallet and the spending limits.
type Config struct {
	// URL is the gateway's base URL, with or without /mcp.
	URL              string
	Signer           client.Signer
	Budget, MaxPrice usdc.Amount
	// RPCURLs are optional trusted nodes. With them, a payment that is refunded or expires unused returns to the budget.
	RPCURLs []string
	// Transport sends the requests to the gateway. The default is http.DefaultTransport.
	Transport http.RoundTripper
	Log       *slog.Logger
}

type proxy struct {
	gateway        *url.URL
	payer          *client.Transport
	log            *slog.Logger
	catalog        catalog
	unusedPayments unusedPayments
	calls          *callTracker
	refunds        *refundVerifier
}

// New returns the MCP server. It does not contact the gateway until the host sends a request.
func New(config Config) (*mcp.Server, error) {
	gateway, err := url.Parse(config.URL)
	if err != nil || gateway.Scheme != "http" && gateway.Scheme != "https" || gateway.Host == "" {
		return nil, errors.New("the gateway's URL must start with http:// or https:// and name a host")
	}
	gateway.Path = strings.TrimSuffix(strings.TrimRight(gateway.Path, "/"), "/mcp") + "/"
	budget := client.NewBudget(config.Budget)
	p := &proxy{
		gateway: gateway, log: config.Log, payer: &client.Transport{Signer: config.Signer, MaxPrice: config.MaxPrice, Budget: budget, Base: cmp.Or(config.Transport, http.DefaultTransport)},
		calls: newCallTracker(), refunds: newRefundVerifier(config.RPCURLs, budget, config.Log),
	}
	server := mcpserver.NewServer(p, fmt.Sprintf("These tools cost money, which is paid for you: at most %s USDC a call and %s USDC in all. "+
		"Each tool's description ends with its price, and each result says how much is left.", config.MaxPrice, config.Budget), config.Log)
	server.AddReceivingMiddleware(p.calls.observeCancellations)
	return server, nil
}

// spending is the effect of one call on the budget.
type spending struct {
	// Cost is the price of a call that was paid for, or may have been.
	Cost usdc.Amount `json:"cost"`
	// Refunded is a payment that the gateway reports as refunded. It counts against the budget until a node confirms the refund.
	Refunded usdc.Amount `json:"refunded,omitzero"`
	// Voided is a payment that the gateway reports as never settled. It counts against the budget until a node confirms that it expired unused.
	Voided usdc.Amount `json:"voided,omitzero"`
	// Held is a payment that the gateway rejected unused. It counts against the budget, and pays for the tool's next call.
	Held usdc.Amount `json:"held,omitzero"`
	Left usdc.Amount `json:"left"`
}

func (p *proxy) getSpending(outcome paidCall) spending {
	spent := spending{Left: p.payer.Budget.Left()}
	switch {
	case outcome.payment == nil:
	case outcome.isPaymentUnused():
		spent.Held = outcome.payment.Amount
	case outcome.voided:
		spent.Voided = outcome.payment.Amount
	case outcome.refunded:
		spent.Refunded = outcome.payment.Amount
	default:
		spent.Cost = outcome.payment.Amount
	}
	return spent
}

func (s spending) String() string {
	text := fmt.Sprintf("Cost: %s USDC. Budget left: %s USDC.", s.Cost, s.Left)
	if s.Refunded > 0 {
		text += fmt.Sprintf(" The payment of %s USDC is refunded to the wallet.", s.Refunded)
	}
	if s.Voided > 0 {
		text += fmt.Sprintf(" The payment of %s USDC was not settled.", s.Voided)
	}
	if s.Held > 0 {
		text += fmt.Sprintf(" Another %s USDC is held for the next call of this tool.", s.Held)
	}
	return text
}

// payOrReuseResult pays for call, unless an identical call has a paid result that the host did not receive.
func (p *proxy) payOrReuseResult(ctx context.Context, call mcpserver.Call) (outcome paidCall, err error) {
	record, inherited := p.calls.begin(ctx, call)
	defer func() { p.calls.finish(ctx, record, outcome) }()
	if inherited.isPaidResult() {
		inherited.replayed = true
		return inherited, nil
	}
	if err := p.validateCall(ctx, call); err != nil {
		return outcome, err
	}
	p.refunds.releaseVerified(ctx)
	outcome, err = p.payForCall(ctx, call, inherited.interrupted)
	p.refunds.recordOutcome(outcome)
	return outcome, err
}

func (p *proxy) Call(ctx context.Context, call mcpserver.Call) (*mcp.CallToolResult, error) {
	outcome, err := p.payOrReuseResult(ctx, call)
	if errors.Is(err, errUnknownTool) {
		return nil, mcpserver.NewUnknownToolError(call.Tool)
	}
	spent := p.getSpending(outcome)
	p.log.Info("call", "tool", call.Tool, "status", outcome.status, "cost", spent.Cost, "refunded", spent.Refunded, "voided", spent.Voided,
		"held", spent.Held, "left", spent.Left, "replayed", outcome.replayed, "payment_id", outcome.receipt.PaymentID, "error", err)

	result, err := buildToolResult(call.Tool, outcome, err)
	if err != nil {
		return nil, err
	}
	// Some hosts show a model only the structured content when there is any, and the cost would be lost.
	result.StructuredContent = nil
	summary := spent.String()
	if outcome.replayed {
		summary += " This is the result of the identical call that was cancelled, which is charged only once."
	} else if outcome.interrupted {
		summary += " Repeat the same call to get its result without paying again."
	}
	result.Content = append(result.Content, &mcp.TextContent{Text: summary})
	result.Meta[mcpserver.MetaSpending] = spent
	if outcome.receipt.Success {
		result.Meta[mcpserver.MetaReceipt], result.Meta[mcpserver.MetaPaymentID] = outcome.receipt.Receipt, outcome.receipt.PaymentID
	}
	return result, nil
}

func buildToolResult(tool tools.Name, outcome paidCall, err error) (*mcp.CallToolResult, error) {
	if validationErrors, ok := errors.AsType[tools.ValidationErrors](err); ok {
		return mcpserver.NewErrorResult(http.StatusUnprocessableEntity, errorBody{Detail: validationErrors})
	}
	switch {
	case err != nil:
		result := &mcp.CallToolResult{Meta: mcp.Meta{}}
		result.SetError(err)
		return result, nil
	case outcome.status == http.StatusOK:
		return mcpserver.NewOutputResult(tool, outcome.contentType, outcome.body), nil
	case outcome.status == http.StatusPaymentRequired:
		// The host cannot pay the new challenge, so only the reason is forwarded.
		return mcpserver.NewErrorResult(outcome.status, outcome.parseErrorBody())
	case json.Valid(outcome.body):
		return mcpserver.NewErrorResult(outcome.status, json.RawMessage(outcome.body))
	default:
		return mcpserver.NewErrorResult(outcome.status, errorBody{Detail: fmt.Sprintf("The gateway responded with %d %s", outcome.status, http.StatusText(outcome.status))})
	}
}
