package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// nodeReader validates a node and stores its value in a setting.
type nodeReader func(*yamldoc.Node) error

// mappingReader has a reader for each key that a mapping may have.
type mappingReader map[string]nodeReader

func (m mappingReader) read(n *yamldoc.Node) error {
	return readChildren(n, yamldoc.Mapping, func(child *yamldoc.Node) error {
		read, found := m[child.Key]
		if !found {
			return child.WrapError(fmt.Errorf("unknown setting: choose from %s", strings.Join(slices.Sorted(maps.Keys(m)), ", ")))
		}
		return read(child)
	})
}

// readChildren reads every child of a list or a mapping, and joins their errors. A null node has no children.
func readChildren(n *yamldoc.Node, kind yamldoc.Kind, read nodeReader) error {
	if n.Is(yamldoc.Null) {
		return nil
	}
	if !n.Is(kind) {
		return newKindError(n, kind)
	}
	var errs []error
	for _, child := range n.Children {
		errs = append(errs, read(child))
	}
	return errors.Join(errs...)
}

func skipNode(*yamldoc.Node) error { return nil }

// bindScalar returns a reader that parses the text of a string, number or boolean into target.
func bindScalar[T any](target *T, parse func(string) (T, error)) nodeReader {
	return func(n *yamldoc.Node) (err error) {
		if !n.Is(yamldoc.String) && !n.Is(yamldoc.Number) && !n.Is(yamldoc.Bool) {
			return newKindError(n, yamldoc.String)
		}
		*target, err = parse(n.Scalar)
		return n.WrapError(err)
	}
}

// bindList returns a reader that appends each item of a list of scalars to target.
func bindList[T any](target *[]T, parse func(string) (T, error)) nodeReader {
	return func(n *yamldoc.Node) error {
		return readChildren(n, yamldoc.List, func(child *yamldoc.Node) error {
			var item T
			err := bindScalar(&item, parse)(child)
			*target = append(*target, item)
			return err
		})
	}
}

// bindJSON returns a reader that encodes any node into target.
func bindJSON(target *json.RawMessage) nodeReader {
	return func(n *yamldoc.Node) (err error) {
		*target, err = n.EncodeJSON()
		return err
	}
}

func requireKeys(mapping *yamldoc.Node, keys ...string) error {
	var errs []error
	for _, key := range keys {
		if mapping.Get(key) == nil {
			errs = append(errs, newKeyError(mapping, key, errors.New("is required")))
		}
	}
	return errors.Join(errs...)
}

// newKeyError returns an error at the line of key, or at the line of mapping if key is absent.
func newKeyError(mapping *yamldoc.Node, key string, cause error) error {
	return cmp.Or(mapping.Get(key), mapping.NewChild(key, mapping.Line)).WrapError(cause)
}

func newKindError(n *yamldoc.Node, expected yamldoc.Kind) error {
	return n.WrapError(fmt.Errorf("expected %s, found %s", describeKind(expected), describeKind(n.Kind)))
}

func describeKind(kind yamldoc.Kind) string {
	switch kind {
	case yamldoc.Null:
		return "nothing"
	case yamldoc.List:
		return "a list"
	case yamldoc.Mapping:
		return "a mapping"
	default:
		return "a single value"
	}
}

// copyPosition returns a node for error messages that does not keep the parsed document in memory.
func copyPosition(n *yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{File: n.File, Line: n.Line, Path: n.Path}
}
