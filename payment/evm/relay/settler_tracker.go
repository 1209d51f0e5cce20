package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
)

// DeploymentStore finds journaled contract deployments by code hash.
type DeploymentStore interface {
	GetDeployment(ctx context.Context, codeHash common.Hash) (audit.NonceReservation, error)
	ClearDeployment(ctx context.Context, id audit.ReservationID) error
}

// hashSettlerCode identifies this release's Settler. A release with other code finds no deployment, and sends its own.
func hashSettlerCode() common.Hash { return crypto.Keccak256Hash(contracts.SettlerCode()) }

// GetDeployment returns the reservation that deploys this release's Settler, and the contract's address.
// It fails with audit.ErrNotFound if there is none.
func GetDeployment(ctx context.Context, store DeploymentStore) (audit.NonceReservation, common.Address, error) {
	reservation, err := store.GetDeployment(ctx, hashSettlerCode())
	return reservation, crypto.CreateAddress(reservation.Sender, reservation.Nonce), err
}

// settlerTracker deploys the Settler, and caches its address and the token's status.
type settlerTracker struct {
	node         *rpcclient.Client
	store        DeploymentStore
	keys         *txmanager.KeyPool
	transactions *txmanager.Manager
	token, payTo common.Address
	log          *slog.Logger

	mu sync.Mutex
	// address is zero until the deployed code is verified.
	address     common.Address
	tokenStatus contracts.TokenStatus
}

func (t *settlerTracker) getContract() contracts.Settler {
	t.mu.Lock()
	defer t.mu.Unlock()
	return contracts.Settler{Address: t.address, Token: t.token, Node: t.node}
}

func (t *settlerTracker) isDeployed() bool { return t.getContract().Address != common.Address{} }

func (t *settlerTracker) checkReady() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.address == common.Address{}:
		return errNoSettler
	case t.tokenStatus.Paused:
		return errTokenPaused
	case t.tokenStatus.PayeeBlacklisted:
		return errPayToBlacklisted
	}
	return nil
}

// simulateBatch calls Settler.Simulate. A pause or a blacklisted pay_to in the results takes effect before the next refresh.
func (t *settlerTracker) simulateBatch(ctx context.Context, items []contracts.BatchItem) (contracts.Block, []contracts.SimulationResult, error) {
	block, results, err := t.getContract().Simulate(ctx, items)
	t.mu.Lock()
	defer t.mu.Unlock()
	for index, result := range results {
		switch {
		case result.Status == contracts.TokenPaused:
			t.tokenStatus.Paused = true
		case result.Status == contracts.PayeeBlacklisted && items[index].To == t.payTo:
			t.tokenStatus.PayeeBlacklisted = true
		}
	}
	return block, results, err
}

// refresh reads the token's status, once the Settler is deployed.
func (t *settlerTracker) refresh(ctx context.Context) error {
	if err := t.resolveAddress(ctx); err != nil || !t.isDeployed() {
		return err
	}
	status, err := t.getContract().GetTokenStatus(ctx, t.payTo)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokenStatus = status
	return nil
}

// resolveAddress stores the address of the journaled deployment, once the chain has the expected code there.
func (t *settlerTracker) resolveAddress(ctx context.Context) error {
	if t.isDeployed() {
		return nil
	}
	reservation, address, err := GetDeployment(ctx, t.store)
	if errors.Is(err, audit.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	code, err := t.node.CodeAt(ctx, address, nil)
	switch {
	case err != nil:
		return err
	case bytes.Equal(code, contracts.SettlerCode()):
		t.mu.Lock()
		t.address = address
		t.mu.Unlock()
		t.log.InfoContext(ctx, "using the Settler", "address", address)
	case len(code) > 0:
		return fmt.Errorf("the contract at %s should be the Settler, but has other code: the database may have been used with another chain", address)
	case !reservation.Open:
		// The deployment failed. If the node only lags, the cost is a second deployment.
		return t.store.ClearDeployment(ctx, reservation.ID)
	}
	return nil
}

// deployIfMissing sends the Settler's deployment, unless a replica has journaled one.
func (t *settlerTracker) deployIfMissing(ctx context.Context) error {
	if t.isDeployed() {
		return nil
	}
	if _, _, err := GetDeployment(ctx, t.store); !errors.Is(err, audit.ErrNotFound) {
		return err
	}
	sender, affordableGas, found := t.keys.SelectSender()
	if !found || affordableGas < contracts.SettlerDeployGas {
		return fmt.Errorf("no available relayer key has the balance for %d gas: fund one of %v", contracts.SettlerDeployGas, t.keys.Addresses())
	}
	tx, err := t.transactions.Journal(ctx, txmanager.Request{
		Sender: sender,
		Params: txmanager.TxParams{Data: contracts.SettlerCreationCode(), Gas: contracts.SettlerDeployGas},
		Entry:  audit.JournalEntry{Deploys: hashSettlerCode()},
	})
	if errors.Is(err, audit.ErrNonceReserved) {
		return nil
	} else if err != nil {
		return err
	}
	t.transactions.Broadcast(ctx, tx)
	return nil
}
