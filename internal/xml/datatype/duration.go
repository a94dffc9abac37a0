package datatype

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60

	// maxYears bounds years and durations, so that their sums fit an int64 of
	// seconds. Part 2 §5.4 lets a processor set such a limit.
	maxYears   = 10_000_000_000
	maxMonths  = maxYears * 12
	maxSeconds = maxYears * 366 * secondsPerDay
)

// Duration is an xsd:duration. Equal durations are ==.
type Duration struct {
	negative bool
	months   int64
	seconds  int64
	fraction string // digits of a second, without trailing zeros
}

// ParseDuration reads an xsd:duration. One of over ten billion years is cut
// to that.
func ParseDuration(s string) (Duration, error) {
	d, result := parseDuration(collapse(s))
	if result == malformed {
		return Duration{}, &Error{Text: s, Expected: "an xsd:duration, such as PT30S"}
	}
	return d, nil
}

func parseDuration(s string) (Duration, verdict) {
	var d Duration
	s, d.negative = strings.CutPrefix(s, "-")
	s, ok := strings.CutPrefix(s, "P")
	date, clock, timed := strings.Cut(s, "T")
	if !ok || s == "" || timed && clock == "" {
		return Duration{}, malformed
	}
	if before, after, found := strings.Cut(clock, "."); found {
		fraction, unit := cutDigits(after)
		if fraction == "" || unit != "S" {
			return Duration{}, malformed
		}
		d.fraction, clock = strings.TrimRight(fraction, "0"), before+unit
	}
	d.months = cutUnit(&date, 'Y', 12, maxMonths) + cutUnit(&date, 'M', 1, maxMonths)
	d.seconds = cutUnit(&date, 'D', secondsPerDay, maxSeconds) + cutUnit(&clock, 'H', 3600, maxSeconds) +
		cutUnit(&clock, 'M', 60, maxSeconds) + cutUnit(&clock, 'S', 1, maxSeconds)
	switch {
	case date != "" || clock != "":
		return Duration{}, malformed
	case d.months >= maxMonths || d.seconds >= maxSeconds:
		d.months, d.seconds = min(d.months, maxMonths), min(d.seconds, maxSeconds)
		return d, tooLarge
	case d == Duration{negative: true}:
		return Duration{}, wellFormed
	}
	return d, wellFormed
}

// cutUnit takes a number with the given unit off the front of s, if one is there.
func cutUnit(s *string, unit byte, scale, limit int64) int64 {
	digits, rest := cutDigits(*s)
	if digits == "" || rest == "" || rest[0] != unit {
		return 0
	}
	*s = rest[1:]
	return saturated(digits, limit/scale) * scale
}

// String returns the canonical form of d.
func (d Duration) String() string {
	if d == (Duration{}) {
		return "PT0S"
	}
	var b []byte
	unit := func(n int64, letter byte) {
		if n != 0 {
			b = fmt.Appendf(b, "%d%c", n, letter)
		}
	}
	if d.negative {
		b = append(b, '-')
	}
	b = append(b, 'P')
	unit(d.months/12, 'Y')
	unit(d.months%12, 'M')
	unit(d.seconds/secondsPerDay, 'D')
	if d.seconds%secondsPerDay != 0 || d.fraction != "" {
		b = append(b, 'T')
	}
	unit(d.seconds/3600%24, 'H')
	unit(d.seconds/60%60, 'M')
	if d.fraction != "" {
		return string(fmt.Appendf(b, "%d.%sS", d.seconds%60, d.fraction))
	}
	unit(d.seconds%60, 'S')
	return string(b)
}

// NewDuration returns the duration of so many months and microseconds, which
// must not differ in sign.
func NewDuration(months, micros int64) Duration {
	d := Duration{negative: months < 0 || micros < 0}
	d.months, micros = d.sign()*months, d.sign()*micros
	d.seconds, d.fraction = micros/1e6, strings.TrimRight(fmt.Sprintf("%06d", micros%1e6), "0")
	return d
}

// Parts returns the months and the microseconds of d, and false if they do not fit.
func (d Duration) Parts() (months, micros int64, ok bool) {
	return d.sign() * d.months, d.sign() * (d.seconds*1e6 + nanoseconds(d.fraction)/1e3), d.seconds < 1<<42
}

func (d Duration) sign() int64 {
	if d.negative {
		return -1
	}
	return 1
}

// AddTo returns t plus d, by the rule of Part 2 appendix E: the months first,
// with the day pinned to the end of a shorter month, then the rest. The result
// is held within the years 1 to 9999.
func (d Duration) AddTo(t time.Time) time.Time {
	t = clampTime(t)
	nanos := int64(t.Nanosecond()) + d.sign()*nanoseconds(d.fraction)
	return clampTime(time.Unix(d.addWhole(t), nanos).In(t.Location()))
}

// addWhole returns the Unix time of t plus d, without parts of a second.
func (d Duration) addWhole(t time.Time) int64 {
	year, month, day := t.Date()
	months := int64(year)*12 + int64(month-1) + d.sign()*d.months
	y := floorDiv(months, 12)
	m := int(months-y*12) + 1
	days := unixDays(y, m, min(day, daysIn(y, m))) - unixDays(int64(year), int(month), day)
	return t.Unix() + days*secondsPerDay + d.sign()*d.seconds
}

// compare orders durations by their effect on four dates (Part 2 §3.2.6.2).
func (d Duration) compare(e Duration) order {
	if d.negative != e.negative {
		return orderOf(int(d.sign()))
	}
	var seen order
	for _, start := range [...][2]int{{1696, 9}, {1697, 2}, {1903, 3}, {1903, 7}} {
		t := time.Date(start[0], time.Month(start[1]), 1, 0, 0, 0, 0, time.UTC)
		fractions := int(d.sign()) * strings.Compare(d.fraction, e.fraction)
		o := orderOf(cmp.Or(cmp.Compare(d.addWhole(t), e.addWhole(t)), fractions))
		if seen != 0 && seen != o {
			return unordered
		}
		seen = o
	}
	return seen
}
