// Package tuttitest tests processes from Go, on a virtual clock.
//
//	func TestUnpaidOrderExpires(t *testing.T) {
//		e := tuttitest.New(t, tutti.WithProcesses(orders.Program()), tutti.WithBinding(orders.BindWarehouse(fake)))
//		_, err := orders.NewOrdersClient(e.Engine).Place(t.Context(), &orders.Order{ID: "A-1"})
//		…
//		e.Advance(14 * 24 * time.Hour)
//		e.Latest("Order").Expect("$status/state = 'awaiting payment'")
//	}
//
// The engine works only while the test waits for it: in a call, or in
// [Engine.Advance]. It then does one thing at a time, in a fixed order, and moves
// the clock when nothing else is left. So a test takes the same course at every run.
//
// The clock stands while a handler runs, so one that waits for its context or a
// channel fails the test after ten real seconds. It must wait with [Engine.Sleep].
//
// A mock is a binding. A call that neither a binding nor a deployed process answers
// fails the test, unless [tutti.WithHTTPClient] is among the options. Options that
// name a store or a logger, and the listeners of a configuration, have no effect.
// A listener from [tutti.WithListener] has been offered the events of a call, or of
// [Engine.Advance], by the time that it returns.
//
// [Run] runs the same *.test.yaml files as "tutti test" does.
package tuttitest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/scenario"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/value"
)

// Engine is a [tutti.Engine] for one test. Its clock starts on 1 January 2030, UTC.
type Engine struct {
	*tutti.Engine
	t   testing.TB
	rig *scenario.Rig
}

// New returns an engine that is closed with the test. If the test has failed by
// then, it logs what happened.
func New(t testing.TB, options ...tutti.Option) *Engine {
	t.Helper()
	rig, err := scenario.Open(context.WithoutCancel(t.Context()), apply(t, options), nil, scenario.Epoch())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		story := rig.Story()
		if err := rig.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Log("what happened:\n" + story)
		}
	})
	return &Engine{(*tutti.Engine)(rig.App), t, rig}
}

func apply(t testing.TB, options []tutti.Option) (o app.Options) {
	t.Helper()
	for _, option := range options {
		if err := app.Option(option).Apply(&o); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func (e *Engine) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// Now reads the clock.
func (e *Engine) Now() time.Time { return e.rig.Now() }

// Advance lets d pass, and returns when all has happened that can by then.
func (e *Engine) Advance(d time.Duration) {
	e.t.Helper()
	e.must(e.rig.Advance(d, nil))
}

// Sleep has a binding's handler, or a function given to [Engine.Go], take d on the
// clock. A handler that sleeps past its call's timeout is a partner that never answers.
func (e *Engine) Sleep(d time.Duration) {
	_ = e.rig.Sleep(d) // It fails only once the test is over.
}

// Go runs f beside the test, for a call whose reply comes only after later ones.
// It returns once f waits or has returned; wait lets time pass until it has returned.
func (e *Engine) Go(f func()) (wait func()) {
	e.t.Helper()
	var done atomic.Bool
	e.rig.Go(func() {
		defer done.Store(true)
		f()
	})
	e.Advance(0)
	return func() {
		e.t.Helper()
		e.must(e.rig.Advance(scenario.Forever, done.Load))
	}
}

// Calls returns the requests, in order, of the calls that processes have made to
// "partnerLink.operation" or "Process.partnerLink.operation".
func (e *Engine) Calls(name string) []value.Message {
	e.t.Helper()
	e.Advance(0)
	calls, err := e.rig.Calls(name)
	e.must(err)
	requests := make([]value.Message, len(calls))
	for i, c := range calls {
		requests[i] = app.Export(c.Message, c.Operation.Input)
	}
	return requests
}

// Expect fails the test unless an XPath 1.0 expression is true of an element. A name
// in it has no prefix, and stands for one in any namespace.
func Expect(t testing.TB, e *value.Element, xpath string) {
	t.Helper()
	if err := (scenario.Scope{Node: (*tree.Node)(e)}).Assert(xpath); err != nil {
		t.Error(err)
	}
}
