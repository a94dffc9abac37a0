package data

import (
	"math"
	"strconv"
	"time"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Expr is an expression, with a method for each use that §8.3 gives it.
type Expr struct {
	Code xpath.Code
	fault.Origin
}

// Bool evaluates a condition (§8.3.1).
func (e *Expr) Bool(x *vm.Execution) (bool, error) {
	b, err := e.Code.Bool(x.Context())
	if err != nil {
		return false, e.Blame(err)
	}
	return b, nil
}

// Deadline evaluates an xsd:dateTime or xsd:date (§8.3.2).
func (e *Expr) Deadline(x *vm.Execution) (time.Time, error) {
	text, err := e.text(x)
	if err != nil {
		return time.Time{}, err
	}
	t, err := datatype.ParseDeadline(text)
	if err != nil {
		return t, e.Invalid(text, "a date or a dateTime, such as 2030-01-31T12:00:00Z")
	}
	return t, nil
}

// Duration evaluates an xsd:duration (§8.3.3).
func (e *Expr) Duration(x *vm.Execution) (datatype.Duration, error) {
	text, err := e.text(x)
	if err != nil {
		return datatype.Duration{}, err
	}
	d, err := datatype.ParseDuration(text)
	if err != nil {
		return d, e.Invalid(text, "a duration, such as PT30S")
	}
	return d, nil
}

// Timeout evaluates an xsd:duration or a number of milliseconds, and returns
// the time that long from now.
func (e *Expr) Timeout(x *vm.Execution) (time.Time, error) {
	text, err := e.text(x)
	if err != nil {
		return time.Time{}, err
	}
	if ms := xpath.ParseNumber(text); !math.IsNaN(ms) {
		text = "PT" + strconv.FormatFloat(min(max(ms, 0), maxMilliseconds)/1000, 'f', 6, 64) + "S"
	}
	d, err := datatype.ParseDuration(text)
	if err != nil {
		return time.Time{}, e.Invalid(text, "a duration, such as PT30S, or a number of milliseconds")
	}
	return d.AddTo(x.Env().Now), nil
}

// maxMilliseconds reaches past the last year that a deadline can have.
const maxMilliseconds = 1e15

// Unsigned evaluates an xsd:unsignedInt (§8.3.4).
func (e *Expr) Unsigned(x *vm.Execution) (int64, error) {
	f, err := e.Code.Number(x.Context())
	switch {
	case err != nil:
		return 0, e.Blame(err)
	case f < 0 || f > math.MaxUint32 || f != math.Trunc(f):
		return 0, e.Invalid(xpath.FormatNumber(f), "a whole number from 0 to 4294967295")
	}
	return int64(f), nil
}

func (e *Expr) text(x *vm.Execution) (string, error) {
	text, err := e.Code.String(x.Context())
	if err != nil {
		return "", e.Blame(err)
	}
	return text, nil
}

// Invalid returns the fault for a result that is not what its use calls for.
func (e *Expr) Invalid(got, want string) error {
	return e.Blame(fault.InvalidExpressionValue.Errorf("%.80q is not %s", got, want))
}
