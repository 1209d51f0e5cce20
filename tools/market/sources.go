package market

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// source is the age of a venue's data, or its error.
type source struct {
	Venue      string      `json:"venue"`
	Data       string      `json:"data"`
	AgeSeconds *int        `json:"age_seconds,omitempty"`
	Fault      venue.Fault `json:"error,omitempty"`
	cause      error
}

type sources []source

// partitionResults returns the successful results, and a source for every result.
func partitionResults[T any](dataKind string, results []venue.Result[T]) (readings []venue.Result[T], all sources) {
	for _, result := range results {
		from := source{Venue: result.Venue, Data: dataKind}
		if result.Err == nil {
			readings, from.AgeSeconds = append(readings, result), new(int(result.Age.Seconds()))
		} else {
			from.Fault, from.cause = venue.ExtractFault(result.Err), fmt.Errorf("%s %s: %w", result.Venue, dataKind, result.Err)
		}
		all = append(all, from)
	}
	return readings, all
}

// checkAnyUsable returns nil if any source succeeded. If one venue reports subject as not listed, the caller is at fault:
// otherwise nonexistent symbols could open the breaker whenever another venue is unavailable.
func (s sources) checkAnyUsable(subject string) error {
	if slices.ContainsFunc(s, func(from source) bool { return from.cause == nil }) {
		return nil
	}
	var causes []error
	for _, from := range s {
		causes = append(causes, from.cause)
	}
	cause := errors.Join(causes...)
	if errors.Is(cause, venue.NotListed) {
		message := "no venue that responded lists " + subject
		return &tools.Failure{CallerAtFault: true, Summary: message, UpstreamMessage: message, Cause: cause}
	}
	return &tools.Failure{Summary: "no venue returned usable data", Cause: cause}
}

var errNoVenue = errors.New("all of its data sources are rate limited or unavailable")

func requireAnyReady(ready ...func() bool) func() error {
	return func() error {
		if slices.ContainsFunc(ready, func(isReady func() bool) bool { return isReady() }) {
			return nil
		}
		return errNoVenue
	}
}
