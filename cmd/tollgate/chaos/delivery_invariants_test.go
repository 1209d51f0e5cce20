//go:build chaos

package chaos

import (
	"slices"
	"sync"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// commitDelay is the maximum time that a healthy replica takes from writing a result to committing its delivery.
const commitDelay = 5 * time.Second

// outage is a period in which a replica was killed or suspended, or in which Postgres was down.
type outage struct {
	// replica is nil for Postgres.
	replica    *replica
	start, end time.Time
}

type outageLog struct {
	mutex   sync.Mutex
	outages []outage
}

// recordOutage starts an outage, and returns the function that ends it.
func (l *outageLog) recordOutage(r *replica) (end func()) {
	start := time.Now()
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.outages = append(l.outages, outage{replica: r, start: start, end: time.Now()})
	}
}

// explainsLostCommit reports whether the replica was killed or suspended before it could commit the delivery of e. A Postgres
// outage alone does not lose the commit, but postpones it.
func (l *outageLog) explainsLostCommit(e exchange) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	committedBy := e.endedAt.Add(commitDelay)
	for _, o := range l.outages {
		if o.replica == nil && o.start.Before(committedBy) && o.end.Add(commitDelay).After(committedBy) {
			committedBy = o.end.Add(commitDelay)
		}
	}
	return slices.ContainsFunc(l.outages, func(o outage) bool {
		return o.replica == e.replica && o.start.Before(committedBy) && o.end.After(e.sentAt)
	})
}

// checkDelivery compares the number of a call's charges with the results that replicas wrote for it.
func (ic *invariantChecker) checkDelivery(c *call, chargeCount int) {
	runs := ic.upstream.listRuns(c.ID)
	written, chargeable := make(map[string][]exchange), make(map[string]bool)
	for _, e := range c.exchanges {
		ic.counters[stockTimeouts] += boolToInt(!e.disconnectedAt.IsZero())
		if !e.isResult() {
			continue
		}
		written[e.paymentID] = append(written[e.paymentID], e)
		// A result that races with a disconnect may be charged. One whose run started after the disconnect may not.
		afterDisconnect := !e.disconnectedAt.IsZero() && slices.ContainsFunc(runs, func(r run) bool {
			return r.paymentID == e.paymentID && r.startedAt.After(e.disconnectedAt)
		})
		chargeable[e.paymentID] = chargeable[e.paymentID] || !afterDisconnect
	}
	resultCount := 0
	for _, isChargeable := range chargeable {
		resultCount += boolToInt(isChargeable)
	}
	switch {
	case chargeCount <= resultCount || slices.ContainsFunc(c.exchanges, func(e exchange) bool { return e.unobserved }):
	case resultCount == 0:
		ic.addViolation(chargedWithoutResponse, c, "%d charges, and no result was written to a connected caller", chargeCount)
	default:
		ic.addViolation(resultChargedTwice, c, "%d charges for %d results", chargeCount, resultCount)
	}
	if len(written) > chargeCount {
		ic.checkUnchargedResults(c, written)
	}
}

// countStockOutcome counts how a stock caller's single run ended. chargedNonces are the payments that stayed charged on chain.
func (ic *invariantChecker) countStockOutcome(c *call, chargeCount int, chargedNonces []usdc.Nonce) {
	runs := ic.upstream.listRuns(c.ID)
	if !c.kind.stock || len(runs) != 1 {
		return
	}
	ic.counters[stockCollected] += boolToInt(chargeCount == 1 && slices.ContainsFunc(c.exchanges, func(e exchange) bool {
		return e.isResult() && (e.sentAt.After(runs[0].startedAt) || len(chargedNonces) == 1 && e.nonce != chargedNonces[0])
	}))
	ic.counters[stockRefunded] += boolToInt(chargeCount == 0 && runs[0].succeeded)
}

// checkUnchargedResults requires a crash to explain each written result whose payment was refunded.
func (ic *invariantChecker) checkUnchargedResults(c *call, written map[string][]exchange) {
	for paymentID, responses := range written {
		// A result without a valid id is reported as wrongResponse, and one whose payment a reorg removed is `reversed`.
		id, err := audit.ParsePaymentID(paymentID)
		if err != nil || ic.getPaymentState(ic.replicas[0], id) != audit.Refunded {
			continue
		}
		for _, e := range responses {
			if !ic.explainsLostCommit(e) {
				ic.addViolation(resultRefunded, c, "the result of %s was written at %s, and its replica was neither killed nor suspended", paymentID, e.endedAt.Format(time.StampMilli))
			}
		}
	}
}
