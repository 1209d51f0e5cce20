package protocol

import (
	"sync"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/tools"
)

// toolCache holds the encoded parts of each tool's challenge until the catalog is replaced.
// A key holds nothing that a caller chooses, so the catalog bounds the cache's size.
type toolCache[K comparable, V any] struct {
	entries *gateway.CatalogCache[*sync.Map]
	build   func(K) (V, error)
}

func newToolCache[K comparable, V any](getCatalog func() *tools.Catalog, build func(K) (V, error)) *toolCache[K, V] {
	newMap := func(*tools.Catalog) (*sync.Map, error) { return new(sync.Map), nil }
	return &toolCache[K, V]{entries: gateway.NewCatalogCache(getCatalog, newMap), build: build}
}

func (c *toolCache[K, V]) get(key K) (V, error) {
	entries, _ := c.entries.Get()
	getValue, found := entries.Load(key)
	if !found {
		getValue, _ = entries.LoadOrStore(key, sync.OnceValues(func() (V, error) { return c.build(key) }))
	}
	return getValue.(func() (V, error))()
}
