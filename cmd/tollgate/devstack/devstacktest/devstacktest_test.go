package devstacktest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 3 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			conn, err := pgx.Connect(t.Context(), devstacktest.NewDatabase(t))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = conn.Close(t.Context()) }()
			if _, err := conn.Exec(t.Context(), "CREATE TABLE same_name (n int)"); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEachRedisIsEmpty(t *testing.T) {
	for range 2 {
		options, err := redis.ParseURL(devstacktest.NewRedis(t).URL())
		if err != nil {
			t.Fatal(err)
		}
		client := redis.NewClient(options)
		if count, err := client.Incr(t.Context(), "same-name").Result(); count != 1 || err != nil {
			t.Errorf("first increment = %d, %v", count, err)
		}
		_ = client.Close()
	}
}
