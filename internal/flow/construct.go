package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// onDemand returns a function that constructs an action or a guard, and keeps the
// first success. A failure is not kept, or what one instance met would decide the
// steps of all later ones. Runs that arrive during an attempt share its result, so
// that they do not queue up to fail slowly one by one.
func onDemand[T Action | Guard](construct func(Element) (T, error), e Element) func() (T, error) {
	var attempt atomic.Pointer[func() (T, error)]
	var renew func()
	renew = func() {
		next := sync.OnceValues(func() (made T, err error) {
			defer func() {
				if made == nil || err != nil {
					renew()
				}
			}()
			defer recoverAs(&err)
			if made, err = construct(e); made == nil && err == nil {
				err = errors.New("the constructor returned neither a function nor an error")
			}
			return made, err
		})
		attempt.Store(&next)
	}
	renew()
	return func() (T, error) { return (*attempt.Load())() }
}

// errBrokenKind marks a mistake in a constructor, for which no attribute is to blame.
var errBrokenKind = errors.New("its constructor is broken")

// kindOf constructs a kind of state or processor. The kind is zero if the
// constructor is broken, so that the compiler can go on.
func kindOf[K interface{ implied() []Element }](construct func(Element) (K, error), s source) (kind K, err error) {
	var zero K
	defer func() {
		if p := recover(); p != nil {
			kind, err = zero, fmt.Errorf("<%s>: %w: panic: %v", s.tag(), errBrokenKind, p)
		}
	}()
	if kind, err = construct(Element{s.Node}); slices.Contains(kind.implied(), Element{}) {
		return zero, cmp.Or(err, fmt.Errorf("<%s>: %w: Entry or Exit has a zero Element (use NewElement)", s.tag(), errBrokenKind))
	}
	return kind, err
}

func (k StateKind) implied() []Element     { return slices.Concat(k.Entry, k.Exit) }
func (k ProcessorKind) implied() []Element { return slices.Concat(k.Entry, k.Exit) }
