package venue

import (
	"errors"
	"fmt"
)

// Fault is the category of a venue's error. Its text is safe to show to callers.
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults.
const (
	NotListed   Fault = "not listed"
	Blocked     Fault = "refuses this host"
	RateLimited Fault = "rate limited"
	OverBudget  Fault = "request budget spent"
	Unreachable Fault = "unreachable"
	TimedOut    Fault = "too slow"
	Unusable    Fault = "no usable data"
)

// ExtractFault returns the Fault in err, without the detail for the operator's log.
func ExtractFault(err error) Fault {
	if fault, ok := errors.AsType[Fault](err); ok {
		return fault
	}
	return Unusable
}

func (f Fault) wrapDetail(detail any) error { return fmt.Errorf("%w: %.200s", f, fmt.Sprint(detail)) }

// convertErrorCode converts a venue's error code. An unknown code may be specific to one request, so it starts no backoff.
func convertErrorCode[C comparable](faults map[C]Fault, code C) error {
	fault, known := faults[code]
	if !known {
		fault = Unusable
	}
	return fault.wrapDetail(fmt.Sprint("code ", code))
}
