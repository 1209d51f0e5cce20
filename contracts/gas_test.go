package contracts_test

import "testing"

// With -v and the interop tag, this prints what payments cost on Circle's token.
func TestGasPerPayment(t *testing.T) {
	f := newFixture(t)
	requireNoError(t, f.Fund(t.Context(), funds, f.payee))
	for _, batch := range []struct{ size, budget uint64 }{{1, 86_000}, {10, 52_000}, {20, 50_000}, {50, 48_500}, {170, 47_500}, {200, 47_500}} {
		items := f.newItems(int(batch.size), 70_000)
		results := f.simulateBatch(items...)
		receipt := f.settleBatch(items...)
		f.assertPaid(receipt, items...)
		each := receipt.GasUsed / batch.size
		t.Logf("batch of %d: %d gas a payment; first result %d, last %d", batch.size, each, results[0].GasUsed, results[len(results)-1].GasUsed)
		if each > batch.budget {
			t.Errorf("a batch of %d is over its budget of %d a payment", batch.size, batch.budget)
		}
	}
}
