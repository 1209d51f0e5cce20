package audit

import (
	"encoding/hex"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Account is the name of a ledger account. Names are stored and hashed into on-chain nonces, so none may change.
type Account string

// The operator's accounts.
const (
	// Unearned is money received for calls that have no outcome yet.
	Unearned    Account = "unearned"
	Revenue     Account = "revenue"
	RefundsOwed Account = "refunds_owed"
	// Outgoing is money that has been debited from an account and has not left the treasury yet.
	Outgoing Account = "outgoing"
	// Losses holds delivered calls whose payment a reorg reversed, and shortfalls after a database restore.
	Losses Account = "losses"
	// Goodwill holds credits and refunds at the operator's cost.
	Goodwill Account = "goodwill"
	// Unclaimed holds refunds that were written off.
	Unclaimed Account = "unclaimed"
	// Swept is profit that has been sent to a cold wallet.
	Swept Account = "swept"
	// External is the counterparty of transfers that Tollgate did not make.
	External Account = "external"
)

// WalletAccount returns the account of the USDC in one of the deployment's wallets.
func WalletAccount(wallet common.Address) Account {
	return Account("wallet:0x" + hex.EncodeToString(wallet[:]))
}

// SellerAccount returns the account of a seller's earnings.
func SellerAccount(seller common.Address) Account {
	return Account("seller:0x" + hex.EncodeToString(seller[:]))
}

// PayerAccount returns the name of the trail of a wallet that pays per call. No entry is posted to it.
func PayerAccount(payer common.Address) Account {
	return Account("payer:0x" + hex.EncodeToString(payer[:]))
}

// Wallet returns the address of a WalletAccount, and false for any other account.
func (a Account) Wallet() (common.Address, bool) {
	wallet := common.HexToAddress(string(a[max(0, len(a)-2*common.AddressLength):]))
	return wallet, a == WalletAccount(wallet)
}

// Balance is an account's debits less its credits: positive for a wallet, negative for a liability or revenue.
type Balance struct {
	Account Account
	Amount  usdc.Amount
}

// AccountBalance is what an agent or a seller is owed.
type AccountBalance struct {
	Balance   usdc.Amount
	UpdatedAt time.Time
}

// AccountSummary is the running totals of an agent, a seller or a wallet that pays per call.
type AccountSummary struct {
	Account Account `json:"account"`
	// Name is an agent's registered name.
	Name    string      `json:"name,omitempty"`
	Balance usdc.Amount `json:"balance"`
	Totals
	ActiveAt time.Time `json:"active_at"`
}

// Usage is an account's calls of one tool, net of those that were credited back.
type Usage struct {
	Operation string      `json:"operation"`
	Count     int64       `json:"count"`
	Total     usdc.Amount `json:"total_cost"`
}
