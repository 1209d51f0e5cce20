package contracts_test

import (
	"crypto/rand"
	"flag"
	"math/big"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm/program"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/devchain/fixtures"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	funds usdc.Amount = 5_000_000
	price usdc.Amount = 10_000
	// sufficientGas lets any test wallet deploy and pay.
	sufficientGas = 500_000
)

var (
	settlerABI = bindings.NewSettler()
	tokenABI   = fixtures.NewDevUSDC()
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a node with a Settler, a relayer that has ether, and a payee.
type fixture struct {
	devchain.Controls
	t       testing.TB
	settler contracts.Settler
	relayer devchain.Wallet
	payee   common.Address
	started usdc.UnixTime
}

func newFixture(t testing.TB) fixture {
	t.Helper()
	f := fixture{Controls: startNode(t), t: t}
	f.relayer, f.payee = f.NewKeyWallet(), f.NewKeyWallet().Address
	requireNoError(t, f.FundGas(t.Context(), new(big.Int).Mul(big.NewInt(100), big.NewInt(params.Ether)), f.relayer.Address))
	deployed := f.sendTransaction(f.relayer, nil, contracts.SettlerCreationCode(), contracts.SettlerDeployGas)
	f.settler = contracts.Settler{Address: deployed.ContractAddress, Token: f.Network.Token, Node: f.Client}
	head, err := f.Client.HeaderByNumber(t.Context(), nil)
	requireNoError(t, err)
	f.started = usdc.UnixTime(head.Time)
	return f
}

// withTest returns the fixture for a subtest.
func (f fixture) withTest(t testing.TB) fixture {
	f.t = t
	return f
}

// fundWallet funds the wallet that a constructor returned.
func (f fixture) fundWallet(wallet devchain.Wallet, err error) devchain.Wallet {
	f.t.Helper()
	requireNoError(f.t, err)
	requireNoError(f.t, f.Fund(f.t.Context(), funds, wallet.Address))
	return wallet
}

func (f fixture) newPayer() devchain.Wallet { return f.fundWallet(f.NewKeyWallet(), nil) }

// newItem returns a valid payment of price, with changes applied before signing.
func (f fixture) newItem(payer devchain.Wallet, changes ...func(*usdc.Authorization)) contracts.BatchItem {
	f.t.Helper()
	a := usdc.Authorization{From: payer.Address, To: f.payee, Value: price, ValidAfter: f.started - 600, ValidBefore: f.started + 3600}
	_, err := rand.Read(a.Nonce[:])
	requireNoError(f.t, err)
	for _, change := range changes {
		change(&a)
	}
	transfer, err := payer.SignTransfer(a)
	requireNoError(f.t, err)
	return contracts.BatchItem{SignedAuthorization: transfer, GasCap: sufficientGas}
}

// newItems returns one payment from each of count new payers.
func (f fixture) newItems(count int, gasCap uint64) []contracts.BatchItem {
	items, payers := make([]contracts.BatchItem, count), make([]common.Address, count)
	for n := range items {
		items[n] = f.newItem(f.NewKeyWallet())
		items[n].GasCap, payers[n] = gasCap, items[n].From
	}
	requireNoError(f.t, f.Fund(f.t.Context(), funds, payers...))
	return items
}

func (f fixture) sendTransaction(from devchain.Wallet, to *common.Address, data []byte, gas uint64) *types.Receipt {
	f.t.Helper()
	ctx := f.t.Context()
	nonce, err := f.Client.NonceAt(ctx, from.Address, nil)
	requireNoError(f.t, err)
	tx := types.MustSignNewTx(from.Key, types.LatestSignerForChainID(big.NewInt(84532)), &types.DynamicFeeTx{
		Nonce: nonce, To: to, Data: data, Gas: gas, GasTipCap: big.NewInt(params.GWei), GasFeeCap: big.NewInt(5 * params.GWei),
	})
	requireNoError(f.t, f.Client.SendTransaction(ctx, tx))
	// Either node has mined it by the time that a later transaction of the admin's is mined.
	_, err = f.SendTransaction(ctx, &f.Admin, nil)
	requireNoError(f.t, err)
	receipt, err := f.Client.TransactionReceipt(ctx, tx.Hash())
	requireNoError(f.t, err)
	return receipt
}

// settleBatch sends the items as the relay does.
func (f fixture) settleBatch(items ...contracts.BatchItem) *types.Receipt {
	f.t.Helper()
	to, data, gas, err := f.settler.BuildCalldata(items)
	requireNoError(f.t, err)
	return f.sendTransaction(f.relayer, &to, data, gas)
}

func (f fixture) simulateBatch(items ...contracts.BatchItem) []contracts.SimulationResult {
	f.t.Helper()
	_, results, err := f.settler.Simulate(f.t.Context(), items)
	requireNoError(f.t, err)
	return results
}

func (f fixture) callContract(to common.Address, data []byte, gas uint64) ([]byte, error) {
	return f.Client.CallContract(f.t.Context(), ethereum.CallMsg{To: &to, Data: data, Gas: gas}, nil)
}

// deployCode deploys a contract with the given code.
func (f fixture) deployCode(code *program.Program) common.Address {
	f.t.Helper()
	address, err := f.Deploy(f.t.Context(), program.New().ReturnViaCodeCopy(code.Bytes()).Bytes())
	requireNoError(f.t, err)
	return address
}

func (f fixture) assertBalance(account common.Address, expected usdc.Amount) {
	f.t.Helper()
	actual, err := f.GetBalance(f.t.Context(), account)
	requireNoError(f.t, err)
	if actual != expected {
		f.t.Errorf("%s has %s USDC, expected %s", account, actual, expected)
	}
}

// assertPaid checks that the receipt shows exactly these payments, in order.
func (f fixture) assertPaid(receipt *types.Receipt, items ...contracts.BatchItem) {
	f.t.Helper()
	events := contracts.ParseAuthorizationEvents(f.Network.Token, receipt.Logs)
	if receipt.Status != types.ReceiptStatusSuccessful || len(events) != len(items) {
		f.t.Fatalf("status %d with %d payments, expected %d payments", receipt.Status, len(events), len(items))
	}
	for n, item := range items {
		event, transfer := events[n], events[n].Transfer
		if event.Canceled || event.From != item.From || event.Nonce != item.Nonce || transfer.To != item.To || transfer.Value != item.Value ||
			transfer.Tx != receipt.TxHash || transfer.Block != receipt.BlockNumber.Uint64() {
			f.t.Errorf("payment %d is %+v, expected %+v", n, event, item.Authorization)
		}
	}
}

func getAuthorizationID(item contracts.BatchItem) contracts.AuthorizationID {
	return contracts.AuthorizationID{From: item.From, Nonce: item.Nonce}
}
