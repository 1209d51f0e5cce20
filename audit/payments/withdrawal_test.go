package payments

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// The model pays each call from randomly chosen depositors, so any attribution of the spending may be the true one.
func TestUnspentDepositsNeverExceedAnyAttribution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		depositorCount := rapid.IntRange(1, 3).Draw(t, "depositors")
		funds := make([]usdc.Amount, depositorCount)
		var events []fundingEvent
		var spend, balance usdc.Amount
		getUnspent := func() usdc.Amount {
			return computeUnspentDeposits(append(events[:len(events):len(events)], fundingEvent{Spend: spend, Balance: balance})).Amount
		}
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			depositor := rapid.IntRange(0, depositorCount-1).Draw(t, "depositor")
			amount := usdc.Amount(rapid.IntRange(1, 9).Draw(t, "amount"))
			switch rapid.SampledFrom([]string{"deposit", "call", "withdrawal"}).Draw(t, "step") {
			case "deposit":
				event := fundingEvent{Spend: spend, Balance: balance}
				if depositor == 0 {
					event.Change = amount
				}
				events, funds[depositor], balance = append(events, event), funds[depositor]+amount, balance+amount
			case "call":
				amount = min(amount, funds[depositor])
				funds[depositor], balance, spend = funds[depositor]-amount, balance-amount, spend+amount
			default:
				amount = min(amount, getUnspent())
				events = append(events, fundingEvent{Change: -amount, Spend: spend, Balance: balance})
				funds[0], balance = funds[0]-amount, balance-amount
			}
			if unspent := getUnspent(); unspent > funds[0] || depositorCount == 1 && unspent != balance {
				t.Fatalf("unspent deposits are %d with funds %v and events %v", unspent, funds, events)
			}
		}
	})
}
