package contracts

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// The first topics of the token's events.
var (
	TopicTransfer              = tokenABI.GetABI().Events[bindings.USDCTransferEventName].ID
	TopicAuthorizationUsed     = tokenABI.GetABI().Events[bindings.USDCAuthorizationUsedEventName].ID
	TopicAuthorizationCanceled = tokenABI.GetABI().Events[bindings.USDCAuthorizationCanceledEventName].ID
)

// TransferEvent is a Transfer event.
type TransferEvent struct {
	From, To common.Address
	// Value saturates at the largest Amount.
	Value    usdc.Amount
	Tx       common.Hash
	Block    uint64
	LogIndex uint
}

// AuthorizationEvent is the consumption of an authorization's nonce, by a transfer or a cancellation.
type AuthorizationEvent struct {
	AuthorizationID
	Canceled bool
	// Transfer may differ from the authorization that the gateway received, because a payer can sign one
	// nonce twice. For a cancellation it holds only the log's Tx, Block and LogIndex.
	Transfer TransferEvent
}

// DecodeTransfer reads an ERC-20 Transfer that no reorg has removed. The caller checks log.Address.
func DecodeTransfer(log *types.Log) (TransferEvent, bool) {
	if !isEvent(log, TopicTransfer) || len(log.Data) != common.HashLength {
		return TransferEvent{}, false
	}
	transfer := logPosition(log)
	transfer.From, transfer.To = parseAddressTopic(log.Topics[1]), parseAddressTopic(log.Topics[2])
	transfer.Value = toSaturatedAmount(new(big.Int).SetBytes(log.Data))
	return transfer, true
}

// ParseAuthorizationEvents returns the authorizations that token executed or canceled, in log order.
func ParseAuthorizationEvents(token common.Address, receiptLogs []*types.Log) []AuthorizationEvent {
	events := make([]AuthorizationEvent, 0, len(receiptLogs)/2)
	for index, log := range receiptLogs {
		switch {
		case isEvent(log, TopicAuthorizationCanceled) && log.Address == token:
			events = append(events, AuthorizationEvent{AuthorizationID: parseAuthorizationID(log), Canceled: true, Transfer: logPosition(log)})
		case isEvent(log, TopicAuthorizationUsed) && log.Address == token && index+1 < len(receiptLogs):
			id, next := parseAuthorizationID(log), receiptLogs[index+1]
			transfer, ok := DecodeTransfer(next)
			// The indexes matter when the logs come from a filter, which omits other logs.
			if ok && next.Address == token && transfer.From == id.From && next.TxHash == log.TxHash && next.Index == log.Index+1 {
				events = append(events, AuthorizationEvent{AuthorizationID: id, Transfer: transfer})
			}
		}
	}
	return events
}

// All three events have two indexed fields.
func isEvent(log *types.Log, topic common.Hash) bool {
	return log != nil && !log.Removed && len(log.Topics) == 3 && log.Topics[0] == topic
}

func logPosition(log *types.Log) TransferEvent {
	return TransferEvent{Tx: log.TxHash, Block: log.BlockNumber, LogIndex: log.Index}
}

func parseAuthorizationID(log *types.Log) AuthorizationID {
	return AuthorizationID{From: parseAddressTopic(log.Topics[1]), Nonce: usdc.Nonce(log.Topics[2])}
}

func parseAddressTopic(topic common.Hash) common.Address { return common.BytesToAddress(topic[:]) }
