package devstack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
	"github.com/ulikunitz/xz"
)

// startDownloadServer serves handler, and returns the binarySource of a machine with no Postgres and an empty cache.
func startDownloadServer(t *testing.T, handler http.HandlerFunc) binarySource {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	home := t.TempDir()
	requireNoError(t, os.Chmod(home, 0o700))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("TMPDIR", createWorldReadableDirectory(t))
	return binarySource{installed: slices.Values([]string{}), download: embeddedpostgres.DefaultConfig().BinaryRepositoryURL(server.URL)}
}

// buildArchive returns a download, a .txz inside a jar, with scripts that execute the binaries in dir.
func buildArchive(t *testing.T, dir string) []byte {
	var jar bytes.Buffer
	zipped := zip.NewWriter(&jar)
	compressed := must(xz.NewWriter(must(zipped.Create("postgres.txz"))(t)))(t)
	files := tar.NewWriter(compressed)
	for _, name := range []string{"initdb", "postgres"} {
		script := fmt.Sprintf("#!/bin/sh\nexec '%s/%s' \"$@\"\n", dir, name)
		requireNoError(t, files.WriteHeader(&tar.Header{Name: "lib/" + name, Mode: 0o755, Size: int64(len(script))}))
		must(files.Write([]byte(script)))(t)
		requireNoError(t, files.WriteHeader(&tar.Header{Name: "bin/" + name, Typeflag: tar.TypeSymlink, Linkname: "../lib/" + name}))
	}
	requireNoError(t, files.Close())
	requireNoError(t, compressed.Close())
	requireNoError(t, zipped.Close())
	return jar.Bytes()
}

func TestBinarySources(t *testing.T) {
	binaryDirectory := startTestPostgres(t, PostgresOptions{Fast: true}).binaryDirectory
	jar := buildArchive(t, binaryDirectory)

	t.Run("an incomplete directory is skipped and a symbolic link is followed", func(t *testing.T) {
		incomplete, linked := createWorldReadableDirectory(t), createWorldReadableDirectory(t)
		requireNoError(t, os.WriteFile(filepath.Join(incomplete, "postgres"), nil, 0o755))
		requireNoError(t, os.Symlink(filepath.Join(binaryDirectory, "postgres"), filepath.Join(linked, "postgres")))
		source := startDownloadServer(t, http.NotFound)
		source.installed = slices.Values([]string{incomplete, linked})
		w := must(newWorkspace(t.Context()))(t)
		defer func() { requireNoError(t, w.remove()) }()
		if found := must(source.findDirectory(t.Context(), w))(t); found != must(filepath.EvalSymlinks(binaryDirectory))(t) {
			t.Errorf("found %s, expected %s", found, binaryDirectory)
		}
	})

	t.Run("the download happens once", func(t *testing.T) {
		var downloads atomic.Int32
		source := startDownloadServer(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".sha256") {
				fmt.Fprintf(w, "%x", sha256.Sum256(jar))
				return
			}
			downloads.Add(1)
			_, _ = w.Write(jar)
		})
		for range 2 {
			p := must(startPostgres(t.Context(), PostgresOptions{Fast: true}, source))(t)
			if sum := queryValue(t, p.URL(), "SELECT 1 + 1"); sum != "2" {
				t.Errorf("1 + 1 = %q", sum)
			}
			requireNoError(t, p.Close())
		}
		if downloads.Load() != 1 {
			t.Errorf("%d downloads", downloads.Load())
		}
	})

	t.Run("a download with a wrong checksum is not cached", func(t *testing.T) {
		source := startDownloadServer(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(jar) })
		_, err := startPostgres(t.Context(), PostgresOptions{}, source)
		if err == nil || !strings.Contains(err.Error(), "install Postgres") || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("error = %v", err)
		}
		if cached := must(os.ReadDir(filepath.Join(must(os.UserCacheDir())(t), "tollgate")))(t); len(cached) > 0 {
			t.Errorf("the cache contains %v", cached)
		}
	})
}
