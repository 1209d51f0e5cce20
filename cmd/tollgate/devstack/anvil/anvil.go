// Package anvil runs Foundry's anvil with Circle's real USDC at Base Sepolia's address, for tests
// and benchmarks. Both come from npm: run `npm ci --ignore-scripts` in contracts first.
package anvil

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const startTimeout = time.Minute

// Options configures Start.
type Options struct {
	// BlockTime is the time between blocks. At zero, each transaction is mined at once.
	BlockTime time.Duration
}

// Node is a running anvil.
type Node struct {
	devchain.Controls
	process *os.Process
	exited  <-chan struct{}
	// stderr may be read once exited is closed.
	stderr bytes.Buffer
}

// Start runs anvil on a free loopback port and installs the token. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Node, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	freePort, err := subprocess.FreePort()
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(freePort)
	admin, err := crypto.GenerateKey()
	if err != nil {
		return nil, fmt.Errorf("generate the token admin's key: %w", err)
	}
	n := new(Node)
	if n.Controls, err = devchain.NewControls("http://127.0.0.1:"+port, usdc.BaseSepolia, admin); err != nil {
		return nil, err
	}
	if err := n.startProcess(buildArguments(port, options)); err != nil {
		return nil, fmt.Errorf("run anvil (after `npm ci --ignore-scripts` in contracts): %w", err)
	}
	if err := n.waitForRPC(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	setup := n.Controls
	if options.BlockTime > 0 {
		setup.RequestBlock = func(ctx context.Context) error { return n.Client.Client().CallContext(ctx, nil, "evm_mine") }
	}
	if err := installToken(ctx, setup); err != nil {
		return nil, errors.Join(fmt.Errorf("install Circle's token: %w", err), n.Close())
	}
	return n, nil
}

// Close kills the process and waits for it to exit.
func (n *Node) Close() error {
	n.Client.Close()
	if err := n.process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("kill anvil: %w", err)
	}
	<-n.exited
	return nil
}

func buildArguments(port string, options Options) []string {
	args := []string{
		"--host", "127.0.0.1", "--port", port, "--quiet",
		"--chain-id", strconv.FormatUint(uint64(usdc.BaseSepolia.ChainID), 10),
		"--gas-limit", strconv.Itoa(devchain.BlockGasLimit),
		"--hardfork", "osaka",
		// As many states as a full node keeps. Otherwise anvil writes old ones to the home directory.
		"--prune-history", "128",
	}
	if options.BlockTime > 0 {
		args = append(args, "--block-time", strconv.FormatFloat(options.BlockTime.Seconds(), 'f', -1, 64))
	}
	return args
}

// startProcess runs the native binary, which would outlive npm's wrapper if that were killed.
func (n *Node) startProcess(args []string) (err error) {
	command := exec.Command(resolveModulePath("@foundry-rs", "anvil-"+runtime.GOOS+"-"+runtime.GOARCH, "bin", "anvil"), args...)
	command.Stderr = &n.stderr
	n.exited, err = subprocess.Start(command, syscall.SIGKILL)
	n.process = command.Process
	return err
}

func (n *Node) waitForRPC(ctx context.Context) error {
	for {
		_, err := n.Client.ChainID(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-n.exited:
			return fmt.Errorf("anvil exited during startup: %s", bytes.TrimSpace(n.stderr.Bytes()))
		case <-ctx.Done():
			return fmt.Errorf("anvil does not respond to eth_chainId: %w", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// resolveModulePath returns a path under contracts/node_modules in the checkout that this package was built from.
func resolveModulePath(path ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..", "contracts", "node_modules", filepath.Join(path...))
}
