package postgres_test

import (
	"fmt"
	"testing"

	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/postgres"
)

func TestArgsAreCheckedAfterTheStatementIsCached(t *testing.T) {
	const sql = `SELECT @b, @a, @b`
	for _, values := range [][2]int{{1, 2}, {3, 4}} {
		rewritten, args, err := postgres.Args{"a": values[0], "b": values[1]}.RewriteQuery(t.Context(), nil, sql, nil)
		audittest.RequireNoError(t, err)
		audittest.RequireEqual(t, "statement", fmt.Sprint(rewritten, args), fmt.Sprint("SELECT $1, $2, $1", []int{values[1], values[0]}))
	}
	for _, invalid := range []postgres.Args{{"a": 1}, {"a": 1, "c": 2}, {"a": 1, "b": 2, "c": 3}} {
		if _, _, err := invalid.RewriteQuery(t.Context(), nil, sql, nil); err == nil {
			t.Errorf("got no error for %v", invalid)
		}
	}
}
