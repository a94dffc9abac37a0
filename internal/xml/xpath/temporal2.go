package xpath

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Clock is an [Env] that knows the time, for current-dateTime and its like.
type Clock interface{ Now() time.Time }

const (
	zoneLayout   = "Z07:00"
	microsPerDay = 24 * 60 * 60 * 1e6
)

func layoutOf(kind itemKind) string {
	return [...]string{"2006-01-02T15:04:05.999999999", time.DateOnly, "15:04:05.999999999"}[kind-dateTimeItem]
}

func formatTemporal(i item) string {
	switch {
	case i.kind == durationItem:
		return datatype.NewDuration(i.months, i.micros).String()
	case i.zoned:
		return i.moment.Format(layoutOf(i.kind) + zoneLayout)
	}
	return i.moment.Format(layoutOf(i.kind))
}

// momentOf keeps of t what the kind has. A time lies on a reference day.
func momentOf(kind itemKind, t time.Time, zoned bool) item {
	switch kind {
	case dateItem:
		t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
	case timeItem:
		t = time.Date(1972, time.December, 31, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
	}
	return item{kind: kind, moment: t, zoned: zoned}
}

func castTemporal(i item, to itemKind) (item, bool) {
	switch text := tree.TrimSpace(i.String()); {
	case !i.kind.textual():
		ok := to.moment() && (i.kind == dateTimeItem || i.kind == dateItem && to == dateTimeItem)
		return momentOf(to, i.moment, i.zoned), ok
	case to == durationItem:
		d, err := datatype.ParseDuration(text)
		months, micros, fits := d.Parts()
		return item{kind: durationItem, months: months, micros: micros}, err == nil && fits
	default:
		t, err := time.ParseInLocation(layoutOf(to)+zoneLayout, text, time.UTC)
		zoned := err == nil
		if !zoned {
			t, err = time.Parse(layoutOf(to), text)
		}
		return momentOf(to, t, zoned), err == nil
	}
}

// durationPart casts to a yearMonthDuration, or else to a dayTimeDuration.
func durationPart(i item, months bool) (item, error) {
	d, err := i.cast(durationItem)
	lost := d.months
	if months {
		lost, d.micros = d.micros, 0
	} else {
		d.months = 0
	}
	if err == nil && lost != 0 && i.kind.textual() {
		err = fmt.Errorf("%.80q has both months and days or less", i.String())
	}
	return d, err
}

// asTemporal reads text as whichever date, time or duration it spells, so that
// a node needs no cast.
func asTemporal(i item) item {
	for kind := durationItem; kind <= timeItem && i.kind.textual(); kind++ {
		if t, ok := castTemporal(i, kind); ok {
			return t
		}
	}
	return i
}

func compareDurations(a, b item) int {
	const averageMonth = 2629746e6
	length := func(d item) float64 { return float64(d.months) * averageMonth }
	if a.months == b.months {
		return cmp.Compare(a.micros, b.micros)
	}
	return cmp.Compare(length(a)+float64(a.micros), length(b)+float64(b.micros))
}

func durationOf(months, micros float64) (item, error) {
	months, micros = Round(months), Round(micros)
	if !(math.Abs(months) < 1<<36 && math.Abs(micros) < 1<<62) || months*micros < 0 {
		return item{}, errors.New("the duration is out of range")
	}
	return item{kind: durationItem, months: int64(months), micros: int64(micros)}, nil
}

// temporalArithmetic is Functions and Operators §10.6 and §10.8.
func temporalArithmetic(op Op, a, b item) (item, error) {
	if op == Add && b.kind.moment() || op == Multiply && b.kind == durationItem {
		a, b = b, a
	}
	sign, months, micros := int64(1), float64(a.months), float64(a.micros)
	if op == Subtract {
		sign = -1
	}
	switch additive := op == Add || op == Subtract; {
	case additive && a.kind.moment() && b.kind == durationItem:
		return momentOf(a.kind, datatype.NewDuration(sign*b.months, sign*b.micros).AddTo(a.moment), a.zoned), nil
	case op == Subtract && a.kind.moment() && b.kind.moment():
		return item{kind: durationItem, micros: a.moment.UnixMicro() - b.moment.UnixMicro()}, nil
	case a.kind != durationItem || b.kind.moment():
	case additive && b.kind == durationItem:
		return durationOf(months+float64(sign*b.months), micros+float64(sign*b.micros))
	case op == Divide && b.kind == durationItem:
		return decimalArithmetic(Divide, big.NewRat(cmp.Or(a.months, a.micros), 1), big.NewRat(cmp.Or(b.months, b.micros), 1))
	case op == Divide:
		return durationOf(months/b.number(), micros/b.number())
	case op == Multiply:
		return durationOf(months*b.number(), micros*b.number())
	}
	return item{}, fmt.Errorf("a %s %s a %s has no meaning", a.kind, op, b.kind)
}

// temporalFunction is Functions and Operators §10.5, §10.7 and §16.
func temporalFunction(name string) function2 {
	if component, of, ok := strings.Cut(name, "-from-"); ok {
		return componentFunction(component, of)
	}
	for kind := dateTimeItem; kind <= timeItem; kind++ {
		switch name {
		case "current-" + kind.String():
			return function2{0, 0, func(c *Context, _ []sequence) (sequence, error) { return now(c, kind) }}
		case "adjust-" + kind.String() + "-to-timezone":
			return typed(kind, 1, 2, adjust)
		case "format-" + kind.String():
			return typed(kind, 2, 5, func(i item, args []sequence) (sequence, error) {
				text, err := formatMoment(i, args[1].text())
				return sequence{stringOf(text)}, err
			})
		}
	}
	switch name {
	case "implicit-timezone":
		return function2{0, 0, func(*Context, []sequence) (sequence, error) { return one(item{kind: durationItem}) }}
	case "dateTime":
		return typed(dateItem, 2, 2, combine)
	}
	return function2{}
}

// typed returns a function whose first argument is cast to a kind, and whose
// result is empty if that argument is.
func typed(kind itemKind, least, most int, f func(first item, args []sequence) (sequence, error)) function2 {
	return function2{least, most, func(_ *Context, args []sequence) (sequence, error) {
		if len(args[0]) == 0 {
			return nil, nil
		}
		first, err := args[0][0].cast(kind)
		if err != nil {
			return nil, err
		}
		return f(first, args)
	}}
}

func now(c *Context, kind itemKind) (sequence, error) {
	if clock, ok := c.Env.(Clock); ok && !clock.Now().IsZero() {
		return one(momentOf(kind, clock.Now().UTC().Truncate(time.Millisecond), true))
	}
	return nil, errors.New("the time is not known here")
}

func adjust(i item, args []sequence) (sequence, error) {
	zone, zoned := item{}, len(args) == 1 || len(args[1]) > 0
	if len(args) == 2 && zoned {
		var err error
		if zone, err = args[1][0].cast(durationItem); err != nil {
			return nil, err
		}
		if zone.months != 0 || zone.micros%60e6 != 0 || max(zone.micros, -zone.micros) > 14*3600e6 {
			return nil, fmt.Errorf("%s is not a time zone", zone)
		}
	}
	location := time.FixedZone("", int(zone.micros/1e6))
	if i.zoned && zoned {
		return one(momentOf(i.kind, i.moment.In(location), true))
	}
	return one(momentOf(i.kind, atClock(i.moment, i.moment, location), zoned))
}

// atClock returns the day of one time at the clock of another.
func atClock(day, clock time.Time, location *time.Location) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), location)
}

func combine(date item, args []sequence) (sequence, error) {
	if len(args[1]) == 0 {
		return nil, nil
	}
	clock, err := args[1][0].cast(timeItem)
	location := date.moment.Location()
	if clock.zoned {
		location = clock.moment.Location()
	}
	return sequence{momentOf(dateTimeItem, atClock(date.moment, clock.moment, location), date.zoned || clock.zoned)}, err
}

func componentFunction(component, of string) function2 {
	for kind := durationItem; kind <= timeItem; kind++ {
		if _, known := componentOf(item{kind: kind}, component); known && kind.String() == of {
			return typed(kind, 1, 1, func(i item, _ []sequence) (sequence, error) {
				s, _ := componentOf(i, component)
				return s, nil
			})
		}
	}
	return function2{}
}

func componentOf(i item, component string) (_ sequence, known bool) {
	t := i.moment
	fields := map[string]int64{"years": i.months / 12, "months": i.months % 12, "days": i.micros / microsPerDay,
		"hours": i.micros / 3600e6 % 24, "minutes": i.micros / 60e6 % 60}
	seconds := big.NewRat(i.micros%60e6, 1e6)
	if i.kind.moment() {
		fields = map[string]int64{"year": int64(t.Year()), "month": int64(t.Month()), "day": int64(t.Day()),
			"hours": int64(t.Hour()), "minutes": int64(t.Minute())}
		seconds = big.NewRat(int64(t.Second())*1e9+int64(t.Nanosecond()), 1e9)
	}
	switch _, offset := t.Zone(); {
	case component == "seconds":
		return sequence{decimalOf(seconds)}, true
	case component == "timezone" && i.zoned:
		return sequence{{kind: durationItem, micros: int64(offset) * 1e6}}, true
	case component == "timezone":
		return nil, i.kind.moment()
	}
	n, known := fields[component]
	return sequence{integerOf(n)}, known
}
