// Package yamldoc decodes YAML, and therefore JSON, into a tree that keeps key order, line numbers
// and the digits of numbers. Its errors never quote a value, which may be a secret.
package yamldoc

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"strings"
)

// Kind is the type of a Node.
type Kind int

// The kinds of Node.
const (
	Null Kind = iota
	String
	Number
	Bool
	List
	Mapping
)

// Node is one value of a document, with aliases and merge keys resolved.
// Its accessors accept a nil receiver, which represents an absent value.
type Node struct {
	Kind Kind
	// Scalar is the text of a String, a Number or a Bool. Parse writes the last two in JSON's syntax.
	// ParseStrict leaves them as written, such as .5 or TRUE.
	Scalar string
	// Children are the items of a List, or the values of a Mapping in the order of Keys.
	Children []*Node
	Keys     []string
	indexes  map[string]int

	// File is the name that was passed to the parser. Line is the line of the key, for a value in a Mapping.
	File string
	Line int
	// Path is the node's full name, such as tools[1].price, and Key is its key in the parent Mapping.
	// Only ParseStrict sets them.
	Path, Key string
}

// Is reports whether n is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsTrue reports whether the text of n is "true".
func (n *Node) IsTrue() bool { return n.Text() == "true" }

// Text returns Scalar, or "" if n is nil.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.Scalar
}

// Items returns the items of a List, or nil for any other node.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Children
}

// Get returns the value of key in a Mapping, or nil if there is none.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if index, found := n.indexes[key]; found {
		return n.Children[index]
	}
	return nil
}

// All iterates over the keys and values of a Mapping in order.
func (n *Node) All() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n != nil && i < len(n.Keys); i++ {
			if !yield(n.Keys[i], n.Children[i]) {
				return
			}
		}
	}
}

// Set adds or replaces key in a Mapping and returns n. It ignores a nil value.
func (n *Node) Set(key string, value *Node) *Node {
	if value == nil {
		return n
	}
	if index, found := n.indexes[key]; found {
		n.Children[index] = value
		return n
	}
	if n.indexes == nil {
		n.indexes = map[string]int{}
	}
	n.indexes[key] = len(n.Keys)
	n.Keys, n.Children = append(n.Keys, key), append(n.Children, value)
	return n
}

// A key that does not match may be a mistyped "key:secret", so Path omits it.
var printableKey = regexp.MustCompile(`^[\w$-]{1,40}$|^[\w.*-]{1,40}\.ya?ml$`)

// NewChild returns a Null node at the position of key in n. It does not add the node to n.
func (n *Node) NewChild(key string, line int) *Node {
	segment := key
	if !printableKey.MatchString(key) {
		segment = "…"
	}
	return &Node{File: n.File, Line: line, Key: key, Path: strings.TrimPrefix(n.Path+"."+segment, ".")}
}

// WrapError returns an *Error at the position of n, or nil if cause is nil.
func (n *Node) WrapError(cause error) error {
	if cause == nil {
		return nil
	}
	return &Error{File: n.File, Line: n.Line, Path: n.Path, Key: n.Key, Cause: cause}
}

// Error is an invalid value and its position. Path is empty if the error concerns the whole document.
type Error struct {
	File      string
	Line      int
	Path, Key string
	Cause     error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s: %v", e.File, e.Line, cmp.Or(e.Path, "YAML"), e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }
