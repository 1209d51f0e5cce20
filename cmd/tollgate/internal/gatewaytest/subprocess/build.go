package subprocess

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Build compiles the program in dir. It has no timeout, since a first build may have to download modules.
func Build(t testing.TB, dir string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), filepath.Base(dir))
	command := exec.Command("go", "build", "-buildvcs=false", "-o", binary, ".")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", dir, err, output)
	}
	return binary
}
