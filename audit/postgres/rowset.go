package postgres

import "strings"

// Column is one column of a Rowset.
type Column[Row any] struct {
	name, sqlType string
	getValues     func([]Row) any
}

// NewColumn returns a column from a definition such as "amount bigint", and the function that reads its value from a row.
func NewColumn[Row, Value any](definition string, getValue func(*Row) Value) Column[Row] {
	name, sqlType, _ := strings.Cut(definition, " ")
	return Column[Row]{name, sqlType, func(rows []Row) any { return MapSlice(rows, getValue) }}
}

// Rowset passes a slice of rows to a statement as a table with named columns. Each column is one array argument.
type Rowset[Row any] struct {
	// SQL is the table's FROM item. Beside the columns it has position, which counts the rows from 1.
	SQL           string
	columns       []Column[Row]
	argumentNames []string
}

// NewRowset returns a Rowset whose table is named alias.
func NewRowset[Row any](alias string, columns ...Column[Row]) *Rowset[Row] {
	rowset := &Rowset[Row]{columns: columns}
	var parameters, names []string
	for _, column := range columns {
		argumentName := alias + "_" + column.name
		rowset.argumentNames = append(rowset.argumentNames, argumentName)
		parameters = append(parameters, "@"+argumentName+"::"+column.sqlType+"[]")
		names = append(names, column.name)
	}
	rowset.SQL = "unnest(" + strings.Join(parameters, ", ") + ") WITH ORDINALITY AS " + alias + "(" + strings.Join(names, ", ") + ", position)"
	return rowset
}

// Bind adds the arguments for rows to args, which may be nil, and returns it.
func (r *Rowset[Row]) Bind(args Args, rows ...Row) Args {
	if args == nil {
		args = make(Args, 2*len(r.columns))
	}
	for i, column := range r.columns {
		args[r.argumentNames[i]] = column.getValues(rows)
	}
	return args
}

// MapSlice returns the result of convert for each element of rows. It never returns nil, which Postgres would read as null.
func MapSlice[Row, Value any](rows []Row, convert func(*Row) Value) []Value {
	values := make([]Value, len(rows))
	for i := range rows {
		values[i] = convert(&rows[i])
	}
	return values
}
