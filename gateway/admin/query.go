package admin

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway/queryparams"
)

const maxParameterBytes = 200

// parseQuery trims each value and passes it to its parser. It rejects unknown names, since an ignored filter would widen the response.
func parseQuery(c echo.Context, parsers queryparams.Parsers) error {
	trimmingParsers := make(queryparams.Parsers, len(parsers))
	for name, parse := range parsers {
		trimmingParsers[name] = func(text string) error {
			text = strings.TrimSpace(text)
			if !isShortLine(text) {
				return fmt.Errorf("it must be a single line of at most %d bytes", maxParameterBytes)
			}
			if text == "" {
				return nil
			}
			return parse(text)
		}
	}
	return trimmingParsers.ParseStrict(c.QueryString())
}

// getPathParameter decodes the parameter, which Echo leaves escaped if the URL has a RawPath.
func getPathParameter(c echo.Context, name string) string {
	if c.Request().URL.RawPath == "" {
		return c.Param(name)
	}
	// net/http has rejected a path with an invalid escape.
	value, _ := url.PathUnescape(c.Param(name))
	return value
}

func isShortLine(text string) bool {
	return len(text) <= maxParameterBytes && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func parseString[T ~string](text string) (T, error) { return T(text), nil }

func newEnumParser[T ~string](values []T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(values, T(text)) {
			return T(text), nil
		}
		return "", errors.New("it must be one of " + strings.Join(mapSlice(values, func(value *T) string { return string(*value) }), ", "))
	}
}

func parseStartOfDay(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, errors.New("it must be a date such as 2030-01-31")
	}
	return date, nil
}

func parseEndOfDay(text string) (time.Time, error) {
	date, err := parseStartOfDay(text)
	return date.AddDate(0, 0, 1), err
}
