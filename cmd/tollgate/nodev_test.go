package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

func TestNodevBuildExcludesLocalStackDependencies(t *testing.T) {
	t.Parallel()
	listDependencies := func(tags string) []string {
		return strings.Fields(string(gatewaytest.Must(exec.Command("go", "list", "-tags="+tags, "-deps", ".").Output())(t)))
	}
	plain, tagged := listDependencies(""), listDependencies("nodev")
	for _, path := range []string{
		"github.com/ethereum/go-ethereum/node", "github.com/ethereum/go-ethereum/eth", "github.com/ethereum/go-ethereum/core/vm",
		"github.com/ethereum/go-ethereum/p2p", "github.com/alicebob/miniredis/v2", "github.com/fergusstrange/embedded-postgres",
	} {
		gatewaytest.AssertEqual(t, "the plain build depends on "+path, slices.Contains(plain, path), true)
		gatewaytest.AssertEqual(t, "the nodev build depends on "+path, slices.Contains(tagged, path), false)
	}
	assertContains(t, readManifest(t, "Dockerfile"), "\nRUN make release TAGS=nodev\n")
}

func TestNodevBuildRejectsDevAndDemo(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "tollgate")
	if output, err := exec.Command("go", "build", "-tags=nodev", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("build with -tags nodev: %v\n%s", err, output)
	}
	for _, arguments := range [][]string{{"demo"}, {"dev"}, {"dev", "--listen", "127.0.0.1:0"}} {
		assertContains(t, subprocess.Run(t, exec.Command(binary, arguments...), 1).Log(), "the "+arguments[0]+" command is not in this binary", "-tags nodev")
	}
}
