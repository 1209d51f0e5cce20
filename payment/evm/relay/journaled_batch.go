package relay

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/settlement"
)

// journaledBatch holds the requests of one transaction. As its txmanager.Listener, it completes awaitingReceipt.
type journaledBatch struct {
	token                              common.Address
	tx                                 *txmanager.PendingTx
	awaitingBroadcast, awaitingReceipt []*queuedRequest
}

func newJournaledBatch(token common.Address, members []*queuedRequest) *journaledBatch {
	batch := &journaledBatch{token: token}
	for _, request := range members {
		if request.ReturnAfterBroadcast {
			batch.awaitingBroadcast = append(batch.awaitingBroadcast, request)
		} else {
			batch.awaitingReceipt = append(batch.awaitingReceipt, request)
		}
	}
	return batch
}

// HandleReceipt completes the requests whose transfers the receipt logs.
func (b *journaledBatch) HandleReceipt(receipt *rpcclient.Receipt, confirmed bool) {
	parsed := parseReceipt(b.token, receipt, confirmed)
	var remaining []*queuedRequest
	for _, request := range b.awaitingReceipt {
		if observation, found := parsed.findAuthorization(request.Transfer.Authorization); found && observation.Status == settlement.Included {
			request.complete(settlement.SubmitResult{Status: settlement.SubmitIncluded, Inclusion: observation.Inclusion})
		} else {
			remaining = append(remaining, request)
		}
	}
	b.awaitingReceipt = remaining
}

// HandleDone leaves the remaining requests to recovery. It follows the closing of a confirmed reservation,
// so recovery does not find them in a pending transaction.
func (b *journaledBatch) HandleDone() {
	completeAll(b.awaitingReceipt, settlement.SubmitResult{Status: settlement.SubmitPending})
}
