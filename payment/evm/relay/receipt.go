package relay

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/settlement"
)

// parsedReceipt indexes the token's authorization events in one transaction.
type parsedReceipt struct {
	tx        common.Hash
	block     uint64
	confirmed bool
	events    map[contracts.AuthorizationID]contracts.AuthorizationEvent
}

func parseReceipt(token common.Address, receipt *rpcclient.Receipt, confirmed bool) *parsedReceipt {
	events := make(map[contracts.AuthorizationID]contracts.AuthorizationEvent, len(receipt.Logs)/2)
	for _, event := range contracts.ParseAuthorizationEvents(token, receipt.Logs) {
		events[event.AuthorizationID] = event
	}
	return &parsedReceipt{tx: receipt.Tx, block: uint64(receipt.Block), confirmed: confirmed, events: events}
}

// findAuthorization returns Included if the transaction made the authorized transfer. It returns NonceConsumed if the
// transaction is confirmed, and canceled the nonce or used it with another payee or value.
func (r *parsedReceipt) findAuthorization(authorization usdc.Authorization) (_ settlement.Observation, found bool) {
	event, found := r.events[getAuthorizationID(authorization)]
	inclusion := audit.Inclusion{Tx: r.tx, Block: r.block, LogIndex: event.Transfer.LogIndex, Confirmed: r.confirmed}
	switch {
	case found && matchesAuthorization(event, authorization):
		return settlement.Observation{Status: settlement.Included, Inclusion: inclusion}, true
	case found && r.confirmed:
		return settlement.Observation{Status: settlement.NonceConsumed, Inclusion: inclusion, ConflictingTransfer: event.Transfer}, true
	}
	return settlement.Observation{}, false
}

func matchesAuthorization(event contracts.AuthorizationEvent, authorization usdc.Authorization) bool {
	transfer := event.Transfer
	return !event.Canceled && transfer.From == authorization.From && transfer.To == authorization.To && transfer.Value == authorization.Value
}

func getAuthorizationID(authorization usdc.Authorization) contracts.AuthorizationID {
	return contracts.AuthorizationID{From: authorization.From, Nonce: authorization.Nonce}
}
