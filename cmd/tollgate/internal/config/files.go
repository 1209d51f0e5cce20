package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

const maxFileBytes = 1 << 20

// MaxToolsFileBytes is the limit on a file in tools_dir, which may hold a whole imported API.
const MaxToolsFileBytes = 16 << 20

// parseMainFile reads and parses the main configuration file.
func parseMainFile(path string) (*yamldoc.Node, error) {
	text, err := readTextFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return yamldoc.ParseStrict(path, text)
}

// readTextFile reads at most maxFileBytes. Its errors omit path, which may be a secret set in place of a file name.
func readTextFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", stripPath(err)
	}
	defer func() { _ = file.Close() }()
	text, err := yamldoc.ReadText(file, maxFileBytes)
	return text, stripPath(err)
}

func stripPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// resolvePath resolves a relative path against the directory of the file that contains n.
func resolvePath(n *yamldoc.Node, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(n.File), path)
}
