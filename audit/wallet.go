package audit

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
)

// Wallet is an address that is or was pay_to or the treasury.
type Wallet struct {
	Address common.Address
	// FirstBlock is the first block whose transfers of this wallet belong in the ledger.
	FirstBlock uint64
	// RetiredBlock is the block at which it left the configuration, or nil while it is configured.
	RetiredBlock *uint64
	// Closed is set once it is retired and has no ledger balance. Its transfers after RetiredBlock are outside the ledger.
	Closed bool
}

// Wallets is a list of wallets without duplicates.
type Wallets []Wallet

// Addresses returns the address of each wallet.
func (w Wallets) Addresses() []common.Address {
	addresses := make([]common.Address, len(w))
	for i, wallet := range w {
		addresses[i] = wallet.Address
	}
	return addresses
}

// Find returns the wallet with the address, or the zero Wallet and false.
func (w Wallets) Find(address common.Address) (Wallet, bool) {
	index := slices.IndexFunc(w, func(wallet Wallet) bool { return wallet.Address == address })
	if index < 0 {
		return Wallet{}, false
	}
	return w[index], true
}

// Contains reports whether address is one of the wallets.
func (w Wallets) Contains(address common.Address) bool {
	_, found := w.Find(address)
	return found
}
