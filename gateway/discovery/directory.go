// Package discovery describes a catalog to programs: in OpenAPI, llms.txt and x402's own listings.
// Nothing that it caches holds the gateway's URL, which can differ from one request to the next.
package discovery

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// Gateway is what the documents describe besides the catalog.
type Gateway struct {
	// Network is the chain's name.
	Network string
	// DescribeTerms returns the resource and the accepts of the challenge for tool at url, without a memo.
	DescribeTerms func(tool *tools.Tool, url string) (x402.Resource, []x402.PaymentRequirements)
	// Errors are the errors of a paid call.
	Errors []CallError
}

// CallError is one error response of a paid call.
type CallError struct {
	Status      int
	When, Retry string
}

// Directory describes one catalog. It is safe for concurrent use.
type Directory struct {
	gateway    Gateway
	tools      []*tools.Tool
	paid       []paidTool
	updatedAt  time.Time
	getOpenAPI func() ([]byte, error)
}

type paidTool struct {
	*tools.Tool
	getBazaarVariants func() ([]json.RawMessage, error)
}

// New returns a Directory that builds its costly parts on first use.
func New(catalog *tools.Catalog, gateway Gateway) *Directory {
	d := &Directory{gateway: gateway, tools: catalog.All(), updatedAt: time.Now().UTC().Truncate(time.Second)}
	d.getOpenAPI = sync.OnceValues(d.encodeOpenAPI)
	for _, tool := range d.tools {
		if tool.Price > 0 {
			d.paid = append(d.paid, paidTool{tool, sync.OnceValues(func() ([]json.RawMessage, error) { return BuildBazaarVariants(tool, ByPath) })})
		}
	}
	return d
}

// GetCallPath returns the path that calls a tool. A tool's name needs no escaping.
func GetCallPath(name tools.Name) string { return "/tools/" + string(name) + "/call" }

// Manifest is /.well-known/x402.
type Manifest struct {
	Version   int      `json:"version"`
	Resources []string `json:"resources"`
}

// BuildManifest lists only the paid tools, since directories expect a 402 from each URL.
func (d *Directory) BuildManifest(baseURL string) Manifest {
	manifest := Manifest{Version: 1, Resources: make([]string, len(d.paid))}
	for i, tool := range d.paid {
		manifest.Resources[i] = baseURL + GetCallPath(tool.Name)
	}
	return manifest
}

// Sizes of a page of resources.
const (
	DefaultLimit = 20
	MaxLimit     = 100
)

const typeHTTP = "http"

// Query selects a page of resources. An empty Type matches every type.
type Query struct {
	Type          string
	Limit, Offset int
}

// Resources is a page of /discovery/resources.
type Resources struct {
	Version    x402.Version `json:"x402Version"`
	Items      []Resource   `json:"items"`
	Pagination struct {
		Limit  int `json:"limit"`
		Offset int `json:"offset"`
		Total  int `json:"total"`
	} `json:"pagination"`
}

// Resource is one paid tool.
type Resource struct {
	URL         string                     `json:"resource"`
	Type        string                     `json:"type"`
	Version     x402.Version               `json:"x402Version"`
	Accepts     []x402.PaymentRequirements `json:"accepts"`
	LastUpdated time.Time                  `json:"lastUpdated"`
	Description string                     `json:"description"`
	MimeType    string                     `json:"mimeType"`
	Extensions  x402.Extensions            `json:"extensions"`
	Metadata    struct {
		Name  tools.Name  `json:"name"`
		Price usdc.Amount `json:"cost_usdc"`
	} `json:"metadata"`
}

// ListResources returns a page of the paid tools, sorted by name.
func (d *Directory) ListResources(baseURL string, query Query) (Resources, error) {
	matching := d.paid
	if query.Type != "" && query.Type != typeHTTP {
		matching = nil
	}
	page := Resources{Version: x402.V2, Items: []Resource{}}
	page.Pagination.Limit, page.Pagination.Offset, page.Pagination.Total = query.Limit, query.Offset, len(matching)
	matching = matching[min(query.Offset, len(matching)):]
	for _, tool := range matching[:min(query.Limit, len(matching))] {
		variants, err := tool.getBazaarVariants()
		if err != nil {
			return Resources{}, err
		}
		resource, accepts := d.gateway.DescribeTerms(tool.Tool, baseURL+GetCallPath(tool.Name))
		item := Resource{
			URL: resource.URL, Type: typeHTTP, Version: x402.V2, Accepts: accepts, LastUpdated: d.updatedAt,
			Description: resource.Description, MimeType: resource.MimeType, Extensions: x402.Extensions{Bazaar: variants[0]},
		}
		item.Metadata.Name, item.Metadata.Price = tool.Name, tool.Price
		page.Items = append(page.Items, item)
	}
	return page, nil
}
