package devstack

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
)

const downloadVersion = embeddedpostgres.V17

// binarySource lists the directories to search for the Postgres binaries, and where to download them otherwise.
type binarySource struct {
	installed iter.Seq[string]
	download  embeddedpostgres.Config
}

// findDirectory returns a directory with an initdb and a postgres that the workspace's account can execute.
func (s binarySource) findDirectory(ctx context.Context, w *workspace) (string, error) {
	for dir := range s.installed {
		// A symbolic link on PATH may be the only binary there, so look for initdb in its target's directory.
		server, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
		if err == nil && w.runCommand(ctx, filepath.Join(filepath.Dir(server), "initdb"), "--version") == nil {
			return filepath.Dir(server), nil
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
	}
	root, err := s.ensureDownloaded(ctx)
	if err != nil {
		return "", fmt.Errorf("no usable Postgres is installed and the download failed; install Postgres and put initdb on PATH: %w", err)
	}
	if w.account == nil {
		return filepath.Join(root, "bin"), nil
	}
	// The unprivileged account cannot read root's cache directory.
	privateCopy := filepath.Join(w.path, "binaries")
	if err := os.CopyFS(privateCopy, os.DirFS(root)); err != nil {
		return "", err
	}
	return filepath.Join(privateCopy, "bin"), w.chownToAccount(privateCopy)
}

// yieldInstallDirectories yields the directories where Postgres may be installed, starting with PATH.
func yieldInstallDirectories(yield func(string) bool) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !yield(dir) {
			return
		}
	}
	if dir, err := exec.Command("pg_config", "--bindir").Output(); err == nil && !yield(strings.TrimSpace(string(dir))) {
		return
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/[1-9][0-9]/bin",
		"/usr/pgsql-[1-9][0-9]/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	} {
		dirs, _ := filepath.Glob(pattern)
		for _, dir := range slices.Backward(dirs) {
			if !yield(dir) {
				return
			}
		}
	}
}

// ensureDownloaded returns the directory of the unpacked download, which is cached for later starts.
func (s binarySource) ensureDownloaded(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root := filepath.Join(cache, "tollgate", "postgres-"+string(downloadVersion))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	slog.InfoContext(ctx, "Postgres is not installed: downloading it to the cache", "directory", root)
	// The library takes no context.
	done := make(chan error, 1)
	go func() { done <- s.downloadAndUnpack(root) }()
	select {
	case err := <-done:
		return root, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s binarySource) downloadAndUnpack(root string) error {
	if err := os.MkdirAll(filepath.Dir(root), 0o700); err != nil {
		return err
	}
	stagingDirectory, err := os.MkdirTemp(filepath.Dir(root), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stagingDirectory) }()
	binaries := filepath.Join(stagingDirectory, "binaries")
	// The library downloads only as a step of starting a server, which fails as root and would outlive this process.
	// A data path that ends in a dot cannot be removed, which makes Start fail right after it unpacks the archive.
	err = embeddedpostgres.NewDatabase(s.download.Version(downloadVersion).Port(0).
		CachePath(stagingDirectory).RuntimePath(binaries).DataPath(stagingDirectory + "/.")).Start()
	if err != nil && !strings.Contains(err.Error(), "unable to clean up data directory") {
		return err
	}
	// Another process may have finished the same download first.
	if err := os.Rename(binaries, root); !os.IsExist(err) {
		return err
	}
	return nil
}
