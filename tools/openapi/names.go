package openapi

import (
	"fmt"
	"regexp"
	"strings"
)

const maxNameLength = 64

var invalidNameCharacters = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// sanitizeName replaces the characters that are invalid in a tool name.
func sanitizeName(name string) string {
	return strings.Trim(invalidNameCharacters.ReplaceAllString(name, "_"), "_.-")
}

// nameAllocator generates unique names. It maps each allocated name to its last numeric suffix.
type nameAllocator map[string]int

func (n nameAllocator) allocate(preferred string) string {
	preferred = preferred[:min(len(preferred), maxNameLength)]
	name := preferred
	for n[name] > 0 {
		n[preferred]++
		suffix := fmt.Sprint("_", n[preferred])
		name = preferred[:min(len(preferred), maxNameLength-len(suffix))] + suffix
	}
	n[name] = 1
	return name
}
