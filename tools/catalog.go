package tools

import (
	"cmp"
	"errors"
	"slices"
)

// Catalog is an immutable set of tools. It is safe for concurrent use.
type Catalog struct {
	byName map[Name]*Tool
	sorted []*Tool
	// filePaths and fileErrors are set by WithFiles.
	filePaths  map[Name]string
	fileErrors []FileError
}

// NewCatalog compiles the definitions. Its error is a *DefinitionError.
func NewCatalog(definitions []Definition) (*Catalog, error) {
	catalog := &Catalog{byName: make(map[Name]*Tool, len(definitions))}
	for _, definition := range definitions {
		if catalog.byName[definition.Name] != nil {
			return nil, &DefinitionError{definition.Name, "name", errors.New("is used by two tools")}
		}
		if definition.PrepareFrom != nil {
			definition.Prepare = definition.PrepareFrom(catalog)
		}
		tool, err := newTool(definition)
		if err != nil {
			return nil, err
		}
		catalog.byName[tool.Name] = tool
		catalog.sorted = append(catalog.sorted, tool)
	}
	slices.SortFunc(catalog.sorted, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	return catalog, nil
}

// Find returns the tool with exactly this name.
func (c *Catalog) Find(name Name) (*Tool, bool) {
	tool, found := c.byName[name]
	return tool, found
}

// All returns the tools sorted by name.
func (c *Catalog) All() []*Tool { return slices.Clone(c.sorted) }

// FindMostExpensive returns the tool with the highest price, or nil if no tool has a price.
func (c *Catalog) FindMostExpensive() *Tool {
	var found *Tool
	for _, tool := range c.sorted {
		if tool.Price > 0 && (found == nil || tool.Price > found.Price) {
			found = tool
		}
	}
	return found
}
