package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
)

func TestMain(m *testing.M) { subprocess.Main(m) }

func assertContains(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

// formatEchoTool returns a tools setting that serves upstream at gatewaytest.Echo for gatewaytest.Price.
func formatEchoTool(upstream *gatewaytest.Upstream) string {
	return fmt.Sprintf("tools: [{name: echo, price: '0.01', upstream: %q}]\n", upstream.URL)
}

func startDeployment(t *testing.T, options devchain.Options) (*subprocess.Deployment, *devchain.Chain) {
	t.Helper()
	chain := gatewaytest.Must(devchain.Start(options))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, chain.Close()) })
	chain.SetMiningMode(devchain.Paced)
	return subprocess.NewDeployment(t, chain.Controls), chain
}

func newFundedWallet(t *testing.T, chain *devchain.Chain) devchain.Wallet {
	t.Helper()
	wallet := chain.NewKeyWallet()
	gatewaytest.RequireNoError(t, chain.Fund(t.Context(), gatewaytest.InitialBalance, wallet.Address))
	return wallet
}

func newCallCommand(t *testing.T, wallet devchain.Wallet, args ...string) *exec.Cmd {
	t.Helper()
	return subprocess.NewCommand(t, []string{"TOLLGATE_WALLET_KEY=" + subprocess.FormatKey(wallet.Key)}, append([]string{"call"}, args...)...)
}

// createWorldWritableDirectory returns a directory that every user can access, unlike t.TempDir. Postgres never runs as root.
func createWorldWritableDirectory(t *testing.T) string {
	t.Helper()
	dir := gatewaytest.Must(os.MkdirTemp("/tmp", "tollgate-test-"))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, os.RemoveAll(dir)) })
	gatewaytest.RequireNoError(t, os.Chmod(dir, os.ModeSticky|0o777))
	return dir
}

// listResidualResources lists the files in dir and, if /proc exists, the processes whose arguments contain dir.
func listResidualResources(t *testing.T, dir string) (files, processes []string) {
	t.Helper()
	for _, path := range gatewaytest.Must(filepath.Glob("/proc/[0-9]*/cmdline"))(t) {
		// A process may exit between the listing and the reading.
		if arguments, _ := os.ReadFile(path); bytes.Contains(arguments, []byte(dir+"/")) {
			processes = append(processes, string(arguments))
		}
	}
	return gatewaytest.Must(filepath.Glob(filepath.Join(dir, "*")))(t), processes
}

func assertNoResidualResources(t *testing.T, dir string) {
	t.Helper()
	if files, processes := listResidualResources(t, dir); len(files)+len(processes) > 0 {
		t.Errorf("not cleaned up: files %q, processes %q", files, processes)
	}
}
