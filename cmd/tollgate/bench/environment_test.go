//go:build bench

package bench_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
)

const (
	blockTime    = 2 * time.Second
	walletCount  = 4096
	baseSettings = "rate_limits: {per_ip: 100000000, per_wallet: 1000000, registrations: 1000}\ntools:\n- builtin: calculate_position_size\n"
)

// environment is a new chain with funded wallets, a Postgres and a Redis, for one server.
type environment struct {
	*testing.T
	*subprocess.Deployment
	db     *pgxpool.Pool
	payers []devchain.Wallet
	// binary is the tollgate that serves and runs subcommands. It is the current build if empty.
	binary string
	// keepsLossBudget leaves max_unrecovered_gas at its default, which admits only some hundred new wallets at once.
	keepsLossBudget bool
}

func newEnvironment(t *testing.T) *environment {
	env := &environment{T: t, Deployment: subprocess.NewAnvilDeployment(t, blockTime)}
	env.db = gatewaytest.Must(pgxpool.New(context.Background(), env.Secrets.DatabaseURL))(t)
	t.Cleanup(env.db.Close)
	var payers, relayers []common.Address
	for range walletCount {
		wallet := env.Chain.NewKeyWallet()
		env.payers, payers = append(env.payers, wallet), append(payers, wallet.Address)
	}
	gatewaytest.RequireNoError(t, env.Chain.Fund(t.Context(), 1000*gatewaytest.InitialBalance, payers...))
	var keys []*ecdsa.PrivateKey
	for range getEnvInts(t, "BENCH_KEYS", "4")[0] {
		wallet := env.Chain.NewKeyWallet()
		keys, relayers = append(keys, wallet.Key), append(relayers, wallet.Address)
	}
	gatewaytest.RequireNoError(t, env.Chain.FundGas(t.Context(), gatewaytest.EtherToWei(100), relayers...))
	env.Secrets.RelayerKeys = keys
	return env
}

// server is one side of the comparison, running in an environment.
type server struct {
	*environment
	pid   int
	side  side
	url   string
	payTo common.Address
	// gateway is nil for the SDK.
	gateway *subprocess.Gateway
	signed  []signedPayment
}

// startTollgate starts `tollgate serve` with extra lines of configuration, which follow its list of tools. Its ledger must
// reconcile with the chain when the test ends.
func (env *environment) startTollgate(extra ...string) *server {
	gateway := env.startGateway(baseSettings + strings.Join(extra, "\n"))
	env.Cleanup(func() { env.runCommand("reconcile") })
	return &server{environment: env, pid: gateway.PID(), side: tollgate, url: gateway.URL, payTo: env.Treasury(), gateway: gateway}
}

// startGateway runs the environment's binary until it is ready. Only the current build can be restarted.
func (env *environment) startGateway(configuration string) *subprocess.Gateway {
	if !env.keepsLossBudget && env.supportsSetting("max_unrecovered_gas") {
		configuration += "\nmax_unrecovered_gas: 1000000000000"
	}
	if env.binary == "" {
		return env.Serve(env.T, configuration)
	}
	started := subprocess.Start(env.T, env.newCommand("serve", configuration+"\nlisten: 127.0.0.1:0\n"))
	gateway := &subprocess.Gateway{Process: started, URL: started.WaitForOutput(`"msg":"listening","url":"([^"]+)"`)}
	gateway.WaitUntilReady()
	return gateway
}

// supportsSetting reports whether the environment's binary accepts the named setting. An older release rejects
// settings that it does not have, and a binary contains the name of each one that it has.
func (env *environment) supportsSetting(name string) bool {
	return env.binary == "" || bytes.Contains(gatewaytest.Must(os.ReadFile(env.binary))(env), []byte(name))
}

func (env *environment) startSDK() *server {
	var keys []string
	for _, key := range env.Secrets.RelayerKeys {
		keys = append(keys, subprocess.FormatKey(key))
	}
	command := exec.Command(subprocess.Build(env.T, "testdata/peer"))
	command.Env = []string{"RPC_URL=" + env.Secrets.RPCURLs[0], "RELAYER_KEYS=" + strings.Join(keys, ","), "PAY_TO=" + env.Treasury().Hex()}
	peer := subprocess.Start(env.T, command)
	return &server{environment: env, pid: peer.PID(), side: sdk, url: peer.WaitForOutput(`listening on (\S+)\n`), payTo: env.Treasury()}
}

// forEachSide gives each server its own environment, which prepare may change first.
func forEachSide(t *testing.T, prepare func(*environment), measure func(*server)) {
	for _, side := range []side{sdk, tollgate} {
		t.Run(string(side), func(t *testing.T) {
			env := newEnvironment(t)
			if prepare(env); side == sdk {
				measure(env.startSDK())
			} else {
				measure(env.startTollgate())
			}
		})
	}
}

func (env *environment) getBlockNumber() uint64 {
	return gatewaytest.Must(env.Chain.Client.BlockNumber(env.Context()))(env)
}

// waitForNextBlock aligns a run with a block. A run that began just before one would settle its first calls without waiting.
func (env *environment) waitForNextBlock() uint64 {
	next := env.getBlockNumber() + 1
	for env.getBlockNumber() < next {
		time.Sleep(20 * time.Millisecond)
	}
	return next
}

func (env *environment) sumGasAfter(block uint64) (gas uint64) {
	for number := env.getBlockNumber(); number > block; number-- {
		gas += gatewaytest.Must(env.Chain.Client.HeaderByNumber(env.Context(), new(big.Int).SetUint64(number)))(env).GasUsed
	}
	return gas
}

func (s *server) record(measure string, value float64) { results.add(measure, s.side, value) }

func (s *server) recordDuration(measure string, do func()) {
	startedAt := time.Now()
	do()
	s.record(measure, toMilliseconds(time.Since(startedAt)))
}

// newCommand prepares a subcommand of the environment's binary. It adds `network` to configuration.
func (env *environment) newCommand(name, configuration string) *exec.Cmd {
	command := subprocess.NewCommand(env, env.Env(), name, "--config", subprocess.WriteConfig(env, configuration+"network: "+env.Chain.Network.Name))
	command.Path = cmp.Or(env.binary, command.Path)
	return command
}

// runCommand runs a subcommand on the deployment, with no timeout.
func (env *environment) runCommand(name string) {
	command := env.newCommand(name, baseSettings)
	output := gatewaytest.Must(os.Create(filepath.Join(command.Dir, "output")))(env)
	defer output.Close() //nolint:errcheck // The command has written all of it by then.
	command.Stdout, command.Stderr = output, output
	if err := command.Run(); err != nil {
		env.Fatalf("tollgate %s: %v\n%.2000s", name, err, gatewaytest.Must(os.ReadFile(output.Name()))(env))
	}
}

// waitForQuery waits until a boolean query of the database returns true.
func (env *environment) waitForQuery(query string) {
	gatewaytest.WaitUntil(env, query, func() (done bool) {
		time.Sleep(250 * time.Millisecond)
		gatewaytest.RequireNoError(env, env.db.QueryRow(env.Context(), query).Scan(&done))
		return done
	})
}
