package txmanager

import (
	"crypto/ecdsa"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"sync"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

const (
	// maxInFlight is below the 16 transactions per sender that reth's pool keeps.
	maxInFlight = 15
	// minAffordableGas is the least gas that a usable key can pay for: about one transaction with one contract call.
	minAffordableGas = 300_000
)

// The errors of KeyPool.CheckReady. They reach API clients, so they contain no address.
var (
	errLowBalance    = fmt.Errorf("no relayer key has the balance for %d gas", minAffordableGas)
	errStuckAtMaxFee = errors.New("the relayer's oldest transaction is not mined, and a replacement would exceed max_fee_gwei")
	errNotMined      = errors.New("the chain is not mining the relayer's transactions")
)

// IsKeyError reports whether err is an error of KeyPool.CheckReady.
func IsKeyError(err error) bool {
	return errors.Is(err, errLowBalance) || errors.Is(err, errStuckAtMaxFee) || errors.Is(err, errNotMined)
}

// KeyPool tracks the nonces, balances and pending transactions of the relayer keys. It does no I/O.
type KeyPool struct {
	chain       *ChainView
	keys        []*key
	minedSignal wait.Signal

	mu      sync.Mutex
	pending map[audit.ReservationID]*PendingTx
}

// NewKeyPool returns a pool of keys with zero balances, which a Manager keeps up to date.
func NewKeyPool(privateKeys []*ecdsa.PrivateKey, chain *ChainView) *KeyPool {
	pool := &KeyPool{chain: chain, minedSignal: wait.NewSignal(), pending: make(map[audit.ReservationID]*PendingTx)}
	for _, privateKey := range privateKeys {
		pool.keys = append(pool.keys, newKey(privateKey))
	}
	return pool
}

// Addresses returns the addresses of the keys, in configuration order.
func (p *KeyPool) Addresses() []common.Address {
	addresses := make([]common.Address, len(p.keys))
	for index, k := range p.keys {
		addresses[index] = k.address
	}
	return addresses
}

// Mined notifies one receiver when a key's transaction is mined, which frees capacity.
func (p *KeyPool) Mined() <-chan struct{} { return p.minedSignal }

// CheckReady returns nil if some key can pay for minAffordableGas and is not stuck.
func (p *KeyPool) CheckReady() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := errLowBalance
	for _, k := range p.keys {
		if p.computeAffordableGas(k.availableWei()) < minAffordableGas {
			continue
		}
		err = k.checkStuck()
		if err == nil {
			break
		}
	}
	return err
}

// GetCapacity returns how many more transactions all the keys together may send.
func (p *KeyPool) GetCapacity() (total uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.keys {
		txCount, _ := p.getKeyCapacity(k)
		total += txCount
	}
	return total
}

// SelectSender returns the usable key with the fewest transactions in flight, and the gas that it can pay for.
func (p *KeyPool) SelectSender() (sender common.Address, affordableGas uint64, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var maxTxCount uint64
	for _, k := range p.keys {
		if txCount, gas := p.getKeyCapacity(k); txCount > maxTxCount {
			sender, affordableGas, maxTxCount = k.address, gas, txCount
		}
	}
	return sender, affordableGas, maxTxCount > 0
}

// GetLoad returns the number of this replica's pending transactions, and the lowest in-flight count of any key.
func (p *KeyPool) GetLoad() (pendingCount int, minInFlightCount uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for index, k := range p.keys {
		if count := k.inFlightCount(); index == 0 || count < minInFlightCount {
			minInFlightCount = count
		}
	}
	return len(p.pending), minInFlightCount
}

// KeyStats is the last known state of one key.
type KeyStats struct {
	Address  common.Address
	Wei      *big.Int
	InFlight uint64
}

// GetStats returns the state of each key, in configuration order.
func (p *KeyPool) GetStats() (stats []KeyStats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.keys {
		stats = append(stats, KeyStats{Address: k.address, Wei: new(big.Int).Set(k.balance), InFlight: k.inFlightCount()})
	}
	return stats
}

// getKeyCapacity returns how many more transactions k may send, and the gas that it can pay for. Like a node, it
// counts the full gas limit of each pending transaction against the balance. The caller holds p.mu.
func (p *KeyPool) getKeyCapacity(k *key) (txCount, gas uint64) {
	wei := k.availableWei()
	for _, tx := range p.pending {
		if tx.key == k {
			wei.Sub(wei, tx.maxCost)
		}
	}
	gas = p.computeAffordableGas(wei)
	if gas < minAffordableGas || k.checkStuck() != nil {
		return 0, 0
	}
	return maxInFlight - min(k.inFlightCount(), maxInFlight), gas
}

// computeAffordableGas returns the gas that wei pays for at the market fee cap, less 20% for L1 fees and replacements.
func (p *KeyPool) computeAffordableGas(wei *big.Int) uint64 {
	gas := new(big.Int).Div(wei, p.chain.getMarketFees().feeCap)
	switch {
	case gas.Sign() < 0:
		return 0
	case !gas.IsUint64():
		return math.MaxUint64 / 5 * 4
	}
	return gas.Uint64() / 5 * 4
}

// findKey returns nil if address is not configured.
func (p *KeyPool) findKey(address common.Address) *key {
	for _, k := range p.keys {
		if k.address == address {
			return k
		}
	}
	return nil
}

// recordBalance stores a balance that was read after minedCount transactions of address were mined.
func (p *KeyPool) recordBalance(address common.Address, balance *big.Int, minedCount uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := p.findKey(address)
	k.balance = balance
	maps.DeleteFunc(k.spentByNonce, func(nonce uint64, _ *big.Int) bool { return nonce < minedCount })
	p.raiseMinedCount(k, minedCount)
}

// raiseMinedCount ignores a count from a lagging node. The caller holds p.mu.
func (p *KeyPool) raiseMinedCount(k *key, minedCount uint64) {
	if minedCount > k.minedCount {
		k.minedCount = minedCount
		p.minedSignal.Notify()
	}
}

// selectNonce returns the nonce for k's next transaction, given the journal's next nonce. It fails with ErrMaxInFlight.
func (p *KeyPool) selectNonce(k *key, journalNonce uint64) (uint64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k.nextNonce = max(journalNonce, k.minedCount)
	if k.inFlightCount() >= maxInFlight {
		return 0, ErrMaxInFlight
	}
	return k.nextNonce, nil
}

func (p *KeyPool) hasInFlight() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.keys {
		if k.inFlightCount() > 0 {
			return true
		}
	}
	return false
}

// markStuckKeys applies checkStuck to each key's oldest unmined reservation, which a new transaction would wait for.
func (p *KeyPool) markStuckKeys(open []audit.NonceReservation, checkStuck func(audit.NonceReservation) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.keys {
		var oldest *audit.NonceReservation
		for index, reservation := range open {
			if reservation.Sender == k.address && reservation.Nonce >= k.minedCount && (oldest == nil || reservation.Nonce < oldest.Nonce) {
				oldest = &open[index]
			}
		}
		k.stuckErr = nil
		if oldest != nil {
			k.stuckErr, k.stuckNonce = checkStuck(*oldest), oldest.Nonce
		}
	}
}
