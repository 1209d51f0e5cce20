package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits of ParseStrict. Nested aliases multiply, so a file's size does not bound its expansion.
const (
	maxDepth         = 64
	maxValueCount    = 200_000
	maxExpandedBytes = 16 << 20
)

var (
	errTooDeep      = fmt.Errorf("nested more than %d levels deep", maxDepth)
	errUnknownAlias = errors.New("is an alias of no earlier anchor: quote text that starts with *")
	errTag          = errors.New("tags are not supported: quote text that starts with an exclamation mark")
)

// ParseStrict parses a configuration file. It expands each alias to a copy, within limits on size and depth,
// and rejects tags, duplicate keys and a second document. An empty file is a Null node. Its error is an *Error.
func ParseStrict(file, text string) (*Node, error) {
	// A value takes at least two bytes, so only aliases can exceed maxValueCount.
	return parse(file, text, &builder{strict: true, maxValueCount: max(maxValueCount, len(text)/2)})
}

// Parse parses the first document of a third party's file. The last of duplicate keys wins, and a recursive alias is Null.
// An alias shares the Node of its anchor, so a caller that traverses the result must bound its own work.
// An empty file is a Null node. Its error is an *Error.
func Parse(file, text string) (*Node, error) { return parse(file, text, &builder{}) }

func parse(file, text string, b *builder) (*Node, error) {
	text = maskSource(text)
	documents, err := decodeDocuments(text, b.strict)
	for reparsedBytes := 0; err != nil && b.strict && reparsedBytes < maxReparsedBytes; reparsedBytes += len(text) {
		corrected, ok := insertMissingSpace(text, err)
		if !ok {
			break
		}
		text = corrected
		documents, err = decodeDocuments(text, b.strict)
	}
	root := &Node{File: file, Line: 1}
	switch {
	case err != nil:
		return nil, convertSyntaxError(file, text, err)
	case len(documents) == 0:
		return root, nil
	case len(documents) > 1:
		return nil, &Error{File: file, Line: documents[1].Line, Cause: errors.New("a file holds one document: remove the --- above this line")}
	}
	b.anchors = map[*yaml.Node]*Node{}
	return b.build(root, documents[0], 0)
}

// decodeDocuments returns the root of the first document that is not empty, and with includeSecond that of the next.
func decodeDocuments(text string, includeSecond bool) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for len(roots) == 0 || len(roots) == 1 && includeSecond {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !isImplicitNull(document.Content[0]) {
			roots = append(roots, document.Content[0])
		}
	}
	return roots, nil
}

func isImplicitNull(source *yaml.Node) bool {
	return source.Kind == yaml.ScalarNode && source.Style == 0 && source.Value == ""
}

// convertSyntaxError replaces the library's messages that quote the source: those about aliases and tags.
func convertSyntaxError(file, text string, err error) error {
	syntax, isSyntax := errors.AsType[*yaml.LoadError](err)
	if !isSyntax {
		return &Error{File: file, Line: 1, Cause: errors.New("cannot be parsed")}
	}
	converted := &Error{File: file, Line: max(syntax.Mark.Line, 1), Cause: errors.New(syntax.Message)}
	switch _, after := splitAtMark(text, syntax.Mark); {
	case strings.HasPrefix(after, "\t"):
		converted.Cause = errors.New("indent with spaces, not tabs")
	case strings.HasPrefix(syntax.Message, "unknown anchor"):
		converted.Cause = errUnknownAlias
	case strings.Contains(syntax.Message, " tag"):
		converted.Cause = errTag
	case strings.Contains(syntax.Message, "max depth"):
		converted.Cause = errTooDeep
	case syntax.Stage == yaml.ScannerStage && syntax.ContextMark.Line > 0:
		// The scanner detects an unterminated quote or a missing colon on a later line.
		converted.Line = syntax.ContextMark.Line
	}
	return converted
}
