package validation

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/message"
)

// Truncated texts keep one rune more than the caller shows, so that it still marks them as truncated.
const (
	maxKeyBytes     = utf8.UTFMax * (MaxKeyRunes + 1)
	maxMessageBytes = utf8.UTFMax * (MaxMessageRunes + 1)
)

func truncateText[Text string | []byte](text Text, maxBytes int) string {
	return string(text[:min(len(text), maxBytes)])
}

func truncateValue(schemaValue any) any {
	if text, ok := schemaValue.(string); ok {
		return truncateText(text, maxMessageBytes)
	}
	return schemaValue
}

// truncateEnum returns the values that determine the first MaxMessageRunes of the library's message.
func truncateEnum(values []any) (displayed []any) {
	runeCount := 0
	for _, enumValue := range values {
		switch enumValue.(type) {
		case []any, map[string]any:
			return []any{enumValue}
		}
		if runeCount <= MaxMessageRunes || len(displayed) < 2 {
			displayed = append(displayed, truncateValue(enumValue))
			runeCount += utf8.RuneCountInString(fmt.Sprint(enumValue)) + len(", ")
		}
	}
	return displayed
}

func (e *evaluator) exportViolations(root value) []Violation {
	exported := make([]Violation, len(e.violations))
	for index, recorded := range e.violations {
		container, path := root, make([]any, recorded.pathLength)
		for depth, childIndex := range recorded.path[:recorded.pathLength] {
			if container.jsonType() == typeArray {
				path[depth] = findItemIndex(&e.budget, container, childIndex)
			} else {
				path[depth] = truncateText(value{root.document, childIndex - 1}.text(), maxKeyBytes)
			}
			container.index = childIndex
		}
		exported[index] = Violation{path, buildKind(&e.budget, recorded)}
	}
	return exported
}

func findItemIndex(b *budget, array value, itemIndex uint32) (position int) {
	for _, item := range array.children {
		if item.index == itemIndex {
			break
		}
		position++
	}
	b.spend(position / 4)
	return position
}

func buildKind(b *budget, v *recordedViolation) jsonschema.ErrorKind {
	if v.kind != nil {
		return v.kind
	}
	switch source := v.schema.source; v.rank {
	case rankRequired:
		return &kind.Required{Missing: []string{source.Required[v.ordinal]}}
	case rankAdditionalProperties:
		return &kind.AdditionalProperties{Properties: []string{truncateText(v.key, maxKeyBytes)}}
	case rankPropertyNames:
		return &kind.PropertyNames{Property: truncateText(v.key, maxMessageBytes)}
	case rankAdditionalItems:
		return &kind.AdditionalItems{Count: v.count}
	case rankDependency:
		return &kind.Dependency{Prop: truncateText(v.key, maxMessageBytes), Missing: listMissingNames(b, v)}
	case rankDependentRequired:
		return &kind.DependentRequired{Prop: truncateText(v.key, maxMessageBytes), Missing: listMissingNames(b, v)}
	case rankFormat:
		return &kind.Format{Want: source.Format.Name}
	case rankMaxContains:
		return &containsCount{"max", *source.MaxContains, v.matches}
	case rankMinContains:
		return &containsCount{"min", *source.MinContains, v.matches}
	case rankMaxItems:
		return &kind.MaxItems{Got: v.count, Want: *source.MaxItems}
	case rankMinItems:
		return &kind.MinItems{Got: v.count, Want: *source.MinItems}
	case rankMaxLength:
		return &kind.MaxLength{Got: v.count, Want: *source.MaxLength}
	case rankMinLength:
		return &kind.MinLength{Got: v.count, Want: *source.MinLength}
	case rankMaxProperties:
		return &kind.MaxProperties{Got: v.count, Want: *source.MaxProperties}
	case rankMinProperties:
		return &kind.MinProperties{Got: v.count, Want: *source.MinProperties}
	case rankMultipleOf:
		actual, _ := new(big.Rat).SetString(string(v.value.text()))
		return &kind.MultipleOf{Got: actual, Want: source.MultipleOf}
	case rankOneOf:
		return &kind.OneOf{Subschemas: slices.Clone(v.pair[:])}
	case rankPattern:
		return &kind.Pattern{Want: truncateText(source.Pattern.String(), maxMessageBytes)}
	case rankUniqueItems:
		return &kind.UniqueItems{Duplicates: [2]int{findItemIndex(b, v.value, uint32(v.pair[0])), findItemIndex(b, v.value, uint32(v.pair[1]))}}
	case rankLetterCase:
		return caseVariant{truncateText(v.key, maxMessageBytes)}
	case rankType:
		return &kind.Type{Got: typeNames[v.value.jsonType()], Want: source.Types.ToStrings()}
	default:
		panic(fmt.Sprintf("a violation of rank %d has no kind", v.rank))
	}
}

func listMissingNames(b *budget, v *recordedViolation) (missing []string) {
	runeCount := 0
	for _, name := range v.dependentNames {
		if runeCount <= MaxMessageRunes && isMissing(b, v.value, name) {
			missing = append(missing, truncateText(name, maxMessageBytes))
			runeCount += utf8.RuneCountInString(name) + len("'', ")
		}
	}
	return missing
}

// containsCount replaces the library's MinContains and MaxContains, which hold the position of every match.
type containsCount struct {
	// direction is "min" or "max".
	direction string
	limit     int
	matches   matchList
}

func (c *containsCount) KeywordPath() []string { return []string{c.direction + "Contains"} }

func (c *containsCount) LocalizedString(printer *message.Printer) string {
	requirement := printer.Sprintf("%s %d items required to match contains schema", c.direction, c.limit)
	if c.matches.count == 0 {
		return requirement + ", but none matched"
	}
	positions := fmt.Sprint(c.matches.positions[:min(c.matches.count, len(c.matches.positions))])
	return printer.Sprintf("%s, but matched %d items at %s", requirement, c.matches.count, strings.Trim(positions, "[]"))
}

// referenceCycle reports a subschema that applies itself to the same value.
type referenceCycle struct{}

func (referenceCycle) KeywordPath() []string { return nil }

func (referenceCycle) LocalizedString(*message.Printer) string {
	return "the schema has a reference cycle that applies to this value"
}
