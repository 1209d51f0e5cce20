//go:build chaos

package chaos

import (
	"slices"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/tools"
)

// checkPaymentFlow checks the order of settlement, run and response. checkCall limits each authorization to one run in both flows.
func (ic *invariantChecker) checkPaymentFlow(c *call, charges chargeSummary) {
	ic.checkResultsFollowSettlement(c)
	runs, charged := ic.upstream.listRuns(c.ID), len(charges.unrefunded) > 0
	unpaidRun := len(runs) > 0 && charges.included == 0
	if c.flow == tools.FlowUpfront {
		ic.counters[upfrontCharged] += boolToInt(charged)
		ic.counters[upfrontUnpaid] += boolToInt(unpaidRun)
		return
	}
	ic.counters[authorizationCharged] += boolToInt(charged)
	// A run whose payment never settles is the operator's risk in this flow, and no violation.
	ic.counters[authorizationUnsettled] += boolToInt(unpaidRun && !c.Fails)
	ic.counters[authorizationVoided] += boolToInt(unpaidRun && c.Fails)
	if c.Fails {
		ic.checkFailedCallIsVoided(c, runs)
	}
	if len(c.nonces) == 1 && charges.included > 0 && slices.ContainsFunc(c.exchanges, exchange.reportsVoided) {
		ic.addViolation(voidedButSettled, c, "payment %s", c.nonces[0])
	}
}

// checkResultsFollowSettlement requires, at the time of each result, one included payment for each distinct result so far.
func (ic *invariantChecker) checkResultsFollowSettlement(c *call) {
	paymentIDs := make(map[string]bool)
	for _, e := range slices.SortedFunc(slices.Values(c.exchanges), func(a, b exchange) int { return a.endedAt.Compare(b.endedAt) }) {
		if !e.isResult() {
			continue
		}
		paymentIDs[e.paymentID] = true
		if included := c.countPaymentsIncludedBefore(e.endedAt); included < len(paymentIDs) {
			ic.addViolation(resultBeforeSettlement, c, "%d results and %d included payments at %s", len(paymentIDs), included, e.endedAt.Format(time.StampMilli))
		}
	}
}

// checkFailedCallIsVoided takes a call in the authorization flow whose every run fails.
func (ic *invariantChecker) checkFailedCallIsVoided(c *call, runs []run) {
	if included := c.countPaymentsIncludedBefore(time.Now()); included > 0 {
		ic.addViolation(failedCallSettled, c, "%d included payments", included)
	}
	for _, run := range runs {
		id, err := audit.ParsePaymentID(run.paymentID)
		if err != nil {
			ic.addViolation(failedCallNotVoided, c, "a run has the invalid payment id %q", run.paymentID)
		} else if state := ic.getPaymentState(ic.replicas[0], id); state != audit.Voided {
			ic.addViolation(failedCallNotVoided, c, "payment %s has status %q", id, state)
		}
	}
}
