package contracts_test

import (
	"bytes"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func drawBytes(t *rapid.T, label string, size int) []byte {
	return rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, label)
}

func newItemGenerator(factory common.Address) *rapid.Generator[contracts.BatchItem] {
	timestamp := rapid.OneOf(rapid.Uint64Range(0, 1<<32), rapid.Uint64Range(1<<40-1, 1<<40), rapid.Uint64())
	size := rapid.OneOf(rapid.Just(65), rapid.IntRange(0, 300))
	return rapid.Custom(func(t *rapid.T) contracts.BatchItem {
		item := contracts.BatchItem{GasCap: rapid.Uint64Range(20_000, 1_000_000).Draw(t, "cap")}
		item.Authorization = usdc.Authorization{
			// The first byte keeps the payer clear of addresses that have code.
			From:        common.Address(append([]byte{0xee}, drawBytes(t, "from", 19)...)),
			To:          rapid.SampledFrom([]common.Address{{}, {1, 2, 3}, common.MaxAddress}).Draw(t, "to"),
			Value:       usdc.Amount(rapid.Int64Min(0).Draw(t, "value")),
			ValidAfter:  usdc.UnixTime(timestamp.Draw(t, "after")),
			ValidBefore: usdc.UnixTime(timestamp.Draw(t, "before")),
			Nonce:       usdc.Nonce(drawBytes(t, "nonce", 32)),
		}
		item.Signature = drawBytes(t, "signature", size.Draw(t, "signature size"))
		if rapid.Bool().Draw(t, "deploys") {
			item.Deployment = &contracts.WalletDeployment{Factory: factory, Calldata: drawBytes(t, "calldata", size.Draw(t, "calldata size"))}
		}
		return item
	})
}

// The Settler's calls must equal, byte for byte, go-ethereum's ABI encoding of the same items.
func TestPackedItemsReachTheTokenUnchanged(t *testing.T) {
	f := newFixture(t)
	// A recorder logs its calldata, with the gas that it was given as the topic.
	recorder := program.New().Op(vm.GAS, vm.CALLDATASIZE, vm.PUSH0, vm.PUSH0, vm.CALLDATACOPY, vm.CALLDATASIZE, vm.PUSH0, vm.LOG1)
	factory := f.deployCode(recorder)
	f.settler.Token = f.deployCode(recorder)

	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(newItemGenerator(factory), 1, 8).Draw(t, "items")
		logs := f.settleBatch(items...).Logs
		next := func(to common.Address, data []byte) (gas uint64) {
			if len(logs) == 0 {
				t.Fatal("a call is missing")
			}
			var log *types.Log
			if log, logs = logs[0], logs[1:]; log.Address != to || !bytes.Equal(log.Data, data) {
				t.Fatalf("%s got %x, expected %x at %s", log.Address, log.Data, data, to)
			}
			return log.Topics[0].Big().Uint64() + vm.GasQuickStep
		}
		for _, item := range items {
			var gas uint64
			if item.Deployment == nil {
				gas = next(f.settler.Token, item.TokenCalldata())
			} else if gas = next(factory, item.Deployment.Calldata); next(f.settler.Token, item.TokenCalldata()) >= gas {
				t.Fatal("the factory's gas was not taken from the cap")
			}
			if gas < item.GasCap || gas >= item.GasCap+256 {
				t.Fatalf("an item with a cap of %d got %d gas", item.GasCap, gas)
			}
		}
		if len(logs) > 0 {
			t.Fatalf("%d calls too many", len(logs))
		}
	})
}
