package postgres

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"
)

// Args is pgx.StrictNamedArgs with a cache, so that each statement is parsed once per process.
// The cache is never evicted: build statements from constants only.
type Args map[string]any

type rewrittenStatement struct {
	sql string
	// names lists the argument name of each positional parameter.
	names []any
}

var rewrittenStatements sync.Map

// RewriteQuery implements pgx.QueryRewriter.
func (a Args) RewriteQuery(ctx context.Context, conn *pgx.Conn, sql string, _ []any) (string, []any, error) {
	cached, found := rewrittenStatements.Load(sql)
	if !found {
		namesAsValues := make(pgx.StrictNamedArgs, len(a))
		for name := range a {
			namesAsValues[name] = name
		}
		rewritten, names, err := namesAsValues.RewriteQuery(ctx, conn, sql, nil)
		if err != nil {
			return "", nil, err
		}
		cached, _ = rewrittenStatements.LoadOrStore(sql, rewrittenStatement{rewritten, names})
	}
	statement := cached.(rewrittenStatement)
	if len(a) != len(statement.names) {
		return "", nil, fmt.Errorf("got %d arguments for the parameters %v", len(a), statement.names)
	}
	values := make([]any, len(statement.names))
	for i, name := range statement.names {
		value, found := a[name.(string)]
		if !found {
			return "", nil, fmt.Errorf("argument %s is missing", name)
		}
		values[i] = value
	}
	return statement.sql, values, nil
}

// NullIfZero returns the bytes of an address or hash, or nil if all are zero.
func NullIfZero[Array interface {
	comparable
	Bytes() []byte
}](value Array) []byte {
	var zero Array
	if value == zero {
		return nil
	}
	return value.Bytes()
}

// EncodeAddresses returns addresses as a bytea array.
func EncodeAddresses(addresses []common.Address) [][]byte {
	return MapSlice(addresses, func(address *common.Address) []byte { return address[:] })
}

// SanitizeText replaces the bytes that a text column rejects. One such byte would fail a whole group commit.
func SanitizeText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}
