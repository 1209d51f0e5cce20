package operator

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// RestrictionStore lists the blocked wallets and paused tools.
type RestrictionStore interface {
	ListRestrictions(ctx context.Context) ([]audit.Restriction, error)
}

// Restrictions caches the blocked wallets and paused tools, so that a request need not query the database.
type Restrictions struct {
	store    RestrictionStore
	snapshot atomic.Pointer[restrictionSnapshot]
}

type restrictionSnapshot struct {
	wallets map[common.Address]bool
	tools   map[string]bool
}

// NewRestrictions returns a cache that is empty until its first Refresh.
func NewRestrictions(store RestrictionStore) *Restrictions {
	r := &Restrictions{store: store}
	r.snapshot.Store(&restrictionSnapshot{})
	return r
}

// Run refreshes the cache at each interval until ctx ends.
func (r *Restrictions) Run(ctx context.Context, interval time.Duration) {
	for wait.Sleep(ctx, interval) {
		// While the database is unreachable the last snapshot stays in use, and recovery logs the outage.
		_ = r.Refresh(ctx)
	}
}

// Refresh reloads the cache.
func (r *Restrictions) Refresh(ctx context.Context) error {
	restrictions, err := r.store.ListRestrictions(ctx)
	if err != nil {
		return err
	}
	snapshot := &restrictionSnapshot{wallets: make(map[common.Address]bool), tools: make(map[string]bool)}
	for _, restriction := range restrictions {
		if restriction.Kind == audit.BlockAction {
			snapshot.wallets[common.HexToAddress(restriction.Target)] = true
		} else {
			snapshot.tools[restriction.Target] = true
		}
	}
	r.snapshot.Store(snapshot)
	return nil
}

// IsToolPaused reports whether the operator has paused the tool.
func (r *Restrictions) IsToolPaused(tool string) bool { return r.snapshot.Load().tools[tool] }

// IsWalletBlocked reports whether the operator has blocked the wallet.
func (r *Restrictions) IsWalletBlocked(wallet common.Address) bool {
	return r.snapshot.Load().wallets[wallet]
}
