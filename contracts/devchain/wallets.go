package devchain

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/holiman/uint256"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain/fixtures"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var factoryABI = fixtures.NewWalletFactory()

// Wallet is a payer with a fresh key. It starts with no funds.
type Wallet struct {
	Address common.Address
	// Key is the account's own, or that of a contract wallet's owner.
	Key *ecdsa.PrivateKey
	// Deployment is set for a counterfactual wallet.
	Deployment *contracts.WalletDeployment

	domain usdc.Domain
	// prefix goes before the key's signature.
	prefix []byte
}

// SignTransfer signs an authorization.
func (w Wallet) SignTransfer(a usdc.Authorization) (contracts.SignedAuthorization, error) {
	signature, err := w.domain.Sign(a, w.Key)
	return contracts.SignedAuthorization{Authorization: a, Signature: slices.Concat(w.prefix, signature), Deployment: w.Deployment}, err
}

// Sign returns the signature that a client would send, wrapped by ERC-6492 for a counterfactual wallet.
func (w Wallet) Sign(a usdc.Authorization) ([]byte, error) {
	transfer, err := w.SignTransfer(a)
	if err != nil || w.Deployment == nil {
		return transfer.Signature, err
	}
	return contracts.WrapSignature(transfer.Signature, *w.Deployment), nil
}

// NewKeyWallet returns an externally owned account with a new key.
func (c Controls) NewKeyWallet() Wallet { return c.NewWalletFromKey(newKey()) }

// NewWalletFromKey returns the externally owned account of key.
func (c Controls) NewWalletFromKey(key *ecdsa.PrivateKey) Wallet {
	return Wallet{Address: crypto.PubkeyToAddress(key.PublicKey), Key: key, domain: c.Network.Domain()}
}

// NewCounterfactualWallet creates an ERC-1271 wallet that WalletFactory has yet to deploy.
func (c Controls) NewCounterfactualWallet(ctx context.Context) (Wallet, error) {
	w := c.NewKeyWallet()
	w.prefix = slices.Clone(w.Address[:])
	w.Deployment = &contracts.WalletDeployment{Factory: WalletFactory, Calldata: factoryABI.PackDeploy(w.Address)}
	output, err := c.Client.CallContract(ctx, ethereum.CallMsg{To: &WalletFactory, Data: w.Deployment.Calldata}, nil)
	if err != nil {
		return Wallet{}, fmt.Errorf("read the wallet's address from the factory: %w", err)
	}
	w.Address, err = factoryABI.UnpackDeploy(output)
	return w, err
}

// NewDeployedWallet creates an ERC-1271 wallet whose signatures have 85 bytes.
func (c Controls) NewDeployedWallet(ctx context.Context) (Wallet, error) {
	w, err := c.NewCounterfactualWallet(ctx)
	if err != nil {
		return Wallet{}, err
	}
	err = c.Execute(ctx, w.Deployment.Factory, w.Deployment.Calldata)
	w.Deployment = nil
	return w, err
}

// NewGasBurner creates a contract wallet that passes every eth_call and burns all its gas in a transaction.
func (c Controls) NewGasBurner(ctx context.Context) (w Wallet, err error) {
	w = c.NewKeyWallet()
	w.Address, err = c.Deploy(ctx, common.FromHex(fixtures.GasBurnerMetaData.Bin))
	return w, err
}

// NewDelegatedWallet creates an account that runs the code of SigningDelegate, MuteDelegate or BurningDelegate.
func (c Controls) NewDelegatedWallet(ctx context.Context, delegate common.Address) (Wallet, error) {
	w := c.NewKeyWallet()
	return w, c.Delegate(ctx, w.Key, delegate)
}

// Delegate sets the EIP-7702 delegate of an existing account. The zero address removes it.
func (c Controls) Delegate(ctx context.Context, key *ecdsa.PrivateKey, delegate common.Address) error {
	nonce, err := c.Client.NonceAt(ctx, crypto.PubkeyToAddress(key.PublicKey), nil)
	if err != nil {
		return fmt.Errorf("read the account's nonce: %w", err)
	}
	delegation, err := types.SignSetCode(key, types.SetCodeAuthorization{
		ChainID: *uint256.NewInt(uint64(c.Network.ChainID)), Address: delegate, Nonce: nonce,
	})
	if err != nil {
		return fmt.Errorf("sign the delegation: %w", err)
	}
	return c.sendAndCheck(ctx, txParams{to: &c.Admin, delegation: &delegation})
}

func newKey() *ecdsa.PrivateKey {
	key, err := crypto.GenerateKey()
	if err != nil {
		panic(err) // only the system's source of randomness can fail, and Go treats that as fatal
	}
	return key
}
