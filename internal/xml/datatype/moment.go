package datatype

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// moment is a value of one of the date and time types: the instant at which
// it starts. Fields that the type lacks are those of 1972-01-01T00:00:00, in a
// leap year and a long month.
type moment struct {
	seconds  int64  // Unix time; as if in UTC when there is no zone
	fraction string // digits of a second, without trailing zeros
	zoned    bool
}

// yearZero is the seconds of the year 0000, which Go's calendar has and that
// of XSD 1.0 lacks.
const yearZero = 366 * secondsPerDay

// layout returns the lexical form of a kind. Y, M and D are the fields of the
// date, t is the time of day, and any other character stands for itself.
func layout(k Kind) string {
	return [...]string{"Y-M-DTt", "t", "Y-M-D", "Y-M", "Y", "--M-D", "---D", "--M"}[k-KindDateTime]
}

// ParseDeadline reads an xsd:dateTime or xsd:date, in UTC if it has no zone.
// The result is held within the years 1 to 9999.
func ParseDeadline(s string) (time.Time, error) {
	kind := KindDate
	if strings.Contains(s, "T") {
		kind = KindDateTime
	}
	m, result := parseMoment(collapse(s), kind)
	if result == malformed {
		return time.Time{}, &Error{Text: s, Expected: "an xsd:dateTime or xsd:date, such as 2030-01-31T12:00:00Z"}
	}
	return clampTime(time.Unix(m.seconds, nanoseconds(m.fraction)).UTC()), nil
}

// clampTime keeps t among the times that every format can write.
func clampTime(t time.Time) time.Time {
	const first, last = -62135596800, 253402300799
	if s := t.Unix(); s < first || s > last {
		return time.Unix(min(max(s, first), last), 0).UTC()
	}
	return t
}

func nanoseconds(fraction string) int64 {
	return saturated((fraction[:min(len(fraction), 9)] + "000000000")[:9], 1e9)
}

// momentReader reads the fields of a moment and remembers any failure.
type momentReader struct {
	rest string
	bad  bool
}

func (r *momentReader) take(c byte) bool {
	if r.rest == "" || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *momentReader) require(ok bool) { r.bad = r.bad || !ok }

func (r *momentReader) twoDigits(least, most int) int {
	if len(r.rest) < 2 || !isDigit(r.rest[0]) || !isDigit(r.rest[1]) {
		r.bad = true
		return least
	}
	n := int(r.rest[0]-'0')*10 + int(r.rest[1]-'0')
	r.rest = r.rest[2:]
	r.require(least <= n && n <= most)
	return n
}

func (r *momentReader) year() int64 {
	negative := r.take('-')
	var digits string
	digits, r.rest = cutDigits(r.rest)
	r.require(len(digits) == 4 && digits != "0000" || len(digits) > 4 && digits[0] != '0')
	if negative {
		return -saturated(digits, maxYears)
	}
	return saturated(digits, maxYears)
}

func (r *momentReader) clock() (seconds int, fraction string) {
	seconds = r.twoDigits(0, 24)
	for range 2 {
		r.require(r.take(':'))
		seconds = seconds*60 + r.twoDigits(0, 59)
	}
	if r.take('.') {
		fraction, r.rest = cutDigits(r.rest)
		r.require(fraction != "")
		fraction = strings.TrimRight(fraction, "0")
	}
	r.require(seconds < secondsPerDay || seconds == secondsPerDay && fraction == "")
	return seconds, fraction
}

func (r *momentReader) zone() (offset int, zoned bool) {
	if r.rest == "" {
		return 0, false
	}
	if r.take('Z') {
		return 0, true
	}
	scale := 60
	if !r.take('+') {
		r.require(r.take('-'))
		scale = -60
	}
	minutes := r.twoDigits(0, 14) * 60
	r.require(r.take(':'))
	minutes += r.twoDigits(0, 59)
	r.require(minutes <= 14*60)
	return minutes * scale, true
}

func parseMoment(s string, kind Kind) (moment, verdict) {
	var m moment
	r := momentReader{rest: s}
	year, month, day, clock := int64(1972), 1, 1, 0
	for _, field := range []byte(layout(kind)) {
		switch field {
		case 'Y':
			year = r.year()
		case 'M':
			month = r.twoDigits(1, 12)
		case 'D':
			day = r.twoDigits(1, 31)
		case 't':
			clock, m.fraction = r.clock()
		default:
			r.require(r.take(field))
		}
	}
	offset, zoned := r.zone()
	if r.bad || r.rest != "" || day > daysIn(year, month) {
		return moment{}, malformed
	}
	if kind == KindTime { // 24:00:00 has no next day to begin
		clock %= secondsPerDay
	}
	m.seconds, m.zoned = unixDays(year, month, day)*secondsPerDay+int64(clock-offset), zoned
	if year < 0 {
		m.seconds += yearZero
	}
	if year >= maxYears || year <= -maxYears {
		return m, tooLarge
	}
	return m, wellFormed
}

// compare follows Part 2 §3.2.7.4: a moment without a zone may lie up to 14
// hours either way.
func (m moment) compare(n moment) order {
	shifted := func(by int64) order {
		return orderOf(cmp.Or(cmp.Compare(m.seconds+by, n.seconds), strings.Compare(m.fraction, n.fraction)))
	}
	if m.zoned == n.zoned {
		return shifted(0)
	}
	if o := shifted(-14 * 3600); o == shifted(14*3600) {
		return o
	}
	return unordered
}

// format writes m in UTC. A kind with no time of day cannot say that, and takes
// the zone in which the moment is a midnight that the kind can name.
func (m moment) format(kind Kind) string {
	var offset int64
	if kind != KindDateTime && kind != KindTime {
		offset = floorDiv(m.seconds+secondsPerDay/2, secondsPerDay)*secondsPerDay - m.seconds
		if !m.startsAt(kind, offset) {
			offset -= secondsPerDay * int64(cmp.Compare(offset, 0))
		}
	}
	b := m.appendFields(nil, kind, offset)
	switch {
	case offset > 0:
		b = fmt.Appendf(b, "+%02d:%02d", offset/3600, offset/60%60)
	case offset < 0:
		b = fmt.Appendf(b, "-%02d:%02d", -offset/3600, -offset/60%60)
	case m.zoned:
		b = append(b, 'Z')
	}
	return string(b)
}

// startsAt reports whether the fields of m in a zone read back as m.
func (m moment) startsAt(kind Kind, offset int64) bool {
	local, _ := parseMoment(string(m.appendFields(nil, kind, offset)), kind)
	return local.seconds == m.seconds+offset
}

func (m moment) appendFields(b []byte, kind Kind, offset int64) []byte {
	t := time.Unix(m.seconds+offset, 0).UTC()
	if t.Year() <= 0 {
		t = t.Add(-yearZero * time.Second)
	}
	for _, field := range []byte(layout(kind)) {
		switch field {
		case 'Y':
			year := t.Year()
			if year < 0 {
				b, year = append(b, '-'), -year
			}
			b = fmt.Appendf(b, "%04d", year)
		case 'M':
			b = t.AppendFormat(b, "01")
		case 'D':
			b = t.AppendFormat(b, "02")
		case 't':
			b = t.AppendFormat(b, time.TimeOnly)
			if m.fraction != "" {
				b = append(append(b, '.'), m.fraction...)
			}
		default:
			b = append(b, field)
		}
	}
	return b
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func daysIn(year int64, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

// unixDays counts the days from 1970-01-01. The calendar repeats every 400 years.
func unixDays(year int64, month, day int) int64 {
	const daysPerCycle = 146097
	t := time.Date(int(year%400), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.Unix()/secondsPerDay + year/400*daysPerCycle
}
