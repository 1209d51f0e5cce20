package httpapi

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/tools/membudget"
)

const (
	// maxFieldCount bounds the memory that the names of an object's unknown fields take.
	maxFieldCount = 256
	// decodedBytesPerByte bounds what decoding a body allocates. The costliest field is a long list of empty strings.
	decodedBytesPerByte = 16
	// bodyContextKey holds the body that a wallet's sign-in is bound to.
	bodyContextKey = "body"
)

var (
	errNotAnObject   = errors.New("it is not a JSON object")
	errTooManyFields = fmt.Errorf("it has more than %d fields", maxFieldCount)
	decodeOptions    = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
)

// valueSpan is the position of a top-level field's value, so that a large one is not copied. It is zero for null.
type valueSpan struct{ start, end int }

func (s *valueSpan) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	// The token count includes names and values.
	if _, tokenCount := decoder.StackIndex(1); tokenCount > 2*maxFieldCount {
		return errTooManyFields
	}
	value, err := decoder.ReadValue()
	*s = valueSpan{}
	if value.Kind() != 'n' {
		s.end = int(decoder.InputOffset())
		s.start = s.end - len(value)
	}
	return err
}

// slice returns the value in body, or nil if it is absent or null.
func (s valueSpan) slice(body []byte) []byte {
	if s == (valueSpan{}) {
		return nil
	}
	return body[s.start:s.end:s.end]
}

// jsonObject is a request body whose known fields are those of the struct T. The last of duplicate names wins.
type jsonObject[T any] struct {
	Known   T                    `json:",embed"`
	Unknown map[string]valueSpan `json:",embed"`
}

// fieldError is the error of a known field's UnmarshalJSON.
type fieldError struct {
	name  string
	cause error
}

func (e *fieldError) Error() string { return fmt.Sprintf("Invalid %s: %v", e.name, e.cause) }

// trimByteOrderMark accepts a body that was read from a file saved on Windows.
func trimByteOrderMark(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\ufeff")) }

// decodeObject returns errNotAnObject, errTooManyFields or a *fieldError if it fails.
func decodeObject[T any](body []byte) (*jsonObject[T], error) {
	object := new(jsonObject[T])
	err := json.Unmarshal(body, object, decodeOptions)
	switch semantic, isSemantic := errors.AsType[*json.SemanticError](err); {
	case err == nil:
		return object, nil
	case errors.Is(err, errTooManyFields):
		return nil, errTooManyFields
	case isSemantic && semantic.JSONPointer != "":
		return nil, &fieldError{name: semantic.JSONPointer.LastToken(), cause: semantic.Err}
	}
	return nil, errNotAnObject
}

// readObject reads a body that is a JSON object or empty.
func readObject[T any](c echo.Context, bodies bodyReader) (*jsonObject[T], error) {
	body, err := bodies.readBody(c)
	if err != nil {
		return nil, err
	}
	c.Set(bodyContextKey, body)
	if len(bytes.TrimSpace(body)) == 0 {
		return new(jsonObject[T]), nil
	}
	release, err := membudget.ReserveParse(c.Request().Context(), decodedBytesPerByte*int64(len(body)))
	if err != nil {
		return nil, describeMemoryError(err)
	}
	defer release(0)
	object, err := decodeObject[T](trimByteOrderMark(body))
	if hasType[*fieldError](err) {
		return nil, newAPIError(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return nil, newAPIError(http.StatusBadRequest, "Invalid body: %v", err)
	}
	return object, nil
}

// readStrictObject rejects an unknown field that is not null, because a misspelled limit would be no limit.
func readStrictObject[T any](c echo.Context, bodies bodyReader) (*T, error) {
	object, err := readObject[T](c, bodies)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(object.Unknown)) {
		if object.Unknown[name] != (valueSpan{}) {
			return nil, newAPIError(http.StatusBadRequest, "Unknown field: %.64s", name)
		}
	}
	return &object.Known, nil
}

func newMissingFieldError(name string) error {
	return newAPIError(http.StatusBadRequest, "Missing required field: %s", name)
}
