package tools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/tollgate/tollgate/tools/validation"
)

// SchemaURL is the URL under which the schema compiler registers its document.
const SchemaURL = "tollgate:///input_schema"

// DecimalPattern marks a string in a schema as a decimal. A tool with CoerceTypes also accepts a number there.
const DecimalPattern = validation.DecimalPattern

var englishPrinter = message.NewPrinter(language.English)

// NewSchemaCompiler returns a compiler that resolves references only within document.
func NewSchemaCompiler(document any) (*jsonschema.Compiler, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	// The default loader reads local files.
	compiler.UseLoader(nil)
	return compiler, compiler.AddResource(SchemaURL, document)
}

func compileSchema(text []byte, coerceTypes bool) (*validation.Schema, error) {
	if err := validation.CheckSyntax(text); err != nil {
		return nil, convertValidationError(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler, err := NewSchemaCompiler(document)
	if err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(SchemaURL)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		first := convertSchemaError(invalid.Err, document)[0]
		return nil, fmt.Errorf("not a valid JSON Schema: %s: %s", first.formatPath(), first.Msg)
	}
	if _, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, errors.New("$ref may point only inside the schema, and $schema only at a standard draft")
	}
	if err != nil {
		return nil, err
	}
	if schema.Types != nil && !slices.Contains(schema.Types.ToStrings(), "object") {
		return nil, errors.New("its type must be object, since arguments are always an object")
	}
	return validation.NewSchema(compiler, schema, coerceTypes)
}

// convertSchemaError converts the library's error tree for an invalid schema to at most MaxValidationErrors sorted errors.
func convertSchemaError(err error, document any) ValidationErrors {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return newValidationErrors(nil, typeInvalid, err.Error())
	}
	var validationErrors ValidationErrors
	for _, violation := range collectFirstViolations(nil, root) {
		validationErrors = append(validationErrors, convertViolation(violation.ErrorKind, resolvePath(document, violation.InstanceLocation))...)
	}
	return validationErrors.truncate()
}

// collectFirstViolations keeps a short sorted list, because a large document can hold thousands of violations.
func collectFirstViolations(retained []*jsonschema.ValidationError, violation *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch violation.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range violation.Causes {
			retained = collectFirstViolations(retained, cause)
		}
		return retained
	case *kind.PropertyNames:
		// The library later overwrites this location with those of sibling values.
		violation.InstanceLocation = nil
	}
	if len(retained) == MaxValidationErrors && compareViolations(violation, retained[MaxValidationErrors-1]) >= 0 {
		return retained
	}
	index, _ := slices.BinarySearchFunc(retained, violation, compareViolations)
	retained = slices.Insert(retained, index, violation)
	return retained[:min(len(retained), MaxValidationErrors)]
}

func compareViolations(a, b *jsonschema.ValidationError) int {
	if order := slices.CompareFunc(a.InstanceLocation, b.InstanceLocation, comparePathSegments); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(getViolationSortKey(a), getViolationSortKey(b)), cmp.Compare(a.SchemaURL, b.SchemaURL))
}

// comparePathSegments orders by length first, which sorts array indexes numerically.
func comparePathSegments(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// getViolationSortKey orders the violations of one value: missing keys, unknown keys, invalid keys, then the rest.
func getViolationSortKey(violation *jsonschema.ValidationError) string {
	switch violated := violation.ErrorKind.(type) {
	case *kind.Required:
		return "0"
	case *kind.AdditionalProperties:
		return "1"
	case *kind.PropertyNames:
		return "2" + violated.Property
	default:
		return "3" + strings.Join(violated.KeywordPath(), "/")
	}
}

// resolvePath converts segments to ints for array indexes and strings for object keys.
func resolvePath(value any, segments []string) []any {
	var path []any
	for _, segment := range segments {
		switch container := value.(type) {
		case []any:
			index, _ := strconv.Atoi(segment)
			path, value = append(path, index), container[index]
		case map[string]any:
			path, value = append(path, segment), container[segment]
		}
	}
	return path
}

func convertViolation(errorKind jsonschema.ErrorKind, path []any) ValidationErrors {
	keyword := typeInvalid
	if keywords := errorKind.KeywordPath(); len(keywords) > 0 {
		keyword = keywords[0]
	}
	reportEach := func(names []string, errorType, text string) (validationErrors ValidationErrors) {
		for _, name := range names[:min(len(names), MaxValidationErrors)] {
			validationErrors = append(validationErrors, newValidationErrors(append(slices.Clip(path), name), errorType, text)...)
		}
		return validationErrors
	}
	switch violated := errorKind.(type) {
	case *kind.Required:
		return reportEach(violated.Missing, typeMissing, "is required")
	case *kind.AdditionalProperties:
		slices.Sort(violated.Properties)
		return reportEach(violated.Properties, typeUnknown, "is not an argument of this tool")
	default:
		return newValidationErrors(path, keyword, formatViolation(violated))
	}
}

// formatViolation replaces the library's messages that quote a whole value or round a bound.
func formatViolation(violated jsonschema.ErrorKind) string {
	switch violated := violated.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(violated.Want, " or "), violated.Got)
	case *kind.Pattern:
		if violated.Want == DecimalPattern {
			return "must be a decimal such as 185.50, with at most 18 digits before the point and 30 after"
		}
		return "must match the pattern " + violated.Want
	case *kind.Format:
		return "must be a valid " + violated.Want
	case *kind.Minimum:
		return "must be at least " + validation.FormatDecimal(violated.Want)
	case *kind.Maximum:
		return "must be at most " + validation.FormatDecimal(violated.Want)
	case *kind.ExclusiveMinimum:
		return "must be above " + validation.FormatDecimal(violated.Want)
	case *kind.ExclusiveMaximum:
		return "must be below " + validation.FormatDecimal(violated.Want)
	case *kind.FalseSchema:
		return "is not allowed"
	case *kind.AnyOf:
		return "matches none of the forms that the schema allows"
	default:
		return violated.LocalizedString(englishPrinter)
	}
}
