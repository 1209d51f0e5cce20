package membudget

import "fmt"

// ExhaustedError reports input that does not fit in the remaining capacity. A retry may succeed.
type ExhaustedError struct {
	// AddressShare is set if the client's address has used its share while the replica has capacity.
	AddressShare bool
	Capacity     int64
}

func (e *ExhaustedError) Error() string {
	if e.AddressShare {
		return fmt.Sprintf("this address has used its share of max_buffered_bytes (%d)", e.Capacity)
	}
	return fmt.Sprintf("concurrent requests have exhausted max_buffered_bytes (%d)", e.Capacity)
}

// TooLargeError reports input whose parsed form would not fit in an empty budget.
type TooLargeError struct{ Size, Limit, Capacity int64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("parsing the body would take %d bytes, and max_buffered_bytes (%d) allows one request %d", e.Size, e.Capacity, e.Limit)
}
