// Package audit defines the records of Tollgate's ledger: payments and their states, entries and the posting table.
// It does no I/O. Its subpackages store and check these records in Postgres.
package audit
