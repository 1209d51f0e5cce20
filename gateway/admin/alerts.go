package admin

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
)

const (
	lowGasDays = 7
	// transferOverdueAge is far longer than any network's confirmations take.
	transferOverdueAge = 15 * time.Minute
)

// alert is a condition that needs an operator. Page is the path or anchor of its details.
type alert struct {
	Severity audit.Severity `json:"severity"`
	Text     string         `json:"text"`
	Page     string         `json:"page,omitempty"`
}

// buildAlerts returns the most severe first.
func (o *overview) buildAlerts(readinessErr error, queue transferQueue, health []toolHealth, invalidFileCount int) []alert {
	alerts := []alert{}
	addAlert := func(severity audit.Severity, page, format string, args ...any) {
		alerts = append(alerts, alert{severity, fmt.Sprintf(format, args...), page})
	}
	if readinessErr != nil {
		addAlert(audit.SeverityCritical, "", "No payment can be accepted: %v", readinessErr)
	}
	if o.Treasury == nil {
		addAlert(audit.SeverityWarning, "", "The wallets' balances could not be read")
	} else if o.Treasury.Surplus < 0 {
		addAlert(audit.SeverityWarning, "#wallets", "The treasury holds %s USDC less than is owed or in transit", -o.Treasury.Surplus)
	}
	if report := o.Reconciliation; report != nil && report.Count > 0 {
		addAlert(audit.SeverityCritical, "#reconciliation", "Reconciliation found %s between the ledger and the chain", formatCount(report.Count, "difference"))
	}
	overdue := slices.DeleteFunc(slices.Clone(queue.Transfers), func(transfer pendingTransfer) bool {
		return !transfer.IsBlocked && transfer.AgeSeconds < int64(transferOverdueAge/time.Second)
	})
	if len(overdue) > 0 {
		addAlert(audit.SeverityWarning, "/refunds", "%s blocked or overdue in the refund queue, the oldest for %s", formatCount(len(overdue), "transfer"), formatAge(overdue[0].CreatedAt))
	}
	if daysLeft := o.Gas.DaysLeft; daysLeft != nil && daysLeft.LessThan(decimal.NewFromInt(lowGasDays)) {
		addAlert(audit.SeverityWarning, "#wallets", "The gas will run out within %s", formatCount(int(daysLeft.IntPart())+1, "day"))
	}
	var unavailableCount, pausedCount int
	for _, tool := range health {
		if tool.Paused {
			pausedCount++
		} else if tool.Unavailable != "" {
			unavailableCount++
		}
	}
	if unavailableCount > 0 {
		addAlert(audit.SeverityWarning, "/tools", "%s unavailable", formatCount(unavailableCount, "tool"))
	}
	if invalidFileCount > 0 {
		addAlert(audit.SeverityWarning, "/tools", "Errors in %s", formatCount(invalidFileCount, "tool file"))
	}
	if pausedCount > 0 {
		addAlert(audit.SeverityInfo, "/tools", "%s paused by an operator", formatCount(pausedCount, "tool"))
	}
	slices.SortStableFunc(alerts, func(a, b alert) int { return compareSeverity(a.Severity, b.Severity) })
	return alerts
}

var severityOrder = []audit.Severity{audit.SeverityCritical, audit.SeverityWarning, audit.SeverityInfo}

// compareSeverity sorts the most severe first.
func compareSeverity(a, b audit.Severity) int {
	return slices.Index(severityOrder, a) - slices.Index(severityOrder, b)
}
