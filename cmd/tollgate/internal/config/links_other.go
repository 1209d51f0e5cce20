//go:build !unix

package config

import "io/fs"

// hasHardLinks reports false, because fs.FileInfo has no link count on this platform.
func hasHardLinks(fs.FileInfo) bool { return false }
