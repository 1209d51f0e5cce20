// Package subprocess runs the real tollgate binary for tests and benchmarks, with the services that it needs.
package subprocess

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// binaryDir is set by Main.
var binaryDir string

// Main is the TestMain of a package that runs the binary. It runs the tests and then cleanups, removes the binary and exits.
func Main(m *testing.M, cleanups ...func()) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "tollgate-binary-"); err != nil {
		fmt.Fprintln(os.Stderr, "create the binary's directory:", err)
		os.Exit(1)
	}
	devstacktest.Main(m, func() error {
		for _, cleanup := range cleanups {
			cleanup()
		}
		return os.RemoveAll(binaryDir)
	})
}

var buildOnce = sync.OnceValues(func() (string, error) {
	if binaryDir == "" {
		return "TestMain must call subprocess.Main before the binary is built", errors.New("the binary needs a TestMain that calls process.Main")
	}
	path := filepath.Join(binaryDir, "tollgate")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "github.com/tollgate/tollgate/cmd/tollgate").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build tollgate: %w\n%s", err, output)
	}
	return path, nil
})

// BuildGateway returns the path of the tollgate binary. The first call builds it.
func BuildGateway(t testing.TB) string {
	t.Helper()
	return gatewaytest.Must(buildOnce())(t)
}

// NewCommand prepares a run of tollgate in an empty directory. It inherits no TOLLGATE_ variable, and gets those in env.
func NewCommand(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(BuildGateway(t), args...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TOLLGATE_") })
	command.Dir, command.Env = t.TempDir(), append(inherited, env...)
	return command
}

// WriteConfig writes yaml to a new tollgate.yaml, and returns its path.
func WriteConfig(t testing.TB, yaml string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tollgate.yaml")
	gatewaytest.RequireNoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	return path
}
