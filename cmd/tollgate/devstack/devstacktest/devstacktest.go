// Package devstacktest provides Postgres databases and Redis servers for tests.
package devstacktest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
)

var (
	inMain bool
	shared struct {
		once     sync.Once
		postgres *devstack.Postgres
		err      error
	}
)

// Main is the TestMain of a package that uses NewDatabase. It runs the tests and then cleanups,
// removes the shared Postgres cluster and exits.
func Main(m *testing.M, cleanups ...func() error) {
	inMain = true
	code := m.Run()
	if shared.postgres != nil {
		cleanups = append(cleanups, shared.postgres.Close)
	}
	for _, cleanup := range cleanups {
		if err := cleanup(); err != nil {
			fmt.Fprintln(os.Stderr, "clean up after the tests:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// NewDatabase returns the URL of an empty database. The first call starts the cluster that the test binary shares.
func NewDatabase(t testing.TB) string {
	t.Helper()
	if !inMain {
		t.Fatal("devstacktest.NewDatabase requires a TestMain that calls devstacktest.Main")
	}
	shared.once.Do(func() {
		shared.postgres, shared.err = devstack.StartPostgres(context.Background(), devstack.PostgresOptions{Fast: true})
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	url, err := shared.postgres.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// Hundreds of finished databases would be written to disk and visited by autovacuum. Main removes any that remain.
	t.Cleanup(func() { _ = shared.postgres.DropDatabase(context.Background(), url) })
	return url
}

// NewRedis starts a server for one test: redis-server if it is installed, and miniredis otherwise.
func NewRedis(t testing.TB) *devstack.Redis {
	t.Helper()
	redis, err := devstack.StartRedis(t.Context(), devstack.RedisOptions{Real: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := redis.Close(); err != nil {
			t.Error(err)
		}
	})
	return redis
}
