package txmanager

import (
	"crypto/ecdsa"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

func TestAffordableGasIsNotOverstatedBetweenBalanceReads(t *testing.T) {
	const million = 1_000_000
	privateKey, err := crypto.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	// The fee cap is 1 wei, and the pool reserves 20% of the balance.
	pool := NewKeyPool([]*ecdsa.PrivateKey{privateKey}, NewChainView(nil, 1, big.NewInt(1), Timing{}))
	k := pool.keys[0]
	assertAvailable := func(step string, expectedWei uint64) {
		t.Helper()
		if _, gas, _ := pool.SelectSender(); gas != expectedWei/5*4 {
			t.Errorf("%s: affordable gas is %d, expected %d", step, gas, expectedWei/5*4)
		}
	}
	pool.recordBalance(k.address, big.NewInt(10*million), 0)
	first := &PendingTx{reservationID: 1, key: k, nonce: 0, maxCost: big.NewInt(4 * million), listener: nopListener{}}
	pool.addPending(first)
	pool.addPending(&PendingTx{reservationID: 2, key: k, nonce: 1, maxCost: big.NewInt(5 * million)})
	assertAvailable("two pending transactions", million)

	receipt := &rpcclient.Receipt{GasUsed: 2 * million, GasPrice: hexutil.Big(*big.NewInt(1)), L1Fee: (*hexutil.Big)(big.NewInt(million))}
	(&Manager{keys: pool}).handleReceipt(t.Context(), first, receipt, false)
	assertAvailable("the first cost 3 million wei", 2*million)
	pool.recordBalance(k.address, big.NewInt(10*million), 0)
	assertAvailable("balance read before its block", 2*million)
	pool.recordBalance(k.address, big.NewInt(7*million), 1)
	assertAvailable("balance read at its block", 2*million)

	pool.syncPending(nil, time.Now())
	assertAvailable("another replica closed the second", 2*million)
	pool.recordBalance(k.address, big.NewInt(6*million), 2)
	assertAvailable("balance read after the second", 6*million)
}
