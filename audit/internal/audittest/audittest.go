// Package audittest has the databases, fixtures and assertions that the tests of the audit packages share.
package audittest

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Addresses of the fixtures.
var (
	Payer   = common.Address{1}
	PayTo   = common.Address{0xaa}
	Seller  = common.Address{0xbb}
	Relayer = common.Address{0xcc}
)

// SecondNetwork is a network other than audit.PrimaryNetwork.
const SecondNetwork audit.NetworkID = 2

// T is the part of *testing.T that *rapid.T has too.
type T interface {
	Helper()
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

// RequireNoError stops the test if err is not nil.
func RequireNoError(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// RequireEqual stops the test unless actual equals expected.
func RequireEqual[Value comparable](t T, name string, actual, expected Value) {
	t.Helper()
	if actual != expected {
		t.Fatalf("%s: got %+v, expected %+v", name, actual, expected)
	}
}

// Must wraps the results of a call. The function that it returns stops the test if err is not nil.
func Must[Value any](value Value, err error) func(T) Value {
	return func(t T) Value {
		t.Helper()
		RequireNoError(t, err)
		return value
	}
}

// CountSuccesses runs attemptCount attempts concurrently, and counts those that report true.
func CountSuccesses(t T, attemptCount int, attempt func(index int) (bool, error)) int {
	var successCount atomic.Int64
	var attempts sync.WaitGroup
	for index := range attemptCount {
		attempts.Go(func() {
			succeeded, err := attempt(index)
			if err != nil {
				t.Errorf("attempt %d: %v", index, err)
			} else if succeeded {
				successCount.Add(1)
			}
		})
	}
	attempts.Wait()
	return int(successCount.Load())
}

// NewEmptyPool connects to a new database that has no tables.
func NewEmptyPool(t testing.TB) *pgxpool.Pool {
	config := Must(postgres.PoolConfig(devstacktest.NewDatabase(t)))(t)
	// Days and clock hours must be UTC's, even on a server whose offset is not a whole hour.
	config.ConnConfig.RuntimeParams["timezone"] = "Asia/Kolkata"
	pool := Must(pgxpool.NewWithConfig(t.Context(), config))(t)
	t.Cleanup(pool.Close)
	return pool
}

// NewPool connects to a new, migrated database.
func NewPool(t testing.TB) *pgxpool.Pool {
	pool := NewEmptyPool(t)
	RequireNoError(t, postgres.Migrate(t.Context(), pool, usdc.BaseSepolia))
	return pool
}

// Exec runs any number of statements in one transaction.
func Exec(t testing.TB, pool *pgxpool.Pool, sql string, args ...any) {
	t.Helper()
	Must(pool.Exec(t.Context(), sql, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...))(t)
}

// QueryValue returns the single value that sql selects.
func QueryValue[Value any](t testing.TB, pool *pgxpool.Pool, sql string, args ...any) (value Value) {
	t.Helper()
	RequireNoError(t, pool.QueryRow(t.Context(), sql, args...).Scan(&value))
	return value
}

// WaitUntilTrue polls a query that selects a boolean, for at most a minute.
func WaitUntilTrue(t testing.TB, pool *pgxpool.Pool, sql string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !QueryValue[bool](t, pool, sql); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for: %s", sql)
		}
	}
}
