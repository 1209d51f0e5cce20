// Package parallel runs one I/O-bound function over many items.
package parallel

import (
	"errors"

	"golang.org/x/sync/errgroup"
)

// maxConcurrency covers all the in-flight transactions of one relayer key in one round trip.
const maxConcurrency = 16

// ForEach calls process for every item, maxConcurrency at a time, and joins the errors. An error stops no other call.
func ForEach[T any](items []T, process func(T) error) error {
	var group errgroup.Group
	group.SetLimit(maxConcurrency)
	errs := make([]error, len(items))
	for index, item := range items {
		group.Go(func() error {
			errs[index] = process(item)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}
