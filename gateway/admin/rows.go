package admin

const (
	pageSize = 50
	// maxListSize bounds the lists that are not paginated.
	maxListSize = 200
)

// truncateRows takes rows that were read with a limit of size+1, and reports whether there are more than size.
func truncateRows[T any](rows []T, size int) (_ []T, hasMore bool) {
	return rows[:min(len(rows), size)], len(rows) > size
}

func mapSlice[From, To any](rows []From, convert func(*From) To) []To {
	converted := make([]To, len(rows))
	for i := range rows {
		converted[i] = convert(&rows[i])
	}
	return converted
}
