package devchain

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"math/big"
	"slices"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain/fixtures"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// A new account costs about 37,000 gas to fund, so this many fit in adminGas.
const walletsPerTransaction = 400

var (
	tokenABI   = fixtures.NewDevUSDC()
	faucetABI  = fixtures.NewFaucet()
	cancelType = crypto.Keccak256([]byte("CancelAuthorization(address authorizer,bytes32 nonce)"))
)

// Controls sets up state through JSON-RPC on any local node that has the token and the genesis accounts.
// Its methods return once their transactions are mined, and are safe for concurrent use.
type Controls struct {
	URL     string
	Client  *ethclient.Client
	Network usdc.Network
	// Admin sends every transaction of Controls. It may pause the token and blacklist.
	Admin common.Address
	// RequestBlock is called while a transaction of the admin's is pending. By default it does nothing.
	RequestBlock func(context.Context) error

	key    *ecdsa.PrivateKey
	tip    *big.Int
	sendMu *sync.Mutex
}

// NewControls connects to a local node.
func NewControls(url string, network usdc.Network, admin *ecdsa.PrivateKey) (Controls, error) {
	client, err := ethclient.Dial(url)
	if err != nil {
		return Controls{}, fmt.Errorf("connect to the local node: %w", err)
	}
	return Controls{
		URL: url, Client: client, Network: network, Admin: crypto.PubkeyToAddress(admin.PublicKey),
		RequestBlock: func(context.Context) error { return nil },
		key:          admin, tip: big.NewInt(params.GWei / 1000), sendMu: new(sync.Mutex),
	}, nil
}

// Fund mints the amount for each wallet.
func (c Controls) Fund(ctx context.Context, amount usdc.Amount, wallets ...common.Address) error {
	if amount <= 0 {
		return fmt.Errorf("cannot fund a wallet with %s USDC: the amount must be positive", amount)
	}
	var calls [][]byte
	for group := range slices.Chunk(wallets, walletsPerTransaction) {
		calls = append(calls, faucetABI.PackMint(c.Network.Token, big.NewInt(int64(amount)), group))
	}
	return c.Execute(ctx, Faucet, calls...)
}

// FundGas sends wei to each wallet.
func (c Controls) FundGas(ctx context.Context, wei *big.Int, wallets ...common.Address) error {
	var transactions []txParams
	for group := range slices.Chunk(wallets, walletsPerTransaction) {
		total := new(big.Int).Mul(wei, big.NewInt(int64(len(group))))
		transactions = append(transactions, txParams{to: &Faucet, data: faucetABI.PackShare(group), value: total})
	}
	return c.sendAndCheck(ctx, transactions...)
}

// GetBalance reads a wallet's USDC at the latest block.
func (c Controls) GetBalance(ctx context.Context, wallet common.Address) (usdc.Amount, error) {
	return contracts.Token{Address: c.Network.Token, Node: c.Client}.BalanceOf(ctx, wallet, nil)
}

// SetPaused pauses or unpauses the token.
func (c Controls) SetPaused(ctx context.Context, paused bool) error {
	if paused {
		return c.Execute(ctx, c.Network.Token, tokenABI.PackPause())
	}
	return c.Execute(ctx, c.Network.Token, tokenABI.PackUnpause())
}

// SetBlacklisted adds a wallet to the token's blacklist or removes it.
func (c Controls) SetBlacklisted(ctx context.Context, wallet common.Address, blacklisted bool) error {
	if blacklisted {
		return c.Execute(ctx, c.Network.Token, tokenABI.PackBlacklist(wallet))
	}
	return c.Execute(ctx, c.Network.Token, tokenABI.PackUnBlacklist(wallet))
}

// SubmitTransfer sends a transfer directly to the token, after its wallet's deployment if it has one.
// A revert is reported in the receipt's status.
func (c Controls) SubmitTransfer(ctx context.Context, t contracts.SignedAuthorization) (*types.Receipt, error) {
	var transactions []txParams
	if d := t.Deployment; d != nil {
		transactions = append(transactions, txParams{to: &d.Factory, data: d.Calldata})
	}
	receipts, err := c.sendAndWait(ctx, append(transactions, txParams{to: &c.Network.Token, data: t.TokenCalldata()})...)
	if err != nil {
		return nil, err
	}
	return receipts[len(receipts)-1], nil
}

// CancelAuthorization cancels a payer's nonce with a signature by payerKey.
func (c Controls) CancelAuthorization(ctx context.Context, payerKey *ecdsa.PrivateKey, nonce usdc.Nonce) error {
	payer, domain := crypto.PubkeyToAddress(payerKey.PublicKey), c.Network.Domain()
	cancellation := crypto.Keccak256(cancelType, common.LeftPadBytes(payer[:], common.HashLength), nonce[:])
	signature, err := crypto.Sign(crypto.Keccak256([]byte{0x19, 0x01}, domain[:], cancellation), payerKey)
	if err != nil {
		return fmt.Errorf("sign the cancellation: %w", err)
	}
	r, s, v := [32]byte(signature), [32]byte(signature[32:]), signature[crypto.RecoveryIDOffset]+27
	return c.Execute(ctx, c.Network.Token, tokenABI.PackCancelAuthorization(payer, nonce, v, r, s))
}
