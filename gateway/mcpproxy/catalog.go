package mcpproxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/tools"
)

// listingTimeout is shorter than the hosts' 60-second timeout, so that the host receives the cause of a failure.
const listingTimeout = 30 * time.Second

var errUnknownTool = errors.New("unknown tool")

// catalog holds each tool's schema, as the gateway last listed it.
type catalog = atomic.Pointer[map[tools.Name]json.RawMessage]

func (p *proxy) Listing(ctx context.Context) (mcpserver.Listing, error) {
	entries, err := p.refreshCatalog(ctx)
	if err != nil {
		return nil, err
	}
	return mcpserver.NewListing(entries)
}

func (p *proxy) refreshCatalog(ctx context.Context) ([]mcpserver.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.gateway.JoinPath("v1/tools/list").String(), nil)
	if err != nil {
		return nil, err
	}
	// Base bypasses payment: the tool list is never paid for.
	response, err := p.payer.Base.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("list the gateway's tools: %w", err)
	}
	defer response.Body.Close()
	body, err := readResponseBody(response.Body)
	if err != nil {
		return nil, fmt.Errorf("list the gateway's tools: %w", err)
	}
	var listed struct {
		Tools []mcpserver.Tool `json:"tools"`
	}
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &listed) != nil || listed.Tools == nil {
		return nil, fmt.Errorf("GET /v1/tools/list on %s returned status %d and no list of tools", p.gateway.Host, response.StatusCode)
	}
	schemas := make(map[tools.Name]json.RawMessage, len(listed.Tools))
	for _, tool := range listed.Tools {
		schemas[tool.Name] = tool.InputSchema
	}
	p.catalog.Store(&schemas)
	return listed.Tools, nil
}

// validateCall rejects invalid arguments before signing, because the gateway validates them only after it has a signature.
// It refreshes the catalog before it rejects a call, since the tool may be new or changed.
func (p *proxy) validateCall(ctx context.Context, call mcpserver.Call) error {
	if p.catalog.Load() != nil && p.validateAgainstCache(call) == nil {
		return nil
	}
	if _, err := p.refreshCatalog(ctx); err != nil {
		return err
	}
	return p.validateAgainstCache(call)
}

func (p *proxy) validateAgainstCache(call mcpserver.Call) error {
	schema, listed := (*p.catalog.Load())[call.Tool]
	if !listed {
		return errUnknownTool
	}
	// NewCatalog also rejects a name that is not a single URL path segment.
	compiled, err := tools.NewCatalog([]tools.Definition{{
		Name: call.Tool, InputSchema: schema, Prepare: func(json.RawMessage) (tools.Run, error) { return nil, nil },
	}})
	if err != nil {
		return fmt.Errorf("invalid tool in the gateway's listing: %w", err)
	}
	_, err = compiled.All()[0].PrepareJob(context.Background(), call.Arguments)
	return err
}
