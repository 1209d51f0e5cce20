package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// SecretGuard recognizes the secrets of a deployment. Its errors contain no secret.
type SecretGuard interface {
	CheckFile(fs.FileInfo) error
	CheckText(string) error
}

// readReferencedFile reads a file that a $ref names, relative to the document's directory. The document chooses
// the name, and the result is published, so a file that holds secrets is rejected and no error quotes a file.
func (d *document) readReferencedFile(name string) (*node, error) {
	if slices.ContainsFunc(strings.Split(name, "/"), func(component string) bool { return strings.HasPrefix(component, ".") }) {
		return nil, errors.New("hidden files are not read")
	}
	root, err := os.OpenRoot(d.directory)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	source, err := yamldoc.ReadText(file, MaxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if d.guard != nil {
		if err := cmp.Or(d.guard.CheckFile(info), d.guard.CheckText(source)); err != nil {
			return nil, fmt.Errorf("it %w", err)
		}
	}
	content, err := yamldoc.Parse(name, source)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not valid YAML or JSON: %w", err)
	case !content.Is(yamldoc.Mapping) && !content.Is(yamldoc.List):
		return nil, errors.New("it holds neither a mapping nor a list")
	case isDeploymentFile(content):
		return nil, errors.New("it is a keystore or a Tollgate configuration")
	}
	return content, nil
}

// isDeploymentFile recognizes files by their structure, for an import that runs without the deployment's environment.
func isDeploymentFile(content *node) bool {
	hasUpstream := func(entry *node) bool { return entry.Get("upstream").Is(yamldoc.String) && entry.Get("price") != nil }
	return cmp.Or(content.Get("crypto"), content.Get("Crypto")).Get("ciphertext") != nil ||
		slices.ContainsFunc(slices.Concat(content.Items(), content.Get("tools").Items()), hasUpstream)
}
