package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
)

// ParseTime reads an xsd:dateTime, to the nanosecond. One with no zone is in UTC.
// XML Schema 1.0 has no year 0, so its year -0001 is Go's year 0.
func ParseTime(text string) (time.Time, error) {
	if err := check("dateTime", text); err != nil {
		return time.Time{}, err
	}
	text = tree.TrimSpace(text)
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return t, nil
	}
	t, ok := parseUnusualTime(text)
	if !ok {
		return time.Time{}, invalid(text, "a date and time that fits in time.Time")
	}
	return t, nil
}

// parseUnusualTime reads the valid forms that RFC 3339 lacks: no zone, the hour
// 24, and a year that is negative or has more than four digits.
func parseUnusualTime(text string) (t time.Time, ok bool) {
	end := 1 + strings.IndexByte(text[1:], '-')
	year, err := strconv.ParseInt(text[:end], 10, 32)
	if err != nil {
		return t, false
	}
	if year < 0 {
		year++
	}
	date, clock, _ := strings.Cut(text[end:], "T")
	days := 0
	if rest, found := strings.CutPrefix(clock, "24"); found {
		clock, days = "00"+rest, 1
	}
	if !strings.ContainsAny(clock, "Z+-") {
		clock += "Z"
	}
	// In a leap year every date exists, and in UTC no offset is taken for local time.
	read, err := time.ParseInLocation(time.RFC3339Nano, "2000"+date+"T"+clock, time.UTC)
	t = read.AddDate(int(year)-read.Year(), 0, 0)
	next := t.AddDate(0, 0, days)
	// The hour 24 must not lead to a day that could not be read again. Before the
	// year 1, Go's leap years are not those of XML Schema.
	unreadable := year == math.MaxInt32 && next.Year() != t.Year() || year <= 0 && next.Month() == time.February && next.Day() == 29
	return next, err == nil && t.Day() == read.Day() && !unreadable
}

// FormatTime writes an xsd:dateTime, in UTC if XML Schema cannot name the zone of t.
func FormatTime(t time.Time) string {
	const widestZone = 14 * 60 * 60
	if _, offset := t.Zone(); offset%60 != 0 || max(offset, -offset) > widestZone {
		t = t.UTC()
	}
	if t.Year() > 0 {
		return t.Format(time.RFC3339Nano)
	}
	return fmt.Sprintf("-%04d%s", 1-t.Year(), t.Format(strings.TrimPrefix(time.RFC3339Nano, "2006")))
}
