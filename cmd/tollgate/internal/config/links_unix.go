//go:build unix

package config

import (
	"io/fs"
	"syscall"
)

// hasHardLinks reports whether the file has more than one name.
func hasHardLinks(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
