// Package txmanager sends EVM transactions with any calldata from a pool of keys, and gets them mined.
//
// Replicas share the keys through a journal. Each transaction is committed there under its nonce before its first
// broadcast, so any replica can rebroadcast it, raise its fees or cancel it. A sender calls KeyPool.SelectSender,
// Manager.Journal and Manager.Broadcast. The Manager's owner runs PollReceipts, and calls RunMonitorPass periodically.
package txmanager

import (
	"context"
	"log/slog"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/internal/parallel"
)

// Node is the part of rpcclient.Client that this package calls.
type Node interface {
	GetHeader(ctx context.Context, number *big.Int) (rpcclient.Header, error)
	GetPriorityFee(ctx context.Context) (*big.Int, error)
	GetNonce(ctx context.Context, account common.Address, block *big.Int) (uint64, error)
	GetBalance(ctx context.Context, account common.Address) (*big.Int, error)
	GetReceipt(ctx context.Context, tx common.Hash) (*rpcclient.Receipt, error)
	Broadcast(ctx context.Context, signed []byte) error
	Rotate()
}

// Journal stores the nonce reservations and signed transactions of all replicas on one network.
type Journal interface {
	GetNextNonce(ctx context.Context, sender common.Address) (uint64, error)
	AppendJournalEntry(ctx context.Context, entry audit.JournalEntry) (audit.ReservationID, error)
	AddAttempt(ctx context.Context, reservation audit.NonceReservation, attempt audit.Attempt) (bool, error)
	GetSignedAttempt(ctx context.Context, id audit.ReservationID, hash common.Hash) ([]byte, error)
	GetReservation(ctx context.Context, sender common.Address, nonce uint64) (audit.NonceReservation, error)
	ListOpenReservations(ctx context.Context) ([]audit.NonceReservation, error)
	CloseReservation(ctx context.Context, id audit.ReservationID, gas audit.GasEntry, isCancellation bool) error
	AbandonReservation(ctx context.Context, id audit.ReservationID) error
	ReopenReservation(ctx context.Context, id audit.ReservationID) error
}

// Config holds the dependencies of a Manager.
type Config struct {
	ChainID usdc.ChainID
	Node    Node
	Journal Journal
	Chain   *ChainView
	Keys    *KeyPool
	Timing  Timing
	Log     *slog.Logger
}

// Manager is one replica's transaction manager for one network.
type Manager struct {
	node    Node
	journal Journal
	chain   *ChainView
	keys    *KeyPool
	signer  types.Signer
	timing  Timing
	log     *slog.Logger

	monitor monitorState
}

// New returns a Manager, after it has read the initial state of config.Chain and config.Keys from the node.
func New(ctx context.Context, config Config) (*Manager, error) {
	m := &Manager{
		node: config.Node, journal: config.Journal, chain: config.Chain, keys: config.Keys, timing: config.Timing, log: config.Log,
		signer: types.LatestSignerForChainID(new(big.Int).SetUint64(uint64(config.ChainID))),
	}
	if err := m.refreshChainState(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

// refreshChainState reads the head, the priority fee, and each key's nonce and balance.
func (m *Manager) refreshChainState(ctx context.Context) error {
	if err := m.chain.refresh(ctx); err != nil {
		return err
	}
	return parallel.ForEach(m.keys.Addresses(), func(address common.Address) error {
		minedCount, err := m.node.GetNonce(ctx, address, nil)
		if err != nil {
			return err
		}
		balance, err := m.node.GetBalance(ctx, address)
		if err != nil {
			return err
		}
		m.keys.recordBalance(address, balance, minedCount)
		return nil
	})
}
