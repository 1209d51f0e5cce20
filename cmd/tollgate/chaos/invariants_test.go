//go:build chaos

package chaos

import (
	"fmt"
	"math/big"
	"net/http"
	"slices"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// invariantChecker compares the token's logs and balances, the upstream's runs and the responses of the public API. It takes no
// amount from the gateway's tables.
type invariantChecker struct {
	*cluster
	report
	// transfers are those made by an authorization. Each is removed once a call accounts for it.
	transfers map[contracts.AuthorizationID]contracts.TransferEvent
	charged   map[common.Address]usdc.Amount
	hasRun    map[string]bool
	// freedKey has the payments whose idempotency key may buy another run: those refunded or voided before their run or as
	// uncollected, and those voided because their settlement was rejected.
	freedKey map[string]bool
}

func (cl *cluster) checkInvariants() report {
	ic := &invariantChecker{
		cluster: cl, report: newReport(), transfers: cl.readTransfers(),
		charged: make(map[common.Address]usdc.Amount), hasRun: make(map[string]bool), freedKey: cl.listPaymentsThatFreeTheirKey(),
	}
	for _, c := range cl.calls {
		ic.checkCall(c)
	}
	for _, a := range cl.agents {
		ic.checkAgent(a)
	}
	for _, remaining := range ic.transfers {
		if remaining.From == cl.Treasury() {
			ic.addViolation(secondRefund, nil, "%s USDC was sent to %s in %s, with a nonce that is no payment's refund nonce", remaining.Value, remaining.To, remaining.Tx)
		} else {
			ic.addViolation(unsignedCharge, nil, "%s USDC was sent from %s in %s", remaining.Value, remaining.From, remaining.Tx)
		}
	}
	ic.checkBalances()
	for _, flags := range [][]string{nil, {"--from", "0"}} {
		reconcile := cl.replicas[0].StartReconcile(flags...)
		reconcile.Quiet = true
		if code := reconcile.Wait(); code != 0 {
			ic.addViolation(reconcileFailed, nil, "flags %v, exit code %d: %.2000s", flags, code, reconcile.Log())
		}
	}
	return ic.report
}

func (cl *cluster) readTransfers() map[contracts.AuthorizationID]contracts.TransferEvent {
	const span = 50
	transfers, token := make(map[contracts.AuthorizationID]contracts.TransferEvent), cl.chain.Network.Token
	head := int64(gatewaytest.Must(cl.chain.Client.BlockNumber(cl.t.Context()))(cl.t))
	for from := int64(0); from <= head; from += span {
		query := ethereum.FilterQuery{Addresses: []common.Address{token}, FromBlock: big.NewInt(from), ToBlock: big.NewInt(min(from+span-1, head))}
		var logs []*types.Log
		for _, log := range gatewaytest.Must(cl.chain.Client.FilterLogs(cl.t.Context(), query))(cl.t) {
			logs = append(logs, &log)
		}
		for _, use := range contracts.ParseAuthorizationEvents(token, logs) {
			transfers[use.AuthorizationID] = use.Transfer
		}
	}
	return transfers
}

// takeTransfer removes the transfer of nonce between from and to, and returns its amount, or zero if there is none.
func (ic *invariantChecker) takeTransfer(from, to common.Address, nonce usdc.Nonce) usdc.Amount {
	id := contracts.AuthorizationID{From: from, Nonce: nonce}
	transfer := ic.transfers[id]
	if transfer.To != to {
		return 0
	}
	delete(ic.transfers, id)
	return transfer.Value
}

// chargeSummary is the on-chain record of one call.
type chargeSummary struct {
	included, refunded int
	// unrefunded lists the payments that were not refunded in full.
	unrefunded []usdc.Nonce
}

func (ic *invariantChecker) summarizeCharges(c *call) (charges chargeSummary) {
	payer := c.wallet.Address
	for _, nonce := range c.nonces {
		paid := ic.takeTransfer(payer, ic.Treasury(), nonce)
		returned := ic.takeTransfer(ic.Treasury(), payer, payment.RefundNonce(usdc.Authorization{From: payer, Nonce: nonce}))
		ic.charged[payer] += paid - returned
		charges.included += boolToInt(paid > 0)
		charges.refunded += boolToInt(returned > 0)
		if returned > paid {
			ic.addViolation(refundTooLarge, c, "%s USDC was refunded for a payment of %s", returned, paid)
		} else if returned < paid {
			charges.unrefunded = append(charges.unrefunded, nonce)
		}
	}
	return charges
}

func (ic *invariantChecker) checkCall(c *call) {
	charges, runs := ic.summarizeCharges(c), ic.upstream.listRuns(c.ID)
	charged, gotResult := len(charges.unrefunded) > 0, slices.ContainsFunc(c.exchanges, exchange.isResult)
	succeeded, repeated := 0, len(runs) > len(c.nonces)
	for _, run := range runs {
		succeeded += boolToInt(run.succeeded)
		repeated = repeated || ic.hasRun[run.paymentID]
		ic.hasRun[run.paymentID] = true
	}
	if repeated {
		ic.addViolation(twoRuns, c, "%d runs for %d signed payments", len(runs), len(c.nonces))
	}
	if len(charges.unrefunded) > succeeded {
		ic.addViolation(chargeWithoutRun, c, "%d charges for %d runs that succeeded", len(charges.unrefunded), succeeded)
	}
	if c.kind.keyed && len(charges.unrefunded) > 1 {
		ic.addViolation(keyChargedTwice, c, "%d charges", len(charges.unrefunded))
	}
	// Each attempt of a stock caller may be a separate purchase, and checkDelivery bounds their charges.
	if charged && !c.kind.stock && slices.ContainsFunc(c.exchanges, ic.promisesNoCharge) {
		ic.addViolation(refundWithheld, c, "payment %s stayed charged", charges.unrefunded[0])
	}
	if charged && c.kind.persistent && !gotResult {
		ic.addViolation(resultWithheld, c, "payment %s stayed charged", charges.unrefunded[0])
	}
	ic.checkResponses(c, charges, succeeded > 0)
	ic.checkPaymentFlow(c, charges)
	ic.checkDelivery(c, len(charges.unrefunded))
	ic.countStockOutcome(c, len(charges.unrefunded), charges.unrefunded)

	ic.paidByKind[c.kind.name] += boolToInt(charges.included > 0)
	ic.counters[callCount]++
	ic.counters[paidCalls] += boolToInt(charges.included > 0)
	ic.counters[toolRuns] += len(runs)
	ic.counters[failedRuns] += len(runs) - succeeded
	ic.counters[chargedCalls] += boolToInt(charged)
	ic.counters[refunds] += charges.refunded
	ic.counters[resultAndRefund] += boolToInt(gotResult && charges.refunded > 0 && !charged)
	ic.counters[resultNotFetched] += boolToInt(charged && !gotResult)
}

// promisesNoCharge reports whether the exchange announces a refund or a void that no later payment of its call may follow.
func (ic *invariantChecker) promisesNoCharge(e exchange) bool {
	return (e.promisesRefund() || e.reportsVoided()) && !ic.freedKey[e.paymentID]
}

func (cl *cluster) listPaymentsThatFreeTheirKey() map[string]bool {
	rows, _ := cl.connect().Query(cl.t.Context(), `SELECT id FROM payments
		WHERE kind IN ('call', 'prepaid') AND (state = 'refunded' AND (NOT started OR reason = 'result_uncollected')
			OR state = 'voided' AND (NOT started OR reason <> ''))`)
	found := make(map[string]bool)
	for _, id := range gatewaytest.Must(pgx.CollectRows(rows, pgx.RowTo[audit.PaymentID]))(cl.t) {
		found[id.String()] = true
	}
	return found
}

func (ic *invariantChecker) checkResponses(c *call, charges chargeSummary, succeeded bool) {
	for _, e := range c.exchanges {
		switch {
		case e.isResult():
			if !succeeded || e.body.arguments != c.arguments {
				ic.addViolation(wrongResponse, c, "a result that no run of this call produced: %.200s", e.text)
			}
		case e.status == http.StatusPaymentRequired:
			if slices.Contains(charges.unrefunded, e.nonce) && c.isRejectedAsUnused(e) {
				ic.addViolation(rejectedButCharged, c, "payment %s stayed charged after %q", e.nonce, e.body.Reason)
			}
		case e.reportsVoided() && c.flow == tools.FlowAuthorization:
		case !e.promisesRefund() && !e.isRetryable():
			ic.addViolation(wrongResponse, c, "%d %.200s", e.status, e.text)
		}
	}
}

// isRejectedAsUnused reports whether no duplicate of the payment explains its 402. A duplicate explains it by making it a
// replay, or by winning a race for the result.
func (c *call) isRejectedAsUnused(rejection exchange) bool {
	duplicates, served := 0, false
	for _, e := range c.exchanges {
		if e.nonce == rejection.nonce {
			duplicates, served = duplicates+1, served || e.isResult()
		}
	}
	return duplicates == 1 || rejection.body.Reason != x402.Replay && !served
}

func (ic *invariantChecker) checkBalances() {
	expect := func(violated rule, wallet common.Address, expected usdc.Amount) {
		if actual := gatewaytest.Must(ic.chain.GetBalance(ic.t.Context(), wallet))(ic.t); actual != expected {
			ic.addViolation(violated, nil, "%s has %s USDC, expected %s from the net charges", wallet, actual, expected)
		}
	}
	for _, wallet := range slices.Concat(ic.wallets, ic.depositors) {
		expect(payerBalance, wallet.Address, initialBalance-ic.charged[wallet.Address])
		ic.netCharges += ic.charged[wallet.Address]
	}
	expect(gatewayBalance, ic.Treasury(), ic.netCharges)
}

func (ic *invariantChecker) addViolation(violated rule, c *call, format string, args ...any) {
	ic.violations = append(ic.violations, violation{violated, c, fmt.Sprintf(format, args...)})
}

func boolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
