package postgres

import (
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Targets maps each column name of a result to its scan destination.
type Targets map[string]any

// Scan reads row into the targets. It fails unless the columns and the targets have the same names.
func (t Targets) Scan(row pgx.CollectableRow) error {
	columns := row.FieldDescriptions()
	if len(columns) != len(t) {
		return fmt.Errorf("got %d columns for %d scan targets", len(columns), len(t))
	}
	destinations := make([]any, len(columns))
	for i := range columns {
		destination, found := t[columns[i].Name]
		if !found {
			return fmt.Errorf("column %s has no scan target", columns[i].Name)
		}
		destinations[i] = destination
	}
	return row.Scan(destinations...)
}

// RowToTargets is pgx.RowToStructByName for a type with nested or FixedBytes fields.
func RowToTargets[T any](getTargets func(*T) Targets) pgx.RowToFunc[T] {
	return func(row pgx.CollectableRow) (value T, _ error) {
		err := getTargets(&value).Scan(row)
		return value, err
	}
}

// FixedBytes scans a bytea into the bytes of an array, such as an address. A null or empty value leaves them unchanged.
type FixedBytes []byte

// ScanBytes implements pgtype.BytesScanner.
func (f FixedBytes) ScanBytes(value []byte) error {
	if len(value) != 0 && len(value) != len(f) {
		return fmt.Errorf("bytea has %d bytes, expected %d", len(value), len(f))
	}
	copy(f, value)
	return nil
}
