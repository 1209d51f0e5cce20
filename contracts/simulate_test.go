package contracts_test

import (
	"errors"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/program"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Each step adds a fault that takes precedence over the earlier ones.
func TestSimulationStatusPrecedence(t *testing.T) {
	f := newFixture(t)
	ctx, payer := t.Context(), f.newPayer()
	item, spent := f.newItem(payer), f.newItem(payer)
	f.assertPaid(f.submitTransfer(spent), spent)
	for _, step := range []struct {
		expected contracts.SimulationStatus
		fault    func()
	}{
		{contracts.SimulationOK, func() {}},
		{contracts.BadSignature, func() { item.Value++ }},
		{contracts.InsufficientFunds, func() { item.Value = funds }},
		{contracts.Expired, func() { item.ValidBefore = f.started }},
		{contracts.NotYetValid, func() { item.ValidAfter = f.started + 3600 }},
		{contracts.PayerBlacklisted, func() { requireNoError(t, f.SetBlacklisted(ctx, payer.Address, true)) }},
		{contracts.PayeeBlacklisted, func() { requireNoError(t, f.SetBlacklisted(ctx, f.payee, true)) }},
		{contracts.TokenPaused, func() { requireNoError(t, f.SetPaused(ctx, true)) }},
		{contracts.AlreadyUsed, func() { item.Nonce = spent.Nonce }},
	} {
		step.fault()
		if simulated := f.simulateBatch(item)[0]; simulated.Status != step.expected {
			t.Errorf("got %q, expected %q", simulated.Status, step.expected)
		}
	}
}

func TestPauseAndBlacklistRejectAValidPaymentUntilRemoved(t *testing.T) {
	f := newFixture(t)
	ctx, item := t.Context(), f.newItem(f.newPayer())
	for _, fault := range []struct {
		set              func(on bool) error
		simulationStatus contracts.SimulationStatus
		status           contracts.TokenStatus
	}{
		{func(on bool) error { return f.SetPaused(ctx, on) }, contracts.TokenPaused, contracts.TokenStatus{Paused: true}},
		{func(on bool) error { return f.SetBlacklisted(ctx, f.payee, on) }, contracts.PayeeBlacklisted, contracts.TokenStatus{PayeeBlacklisted: true}},
		{func(on bool) error { return f.SetBlacklisted(ctx, item.From, on) }, contracts.PayerBlacklisted, contracts.TokenStatus{}},
	} {
		requireNoError(t, fault.set(true))
		status, err := f.settler.GetTokenStatus(ctx, f.payee)
		requireNoError(t, err)
		if simulated := f.simulateBatch(item)[0]; simulated.Status != fault.simulationStatus || simulated.Balance != funds || status != fault.status {
			t.Errorf("result %+v and status %+v, expected %q and %+v", simulated, status, fault.simulationStatus, fault.status)
		}
		requireNoError(t, fault.set(false))
	}
	f.assertPaid(f.settleBatch(item), item)
}

func TestValidityWindowExcludesBothBounds(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	head, err := f.Client.HeaderByNumber(t.Context(), nil)
	requireNoError(t, err)
	now := usdc.UnixTime(head.Time)
	window := func(after, before usdc.UnixTime) contracts.BatchItem {
		return f.newItem(payer, func(a *usdc.Authorization) { a.ValidAfter, a.ValidBefore = after, before })
	}
	block, results, err := f.settler.Simulate(t.Context(), []contracts.BatchItem{window(now, now+1), window(now-1, now), window(now-1, now+1)})
	requireNoError(t, err)
	if block != (contracts.Block{Number: head.Number.Uint64(), Time: now}) {
		t.Fatalf("simulated at %+v, expected block %d at %d", block, head.Number, now)
	}
	for n, expected := range []contracts.SimulationStatus{contracts.NotYetValid, contracts.Expired, contracts.SimulationOK} {
		if results[n].Status != expected {
			t.Errorf("item %d: got %q, expected %q", n, results[n].Status, expected)
		}
	}
}

func TestSimulationCarriesStateFromItemToItem(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	most := func(a *usdc.Authorization) { a.Value = funds - price }
	first := f.newItem(payer, most)
	results := f.simulateBatch(first, first, f.newItem(payer, most), f.newItem(payer))
	for n, expected := range []contracts.SimulationResult{
		{Status: contracts.SimulationOK, Balance: price}, {Status: contracts.AlreadyUsed, Balance: price},
		{Status: contracts.InsufficientFunds, Balance: price}, {Status: contracts.SimulationOK, Balance: 0},
	} {
		if results[n].Status != expected.Status || results[n].Balance != expected.Balance {
			t.Errorf("item %d: got %+v, expected %+v", n, results[n], expected)
		}
	}
	f.assertBalance(payer.Address, funds)
}

func TestSimulationStopsEarlyWhenGasRunsLow(t *testing.T) {
	f := newFixture(t)
	forged := f.newItem(f.newPayer())
	forged.Value++
	burning := forged
	burning.Deployment = &contracts.WalletDeployment{Factory: f.deployCode(program.New().Op(vm.INVALID))}
	cheap := contracts.BatchItem{Authorization: forged.Authorization}
	for name, batch := range map[string]struct {
		items    []contracts.BatchItem
		least    int
		expected contracts.SimulationStatus
	}{
		"passing":         {f.newItems(450, 100_000), 250, contracts.SimulationOK},
		"burning":         {slices.Repeat([]contracts.BatchItem{burning}, 50), 25, contracts.BadSignature},
		"forged":          {slices.Repeat([]contracts.BatchItem{forged}, 10_000), 250, contracts.BadSignature},
		"without any gas": {slices.Repeat([]contracts.BatchItem{cheap}, 10_000), 250, contracts.BadSignature},
	} {
		results := f.simulateBatch(batch.items...)
		if len(results) < batch.least || len(results) >= len(batch.items) {
			t.Errorf("%s: %d results for %d items", name, len(results), len(batch.items))
		}
		if n := slices.IndexFunc(results, func(simulated contracts.SimulationResult) bool { return simulated.Status != batch.expected }); n >= 0 {
			t.Errorf("%s: item %d got %q", name, n, results[n].Status)
		}
	}
}

func TestGasCapFromAWarmSimulationSufficesForASingleItem(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	for _, wallet := range []devchain.Wallet{
		f.newPayer(), f.fundWallet(f.NewDeployedWallet(ctx)), f.fundWallet(f.NewCounterfactualWallet(ctx)), f.fundWallet(f.NewDelegatedWallet(ctx, devchain.SigningDelegate)),
	} {
		f.payee = f.NewKeyWallet().Address
		item, earlier := f.newItem(wallet), f.newItem(wallet)
		if wallet.Deployment != nil {
			earlier = f.newItem(f.newPayer())
		}
		item.GasCap = f.simulateBatch(earlier, item)[1].GasCap()
		f.assertPaid(f.settleBatch(item), item)
	}
}

func TestAreNoncesUsedReadsAtABlock(t *testing.T) {
	f := newFixture(t)
	payer := f.newPayer()
	paid, canceled, open := f.newItem(payer), f.newItem(payer), f.newItem(payer)
	paidIn := f.submitTransfer(paid).BlockNumber
	requireNoError(t, f.CancelAuthorization(t.Context(), payer.Key, canceled.Nonce))
	ids := []contracts.AuthorizationID{getAuthorizationID(paid), getAuthorizationID(canceled), getAuthorizationID(open)}
	for at, expected := range map[*big.Int][]bool{nil: {true, true, false}, paidIn: {true, false, false}} {
		header, err := f.Client.HeaderByNumber(t.Context(), at)
		requireNoError(t, err)
		block, used, err := f.settler.AreNoncesUsed(t.Context(), at, ids)
		if !slices.Equal(used, expected) || block != (contracts.Block{Number: header.Number.Uint64(), Time: usdc.UnixTime(header.Time)}) {
			t.Errorf("at %v: %v in %+v (%v), expected %v", at, used, block, err, expected)
		}
	}

	many := make([]contracts.AuthorizationID, contracts.MaxUsedIDs)
	for n := range many {
		many[n] = contracts.AuthorizationID{From: payer.Address, Nonce: paid.Nonce}
		many[n].Nonce[0] += byte(n)
		many[n].Nonce[1] += byte(n >> 8)
	}
	if _, used, err := f.settler.AreNoncesUsed(t.Context(), nil, many); err != nil || !used[0] || slices.Contains(used[1:], true) {
		t.Errorf("the most ids at once were misread (%v)", err)
	}
	if _, _, err := f.settler.AreNoncesUsed(t.Context(), nil, append(many, ids...)); err == nil {
		t.Error("too many ids were accepted")
	}
}

func TestVerifyERC1271(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	deployed, counterfactual := f.fundWallet(f.NewDeployedWallet(ctx)), f.fundWallet(f.NewCounterfactualWallet(ctx))
	gasBurner := f.deployCode(program.New().Op(vm.INVALID))
	truncatedMagicValue := f.deployCode(program.New().Mstore([]byte{0x16, 0x26, 0xba, 0x7e}, 0).Return(0, 4))
	for name, c := range map[string]struct {
		wallet   devchain.Wallet
		change   func(*contracts.BatchItem)
		expected bool
	}{
		"deployed":           {deployed, nil, true},
		"counterfactual":     {counterfactual, nil, true},
		"signing delegate":   {f.fundWallet(f.NewDelegatedWallet(ctx, devchain.SigningDelegate)), nil, true},
		"mute delegate":      {f.fundWallet(f.NewDelegatedWallet(ctx, devchain.MuteDelegate)), nil, false},
		"no code":            {f.NewKeyWallet(), nil, false},
		"other terms":        {deployed, func(i *contracts.BatchItem) { i.Value++ }, false},
		"wallet reverts":     {deployed, func(i *contracts.BatchItem) { i.Signature = nil }, false},
		"wallet burns gas":   {deployed, func(i *contracts.BatchItem) { i.From = gasBurner }, false},
		"short return value": {deployed, func(i *contracts.BatchItem) { i.From = truncatedMagicValue }, false},
		"echo precompile":    {deployed, func(i *contracts.BatchItem) { i.From = common.Address{19: 4} }, false},
		"no deployment":      {counterfactual, func(i *contracts.BatchItem) { i.Deployment = nil }, false},
		"factory burns gas":  {counterfactual, func(i *contracts.BatchItem) { i.Deployment = &contracts.WalletDeployment{Factory: gasBurner} }, false},
	} {
		item := f.newItem(c.wallet)
		if c.change != nil {
			c.change(&item)
		}
		if actual, err := f.settler.VerifyERC1271(ctx, item.SignedAuthorization, f.Network.Domain().Digest(item.Authorization)); actual != c.expected || err != nil {
			t.Errorf("%s: got %t (%v), expected %t", name, actual, err, c.expected)
		}
	}
	f.settler.Address = f.payee
	if _, err := f.settler.VerifyERC1271(ctx, f.newItem(deployed).SignedAuthorization, common.Hash{}); !errors.Is(err, contracts.ErrNoCode) {
		t.Errorf("a missing Settler returned %v", err)
	}
}
