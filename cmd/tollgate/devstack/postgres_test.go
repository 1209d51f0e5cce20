package devstack

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		requireNoError(t, err)
		return value
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startTestPostgres(t *testing.T, options PostgresOptions) *Postgres {
	t.Helper()
	p := must(StartPostgres(t.Context(), options))(t)
	t.Cleanup(func() { requireNoError(t, p.Close()) })
	return p
}

// queryValue runs one statement on a new connection and returns its first value as text.
func queryValue(t *testing.T, url, sql string) string {
	t.Helper()
	conn := must(pgconn.Connect(t.Context(), url))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	rows := must(conn.Exec(t.Context(), sql).ReadAll())(t)[0].Rows
	if len(rows) == 0 {
		return ""
	}
	return string(rows[0][0])
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// createWorldReadableDirectory returns a temporary directory that every user can access.
func createWorldReadableDirectory(t *testing.T) string {
	t.Helper()
	dir := must(os.MkdirTemp("/tmp", "tollgate-test-"))(t)
	t.Cleanup(func() { requireNoError(t, os.RemoveAll(dir)) })
	requireNoError(t, os.Chmod(dir, 0o755))
	return dir
}

func TestPostgresIgnoresEnvironment(t *testing.T) {
	inaccessible := t.TempDir()
	requireNoError(t, os.Chmod(inaccessible, 0o700))
	t.Chdir(inaccessible)
	for name, value := range map[string]string{
		"TMPDIR": inaccessible, "LC_ALL": "no_SUCH.locale", "PGDATA": inaccessible, "PGSERVICE": "production", "PGSSLMODE": "verify-full",
		"PGOPTIONS": "-c default_transaction_read_only=on", "PGCONNECT_TIMEOUT": "soon", "PGP_KEY": "not libpq's",
	} {
		t.Setenv(name, value)
	}
	defer syscall.Umask(syscall.Umask(0o077))
	p := startTestPostgres(t, PostgresOptions{})

	for setting, expected := range map[string]string{
		"server_encoding": "UTF8", "max_connections": "300", "fsync": "on", "synchronous_commit": "on",
		"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "default_transaction_read_only": "off",
	} {
		if got := queryValue(t, p.URL(), "SHOW "+setting); got != expected {
			t.Errorf("%s = %q, expected %q", setting, got, expected)
		}
	}
	if methods := queryValue(t, p.URL(), "SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules"); methods != "scram-sha-256" {
		t.Errorf("authentication methods = %q", methods)
	}
	_, err := pgx.Connect(t.Context(), strings.Replace(p.URL(), p.password, "wrong", 1))
	if serverErr, ok := errors.AsType[*pgconn.PgError](err); !ok || serverErr.Code != "28P01" {
		t.Errorf("a wrong password returned %v", err)
	}
	if os.Getenv("PGP_KEY") == "" {
		t.Error("a variable that is not libpq's was removed")
	}
}

func TestPostgresRecoversAfterStopAndCleansUpOnClose(t *testing.T) {
	p := startTestPostgres(t, PostgresOptions{Fast: true})
	url := must(p.NewDatabase(t.Context()))(t)
	if fsync := queryValue(t, url, "SHOW fsync"); fsync != "off" {
		t.Errorf("fsync = %s", fsync)
	}
	queryValue(t, url, "CREATE TABLE logged_table AS SELECT 42 AS n")
	queryValue(t, url, "CREATE UNLOGGED TABLE unlogged_table AS SELECT 1")

	p.Stop()
	requireNoError(t, p.Start(t.Context()))
	if n := queryValue(t, url, "SELECT n FROM logged_table"); n != "42" {
		t.Errorf("committed row = %q", n)
	}
	if n := queryValue(t, url, "SELECT count(*) FROM unlogged_table"); n != "0" {
		t.Error("the stop was a clean shutdown")
	}
	p.Stop()
	if _, err := p.NewDatabase(t.Context()); !errors.Is(err, syscall.ECONNREFUSED) || strings.Contains(err.Error(), p.password) {
		t.Errorf("a stopped server returned %v", err)
	}
	requireNoError(t, p.Start(t.Context()))
	requireNoError(t, p.Start(t.Context()))

	open := must(pgx.Connect(t.Context(), url))(t)
	defer func() { _ = open.Close(t.Context()) }()
	server := p.server.cmd.Process.Pid
	requireNoError(t, p.Close())
	for _, pid := range []int{server, int(open.PgConn().PID())} {
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d exists after Close: %v", pid, err)
		}
	}
	if pathExists(p.workspace.path) {
		t.Error("the data exists after Close")
	}
	if err := p.Start(t.Context()); !errors.Is(err, errClosed) {
		t.Errorf("Start after Close returned %v", err)
	}
}

func TestPostgresRetriesOnPortConflict(t *testing.T) {
	p := startTestPostgres(t, PostgresOptions{Fast: true})
	p.Stop()
	listener := must(net.Listen("tcp", p.port.address()))(t)
	conflictErr := p.Start(t.Context())
	requireNoError(t, listener.Close())
	if conflictErr == nil {
		t.Fatal("Start succeeded on a port that another process listens on")
	}
	attempts := 0
	_, err := startOnPort(t.Context(), 0, func(port) error {
		if attempts++; attempts < 3 {
			return conflictErr
		}
		return nil
	})
	if err != nil {
		t.Errorf("the port conflict was not retried: %v", err)
	}
	requireNoError(t, p.Start(t.Context()))
}

func TestCanceledStartRemovesWorkspace(t *testing.T) {
	dir := createWorldReadableDirectory(t)
	t.Setenv("TMPDIR", dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := startPostgres(ctx, PostgresOptions{}, binarySource{installed: func(yield func(string) bool) {
		cancel()
		yield(dir)
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	if remaining := must(filepath.Glob(filepath.Join(dir, "*")))(t); len(remaining) > 0 {
		t.Errorf("files not removed: %v", remaining)
	}
}
