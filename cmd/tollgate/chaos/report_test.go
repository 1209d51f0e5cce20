//go:build chaos

package chaos

import (
	"fmt"
	"io"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// rule is an invariant. Its name and text describe the violation.
type rule string

const (
	chargeWithoutRun   rule = "a payer was charged without a run that succeeded"
	twoRuns            rule = "a payment bought two runs"
	keyChargedTwice    rule = "a call with a key was charged twice"
	secondRefund       rule = "a refund was sent twice, or for no payment"
	refundTooLarge     rule = "a refund exceeds its payment"
	refundWithheld     rule = "a promised refund was not sent"
	resultWithheld     rule = "the Go client was charged and got no result"
	rejectedButCharged rule = "a payment that got 402 was charged"
	unsignedCharge     rule = "a charge belongs to no call"
	wrongResponse      rule = "a response does not match its call"
	payerBalance       rule = "a payer's balance differs from its net charges"
	gatewayBalance     rule = "the gateway's balance differs from the net charges"
	reconcileFailed    rule = "tollgate reconcile failed"

	chargedWithoutResponse rule = "a caller was charged for a result that was never written to it"
	resultChargedTwice     rule = "a caller was charged twice for one result"
	resultRefunded         rule = "a result was written and refunded, with no crash to explain it"

	resultBeforeSettlement rule = "a result was written before a block included its payment"
	failedCallSettled      rule = "a payment for a failed call in the authorization flow was included on chain"
	failedCallNotVoided    rule = "a payment for a failed call in the authorization flow was not voided"
	voidedButSettled       rule = "a payment that was reported as voided was included on chain"

	agentBalance       rule = "an agent's balance differs from its deposits less its withdrawals and calls"
	trailBroken        rule = "a trail's balance_after values are not continuous"
	prepaidRanTwice    rule = "a prepaid call ran twice"
	wrongDebit         rule = "a prepaid run was not debited its price once"
	budgetExceeded     rule = "a key spent more than its max_spend"
	walletOverpaid     rule = "a wallet withdrew more than it deposited"
	withdrawalWithheld rule = "an accepted withdrawal was not sent"
)

// counter is a statistic of a run. No value of it violates a rule.
type counter string

const (
	callCount        counter = "calls"
	paidCalls        counter = "paid calls (settled on chain)"
	toolRuns         counter = "tool runs"
	failedRuns       counter = "tool runs that failed"
	chargedCalls     counter = "charged and not refunded"
	refunds          counter = "refunded"
	resultAndRefund  counter = "given a result, and refunded too"
	resultNotFetched counter = "charged, with no result received"

	upfrontCharged         counter = "upfront: charged and not refunded"
	upfrontUnpaid          counter = "upfront: run, then unpaid by a reorg"
	authorizationCharged   counter = "authorization: charged and not refunded"
	authorizationVoided    counter = "authorization: failed and voided"
	authorizationUnsettled counter = "authorization: succeeded and never settled"

	stockTimeouts  counter = "requests that timed out"
	stockCollected counter = "results collected by a retry, from one run"
	stockRefunded  counter = "results never collected, and not charged"

	agentCount             counter = "agents"
	deposits               counter = "deposits on chain"
	withdrawals            counter = "withdrawals on chain"
	prepaidCalls           counter = "prepaid calls"
	prepaidCharged         counter = "run and charged"
	prepaidCredited        counter = "run and credited back"
	prepaidResultAndCredit counter = "given a result, and credited too"
	rejectedForBudget      counter = "rejections for a key's budget"
	rejectedForBalance     counter = "rejections for a low balance"
)

type violation struct {
	rule rule
	// call is nil if the violation does not concern one call.
	call   *call
	detail string
}

type report struct {
	violations []violation
	counters   map[counter]int
	paidByKind map[string]int
	netCharges usdc.Amount
}

func newReport() report {
	return report{counters: make(map[counter]int), paidByKind: make(map[string]int)}
}

func (r report) print(table io.Writer) {
	fmt.Fprint(table, "\nCaller\tPaid calls\n")
	for _, kind := range callerKinds {
		fmt.Fprintf(table, "%s\t%d\n", kind.name, r.paidByKind[kind.name])
	}
	printCounters := func(title string, counters ...counter) {
		fmt.Fprintf(table, "\n%s\tCount\n", title)
		for _, name := range counters {
			fmt.Fprintf(table, "%s\t%d\n", name, r.counters[name])
		}
	}
	printCounters("Outcome", callCount, paidCalls, toolRuns, failedRuns, chargedCalls, refunds, resultAndRefund, resultNotFetched)
	printCounters("Payment flow", upfrontCharged, upfrontUnpaid, authorizationCharged, authorizationVoided, authorizationUnsettled)
	printCounters("Stock callers with a timeout", stockTimeouts, stockCollected, stockRefunded)
	printCounters("Prepaid", agentCount, deposits, withdrawals, prepaidCalls, prepaidCharged, prepaidCredited, prepaidResultAndCredit,
		rejectedForBudget, rejectedForBalance)
	fmt.Fprintf(table, "\nnet charges and deposits in USDC\t%s\nviolations\t%d\n", r.netCharges, len(r.violations))
}
