package devstack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
	"github.com/jackc/pgx/v5"
)

const superuser = "tollgate"

var libpqVariable = regexp.MustCompile(`^PG([A-Z]+|CONNECT_TIMEOUT)$`)

// PostgresOptions configures StartPostgres.
type PostgresOptions struct {
	// Fast disables fsync and replaces SCRAM, whose key stretching a random password does not need. It is for tests only.
	Fast bool
}

// Postgres is a private, temporary cluster. It is safe for concurrent use.
type Postgres struct {
	options         PostgresOptions
	workspace       *workspace
	binaryDirectory string
	password        string
	port            port
	databaseCount   atomic.Int64

	mu     sync.Mutex
	server *process
	closed bool
}

// StartPostgres creates a cluster and starts it on a free loopback port. It uses the installed
// Postgres, or downloads one. ctx bounds only the start: the caller must call Close.
//
// It unsets libpq's variables, such as PGSERVICE and PGOPTIONS, in this process. They describe another
// server, the driver would apply them to this cluster's URLs, and no URL can override them all.
func StartPostgres(ctx context.Context, options PostgresOptions) (*Postgres, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); libpqVariable.MatchString(name) {
			if err := os.Unsetenv(name); err != nil {
				return nil, err
			}
		}
	}
	return startPostgres(ctx, options, binarySource{installed: yieldInstallDirectories, download: embeddedpostgres.DefaultConfig()})
}

func startPostgres(ctx context.Context, options PostgresOptions, source binarySource) (*Postgres, error) {
	workspace, err := newWorkspace(ctx)
	if err != nil {
		return nil, fmt.Errorf("create the Postgres workspace: %w", err)
	}
	p := &Postgres{options: options, workspace: workspace, password: rand.Text()}
	err = p.initializeCluster(ctx, source)
	if err == nil {
		p.port, err = p.startServer(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start Postgres: %w", err), p.Close())
	}
	return p, nil
}

func (p *Postgres) initializeCluster(ctx context.Context, source binarySource) (err error) {
	if p.binaryDirectory, err = source.findDirectory(ctx, p.workspace); err != nil {
		return err
	}
	passwordFile := filepath.Join(p.workspace.path, "password")
	if err := os.WriteFile(passwordFile, []byte(p.password), 0o600); err != nil {
		return err
	}
	if err := p.workspace.chownToAccount(passwordFile); err != nil {
		return err
	}
	auth := "scram-sha-256"
	if p.options.Fast {
		auth = "md5"
	}
	err = p.workspace.runCommand(ctx, filepath.Join(p.binaryDirectory, "initdb"), "--pgdata", p.workspace.dataDirectory(), "--username", superuser,
		"--pwfile", passwordFile, "--auth", auth, "--encoding", "UTF8", "--no-locale", "--no-sync")
	return errors.Join(err, os.Remove(passwordFile))
}

func (p *Postgres) startServer(ctx context.Context) (port, error) {
	return startOnPort(ctx, p.port, func(port port) (err error) {
		args := []string{
			"-D", p.workspace.dataDirectory(), "--listen_addresses=" + loopback, "--port=" + port.String(),
			"--unix_socket_directories=", "--max_connections=300",
			// Some distributions log to a file by default, but readiness is detected on standard error.
			"--logging_collector=off", "--log_destination=stderr",
			// Memory-mapped segments are in the data directory, so they are deleted with it.
			"--dynamic_shared_memory_type=mmap",
		}
		if p.options.Fast {
			// With minimal WAL, creating a database does not log a copy of its template.
			args = append(args, "--fsync=off", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_senders=0", "--wal_init_zero=off")
		}
		// SIGQUIT is the immediate shutdown: no checkpoint, but children and shared memory are released.
		p.server, err = startServerProcess(ctx, p.workspace.newCommand(filepath.Join(p.binaryDirectory, "postgres"), args...), p.workspace.account, syscall.SIGQUIT)
		return err
	})
}

// URL returns the superuser's connection URL for the default database, including the password.
func (p *Postgres) URL() string { return p.formatURL("postgres") }

func (p *Postgres) formatURL(name string) string {
	address := url.URL{Scheme: "postgres", User: url.UserPassword(superuser, p.password), Host: p.port.address(), Path: name, RawQuery: "sslmode=disable"}
	return address.String()
}

// NewDatabase creates an empty database and returns its URL.
func (p *Postgres) NewDatabase(ctx context.Context) (string, error) {
	name := fmt.Sprintf("tollgate_%d", p.databaseCount.Add(1))
	if err := p.execute(ctx, "CREATE DATABASE "+name+" TEMPLATE template0"); err != nil {
		return "", fmt.Errorf("create a database: %w", err)
	}
	return p.formatURL(name), nil
}

// DropDatabase deletes the database of a URL from NewDatabase, and closes its connections.
func (p *Postgres) DropDatabase(ctx context.Context, databaseURL string) error {
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	return p.execute(ctx, "DROP DATABASE IF EXISTS "+pgx.Identifier{config.Database}.Sanitize()+" WITH (FORCE)")
}

func (p *Postgres) execute(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, p.URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, sql)
	return err
}

// Stop terminates the server without a checkpoint, as a crash would, and keeps its data for Start.
func (p *Postgres) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopLocked()
}

func (p *Postgres) stopLocked() {
	if p.server != nil {
		p.server.stop()
		p.server = nil
	}
}

// Start restarts a stopped server on the same port, and returns after crash recovery.
func (p *Postgres) Start(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return fmt.Errorf("start Postgres: %w", errClosed)
	}
	if p.server != nil {
		return nil
	}
	if _, err := p.startServer(ctx); err != nil {
		return fmt.Errorf("start Postgres: %w", err)
	}
	return nil
}

// Close stops the server and deletes its data.
func (p *Postgres) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	p.closed = true
	p.stopLocked()
	return p.workspace.remove()
}
