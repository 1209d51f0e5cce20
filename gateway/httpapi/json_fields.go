package httpapi

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// The types of this file are fields of request bodies. Each is used through a pointer, which is nil if the field is absent or null.

const (
	maxNameRunes    = 200
	maxAllowedTools = 1000
)

// decodeString decodes a JSON string and stores the result of parse in target.
func decodeString[T any](value []byte, target *T, parse func(string) (T, error)) (err error) {
	var text string
	if json.Unmarshal(value, &text, decodeOptions) != nil {
		return errors.New("it must be a string")
	}
	*target, err = parse(text)
	return err
}

// nameField is one trimmed line of text.
type nameField string

func (f *nameField) UnmarshalJSON(value []byte) error {
	return decodeString(value, f, func(text string) (nameField, error) {
		text = strings.TrimSpace(text)
		if text == "" || utf8.RuneCountInString(text) > maxNameRunes || strings.ContainsFunc(text, unicode.IsControl) {
			return "", fmt.Errorf("it must be 1 to %d characters on one line", maxNameRunes)
		}
		return nameField(text), nil
	})
}

// getText returns "" if the field is absent.
func (f *nameField) getText() string {
	if f == nil {
		return ""
	}
	return string(*f)
}

// amountField is USDC as a JSON string or number. A number's digits are parsed as written, never through a float.
type amountField usdc.Amount

func (f *amountField) UnmarshalJSON(value []byte) error {
	amount, err := usdc.ParseAmount(strings.Trim(string(value), `"`))
	*f = amountField(amount)
	return err
}

type addressField common.Address

func (f *addressField) UnmarshalJSON(value []byte) error {
	return decodeString(value, (*common.Address)(f), usdc.ParseAddress)
}

type futureTimeField time.Time

func (f *futureTimeField) UnmarshalJSON(value []byte) error {
	return decodeString(value, (*time.Time)(f), func(text string) (time.Time, error) {
		parsed, err := time.Parse(time.RFC3339, text)
		if err != nil || !parsed.After(time.Now()) || parsed.UTC().Year() > 9999 {
			return parsed, errors.New("it must be a time in the future, such as 2030-01-31T12:00:00Z")
		}
		return parsed, nil
	})
}

type toolNamesField []string

func (f *toolNamesField) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, (*[]string)(f), decodeOptions) != nil || len(*f) > maxAllowedTools {
		return fmt.Errorf("it must be a list of at most %d tool names", maxAllowedTools)
	}
	return nil
}
