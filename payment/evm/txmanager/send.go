package txmanager

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// ErrMaxInFlight means that the sender must have a transaction mined before it sends another.
var ErrMaxInFlight = fmt.Errorf("the sender has %d transactions in flight", maxInFlight)

// TxParams is a transaction without its nonce and fees.
type TxParams struct {
	// To is nil for a contract creation.
	To *common.Address
	// Data must not be empty, because empty calldata identifies a cancellation.
	Data []byte
	Gas  uint64
}

// Request describes a transaction to send.
type Request struct {
	Sender common.Address
	Params TxParams
	// Entry holds what the journal commits with the transaction. The Manager sets its Sender, Nonce and Attempt.
	Entry audit.JournalEntry
	// Listener is optional.
	Listener Listener
}

// Listener receives the outcome of a transaction. Its methods must not block.
type Listener interface {
	// HandleReceipt is called at most once. The receipt may be that of a replacement or a cancellation.
	HandleReceipt(receipt *rpcclient.Receipt, confirmed bool)
	// HandleDone is called last: after HandleReceipt and the attempt to close a confirmed reservation,
	// or alone if the reservation was closed before this replica saw a receipt.
	HandleDone()
}

type nopListener struct{}

func (nopListener) HandleReceipt(*rpcclient.Receipt, bool) {}
func (nopListener) HandleDone()                            {}

// Journal signs the transaction with the sender's next nonce and commits it. The caller must pass the result to
// Broadcast, because the sender's later transactions wait for that.
//
// Nothing was written after ErrMaxInFlight, a *audit.StaleBatchError, or audit.ErrNonceReserved, which only a
// deployment returns. After any other error the commit may have succeeded, and the monitor then broadcasts it.
func (m *Manager) Journal(ctx context.Context, request Request) (*PendingTx, error) {
	k := m.keys.findKey(request.Sender)
	if k == nil {
		return nil, fmt.Errorf("sender %s is not a relayer key", request.Sender)
	}
	if request.Listener == nil {
		request.Listener = nopListener{}
	}
	k.journalMu.Lock()
	defer k.journalMu.Unlock()
	for {
		tx, err := m.reserveNextNonce(ctx, k, request)
		// For a deployment, the conflict may be another replica's deployment of the same code, which no retry resolves.
		if !errors.Is(err, audit.ErrNonceReserved) || request.Entry.Deploys != (common.Hash{}) {
			return tx, err
		}
	}
}

func (m *Manager) reserveNextNonce(ctx context.Context, k *key, request Request) (*PendingTx, error) {
	journalNonce, err := m.journal.GetNextNonce(ctx, k.address)
	if err != nil {
		return nil, err
	}
	nonce, err := m.keys.selectNonce(k, journalNonce)
	if err != nil {
		return nil, err
	}
	signed, attempt, err := m.signTx(k, nonce, m.chain.getMarketFees(), request.Params)
	if err != nil {
		return nil, err
	}
	entry := request.Entry
	entry.Sender, entry.Nonce, entry.Attempt = k.address, nonce, attempt
	reservationID, err := m.journal.AppendJournalEntry(ctx, entry)
	if err != nil {
		return nil, err
	}
	tx := &PendingTx{
		reservationID: reservationID, key: k, nonce: nonce, firstAttempt: attempt, hashes: []common.Hash{attempt.Hash},
		maxCost: signed.Cost(), journaledAt: time.Now(), listener: request.Listener,
	}
	m.keys.addPending(tx)
	return tx, nil
}

func (m *Manager) signTx(k *key, nonce uint64, txFees fees, params TxParams) (*types.Transaction, audit.Attempt, error) {
	tx, err := types.SignNewTx(k.privateKey, m.signer, &types.DynamicFeeTx{
		ChainID: m.signer.ChainID(), Nonce: nonce, GasTipCap: txFees.tipCap, GasFeeCap: txFees.feeCap,
		Gas: params.Gas, To: params.To, Data: params.Data,
	})
	if err != nil {
		return nil, audit.Attempt{}, fmt.Errorf("sign transaction: %w", err)
	}
	signed, err := tx.MarshalBinary()
	return tx, audit.Attempt{Hash: tx.Hash(), Signed: signed}, err
}

// Broadcast sends tx to the node for the first time. It waits for the broadcast of the sender's previous
// transaction, because nodes queue or reject a transaction that arrives before the preceding nonce.
func (m *Manager) Broadcast(ctx context.Context, tx *PendingTx) {
	if tx.previousBroadcastDone != nil {
		<-tx.previousBroadcastDone
	}
	err := m.broadcastAttempt(ctx, tx.firstAttempt)
	tx.broadcastFailed.Store(err != nil)
	close(tx.broadcastDone)
	tx.key.broadcastSignal.Notify()
}

// broadcastAttempt returns nil if the node has the transaction or its nonce is used. An error is not final:
// the attempt is in the journal, and the monitor rebroadcasts it.
func (m *Manager) broadcastAttempt(ctx context.Context, attempt audit.Attempt) error {
	err := m.node.Broadcast(ctx, attempt.Signed)
	if kind := rpcclient.ClassifyTxError(err); err == nil || kind == rpcclient.AlreadyKnown || kind == rpcclient.NonceUsed {
		return nil
	}
	m.log.WarnContext(ctx, "broadcast failed and will be retried", "transaction", attempt.Hash, "error", err)
	return err
}

// loadAttempt reads a signed transaction from the journal, and returns it decoded and as stored.
func (m *Manager) loadAttempt(ctx context.Context, id audit.ReservationID, hash common.Hash) (*types.Transaction, audit.Attempt, error) {
	signed, err := m.journal.GetSignedAttempt(ctx, id, hash)
	if err != nil {
		return nil, audit.Attempt{}, err
	}
	tx := new(types.Transaction)
	return tx, audit.Attempt{Hash: hash, Signed: signed}, tx.UnmarshalBinary(signed)
}
