//go:build chaos

package chaos

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// trailEntry is an entry of an agent's trail, as the API returns it.
type trailEntry struct {
	Action       string      `json:"action"`
	Amount       usdc.Amount `json:"amount"`
	BalanceAfter usdc.Amount `json:"balance_after"`
	PaymentID    string      `json:"payment_id"`
}

var signByAction = map[string]usdc.Amount{"deposit": 1, "credit": 1, "consumption": -1, "withdrawal": -1}

// readTrail reads every entry, oldest first. The small page size checks that balances are continuous across pages.
func (a *agent) readTrail() (entries []trailEntry) {
	for query := (url.Values{"limit": {"20"}}); ; {
		var page struct {
			Entries []trailEntry `json:"entries"`
			Next    string       `json:"next_cursor"`
		}
		a.mustDo(a.control.cluster.t.Context(), http.MethodGet, "/v1/audit/trail?"+query.Encode(), nil, &page)
		if entries = append(entries, page.Entries...); page.Next == "" {
			slices.Reverse(entries)
			return entries
		}
		query.Set("cursor", page.Next)
	}
}

func (ic *invariantChecker) checkAgent(a *agent) {
	netDeposits := ic.checkFunding(a)
	balance := a.getBalance(ic.t.Context())
	charges := ic.checkTrail(a.readTrail(), balance)

	var spent, spentByLimitedKey usdc.Amount
	for _, c := range a.calls {
		cost := price * usdc.Amount(ic.checkPrepaidCall(c.call, charges))
		if spent += cost; c.limited {
			spentByLimitedKey += cost
		}
	}
	for id, remaining := range charges {
		if remaining != 0 {
			ic.addViolation(chargeWithoutRun, nil, "payment %s cost an agent %s USDC, and never reached the upstream", id, remaining)
		}
	}
	if spentByLimitedKey > a.budget {
		ic.addViolation(budgetExceeded, nil, "a key spent %s USDC, and its max_spend is %s", spentByLimitedKey, a.budget)
	}
	if balance != netDeposits-spent {
		ic.addViolation(agentBalance, a.deposits[0].call, "the balance is %s USDC, with net deposits of %s on chain and calls that cost %s", balance, netDeposits, spent)
	}
	ic.counters[agentCount]++
}

// checkFunding returns an agent's deposits minus its withdrawals, read from the chain alone.
func (ic *invariantChecker) checkFunding(a *agent) (netDeposits usdc.Amount) {
	var withdrawn usdc.Amount
	for _, d := range a.deposits {
		wallet, b := d.wallet.Address, ic.summarizeCharges(d.call)
		for _, e := range d.exchanges {
			if e.isResult() && !slices.Contains(b.unrefunded, e.nonce) {
				ic.addViolation(wrongResponse, d.call, "a deposit was credited, and has no transfer on chain")
			}
		}
		deposited := ic.charged[wallet]
		var returned usdc.Amount
		for id, transfer := range ic.transfers {
			if id.From == ic.Treasury() && transfer.To == wallet {
				returned += ic.takeTransfer(id.From, wallet, id.Nonce)
				ic.counters[withdrawals]++
			}
		}
		if returned > deposited {
			ic.addViolation(walletOverpaid, d.call, "%s USDC was withdrawn for deposits of %s", returned, deposited)
		}
		ic.charged[wallet] -= returned
		ic.counters[deposits] += len(b.unrefunded)
		netDeposits, withdrawn = netDeposits+deposited-returned, withdrawn+returned
	}
	// The total may exceed the accepted withdrawals if a 202 response was lost.
	if withdrawn < a.acceptedWithdrawals {
		ic.addViolation(withdrawalWithheld, a.deposits[0].call, "%s USDC was transferred for accepted withdrawals of %s", withdrawn, a.acceptedWithdrawals)
	}
	return netDeposits
}

// checkTrail verifies balance_after from zero to balance, and returns each debited payment's cost net of credits.
func (ic *invariantChecker) checkTrail(entries []trailEntry, balance usdc.Amount) map[string]usdc.Amount {
	charges := make(map[string]usdc.Amount)
	var before usdc.Amount
	for _, e := range entries {
		change := signByAction[e.Action] * e.Amount
		if change == 0 || e.BalanceAfter != before+change || e.BalanceAfter < 0 {
			ic.addViolation(trailBroken, nil, "%+v follows a balance of %s", e, before)
		}
		if before = e.BalanceAfter; e.Action == "consumption" || e.Action == "credit" {
			charges[e.PaymentID] -= change
		}
	}
	if before != balance {
		ic.addViolation(trailBroken, nil, "the trail ends at %s USDC, and the balance is %s", before, balance)
	}
	return charges
}

// checkPrepaidCall removes the call's runs from charges, and returns how many of them were charged.
func (ic *invariantChecker) checkPrepaidCall(c *call, charges map[string]usdc.Amount) (charged int) {
	runs, succeeded := ic.upstream.listRuns(c.ID), 0
	allowedRuns := 1
	for _, run := range runs {
		allowedRuns += boolToInt(ic.freedKey[run.paymentID])
	}
	if len(runs) > allowedRuns && !c.kind.stock || len(runs) > len(c.exchanges) {
		ic.addViolation(prepaidRanTwice, c, "%d runs", len(runs))
	}
	for _, run := range runs {
		cost, debited := charges[run.paymentID]
		delete(charges, run.paymentID)
		if !debited || cost != 0 && cost != price {
			ic.addViolation(wrongDebit, c, "%s is on the trail: %t, for %s USDC net", run.paymentID, debited, cost)
		}
		charged, succeeded = charged+boolToInt(cost > 0), succeeded+boolToInt(run.succeeded)
	}
	if charged > succeeded {
		ic.addViolation(chargeWithoutRun, c, "%d charges for %d runs that succeeded", charged, succeeded)
	}
	if charged > 1 && !c.kind.stock {
		ic.addViolation(keyChargedTwice, c, "%d charges", charged)
	}
	ic.checkDelivery(c, charged)
	ic.countStockOutcome(c, charged, nil)
	for _, e := range c.exchanges {
		overBudget := e.status == http.StatusForbidden && e.body.Reason == "budget_exceeded"
		switch {
		case e.isResult():
			if succeeded == 0 || e.body.arguments != c.arguments {
				ic.addViolation(wrongResponse, c, "a result that no run of this call produced: %.200s", e.text)
			}
		case e.promisesRefund():
			if charged > 0 && !c.kind.stock && ic.promisesNoCharge(e) {
				ic.addViolation(refundWithheld, c, "payment %s stayed charged", e.paymentID)
			}
		case overBudget || e.status == http.StatusPaymentRequired:
			// A duplicate with the same idempotency key may succeed once the balance suffices.
			if charged > 0 && !c.kind.keyed && !c.kind.stock {
				ic.addViolation(rejectedButCharged, c, "%d %.200s", e.status, e.text)
			}
			ic.counters[rejectedForBudget] += boolToInt(overBudget)
			ic.counters[rejectedForBalance] += boolToInt(!overBudget)
		case !e.isRetryable():
			ic.addViolation(wrongResponse, c, "%d %.200s", e.status, e.text)
		}
	}
	ic.counters[prepaidCalls]++
	ic.counters[prepaidCharged] += charged
	ic.counters[prepaidCredited] += len(runs) - charged
	ic.counters[prepaidResultAndCredit] += boolToInt(charged == 0 && slices.ContainsFunc(c.exchanges, exchange.isResult))
	return charged
}
