package storefront

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tollgate/tollgate/tools"
)

const (
	// MaxQuery is the maximum length of a search query, in characters.
	MaxQuery = 200
	pageSize = 24
	// summaryLength truncates a description, and exceeds what a card displays.
	summaryLength = 300
)

// Index is the search index of one catalog.
type Index []entry

// entry holds a tool's searchable text in lower case.
type entry struct {
	tool       *tools.Tool
	name, text string
}

// NewIndex builds the search index of catalog.
func NewIndex(catalog *tools.Catalog) Index {
	var index Index
	for _, tool := range catalog.All() {
		name := strings.ToLower(string(tool.Name))
		index = append(index, entry{tool, name, name + " " + strings.ToLower(tool.Description)})
	}
	return index
}

// search returns the tools that contain every word of query. Tools that match by name come first.
func (index Index) search(query string) []*tools.Tool {
	words := strings.Fields(strings.ToLower(query))
	containsAll := func(text string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	var nameMatches, descriptionMatches []*tools.Tool
	for _, entry := range index {
		if containsAll(entry.name) {
			nameMatches = append(nameMatches, entry.tool)
		} else if containsAll(entry.text) {
			descriptionMatches = append(descriptionMatches, entry.tool)
		}
	}
	return append(nameMatches, descriptionMatches...)
}

// Page renders the tools that match query. page starts at 1, and is clamped to the last page.
func (index Index) Page(site Site, query string, page int) ([]byte, error) {
	found := index.search(query)
	last := max(1, (len(found)+pageSize-1)/pageSize)
	page = min(page, last)
	pageURL := func(page int) string {
		if page < 1 || page > last {
			return ""
		}
		parameters := url.Values{"page": {strconv.Itoa(page)}}
		if query != "" {
			parameters.Set("q", query)
		}
		return site.Root() + "/?" + parameters.Encode()
	}
	return renderTemplate("index.html", struct {
		Site
		Query, Previous, Next                      string
		Tools                                      []*tools.Tool
		Found, Page, Last, MaxQuery, SummaryLength int
	}{site, query, pageURL(page - 1), pageURL(page + 1), found[(page-1)*pageSize : min(page*pageSize, len(found))], len(found), page, last, MaxQuery, summaryLength})
}
