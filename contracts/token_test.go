package contracts_test

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func (f fixture) submitTransfer(item contracts.BatchItem) *types.Receipt {
	f.t.Helper()
	receipt, err := f.SubmitTransfer(f.t.Context(), item.SignedAuthorization)
	requireNoError(f.t, err)
	return receipt
}

func (f fixture) assertStatus(name string, receipt *types.Receipt, succeeds bool) {
	f.t.Helper()
	if actual := receipt.Status == types.ReceiptStatusSuccessful; actual != succeeds {
		f.t.Errorf("%s: succeeded is %t, expected %t", name, actual, succeeds)
	}
}

func toBigInt[N usdc.Amount | usdc.UnixTime](n N) *big.Int { return new(big.Int).SetUint64(uint64(n)) }

func TestTokenMetadata(t *testing.T) {
	f := newFixture(t)
	token := contracts.Token{Address: f.Network.Token, Node: f.Client}
	if domain, err := token.GetDomain(t.Context()); domain != usdc.BaseSepolia.Domain() {
		t.Errorf("domain %x (%v)", domain, err)
	}
	for method, expected := range map[string]any{"name": "USDC", "symbol": "USDC", "version": "2", "decimals": uint8(6)} {
		output, err := f.callContract(token.Address, tokenABI.GetABI().Methods[method].ID, sufficientGas)
		requireNoError(t, err)
		if actual, err := tokenABI.GetABI().Unpack(method, output); err != nil || actual[0] != expected {
			t.Errorf("%s is %v (%v), expected %v", method, actual, err, expected)
		}
	}
	token.Address = f.payee
	if _, err := token.GetDomain(t.Context()); !errors.Is(err, contracts.ErrNoCode) {
		t.Errorf("an address without code returned %v", err)
	}
}

func TestTokenAcceptsAnAuthorizationOnce(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	item := f.newItem(payer)
	receipt := f.submitTransfer(item)
	f.assertPaid(receipt, item)
	f.assertStatus("replay", f.submitTransfer(item), false)
	f.assertStatus("same nonce on other terms", f.submitTransfer(f.newItem(payer, func(a *usdc.Authorization) { a.Nonce, a.Value = item.Nonce, 1 })), false)
	other := f.newItem(f.newPayer(), func(a *usdc.Authorization) { a.Nonce, a.Value = item.Nonce, 0 })
	f.assertPaid(f.submitTransfer(other), other)
	f.assertBalance(payer.Address, funds-price)
	f.assertBalance(f.payee, price)

	before := new(big.Int).Sub(receipt.BlockNumber, common.Big1)
	if old, err := (contracts.Token{Address: f.Network.Token, Node: f.Client}).BalanceOf(t.Context(), payer.Address, before); old != funds {
		t.Errorf("the balance a block earlier is %s (%v)", old, err)
	}
}

func TestTokenAcceptsAKeySignatureAsBytes(t *testing.T) {
	f := newFixture(t)
	i := f.newItem(f.newPayer())
	data := tokenABI.PackTransferWithAuthorization(i.From, i.To, toBigInt(i.Value), toBigInt(i.ValidAfter), toBigInt(i.ValidBefore), i.Nonce, i.Signature)
	f.assertPaid(f.sendTransaction(f.relayer, &f.Network.Token, data, sufficientGas), i)
}

func TestTokenRejectsInvalidSignatures(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	for name, corrupt := range map[string]func(*contracts.BatchItem){
		"another value": func(i *contracts.BatchItem) { i.Value++ },
		"another payee": func(i *contracts.BatchItem) { i.To[0]++ },
		"v of 0 or 1":   func(i *contracts.BatchItem) { i.Signature[64] -= 27 },
		"64 bytes":      func(i *contracts.BatchItem) { i.Signature = i.Signature[:64] },
		"66 bytes":      func(i *contracts.BatchItem) { i.Signature = append(i.Signature, 0) },
		"high s": func(i *contracts.BatchItem) {
			s := i.Signature[32:64]
			new(big.Int).Sub(crypto.S256().Params().N, new(big.Int).SetBytes(s)).FillBytes(s)
			i.Signature[64] = 27 + 28 - i.Signature[64]
		},
		"unrecoverable, from the zero address": func(i *contracts.BatchItem) {
			i.From, i.Value, i.Signature = common.Address{}, 0, append(make([]byte, 64), 27)
		},
	} {
		item := f.newItem(payer)
		corrupt(&item)
		f.assertStatus(name, f.submitTransfer(item), false)
	}
	f.assertStatus("to the zero address", f.submitTransfer(f.newItem(payer, func(a *usdc.Authorization) { a.To = common.Address{} })), false)
	f.assertBalance(payer.Address, funds)
}

func TestTokenCancelsAnAuthorization(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	item := f.newItem(payer)
	requireNoError(t, f.CancelAuthorization(t.Context(), payer.Key, item.Nonce))
	f.assertStatus("a canceled authorization", f.submitTransfer(item), false)
	if f.CancelAuthorization(t.Context(), payer.Key, item.Nonce) == nil {
		t.Error("a nonce was canceled twice")
	}
	logs, err := f.Client.FilterLogs(t.Context(), ethereum.FilterQuery{Topics: [][]common.Hash{{contracts.TopicAuthorizationCanceled}}})
	requireNoError(t, err)
	if len(logs) != 1 {
		t.Fatalf("%d cancellations are logged", len(logs))
	}
	events := contracts.ParseAuthorizationEvents(f.Network.Token, []*types.Log{&logs[0]})
	if len(events) != 1 || !events[0].Canceled || events[0].AuthorizationID != getAuthorizationID(item) || events[0].Transfer.Tx != logs[0].TxHash {
		t.Errorf("the cancellation reads as %+v", events)
	}
}

func TestTokenLetsOnlyThePayeeReceive(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	i := f.newItem(payer, func(a *usdc.Authorization) { a.To = f.relayer.Address })
	receive := func(signature []byte) []byte {
		return tokenABI.PackReceiveWithAuthorization(i.From, i.To, toBigInt(i.Value), toBigInt(i.ValidAfter), toBigInt(i.ValidBefore), i.Nonce, signature)
	}
	typed := apitypes.TypedData{
		Domain: apitypes.TypedDataDomain{Name: "USDC"},
		Types: apitypes.Types{"ReceiveWithAuthorization": {
			{Name: "from", Type: "address"}, {Name: "to", Type: "address"}, {Name: "value", Type: "uint256"},
			{Name: "validAfter", Type: "uint256"}, {Name: "validBefore", Type: "uint256"}, {Name: "nonce", Type: "bytes32"},
		}},
	}
	message, err := typed.HashStruct("ReceiveWithAuthorization", apitypes.TypedDataMessage{
		"from": i.From.Hex(), "to": i.To.Hex(), "value": toBigInt(i.Value),
		"validAfter": toBigInt(i.ValidAfter), "validBefore": toBigInt(i.ValidBefore), "nonce": i.Nonce.String(),
	})
	requireNoError(t, err)
	domain := f.Network.Domain()
	signature, err := crypto.Sign(crypto.Keccak256([]byte{0x19, 0x01}, domain[:], message), payer.Key)
	requireNoError(t, err)
	signature[64] += 27

	thirdPartyReceipt, err := f.SendTransaction(t.Context(), &f.Network.Token, receive(signature))
	requireNoError(t, err)
	f.assertStatus("a third party", thirdPartyReceipt, false)
	f.assertStatus("a transfer's signature", f.sendTransaction(f.relayer, &f.Network.Token, receive(i.Signature), sufficientGas), false)
	f.assertPaid(f.sendTransaction(f.relayer, &f.Network.Token, receive(signature), sufficientGas), i)
}

func TestTokenIsAnERC20(t *testing.T) {
	f := newFixture(t)
	owner, spender := f.newPayer(), f.relayer
	requireNoError(t, f.FundGas(t.Context(), big.NewInt(params.Ether), owner.Address))
	for _, step := range []struct {
		name     string
		by       devchain.Wallet
		data     []byte
		succeeds bool
	}{
		{"transfer", owner, tokenABI.PackTransfer(f.payee, big.NewInt(1)), true},
		{"transfer over the balance", owner, tokenABI.PackTransfer(f.payee, toBigInt(funds)), false},
		{"approve", owner, tokenABI.PackApprove(spender.Address, big.NewInt(30)), true},
		{"spend the allowance", spender, tokenABI.PackTransferFrom(owner.Address, f.payee, big.NewInt(20)), true},
		{"spend over the allowance", spender, tokenABI.PackTransferFrom(owner.Address, f.payee, big.NewInt(11)), false},
		{"mint", owner, tokenABI.PackMint(f.payee, big.NewInt(1)), false},
		{"pause", owner, tokenABI.PackPause(), false},
		{"blacklist", owner, tokenABI.PackBlacklist(f.payee), false},
	} {
		f.assertStatus(step.name, f.sendTransaction(step.by, &f.Network.Token, step.data, sufficientGas), step.succeeds)
	}
	f.assertBalance(f.payee, 21)
	f.assertBalance(owner.Address, funds-21)
}

func TestTokenUsesERC1271ForAnAccountWithCode(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	for _, wallet := range []devchain.Wallet{
		f.fundWallet(f.NewDeployedWallet(ctx)), f.fundWallet(f.NewCounterfactualWallet(ctx)), f.fundWallet(f.NewDelegatedWallet(ctx, devchain.SigningDelegate)),
	} {
		item, forged := f.newItem(wallet), f.newItem(wallet)
		f.assertPaid(f.submitTransfer(item), item)
		forged.Value++
		f.assertStatus("a wallet's signature of other terms", f.submitTransfer(forged), false)
	}

	mute := f.fundWallet(f.NewDelegatedWallet(ctx, devchain.MuteDelegate))
	item := f.newItem(mute)
	f.assertStatus("the key of an account whose delegate lacks ERC-1271", f.submitTransfer(item), false)
	requireNoError(t, f.Delegate(ctx, mute.Key, common.Address{}))
	f.assertPaid(f.submitTransfer(item), item)
}

func TestBalancesSaturate(t *testing.T) {
	f := newFixture(t)
	payer := f.NewKeyWallet()
	for _, more := range []int{2, 1} { // past the largest int64, then past the largest uint64
		requireNoError(t, f.Fund(t.Context(), math.MaxInt64, slices.Repeat([]common.Address{payer.Address}, more)...))
		f.assertBalance(payer.Address, math.MaxInt64)
		if simulated := f.simulateBatch(f.newItem(payer))[0]; simulated.Balance != math.MaxInt64 {
			t.Errorf("a result shows the balance as %d", simulated.Balance)
		}
	}
}
