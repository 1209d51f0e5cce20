package audit_test

import (
	"testing"

	"github.com/tollgate/tollgate/audit"
)

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"", "x", "AAYSjQAAAAAAAAAAAAAABw", "AAYSjQAAAAAAAAAAAAAABx", "AAYSjQAAAAAAAAAA\nAAAABw", "f_________8AAAAAAAAAAQ", "gAAAAAAAAAAAAAAAAAAAAQ", "AAAAAAAAAAD__________w"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := audit.ParseCursor(text)
		// The first character holds the top bits of the time, which are clear until the year 11000.
		if err == nil && (cursor.String() != text || len(text) != 22 || text[0] != 'A') {
			t.Fatalf("%q was parsed as %v", text, cursor)
		}
	})
}
