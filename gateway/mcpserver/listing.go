package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/tools"
)

const pageSize = 1000

// Tool is an entry of GET /v1/tools/list.
type Tool struct {
	Name        tools.Name      `json:"name"`
	Description string          `json:"description"`
	Cost        string          `json:"cost_usdc"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// DescribeTools returns the entry of each tool in catalog.
func DescribeTools(catalog *tools.Catalog) []Tool {
	entries := make([]Tool, 0, len(catalog.All()))
	for _, tool := range catalog.All() {
		entries = append(entries, Tool{Name: tool.Name, Description: describeWithCost(tool), Cost: tool.Cost(), InputSchema: tool.InputSchema})
	}
	return entries
}

// describeWithCost appends the price, because a model selects a tool by its description.
func describeWithCost(tool *tools.Tool) string {
	description := strings.TrimRight(tool.Description, ". \n")
	if description != "" {
		description += ". "
	}
	if tool.Price == 0 {
		return description + "Cost: free"
	}
	return description + "Cost: $" + tool.Cost() + " USDC per call"
}

// Listing is a list of MCP tools, sorted by name.
type Listing []*mcp.Tool

// NewListing gives no tool an outputSchema: the TypeScript SDK would validate a challenge against it, and throw.
func NewListing(entries []Tool) (Listing, error) {
	listing := make(Listing, len(entries))
	for i, entry := range entries {
		schema, err := toObjectSchema(entry.InputSchema)
		if err != nil {
			return nil, fmt.Errorf("the schema of tool %.64q: %w", entry.Name, err)
		}
		listing[i] = &mcp.Tool{Name: string(entry.Name), Description: entry.Description, InputSchema: schema, Meta: mcp.Meta{MetaPrice: entry.Cost}}
	}
	slices.SortFunc(listing, func(a, b *mcp.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return listing, nil
}

// getPage uses a tool name as its cursor, which is valid on every replica and across a reload.
func (l Listing) getPage(params *mcp.ListToolsParams) *mcp.ListToolsResult {
	if params != nil {
		l = l[sort.Search(len(l), func(i int) bool { return l[i].Name > params.Cursor }):]
	}
	page := &mcp.ListToolsResult{Tools: l, CacheScope: "public"}
	if len(l) > pageSize {
		page.Tools, page.NextCursor = l[:pageSize], l[pageSize-1].Name
	}
	return page
}

type schemaFields map[string]json.RawMessage

var (
	objectType     = json.RawMessage(`"object"`)
	booleanSchemas = schemaFields{"true": json.RawMessage(`{}`), "false": json.RawMessage(`{"not":{}}`)}
)

// toObjectSchema rewrites a schema as MCP requires: its type is "object", and each property's schema is an object.
// Otherwise clients reject the whole listing.
func toObjectSchema(schema json.RawMessage) (json.RawMessage, error) {
	var fields, properties schemaFields
	err := json.Unmarshal(schema, &fields)
	if err != nil || fields == nil {
		return nil, fmt.Errorf("%.40q is not a JSON object", schema)
	}
	fields["type"] = objectType
	if json.Unmarshal(fields["properties"], &properties) == nil {
		for name, property := range properties {
			if replacement, ok := booleanSchemas[string(property)]; ok {
				properties[name] = replacement
			}
		}
		if fields["properties"], err = json.Marshal(properties); err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}
