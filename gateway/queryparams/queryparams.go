// Package queryparams parses the query strings of the public API and the admin port.
package queryparams

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Error reports an invalid parameter. Its text is safe to show to the caller.
type Error struct {
	// Name is "query" if the query string cannot be decoded.
	Name  string
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("Invalid %.40s: %v", e.Name, e.Cause) }

// Parsers maps the name of each parameter to the function that parses and stores its value.
// A parser is not called for an absent or empty parameter. Every method returns nil or an *Error.
type Parsers map[string]func(text string) error

// Into returns a parser that stores the result of parse in target.
func Into[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
}

// Parse rejects a pair that cannot be decoded, since a dropped filter would widen the response. It ignores unknown names.
func (p Parsers) Parse(rawQuery string) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return &Error{Name: "query", Cause: err}
	}
	return p.ParseValues(query)
}

// ParseStrict is Parse that also rejects unknown names.
func (p Parsers) ParseStrict(rawQuery string) error {
	// Parse reports the error.
	query, _ := url.ParseQuery(rawQuery)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if p[name] == nil {
			return &Error{Name: name, Cause: errors.New("the parameters are " + strings.Join(slices.Sorted(maps.Keys(p)), ", "))}
		}
	}
	return p.Parse(rawQuery)
}

// ParseValues parses a decoded query. It rejects a repeated parameter.
func (p Parsers) ParseValues(query url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		var err error
		if len(query[name]) > 1 {
			err = errors.New("it is given more than once")
		} else if text := query.Get(name); text != "" {
			err = p[name](text)
		}
		if err != nil {
			return &Error{Name: name, Cause: err}
		}
	}
	return nil
}
