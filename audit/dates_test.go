package audit

import (
	"strings"
	"testing"
	"time"
)

var dateCases = map[string]string{
	"2024-02-29":                          "2024-02-29T23:59:59.999999Z",
	"2024-03-01T00:00":                    "2024-03-01T00:00:00Z",
	"2024-03-01 10:20:30":                 "2024-03-01T10:20:30Z",
	"2024-03-01t10:20:30.25z":             "2024-03-01T10:20:30.25Z",
	"2024-03-01T10:20:30,1234567891":      "2024-03-01T10:20:30.123456789Z",
	"2024-03-01T02:20:30+05:30":           "2024-02-29T20:50:30Z",
	"2024-03-01 02:20 05:30":              "2024-02-29T20:50:00Z",
	"2024-03-01T10:20-0800":               "2024-03-01T18:20:00Z",
	"2024-03-01T10:20:30-08":              "2024-03-01T18:20:30Z",
	"9999-12-31":                          "9999-12-31T23:59:59.999999Z",
	"9999-12-31T23:00-05:00":              "",
	"0000-01-01T00:00+01:00":              "",
	"2023-02-29":                          "",
	"2024-3-1":                            "",
	"03/01/2024":                          "",
	"1709251200":                          "",
	"yesterday":                           "",
	"2024-03-01T":                         "",
	"2024-03-01Z":                         "",
	"2024-03-01\n":                        "",
	"2024-03-01T24:00":                    "",
	"2024-03-01T10:20.5":                  "",
	"2024-03-01T10:20+24:00":              "",
	"2024-03-01T10:20:30Z, and something": "",
}

func TestParseToAcceptsISO8601Formats(t *testing.T) {
	for text, expected := range dateCases {
		var actual string
		if at, err := ParseTo(text); err == nil {
			actual = at.Format(time.RFC3339Nano)
		}
		if actual != expected {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzDate(f *testing.F) {
	for text := range dateCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := ParseFrom(text)
		if err != nil {
			return
		}
		if _, err := at.MarshalJSON(); err != nil {
			t.Fatalf("%q cannot be marshaled: %v", text, err)
		}
		if day, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)]); err != nil || at.Sub(day).Abs() >= 48*time.Hour {
			t.Fatalf("%q was parsed as %v", text, at)
		}
		for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly, "2006-01-02T15:04Z0700", "2006-01-02T15:04:05Z07"} {
			if expected, err := time.Parse(layout, strings.ToUpper(text)); err == nil && !expected.Equal(*at) {
				t.Fatalf("%q: got %v, expected %v", text, at, expected)
			}
		}
	})
}
