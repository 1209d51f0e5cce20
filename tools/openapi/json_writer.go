package openapi

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"regexp"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// node is a value of the document, or of a schema that the import builds.
type node = yamldoc.Node

func newString(text string) *node { return &node{Kind: yamldoc.String, Scalar: text} }

func newList(items ...*node) *node { return &node{Kind: yamldoc.List, Children: items} }

func newMapping() *node { return &node{Kind: yamldoc.Mapping} }

// maxValueBytes bounds one encoded schema or example. Nodes are shared, so the encoding can be far larger than the source.
const maxValueBytes = 1 << 20

// maxDepth keeps an encoded value within the nesting limit of a configuration file.
const maxDepth = 40

var errTooLarge = errors.New("its schema is over 1 MiB or nested too deeply")

// jsonWriter encodes JSON on one line, which is valid YAML, and records the definitions that it references.
type jsonWriter struct {
	json       []byte
	references map[*node]*definition
	used       []*definition
	seen       map[*definition]bool
}

func (w *jsonWriter) write(v *node, depth int) error {
	if len(w.json) > maxValueBytes || depth > maxDepth {
		return errTooLarge
	}
	switch v.Kind {
	case yamldoc.Null:
		w.json = append(w.json, "null"...)
	case yamldoc.String:
		w.json = append(w.json, quoteString(v.Scalar)...)
		if d := w.references[v]; d != nil && !w.seen[d] {
			w.used, w.seen[d] = append(w.used, d), true
		}
	case yamldoc.List:
		w.json = append(w.json, '[')
		for i, item := range v.Children {
			w.writeSeparator(i)
			if err := w.write(item, depth+1); err != nil {
				return err
			}
		}
		w.json = append(w.json, ']')
	case yamldoc.Mapping:
		w.json = append(w.json, '{')
		for i, key := range v.Keys {
			if err := w.writeMember(i, key, v.Children[i], depth); err != nil {
				return err
			}
		}
		w.json = append(w.json, '}')
	default:
		w.json = append(w.json, v.Scalar...)
	}
	return nil
}

func (w *jsonWriter) writeMember(index int, key string, member *node, depth int) error {
	w.writeSeparator(index)
	w.json = append(w.json, quoteString(key)+": "...)
	return w.write(member, depth+1)
}

func (w *jsonWriter) writeSeparator(index int) {
	if index > 0 {
		w.json = append(w.json, ", "...)
	}
}

// unprintablePattern has the characters that JSON allows in a string and YAML does not.
var unprintablePattern = regexp.MustCompile(`[\x{7f}-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)

func quoteString(s string) string {
	// The error is for invalid UTF-8, which has been replaced.
	quoted, _ := jsontext.AppendQuote(nil, s)
	return unprintablePattern.ReplaceAllStringFunc(string(quoted), func(character string) string {
		return fmt.Sprintf(`\u%04x`, []rune(character)[0])
	})
}
