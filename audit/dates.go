package audit

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// A zone's plus sign that was not escaped in the query arrives as a space.
var isoDatePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)?(?:[Zz]|([-+ ])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$`)

var errInvalidDate = errors.New("it must be an ISO 8601 date or timestamp, such as 2030-01-31 or 2030-01-31T12:00:00Z")

// ParseFrom parses the start of a period into UTC. A date without a time means its first instant.
func ParseFrom(text string) (*time.Time, error) { return parseDate("00:00:00", text) }

// ParseTo parses the end of a period into UTC. A date without a time means its last microsecond.
func ParseTo(text string) (*time.Time, error) { return parseDate("23:59:59.999999", text) }

func parseDate(defaultTime, text string) (*time.Time, error) {
	parts := isoDatePattern.FindStringSubmatch(text)
	if parts == nil {
		return nil, errInvalidDate
	}
	clock := defaultTime
	if parts[2] != "" {
		clock = parts[2] + cmp.Or(parts[3], ":00")
	}
	zone := cmp.Or(strings.TrimSpace(parts[4]), "+") + cmp.Or(parts[5], "00") + ":" + cmp.Or(parts[6], "00")
	at, err := time.Parse(time.RFC3339, parts[1]+"T"+clock+zone)
	// An offset can move a time outside the years that RFC 3339 can represent.
	at = at.UTC()
	if err != nil || at.Year() < 0 || at.Year() > 9999 {
		return nil, errInvalidDate
	}
	return &at, nil
}
