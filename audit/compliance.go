package audit

import (
	"slices"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Thresholds are the parameters of the compliance rules.
type Thresholds struct {
	// CallsPerHour is the maximum number of calls in any 60 minutes.
	CallsPerHour int64
	// A clock hour is a spike if it costs at least SpikeMinimum, and more than SpikeFactor times the account's median hourly spending.
	SpikeFactor  int64
	SpikeMinimum usdc.Amount
	// A clock hour with at least RefundMinCalls calls may have up to RefundPercent refunds per 100 calls.
	RefundPercent, RefundMinCalls int64
}

// DefaultThresholds returns the thresholds of a deployment that configures none.
func DefaultThresholds() Thresholds {
	return Thresholds{CallsPerHour: 1000, SpikeFactor: 10, SpikeMinimum: 1_000_000, RefundPercent: 20, RefundMinCalls: 20}
}

// Severity is the importance of a flag.
type Severity string

// The severities.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityCritical Severity = "critical"
)

// Flag is one uninterrupted violation of a rule by an account.
type Flag struct {
	Severity    Severity  `json:"severity"`
	Description string    `json:"description"`
	At          time.Time `json:"timestamp"`
}

// Compliance is the totals and flags of a period, newest flag first.
type Compliance struct {
	Totals
	Flags []Flag `json:"flags"`
}

// IsClean reports whether no flag is above info.
func (c Compliance) IsClean() bool {
	return !slices.ContainsFunc(c.Flags, func(f Flag) bool { return f.Severity != SeverityInfo })
}
