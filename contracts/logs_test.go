package contracts_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var (
	logToken      = common.Address{0x70}
	usedTopic     = crypto.Keccak256Hash([]byte("AuthorizationUsed(address,bytes32)"))
	canceledTopic = crypto.Keccak256Hash([]byte("AuthorizationCanceled(address,bytes32)"))
	transferTopic = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))
)

// newPaymentLogs returns the logs of a transfer of 7 from account 1 to account 2, with nonce 9.
func newPaymentLogs() (used, transfer *types.Log) {
	used = &types.Log{Address: logToken, Topics: []common.Hash{usedTopic, {31: 1}, {31: 9}}, TxHash: common.Hash{5}, BlockNumber: 6, Index: 3}
	transfer = &types.Log{
		Address: logToken, Topics: []common.Hash{transferTopic, {31: 1}, {31: 2}}, Data: common.Hash{31: 7}.Bytes(),
		TxHash: common.Hash{5}, BlockNumber: 6, Index: 4,
	}
	return used, transfer
}

func TestParseAuthorizationEventsPairsAnAuthorizationWithItsTransfer(t *testing.T) {
	used, transfer := newPaymentLogs()
	expected := []contracts.AuthorizationEvent{{
		AuthorizationID: contracts.AuthorizationID{From: common.Address{19: 1}, Nonce: usdc.Nonce{31: 9}},
		Transfer:        contracts.TransferEvent{From: common.Address{19: 1}, To: common.Address{19: 2}, Value: 7, Tx: common.Hash{5}, Block: 6, LogIndex: 4},
	}}
	if actual := contracts.ParseAuthorizationEvents(logToken, []*types.Log{transfer, nil, used, transfer, used}); !slices.Equal(actual, expected) {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}
}

func TestParseAuthorizationEventsIgnoresUnrelatedLogs(t *testing.T) {
	for name, corrupt := range map[string]func(used, transfer *types.Log){
		"another contract's authorization": func(used, _ *types.Log) { used.Address[0]++ },
		"another contract's cancellation":  func(used, _ *types.Log) { used.Address, used.Topics[0] = common.Address{}, canceledTopic },
		"another contract's transfer":      func(_, transfer *types.Log) { transfer.Address[0]++ },
		"removed authorization":            func(used, _ *types.Log) { used.Removed = true },
		"removed transfer":                 func(_, transfer *types.Log) { transfer.Removed = true },
		"another payer's transfer":         func(_, transfer *types.Log) { transfer.Topics[1][31]++ },
		"another transaction's transfer":   func(_, transfer *types.Log) { transfer.TxHash[0]++ },
		"a later transfer":                 func(_, transfer *types.Log) { transfer.Index++ },
		"a transfer without a value":       func(_, transfer *types.Log) { transfer.Data = nil },
		"no topics":                        func(used, _ *types.Log) { used.Topics = nil },
	} {
		used, transfer := newPaymentLogs()
		corrupt(used, transfer)
		if actual := contracts.ParseAuthorizationEvents(logToken, []*types.Log{used, transfer}); len(actual) != 0 {
			t.Errorf("%s: got %+v", name, actual)
		}
	}
}

func TestDecodeTransferSaturates(t *testing.T) {
	for _, value := range []common.Hash{{24: 0x80}, {23: 1}, common.MaxHash} {
		_, transfer := newPaymentLogs()
		transfer.Data = value[:]
		if transfer, ok := contracts.DecodeTransfer(transfer); !ok || transfer.Value != math.MaxInt64 {
			t.Errorf("%s reads as %d", value, transfer.Value)
		}
	}
}

// Each byte of the script makes one log. The generated bindings, which decode by reflection, are the reference.
func FuzzParseAuthorizationEvents(f *testing.F) {
	f.Add([]byte{0, 1, 2, 0, 0, 1, 4, 1, 0, 9, 0, 17, 32, 1, 0, 65, 3}, common.Hash{31: 7}.Bytes())
	f.Add([]byte{0, 1}, []byte{1})
	f.Fuzz(func(t *testing.T, script, value []byte) {
		logs := make([]*types.Log, len(script))
		for n, b := range script {
			topics := []common.Hash{[]common.Hash{usedTopic, transferTopic, canceledTopic, {}}[b&3], {31: b >> 2 & 1}, {31: byte(n)}}
			logs[n] = &types.Log{Address: logToken, Topics: topics[:3-b>>5&3], Removed: b&8 != 0, Index: uint(n)}
			if logs[n].Address[1] = b & 16; b&3 == 1 {
				logs[n].Data = value
			}
		}
		counts := func(n int) bool { return n < len(logs) && logs[n].Address == logToken && !logs[n].Removed }
		var expected []contracts.AuthorizationEvent
		for n, log := range logs {
			if !counts(n) {
				continue
			}
			if event, err := tokenABI.UnpackAuthorizationCanceledEvent(log); err == nil {
				id := contracts.AuthorizationID{From: event.Authorizer, Nonce: event.Nonce}
				expected = append(expected, contracts.AuthorizationEvent{AuthorizationID: id, Canceled: true, Transfer: contracts.TransferEvent{LogIndex: uint(n)}})
			}
			event, err := tokenABI.UnpackAuthorizationUsedEvent(log)
			if err != nil || !counts(n+1) || len(value) != common.HashLength {
				continue
			}
			if paid, err := tokenABI.UnpackTransferEvent(logs[n+1]); err == nil && paid.From == event.Authorizer {
				transfer := contracts.TransferEvent{From: paid.From, To: paid.To, Value: math.MaxInt64, LogIndex: uint(n + 1)}
				if paid.Value.BitLen() < 64 {
					transfer.Value = usdc.Amount(paid.Value.Int64())
				}
				expected = append(expected, contracts.AuthorizationEvent{AuthorizationID: contracts.AuthorizationID{From: paid.From, Nonce: event.Nonce}, Transfer: transfer})
			}
		}
		if actual := contracts.ParseAuthorizationEvents(logToken, logs); !slices.Equal(actual, expected) {
			t.Fatalf("got %+v, expected %+v", actual, expected)
		}
	})
}
