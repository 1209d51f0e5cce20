package contracts_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestDeployedSettlerHasSettlerCode(t *testing.T) {
	f := newFixture(t)
	code, err := f.Client.CodeAt(t.Context(), f.settler.Address, nil)
	requireNoError(t, err)
	if len(code) == 0 || !bytes.Equal(code, contracts.SettlerCode()) {
		t.Errorf("the deployed code has %d bytes and differs from SettlerCode", len(code))
	}
}

func TestFailedItemsDoNotRevertTheBatch(t *testing.T) {
	f := newFixture(t)
	first, last, forged := f.newItem(f.newPayer()), f.newItem(f.newPayer()), f.newItem(f.newPayer())
	forged.Value++
	items := []contracts.BatchItem{first, forged, f.newItem(f.NewKeyWallet()), first, last}

	to, data, gas, err := f.settler.BuildCalldata(items)
	requireNoError(t, err)
	output, err := f.callContract(to, data, gas)
	requireNoError(t, err)
	if results, err := settlerABI.UnpackSettle(output); !bytes.Equal(results, []byte{1, 0, 0, 0, 1}) {
		t.Errorf("results %v (%v)", results, err)
	}
	f.assertPaid(f.settleBatch(items...), first, last)
	f.assertBalance(f.payee, 2*price)
}

func TestEveryKindOfWalletSettlesInOneBatch(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	counterfactual, otherPayee := f.fundWallet(f.NewCounterfactualWallet(ctx)), f.NewKeyWallet().Address
	items := []contracts.BatchItem{
		f.newItem(f.fundWallet(f.NewDeployedWallet(ctx))),
		f.newItem(counterfactual),
		f.newItem(counterfactual), // a second call to its factory would burn the whole cap
		f.newItem(f.fundWallet(f.NewDelegatedWallet(ctx, devchain.SigningDelegate)), func(a *usdc.Authorization) { a.To = otherPayee }),
		f.newItem(f.newPayer(), func(a *usdc.Authorization) { a.ValidBefore = 1<<64 - 1 }),
	}
	f.assertPaid(f.settleBatch(items...), items...)
	f.assertBalance(f.payee, 4*price)
	f.assertBalance(otherPayee, price)
}

func TestSingleItemBypassesTheSettlerUnlessItDeploys(t *testing.T) {
	f := newFixture(t)
	for _, test := range []struct {
		wallet devchain.Wallet
		direct bool
	}{{f.newPayer(), true}, {f.fundWallet(f.NewDeployedWallet(t.Context())), true}, {f.fundWallet(f.NewCounterfactualWallet(t.Context())), false}} {
		item := f.newItem(test.wallet)
		if to, _, _, err := f.settler.BuildCalldata([]contracts.BatchItem{item}); (to == f.Network.Token) != test.direct {
			t.Errorf("the item goes to %s (%v), expected direct = %t", to, err, test.direct)
		}
		f.assertPaid(f.settleBatch(item), item)
	}
}

func TestGasBurnersCostNoMoreThanTheirCaps(t *testing.T) {
	f := newFixture(t)
	honest, lateDelegator := f.newItem(f.newPayer()), f.newPayer()
	burners := []contracts.BatchItem{f.newItem(f.fundWallet(f.NewGasBurner(t.Context()))), f.newItem(lateDelegator)}
	requireNoError(t, f.Delegate(t.Context(), lateDelegator.Key, devchain.BurningDelegate))
	for n, simulated := range f.simulateBatch(burners...) {
		if simulated.Status != contracts.SimulationOK {
			t.Fatalf("burner %d failed its simulation: %s", n, simulated.Status)
		}
	}
	to, data, _, err := f.settler.BuildCalldata(append(burners, honest))
	requireNoError(t, err)
	receipt := f.sendTransaction(f.relayer, &to, data, 10_000_000)
	f.assertPaid(receipt, honest)
	if receipt.GasUsed < 2*sufficientGas*9/10 || receipt.GasUsed > 2*sufficientGas+120_000 {
		t.Errorf("two burners with caps of %d and one payment used %d gas", sufficientGas, receipt.GasUsed)
	}
}

func TestFactoryAndTransferShareTheCap(t *testing.T) {
	f := newFixture(t)
	item, honest := f.newItem(f.newPayer()), f.newItem(f.newPayer())
	item.Deployment = &contracts.WalletDeployment{Factory: f.deployCode(program.New().Op(vm.INVALID))}
	receipt := f.settleBatch(item, honest)
	f.assertPaid(receipt, honest)
	if receipt.GasUsed > sufficientGas+120_000 {
		t.Errorf("a burning factory with a cap of %d and one payment used %d gas", sufficientGas, receipt.GasUsed)
	}
}

// At the least gas at which the batch succeeds, which is what eth_estimateGas finds, every item gets its full cap.
func TestBatchRevertsIfAnItemCannotGetItsGasCap(t *testing.T) {
	const gasCap = 2_560_000
	f := newFixture(t)
	// This token fails unless it starts with the whole cap. GAS itself costs 2.
	f.settler.Token = f.deployCode(program.New().Op(vm.GAS).Push(gasCap-2).Op(vm.GT).Push(10).Op(vm.JUMPI, vm.STOP, vm.JUMPDEST, vm.INVALID))
	items := f.newItems(3, gasCap)
	to, data, enough, err := f.settler.BuildCalldata(items)
	requireNoError(t, err)
	for short := uint64(gasCap); enough-short > 1; {
		middle := (short + enough) / 2
		if _, err := f.callContract(to, data, middle); err != nil {
			short = middle
		} else {
			enough = middle
		}
	}
	output, err := f.callContract(to, data, enough)
	requireNoError(t, err)
	if results, err := settlerABI.UnpackSettle(output); !bytes.Equal(results, []byte{1, 1, 1}) {
		t.Errorf("with %d gas the results are %v (%v)", enough, results, err)
	}
	f.assertStatus("a unit less", f.sendTransaction(f.relayer, &to, data, enough-1), false)
}

func TestGasLimitSufficesWhenEveryItemBurnsItsCap(t *testing.T) {
	f := newFixture(t)
	gasBurner := f.deployCode(program.New().Op(vm.INVALID))
	f.settler.Token = gasBurner
	filled := func(size int) []byte { return bytes.Repeat([]byte{0xff}, size) }
	for _, shape := range []struct {
		name                  string
		gasCap                uint64
		signature, deployment int
	}{
		{"ordinary", 90_001, 65, 0},
		{"tiny cap", 1, 0, 0},
		{"cap that just outweighs the size", 22_000, 65, 0},
		{"huge cap", 8_000_000, 65, 0},
		{"long signature", 2_000_000, 16_000, 0},
		{"long signature, tiny cap", 1, 16_000, 0},
		{"deployment", 60_000, 65, 1},
		{"longest of both", 4_000_000, 16_000, 16_000},
	} {
		t.Run(shape.name, func(t *testing.T) {
			var items []contracts.BatchItem
			for gas := uint64(contracts.BatchOverheadGas); ; {
				// Every byte is nonzero, every address is cold, and every optional field is set.
				item := contracts.BatchItem{GasCap: shape.gasCap}
				item.Authorization = usdc.Authorization{Value: 1<<63 - 1, ValidAfter: 1<<64 - 1, ValidBefore: 1<<64 - 1, Nonce: usdc.Nonce(filled(32))}
				item.From, item.To, item.Signature = f.NewKeyWallet().Address, f.NewKeyWallet().Address, filled(shape.signature)
				if shape.deployment > 0 {
					item.Deployment = &contracts.WalletDeployment{Factory: gasBurner, Calldata: filled(shape.deployment)}
				}
				if gas += item.Gas(); gas > contracts.MaxTransactionGas {
					if _, _, _, err := f.settler.BuildCalldata(append(items, item)); err == nil {
						t.Error("a batch over the gas limit was built")
					}
					break
				}
				items = append(items, item)
			}
			for _, batch := range [][]contracts.BatchItem{items[:2], items} {
				if receipt := f.withTest(t).settleBatch(batch...); receipt.Status != types.ReceiptStatusSuccessful {
					t.Errorf("%d items reverted after %d gas", len(batch), receipt.GasUsed)
				}
			}
		})
	}
}

func TestSettlerRejectsTruncatedItemsAndATokenWithoutCode(t *testing.T) {
	f := newFixture(t)
	items := f.newItems(2, sufficientGas)
	to, data, gas, err := f.settler.BuildCalldata(items)
	requireNoError(t, err)
	arguments, err := settlerABI.GetABI().Methods["settle"].Inputs.Unpack(data[4:])
	requireNoError(t, err)
	packed := arguments[1].([]byte)
	if len(packed) != 20+2*138 {
		t.Errorf("two ordinary items pack to %d bytes", len(packed))
	}
	if _, err := f.callContract(to, settlerABI.PackSettle(f.Network.Token, packed[:len(packed)-1]), gas); err == nil {
		t.Error("a truncated batch ran")
	}
	if _, err := f.callContract(to, settlerABI.PackSettle(f.payee, packed), gas); err == nil {
		t.Error("a token without code took a batch")
	}
}

func TestBuildCalldataErrors(t *testing.T) {
	for cause, items := range map[string][]contracts.BatchItem{
		"no items":       nil,
		"negative value": {{SignedAuthorization: contracts.SignedAuthorization{Authorization: usdc.Authorization{Value: -1}}}},
		"over the limit": {{SignedAuthorization: contracts.SignedAuthorization{Signature: make([]byte, 1<<16)}}},
		"gas cap":        {{GasCap: 1<<64 - 1}},
		"200 items need": slices.Repeat([]contracts.BatchItem{{GasCap: 100_000}}, 200),
	} {
		if _, _, _, err := (contracts.Settler{}).BuildCalldata(items); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, expected an error with %q", err, cause)
		}
	}
}
