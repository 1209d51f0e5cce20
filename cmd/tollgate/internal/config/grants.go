package config

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

var variableNamePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// credentialGrant is an entry of tool_credentials: what the matching files of tools_dir may use.
type credentialGrant struct {
	// filePattern is a file name, or a path.Match pattern for one.
	filePattern string
	variables   []string
	// paths are files or directories.
	paths []string
}

type credentialGrants []credentialGrant

// readGrants reads tool_credentials. The node may be nil.
func readGrants(n *yamldoc.Node) (grants credentialGrants, err error) {
	if n == nil {
		return nil, nil
	}
	err = readChildren(n, yamldoc.Mapping, func(entry *yamldoc.Node) error {
		if _, err := path.Match(entry.Key, ""); err != nil || strings.Contains(entry.Key, "/") {
			return entry.WrapError(errors.New(`the key must be the name of a file in tools_dir, such as acme.yaml, or a pattern such as "acme-*.yaml"`))
		}
		grant := credentialGrant{filePattern: entry.Key}
		err := mappingReader{
			"variables": bindList(&grant.variables, parseVariableName),
			"files": bindList(&grant.paths, func(text string) (string, error) {
				if strings.TrimSpace(text) == "" {
					return "", errors.New("must be the path of a file or a directory")
				}
				return resolvePath(entry, text), nil
			}),
		}.read(entry)
		grants = append(grants, grant)
		return err
	})
	return grants, err
}

func parseVariableName(text string) (string, error) {
	if !variableNamePattern.MatchString(text) {
		return "", errors.New("must be the name of a variable, without ${ and }")
	}
	return text, nil
}

// selectForFile returns the grants that apply to the file of tools_dir with the given name.
func (g credentialGrants) selectForFile(fileName string) credentialGrants {
	return slices.DeleteFunc(slices.Clone(g), func(grant credentialGrant) bool {
		matched, _ := path.Match(grant.filePattern, fileName) // readGrants has validated the pattern.
		return !matched && grant.filePattern != fileName
	})
}

func (g credentialGrants) hasVariable(name string) bool {
	return slices.ContainsFunc(g, func(grant credentialGrant) bool { return slices.Contains(grant.variables, name) })
}

// hasFile reports whether a grant names the file or a directory that contains it. A file with hard links
// needs a grant of its own, since the same data may belong outside the directory.
func (g credentialGrants) hasFile(file checkedFile) bool {
	for _, grant := range g {
		for _, grantedPath := range grant.paths {
			realPath, err := resolveLinks(grantedPath)
			if err != nil {
				continue
			}
			if relativePath, inside := cutDirectory(file.realPath, realPath); inside && (relativePath == "." || !hasHardLinks(file.info)) {
				return true
			}
		}
	}
	return false
}
