// Package mcpserver is the MCP transport: the server, listing and results that a gateway and the MCP proxy share,
// and the backend that connects a gateway's server to its call pipeline.
package mcpserver

import (
	"context"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/tools"
)

// Keys of _meta.
const (
	MetaPayment        = protocol.MetaPayment
	MetaReceipt        = protocol.MetaReceipt
	MetaIdempotencyKey = protocol.MetaIdempotencyKey
	MetaPrice          = "tollgate/cost-usdc"
	MetaStatus         = "tollgate/status"
	MetaRetryAfter     = "tollgate/retry-after"
	MetaPaymentID      = "tollgate/payment-id"
	MetaPaymentStatus  = "tollgate/payment-status"
	MetaSpending       = "tollgate/spending"
)

// Call is a tools/call. Arguments are the caller's own bytes, or nil if there are none.
type Call struct {
	Tool      tools.Name
	Arguments []byte
	Meta      mcp.Meta
	RequestID jsonrpc.ID
}

// Backend is a set of tools that may change at any time.
type Backend interface {
	Listing(ctx context.Context) (Listing, error)
	Call(ctx context.Context, call Call) (*mcp.CallToolResult, error)
}

// NewUnknownToolError returns the JSON-RPC error for a name that is not listed.
func NewUnknownToolError(name tools.Name) error {
	const maxNameBytes = 64
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Unknown tool: " + string(name[:min(len(name), maxNameBytes)])}
}

// The SDK has one registered tool, and every call is routed to it. So a new catalog needs no new server,
// and a payment for a tool that has since been removed still reaches the backend.
const dispatchToolName = "call"

type callKey struct{}

// NewServer returns a server for the backend's tools.
func NewServer(backend Backend, instructions string, log *slog.Logger) *mcp.Server {
	build, _ := debug.ReadBuildInfo()
	server := mcp.NewServer(&mcp.Implementation{Name: "tollgate", Version: build.Main.Version}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(&mcp.Tool{Name: dispatchToolName, InputSchema: schemaFields{"type": objectType}},
		func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			call := ctx.Value(callKey{}).(Call)
			call.RequestID = request.ID
			return backend.Call(ctx, call)
		})
	server.AddReceivingMiddleware(recoverPanics(log), routeRequests(backend))
	return server
}

func routeRequests(backend Backend) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			switch params := request.GetParams().(type) {
			case *mcp.ListToolsParams:
				listing, err := backend.Listing(ctx)
				if err != nil {
					return nil, err
				}
				return listing.getPage(params), nil
			case *mcp.CallToolParamsRaw:
				call := Call{Tool: tools.Name(params.Name), Meta: params.Meta}
				if string(params.Arguments) != "null" {
					call.Arguments = params.Arguments
				}
				ctx, params.Name = context.WithValue(ctx, callKey{}, call), dispatchToolName
			case *mcp.SubscriptionsListenParams:
				// The server sends no notifications, and an open request would delay a shutdown.
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "This server sends no notifications"}
			}
			return next(ctx, method, request)
		}
	}
}

// recoverPanics is needed because the SDK runs handlers on goroutines of its own, where a panic ends the process.
func recoverPanics(log *slog.Logger) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			defer func() {
				if cause := recover(); cause != nil {
					log.Error("an MCP request panicked", "panic", cause, "stack", string(debug.Stack()))
					result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "Internal Server Error"}
				}
			}()
			return next(ctx, method, request)
		}
	}
}
