package gateway

import (
	"sync"

	"github.com/tollgate/tollgate/tools"
)

// CatalogCache holds a value that is built once for each catalog, on first use. It is safe for concurrent use.
type CatalogCache[T any] struct {
	getCatalog func() *tools.Catalog
	build      func(*tools.Catalog) (T, error)

	mutex    sync.Mutex
	catalog  *tools.Catalog
	getValue func() (T, error)
}

// NewCatalogCache returns an empty cache.
func NewCatalogCache[T any](getCatalog func() *tools.Catalog, build func(*tools.Catalog) (T, error)) *CatalogCache[T] {
	return &CatalogCache[T]{getCatalog: getCatalog, build: build}
}

// Get returns the value for the current catalog.
func (c *CatalogCache[T]) Get() (T, error) {
	c.mutex.Lock()
	if catalog := c.getCatalog(); c.catalog != catalog {
		c.catalog, c.getValue = catalog, sync.OnceValues(func() (T, error) { return c.build(catalog) })
	}
	getValue := c.getValue
	c.mutex.Unlock()
	return getValue()
}
