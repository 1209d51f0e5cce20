package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// builder converts the library's syntax tree to Nodes.
type builder struct {
	strict bool
	// anchors has the Node of each anchored value that is complete.
	anchors                              map[*yaml.Node]*Node
	valueCount, maxValueCount, byteCount int
}

// build fills node, which has only its position, from source. It returns node, or the Node that an alias shares.
func (b *builder) build(node *Node, source *yaml.Node, depth int) (*Node, error) {
	if err := b.checkStrictRules(source, depth); err != nil {
		return nil, node.WrapError(err)
	}
	var err error
	switch source.Kind {
	case yaml.AliasNode:
		if b.strict {
			return b.build(node, source.Alias, depth+1)
		}
		return cmp.Or(b.anchors[source.Alias], node), nil
	case yaml.MappingNode:
		err = b.fillMapping(node, source, depth)
	case yaml.SequenceNode:
		err = b.fillList(node, source, depth)
	default:
		node.Kind, node.Scalar = b.convertScalar(source)
		b.byteCount += len(node.Scalar)
	}
	if err != nil {
		return nil, err
	}
	if source.Anchor != "" {
		b.anchors[source] = node
	}
	return node, nil
}

func (b *builder) checkStrictRules(source *yaml.Node, depth int) error {
	b.valueCount++
	switch {
	case !b.strict:
		return nil
	case b.valueCount > b.maxValueCount || b.byteCount > maxExpandedBytes:
		return fmt.Errorf("the file expands to more than %d values or %d MiB", b.maxValueCount, maxExpandedBytes>>20)
	case depth > maxDepth:
		return errTooDeep
	case hasTag(source):
		return errTag
	case source.Kind == yaml.AliasNode && b.anchors[source.Alias] == nil:
		return errUnknownAlias
	}
	return nil
}

func hasTag(source *yaml.Node) bool { return source.Style&yaml.TaggedStyle != 0 || source.Tag == "!" }

func (b *builder) convertScalar(source *yaml.Node) (Kind, string) {
	text, tag := unmaskScalar(source.Value), source.ShortTag()
	isNumeric := tag == "!!int" || tag == "!!float"
	switch {
	case tag == "!!null":
		return Null, ""
	case tag == "!!bool" && b.strict:
		return Bool, text
	case tag == "!!bool":
		return Bool, strings.ToLower(text)
	case source.Style == 0 && isJSONNumber(text):
		return Number, text
	case isNumeric && !b.strict:
		if normalized, ok := NormalizeNumber(text); ok {
			return Number, normalized
		}
	// An address such as 0x01 and an identifier such as 01089, which the library takes for a float, are text.
	case tag == "!!int" && !strings.ContainsAny(text, "xX"), tag == "!!float" && strings.Contains(text, "."):
		return Number, text
	}
	return String, text
}

func (b *builder) fillList(list *Node, source *yaml.Node, depth int) error {
	list.Kind = List
	for index, itemSource := range source.Content {
		item := &Node{File: list.File, Line: itemSource.Line}
		if b.strict {
			item.Path = fmt.Sprintf("%s[%d]", list.Path, index)
		}
		item, err := b.build(item, itemSource, depth+1)
		if err != nil {
			return err
		}
		list.Children = append(list.Children, item)
	}
	return nil
}

func (b *builder) fillMapping(mapping *Node, source *yaml.Node, depth int) error {
	mapping.Kind = Mapping
	if b.strict {
		return b.fillStrictMapping(mapping, source, depth)
	}
	for entry := range slices.Chunk(source.Content, 2) {
		value, err := b.build(&Node{File: mapping.File, Line: entry[0].Line}, entry[1], depth+1)
		if err != nil {
			return err
		}
		if isMergeKey(entry[0]) {
			mergeMappings(mapping, append([]*Node{value}, value.Items()...)...)
		} else {
			mapping.Set(unmaskScalar(entry[0].Value), value)
		}
	}
	return nil
}

func (b *builder) fillStrictMapping(mapping *Node, source *yaml.Node, depth int) error {
	// merged is applied last, so that a key that overrides it is not reported as a duplicate.
	var merged *Node
	for entry := range slices.Chunk(source.Content, 2) {
		key, valueSource, err := splitEntry(source, entry[0], entry[1])
		value, previous := mapping.NewChild(key, entry[0].Line), mapping.Get(key)
		if isMergeKey(entry[0]) {
			value.Path, previous = mapping.Path, merged
		}
		if err != nil {
			return value.WrapError(err)
		}
		if previous != nil {
			return value.WrapError(fmt.Errorf("is already set on line %d", previous.Line))
		}
		b.byteCount += len(key)
		if _, err := b.build(value, valueSource, depth+1); err != nil {
			return err
		}
		switch {
		case !isMergeKey(entry[0]):
			mapping.Set(key, value)
		case value.Kind == Mapping:
			merged = value
		default:
			return value.WrapError(errors.New("<< takes one mapping"))
		}
	}
	mergeMappings(mapping, merged)
	return nil
}

func isMergeKey(key *yaml.Node) bool { return key.ShortTag() == "!!merge" }

// splitEntry validates the key of an entry of mapping, and returns its text and its value. It reads {type:object}
// as {type: object}: in YAML that is one key with a null value, which would silently remove a keyword from a schema.
func splitEntry(mapping, key, value *yaml.Node) (string, *yaml.Node, error) {
	text := unmaskScalar(key.Value)
	if key.Kind != yaml.ScalarNode || key.Anchor != "" || hasTag(key) || key.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return text, nil, errors.New("a key must be plain or quoted text")
	}
	name, rest, hasColon := strings.Cut(key.Value, ":")
	if !hasColon || mapping.Style&yaml.FlowStyle == 0 || key.Style != 0 || !isImplicitNull(value) || strings.HasPrefix(rest, "/") {
		return text, value, nil
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(rest), &document) != nil || len(document.Content) == 0 {
		return text, nil, errors.New("put a space after the key's colon")
	}
	return unmaskScalar(name), document.Content[0], nil
}

// mergeMappings adds to target the keys of sources that it lacks.
func mergeMappings(target *Node, sources ...*Node) {
	for _, source := range sources {
		for key, value := range source.All() {
			if target.Get(key) == nil {
				target.Set(key, value)
			}
		}
	}
}
