package devchain_test

import (
	"errors"
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a chain with one account that has ether.
type fixture struct {
	*devchain.Chain
	t      *testing.T
	sender devchain.Wallet
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	chain, err := devchain.Start(devchain.Options{})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, chain.Close()) })
	f := fixture{chain, t, chain.NewKeyWallet()}
	requireNoError(t, f.FundGas(t.Context(), big.NewInt(params.Ether), f.sender.Address))
	return f
}

func (f fixture) broadcastTransaction(nonce uint64) common.Hash {
	f.t.Helper()
	tx := types.MustSignNewTx(f.sender.Key, types.LatestSignerForChainID(big.NewInt(84532)), &types.DynamicFeeTx{
		Nonce: nonce, To: &f.sender.Address, Gas: params.TxGas, GasTipCap: big.NewInt(params.GWei), GasFeeCap: big.NewInt(2 * params.GWei),
	})
	requireNoError(f.t, f.Client.SendTransaction(f.t.Context(), tx))
	return tx.Hash()
}

func (f fixture) isMined(hash common.Hash) bool {
	f.t.Helper()
	_, err := f.Client.TransactionReceipt(f.t.Context(), hash)
	if errors.Is(err, ethereum.NotFound) {
		return false
	}
	requireNoError(f.t, err)
	return true
}

func (f fixture) getHead() *types.Header {
	f.t.Helper()
	header, err := f.Client.HeaderByNumber(f.t.Context(), nil)
	requireNoError(f.t, err)
	return header
}

func (f fixture) waitUntil(condition string, done func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatal("timed out waiting for " + condition)
		}
	}
}

func TestFreshChainImitatesBaseSepolia(t *testing.T) {
	chain, err := devchain.Start(devchain.Options{})
	requireNoError(t, err)
	f := fixture{Chain: chain, t: t}
	id, err := f.Client.ChainID(t.Context())
	requireNoError(t, err)
	if id.Uint64() != 84532 || f.getHead().GasLimit != 300_000_000 || !strings.HasPrefix(f.URL, "http://127.0.0.1:") {
		t.Errorf("chain %d at %s has a gas limit of %d", id, f.URL, f.getHead().GasLimit)
	}
	if f.isMined(common.Hash{1}) {
		t.Error("an unknown transaction has a receipt")
	}
	requireNoError(t, chain.Close())
	requireNoError(t, chain.Close())
	if err := chain.AdvanceTime(time.Second); err == nil {
		t.Error("a closed chain sealed a block")
	}
}

func TestTokenNameSetsTheDomain(t *testing.T) {
	chain, err := devchain.Start(devchain.Options{TokenName: "USD Coin"})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, chain.Close()) })
	actual, err := contracts.Token{Address: usdc.BaseSepolia.Token, Node: chain.Client}.GetDomain(t.Context())
	requireNoError(t, err)
	renamed := usdc.BaseSepolia
	renamed.TokenName = "USD Coin"
	if actual != renamed.Domain() {
		t.Errorf("domain %x is not that of the name given", actual)
	}
	if _, err := devchain.Start(devchain.Options{TokenName: strings.Repeat("n", 32)}); err == nil {
		t.Error("a name too long for its slot was accepted")
	}
}

func TestFundingManyWalletsTakesOneBlock(t *testing.T) {
	f := newFixture(t)
	wallets := make([]common.Address, 2001)
	for n := range wallets {
		wallets[n] = common.Address{0xaa, byte(n >> 8), byte(n)}
	}
	before := f.getHead().Number.Uint64()
	requireNoError(t, f.Fund(t.Context(), 7, wallets...))
	requireNoError(t, f.FundGas(t.Context(), big.NewInt(9), wallets...))
	if blocks := f.getHead().Number.Uint64() - before; blocks != 2 {
		t.Errorf("two calls took %d blocks", blocks)
	}
	for _, n := range []int{0, 399, 400, 2000} {
		balance, err := f.GetBalance(t.Context(), wallets[n])
		requireNoError(t, err)
		wei, err := f.Client.BalanceAt(t.Context(), wallets[n], nil)
		requireNoError(t, err)
		if balance != 7 || wei.Int64() != 9 {
			t.Errorf("wallet %d has %d units and %d wei", n, balance, wei)
		}
	}
}

func TestAdminFrontRunsWithoutRaisingTheSuggestedTip(t *testing.T) {
	f := newFixture(t)
	tip, err := f.Client.SuggestGasTipCap(t.Context())
	requireNoError(t, err)
	if tip.Int64() > params.GWei/100 {
		t.Errorf("the suggested tip is %d wei", tip)
	}
	pending := f.broadcastTransaction(0)
	receipt, err := f.SendTransaction(t.Context(), &f.Admin, nil)
	requireNoError(t, err)
	if receipt.TransactionIndex != 0 || !f.isMined(pending) {
		t.Errorf("the admin's transaction has index %d; the other is mined: %t", receipt.TransactionIndex, f.isMined(pending))
	}
}

func TestAdvanceTimeKeepsPendingTransactions(t *testing.T) {
	f := newFixture(t)
	hash, before := f.broadcastTransaction(0), time.Now()
	requireNoError(t, f.AdvanceTime(time.Hour))
	if f.Now().Before(before.Add(time.Hour-time.Second)) || f.Now().Unix() != int64(f.getHead().Time) {
		t.Errorf("an hour after %s, Now is %s", before, f.Now())
	}
	if f.isMined(hash) {
		t.Error("AdvanceTime mined a transaction")
	}
	if f.Commit(); !f.isMined(hash) {
		t.Error("Commit did not mine the pending transaction")
	}
}

func TestDropPendingFreesTheNonce(t *testing.T) {
	f := newFixture(t)
	hash := f.broadcastTransaction(0)
	f.DropPending()
	if f.Commit(); f.isMined(hash) {
		t.Fatal("a dropped transaction was mined")
	}
	f.broadcastTransaction(0)
	if f.Commit(); !f.isMined(hash) {
		t.Error("the transaction could not be sent again")
	}
}

func TestReorgUndoesTransactions(t *testing.T) {
	for name, mode := range map[string]devchain.Mode{"manual": devchain.Manual, "instant": devchain.Instant} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			requireNoError(t, f.Fund(t.Context(), 5, f.sender.Address))
			hash := f.broadcastTransaction(0)
			f.Commit()
			old := f.getHead()
			f.SetMiningMode(mode)
			requireNoError(t, f.Reorg(2))
			if head := f.getHead(); head.Number.Uint64() != old.Number.Uint64()+1 || head.ParentHash == old.Hash() || head.Time < old.Time {
				t.Errorf("block %d at %d follows a reorg from block %d at %d", head.Number, head.Time, old.Number, old.Time)
			}
			f.Commit()
			requireNoError(t, f.Fund(t.Context(), 1, f.sender.Address))
			if balance, err := f.GetBalance(t.Context(), f.sender.Address); balance != 1 || f.isMined(hash) {
				t.Fatalf("balance %d (%v); the transaction is still mined: %t", balance, err, f.isMined(hash))
			}
			f.broadcastTransaction(0)
			if f.Commit(); !f.isMined(hash) {
				t.Error("the transaction could not be sent again")
			}
			if f.Reorg(0) == nil || f.Reorg(1000) == nil {
				t.Error("an impossible depth was accepted")
			}
		})
	}
}

func TestInstantMinesWhatIsPendingAndNothingElse(t *testing.T) {
	f := newFixture(t)
	before, early := f.getHead().Number.Uint64(), f.broadcastTransaction(0)
	f.SetMiningMode(devchain.Instant)
	f.waitUntil("a transaction sent before the switch", func() bool { return f.isMined(early) })
	for nonce := range uint64(20) {
		hash := f.broadcastTransaction(nonce + 1)
		f.waitUntil("a transaction", func() bool { return f.isMined(hash) })
	}
	f.SetMiningMode(devchain.Manual)
	if blocks := f.getHead().Number.Uint64() - before; blocks != 21 {
		t.Errorf("21 transactions, one at a time, took %d blocks", blocks)
	}
}

func TestEveryMinesEmptyBlocks(t *testing.T) {
	f := newFixture(t)
	before := f.getHead().Number.Uint64()
	f.SetMiningMode(devchain.Every(5 * time.Millisecond))
	f.waitUntil("three blocks", func() bool { return f.getHead().Number.Uint64() >= before+3 })
}

func TestPacedStaysNearTheWallClock(t *testing.T) {
	t.Run("under load", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		f.SetMiningMode(devchain.Paced)
		for nonce := range uint64(12) {
			hash := f.broadcastTransaction(nonce)
			f.waitUntil("a transaction", func() bool { return f.isMined(hash) })
			if lead := time.Until(f.Now()); lead > 11*time.Second {
				t.Fatalf("the chain is %s ahead", lead)
			}
		}
	})
	t.Run("idle", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		before := f.getHead()
		f.SetMiningMode(devchain.Paced)
		f.waitUntil("an empty block", func() bool { return f.getHead().Hash() != before.Hash() })
		if gap := f.getHead().Time - before.Time; gap < 2 {
			t.Errorf("an empty block came after %d s", gap)
		}
	})
}

func TestControlsWorkWhileModesSwitch(t *testing.T) {
	f := newFixture(t)
	var funders sync.WaitGroup
	for _, mode := range []devchain.Mode{devchain.Instant, devchain.Manual, devchain.Every(time.Millisecond), devchain.Manual} {
		funders.Go(func() {
			for range 5 {
				f.SetMiningMode(mode)
				if err := f.Fund(t.Context(), 1, f.sender.Address); err != nil {
					t.Error(err)
				}
			}
		})
	}
	funders.Wait()
	if balance, err := f.GetBalance(t.Context(), f.sender.Address); balance != 20 {
		t.Errorf("20 fundings returned %d (%v)", balance, err)
	}
}
