package main

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

func TestDemoRunsOutsideCheckoutAndCleansUp(t *testing.T) {
	t.Parallel()
	accounts := map[string]*syscall.Credential{"as this user": nil}
	if os.Geteuid() == 0 {
		nobody := gatewaytest.Must(user.Lookup("nobody"))(t)
		accounts["as nobody"] = &syscall.Credential{
			Uid: uint32(gatewaytest.Must(strconv.Atoi(nobody.Uid))(t)), Gid: uint32(gatewaytest.Must(strconv.Atoi(nobody.Gid))(t)),
		}
	}
	binary := filepath.Join(createWorldWritableDirectory(t), "tollgate")
	subprocess.Run(t, exec.Command("install", "-m", "755", subprocess.BuildGateway(t), binary), 0)
	for name, account := range accounts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			temporaryDirectory := createWorldWritableDirectory(t)
			command := subprocess.NewCommand(t, []string{"TMPDIR=" + temporaryDirectory}, "demo")
			command.Path, command.Dir, command.SysProcAttr = binary, temporaryDirectory, &syscall.SysProcAttr{Credential: account}
			if account != nil {
				command.Env = append(command.Env, "HOME="+createWorldWritableDirectory(t))
			}
			assertContains(t, subprocess.Run(t, command, 0).Stdout(),
				"402 Payment Required: 0.003 USDC", "422 Unprocessable Entity", `200 OK: {"shares":363,`, "402 Payment Required: replay",
				"500 Internal Server Error", "refunded in transaction 0x", "The wallet holds 0.997 USDC", "The ledger matches all 4 transfers")
			assertNoResidualResources(t, temporaryDirectory)
		})
	}
}
