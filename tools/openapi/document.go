package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// MaxDocumentBytes is the largest file that is read.
const MaxDocumentBytes = 64 << 20

// document is an OpenAPI file and the files in its directory that it references.
type document struct {
	root         *node
	directory    string
	files        map[string]cachedResult
	resolvedRefs map[*node]cachedResult
	// guard may be nil.
	guard SecretGuard
}

type cachedResult struct {
	value *node
	err   error
}

func openDocument(name string, guard SecretGuard) (*document, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	source, err := yamldoc.ReadText(file, MaxDocumentBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	base := filepath.Base(name)
	root, err := yamldoc.Parse(base, source)
	if err != nil {
		return nil, err
	}
	switch version := root.Get("openapi").Text(); {
	case root.Is(yamldoc.Null):
		return nil, fmt.Errorf("%s: the file is empty", name)
	case root.Get("swagger") != nil:
		return nil, fmt.Errorf("%s is Swagger 2: convert it to OpenAPI 3 first, for example with swagger2openapi", name)
	case version != "3" && !strings.HasPrefix(version, "3."):
		return nil, fmt.Errorf("%s is not OpenAPI 3: it has no field such as \"openapi: 3.1.0\"", name)
	}
	return &document{root, filepath.Dir(name), map[string]cachedResult{base: {value: root}}, map[*node]cachedResult{}, guard}, nil
}

// resolveRefChain returns the node at the end of a chain of $ref, or v if it is not a reference.
func (d *document) resolveRefChain(v *node) (*node, error) {
	if !v.Get("$ref").Is(yamldoc.String) {
		return v, nil
	}
	if cached, ok := d.resolvedRefs[v]; ok {
		return cached.value, cached.err
	}
	d.resolvedRefs[v] = cachedResult{err: fmt.Errorf("$ref %.100q leads back to itself", v.Get("$ref").Text())}
	target, err := d.resolveRef(v)
	if err == nil {
		target, err = d.resolveRefChain(target)
	}
	d.resolvedRefs[v] = cachedResult{target, err}
	return target, err
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolveRef returns the target of the $ref in refNode.
func (d *document) resolveRef(refNode *node) (*node, error) {
	ref := refNode.Get("$ref").Text()
	name, pointer, _ := strings.Cut(ref, "#")
	v, err := d.loadFile(refNode.File, unescapePath(name))
	if err != nil {
		return nil, fmt.Errorf("$ref %.100q: %w", ref, err)
	}
	segments := strings.Split(unescapePath(pointer), "/")
	for _, segment := range segments[1:] {
		if index, err := strconv.Atoi(segment); err == nil && index >= 0 && index < len(v.Items()) {
			v = v.Children[index]
		} else {
			v = v.Get(pointerEscapes.Replace(segment))
		}
	}
	if v == nil || segments[0] != "" {
		return nil, fmt.Errorf("$ref %.100q has no target", ref)
	}
	return v, nil
}

// unescapePath decodes percent escapes. It returns its input unchanged if an escape is invalid.
func unescapePath(escaped string) string {
	if unescaped, err := url.PathUnescape(escaped); err == nil {
		return unescaped
	}
	return escaped
}

func (d *document) loadFile(from, relative string) (*node, error) {
	name := from
	if relative != "" {
		name = path.Join(path.Dir(from), relative)
		if strings.Contains(relative, ":") || path.IsAbs(relative) || !filepath.IsLocal(name) {
			return nil, errors.New("only files in the document's directory are read")
		}
	}
	cached, ok := d.files[name]
	if !ok {
		cached.value, cached.err = d.readReferencedFile(name)
		d.files[name] = cached
	}
	return cached.value, cached.err
}
