package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools/credential"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// credentialResolver reads the variables and files that the tools of one file refer to.
//
// No file may use a deployment secret. The main file, which the operator writes, may use anything else.
// A file in tools_dir may come from a seller, so it may use only its own credentials and those granted to it.
type credentialResolver struct {
	getenv func(string) string
	guard  *SecretGuard
	// filePath is the path of a file in tools_dir. It is empty for the main file.
	filePath string
	// grants apply to this file, and allGrants to any.
	grants, allGrants credentialGrants
	// hasMultipleSellers disables the variables that are derived from a tool's scope. Otherwise a seller could add
	// to its own tools one that names another seller, and call that seller's upstream with its credential.
	hasMultipleSellers bool
	// usedVariables are all that this file uses.
	usedVariables map[string]bool
	// derivedVariables are those that are permitted only because their names follow from a tool's scope,
	// each with the position of its first use.
	derivedVariables map[string]*yamldoc.Node
}

// readVariable returns the value of a variable that the setting at position refers to.
func (r *credentialResolver) readVariable(name string, scope credential.Scope, position *yamldoc.Node) (string, error) {
	if isDeploymentVariable(name) {
		return "", fmt.Errorf("${%s} is not expanded: it belongs to the deployment, and is never sent to an upstream", name)
	}
	value := strings.TrimSpace(r.getenv(name))
	if err := r.guard.checkCredential(value); err != nil {
		return "", fmt.Errorf("${%s} is not expanded: it %w", name, err)
	}
	permitted := r.permitVariable(name, scope, position)
	switch {
	case value == "" && permitted:
		return "", fmt.Errorf("the environment variable %s is not set", name)
	case value == "":
		return "", fmt.Errorf("the environment variable %s is not set, and %w", name, r.newVariableGrantError(name))
	case !permitted:
		return "", fmt.Errorf("${%s} %w", name, r.newVariableGrantError(name))
	}
	return value, nil
}

// permitVariable reports whether the file may use the variable in scope, and records the use if so.
func (r *credentialResolver) permitVariable(name string, scope credential.Scope, position *yamldoc.Node) bool {
	switch {
	case r.filePath == "", r.grants.hasVariable(name):
	case r.hasMultipleSellers, r.allGrants.hasVariable(name):
		return false
	case scope.OwnsVariable(name), scope.MatchesHostVariable(name):
		if r.derivedVariables[name] == nil {
			r.derivedVariables[name] = position
		}
	default:
		return false
	}
	r.usedVariables[name] = true
	return true
}

func (r *credentialResolver) newVariableGrantError(name string) error {
	return fmt.Errorf("is not granted to this file: if it is this file's credential, add tool_credentials: {%q: {variables: [%s]}} to the main configuration",
		filepath.Base(r.filePath), name)
}

// readFile returns the credential in a file. Its errors omit the path, which may be a misplaced secret.
func (r *credentialResolver) readFile(path string) (string, error) {
	file, err := r.guard.resolveFile(path)
	if err != nil {
		return "", err
	}
	value, err := trimSecret(file.readText(maxFileBytes))
	if err != nil {
		return "", err
	}
	// This check precedes the next, so that no error advises granting a copy of a deployment secret.
	if err := r.guard.checkCredential(value); err != nil {
		return "", err
	}
	if r.filePath != "" && !r.ownsFile(file) && !r.grants.hasFile(file) {
		return "", fmt.Errorf("is not granted to this file: if it is this file's credential, add tool_credentials: {%q: {files: [PATH]}} to the main configuration",
			filepath.Base(r.filePath))
	}
	return value, nil
}

// ownsFile reports whether the file lies in tools_dir and is named after this tools file:
// acme.yaml owns acme.key and everything under acme/.
func (r *credentialResolver) ownsFile(file checkedFile) bool {
	directory, err := resolveLinks(filepath.Dir(r.filePath))
	if err != nil {
		return false
	}
	relativePath, inside := cutDirectory(file.realPath, directory)
	if !inside || hasHardLinks(file.info) {
		return false
	}
	components := strings.Split(relativePath, string(filepath.Separator))
	// A Kubernetes volume links each entry into a directory such as ..2030_01_31_12_00_00.123.
	if len(components) > 1 && strings.HasPrefix(components[0], "..") {
		components = components[1:]
	}
	owner := components[0]
	if len(components) == 1 {
		owner = trimExtension(owner)
	}
	return owner == trimExtension(filepath.Base(r.filePath))
}

func trimExtension(fileName string) string {
	return strings.TrimSuffix(fileName, filepath.Ext(fileName))
}

// checkDerivedVariables returns an error for each of this file's derivedVariables that another file uses, or may use:
// unparsedTexts are the files that could not be parsed. Any file can copy another's origin and seller, so the name does not say who owns it.
func (r *credentialResolver) checkDerivedVariables(resolvers []*credentialResolver, unparsedTexts []string) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(r.derivedVariables)) {
		if slices.ContainsFunc(resolvers, func(other *credentialResolver) bool { return other != r && other.usedVariables[name] }) ||
			slices.ContainsFunc(unparsedTexts, func(text string) bool { return strings.Contains(text, "${"+name+"}") }) {
			errs = append(errs, r.derivedVariables[name].WrapError(fmt.Errorf("${%s} is claimed by another file too, and %w", name, r.newVariableGrantError(name))))
		}
	}
	return errors.Join(errs...)
}

// readScope returns the scope of a tool's entry, from its text as written.
func readScope(tool *yamldoc.Node) credential.Scope {
	var hostHeader string
	if headers := tool.Get("headers"); headers != nil {
		for _, header := range headers.Children {
			if strings.EqualFold(header.Key, "Host") {
				// The text of {file: path} is empty, which would read as no header.
				hostHeader = cmp.Or(header.Scalar, describeKind(header.Kind))
			}
		}
	}
	return credential.NewScope(tool.Get("upstream").Text(), hostHeader, readSellerAddress(tool))
}

// readSellerAddress returns the zero address for a tool with no seller, or with an invalid one, which is reported elsewhere.
func readSellerAddress(tool *yamldoc.Node) common.Address {
	address, _ := usdc.ParseAddress(tool.Get("seller").Get("address").Text())
	return address
}
