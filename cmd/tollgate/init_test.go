package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/tools/builtin"
)

// readPrivateFiles reads every file under dir, and asserts that each has mode 0600.
func readPrivateFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	gatewaytest.RequireNoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			gatewaytest.AssertEqual(t, "the mode of "+path, gatewaytest.Must(entry.Info())(t).Mode(), 0o600)
			files[strings.TrimPrefix(path, dir+"/")] = strings.TrimSpace(string(gatewaytest.Must(os.ReadFile(path))(t)))
		}
		return err
	}))
	return files
}

func TestInitDoesNotOverwriteFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	subprocess.Run(t, subprocess.NewCommand(t, nil, "init", "--dir", dir, "--network", "Base"), 0)
	assertContains(t, readPrivateFiles(t, dir)["tollgate.yaml"], "\nnetwork: base\n")

	for _, name := range []string{"tollgate.yaml", "secrets/database-url", "secrets/redis-url", "secrets/rpc-url"} {
		gatewaytest.RequireNoError(t, os.Remove(filepath.Join(dir, name)))
	}
	before := readPrivateFiles(t, dir)
	assertContains(t, subprocess.Run(t, subprocess.NewCommand(t, nil, "init", "--dir", dir), 1).Log(), "relayer-keys exists")
	if after := readPrivateFiles(t, dir); !maps.Equal(before, after) {
		t.Errorf("a failed init changed the directory, which contains %q", slices.Sorted(maps.Keys(after)))
	}
	assertContains(t, subprocess.Run(t, subprocess.NewCommand(t, nil, "init", "--network", "mars"), 1).Log(), "unknown network")
}

func TestInitDoctorServeAndPaidCall(t *testing.T) {
	t.Parallel()
	services, chain := startDeployment(t, devchain.Options{})
	dir := filepath.Join(t.TempDir(), "a $directory")
	printed := subprocess.Run(t, subprocess.NewCommand(t, nil, "init", "--dir", dir), 0).Log()
	for name, url := range map[string]string{"database-url": services.Secrets.DatabaseURL, "redis-url": services.Secrets.RedisURL, "rpc-url": chain.URL} {
		gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(dir, "secrets", name), []byte(url), 0o600))
	}
	files, config := readPrivateFiles(t, dir), filepath.Join(dir, "tollgate.yaml")
	gatewaytest.RequireNoError(t, os.WriteFile(config, []byte(regexp.MustCompile(`:840\d`).ReplaceAllString(files["tollgate.yaml"], ":0")), 0o600))
	env := strings.Split(string(gatewaytest.Must(exec.Command("env", "-i", "sh", "-ac", `. "$0"; env`, filepath.Join(dir, "tollgate.env")).Output())(t)), "\n")
	address := func(role string) common.Address {
		return common.HexToAddress(regexp.MustCompile(role + ` +(0x\w+)`).FindStringSubmatch(printed)[1])
	}

	unfunded := subprocess.Run(t, subprocess.NewCommand(t, env, "doctor", "--config", config), 1).Log()
	assertContains(t, unfunded, "failed   relayer 1", "Fix: Send ", address("Relayer").Hex(), "fsync is on", "calculate_position_size: you keep 0.003 USDC", "1 failed, 0 skipped")
	gatewaytest.RequireNoError(t, chain.FundGas(t.Context(), big.NewInt(9e18), address("Relayer")))
	var report struct {
		OK       bool
		Findings []struct{ Check, Status, Detail string }
	}
	funded := subprocess.Run(t, subprocess.NewCommand(t, env, "doctor", "--config", config, "--json", "--coin-price", "0.5"), 0).Stdout()
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(funded), &report))
	gatewaytest.AssertEqual(t, "ok", report.OK, true)
	assertContains(t, funded, "at $0.5, gas costs")

	gateway := subprocess.Start(t, subprocess.NewCommand(t, env, "serve", "--config", config))
	url := gateway.WaitForOutput(`"msg":"listening","url":"([^"]+)"`)
	tool, _ := builtin.Find(builtin.ListDefault(), "calculate_position_size")
	subprocess.Run(t, newCallCommand(t, newFundedWallet(t, chain), url+"/tools/calculate_position_size/call", string(tool.ExampleInput)), 0)
	gatewaytest.AssertEqual(t, "the treasury's balance", gatewaytest.Must(chain.GetBalance(t.Context(), address("Treasury")))(t), 3000)

	for _, name := range []string{"treasury-key", "relayer-keys", "admin-token", "database-url", "redis-url"} {
		if secret := strings.TrimPrefix(files["secrets/"+name], "0x"); strings.Contains(printed+unfunded+funded+files["tollgate.env"], secret) {
			t.Errorf("%s is in the output", name)
		}
	}
}
