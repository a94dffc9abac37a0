package flow

import (
	"errors"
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
