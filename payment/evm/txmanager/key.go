package txmanager

import (
	"crypto/ecdsa"
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/internal/wait"
)

// key is a relayer key. KeyPool.mu guards the fields after journalMu.
type key struct {
	privateKey *ecdsa.PrivateKey
	address    common.Address
	// broadcastSignal wakes the key's receipt poller.
	broadcastSignal wait.Signal
	// journalMu serializes Manager.Journal, so that the broadcast order is the nonce order.
	journalMu sync.Mutex

	// minedCount is the account nonce. Nodes lag, so it never decreases.
	minedCount uint64
	// nextNonce is the next free nonce known to this replica.
	nextNonce uint64
	// balance is the last value read, and spentByNonce holds the costs that it does not reflect yet.
	balance      *big.Int
	spentByNonce map[uint64]*big.Int
	// lastBroadcastDone is the broadcastDone of the key's newest PendingTx.
	lastBroadcastDone chan struct{}
	// stuckErr applies until stuckNonce is mined.
	stuckErr   error
	stuckNonce uint64
}

func newKey(privateKey *ecdsa.PrivateKey) *key {
	return &key{
		privateKey: privateKey, address: crypto.PubkeyToAddress(privateKey.PublicKey), broadcastSignal: wait.NewSignal(),
		balance: new(big.Int), spentByNonce: make(map[uint64]*big.Int),
	}
}

// availableWei is the balance less the costs that it does not reflect yet.
func (k *key) availableWei() *big.Int {
	wei := new(big.Int).Set(k.balance)
	for _, cost := range k.spentByNonce {
		wei.Sub(wei, cost)
	}
	return wei
}

// inFlightCount is the number of unmined transactions from all replicas.
func (k *key) inFlightCount() uint64 { return max(k.nextNonce, k.minedCount) - k.minedCount }

// checkStuck returns the reason why a new transaction of the key would not be mined, or nil.
func (k *key) checkStuck() error {
	if k.minedCount > k.stuckNonce {
		return nil
	}
	return k.stuckErr
}
