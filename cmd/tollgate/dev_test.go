package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// runBannerCommands runs the banner's commands in a shell in another directory, and returns their output.
func runBannerCommands(t *testing.T, dev *subprocess.DevServer) string {
	t.Helper()
	shell := subprocess.NewCommand(t, nil)
	shell.Path, shell.Args = gatewaytest.Must(exec.LookPath("sh"))(t), []string{"sh", "-e"}
	shell.Stdin = strings.NewReader(dev.WaitForOutput(`(?s)another terminal:\n\n(.+?\n)\n`))
	return subprocess.Run(t, shell, 0).Stdout()
}

func TestDevPrintsWorkingCommandAndCleansUp(t *testing.T) {
	t.Parallel()
	temporaryDirectory := createWorldWritableDirectory(t)
	dev := subprocess.StartDev(t, subprocess.NewCommand(t, []string{"TMPDIR=" + temporaryDirectory}, "dev"))
	assertContains(t, runBannerCommands(t, dev), `"shares":`)
	gatewaytest.AssertEqual(t, "earned", gatewaytest.Must(dev.Chain.GetBalance(t.Context(), dev.PayTo))(t), usdc.Amount(3000))

	if files, processes := listResidualResources(t, temporaryDirectory); len(files) == 0 || len(processes) == 0 && runtime.GOOS == "linux" {
		t.Fatalf("the running stack does not show in TMPDIR: files %q, processes %q", files, processes)
	}
	dev.Signal(os.Interrupt)
	gatewaytest.AssertEqual(t, "exit code", dev.Wait(), 0)
	assertNoResidualResources(t, temporaryDirectory)
}

func TestDevQuotesExampleForShell(t *testing.T) {
	t.Parallel()
	const example = `{"text":"it's  $HOME; * é"}`
	config := fmt.Sprintf("tools:\n  - {name: echo, price: '0.25', upstream: %q, example_input: %s}\n", gatewaytest.NewUpstream(t).URL, example)
	command := subprocess.NewCommand(t, nil, "dev", "--config", subprocess.WriteConfig(t, config))
	// Started by a relative path, as with bin/tollgate, which does not resolve in another terminal's directory.
	command.Dir, command.Args[0] = filepath.Dir(command.Path), "./tollgate"
	gatewaytest.AssertEqual(t, "the result", runBannerCommands(t, subprocess.StartDev(t, command)), example+"\n")
}
