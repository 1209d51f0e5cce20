package postgres

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes.
const (
	UniqueViolation     = "23505"
	CheckViolation      = "23514"
	readOnlyTransaction = "25006"
)

// HasCode reports whether err is a Postgres error with the SQLSTATE code.
func HasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}

func wrapError(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", operation, err)
}
