package tuttitest_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/tuttitest"
)

func withListener(f event.ListenerFunc) tutti.Option {
	return tutti.WithListener("test", f, event.Filter{})
}

func expectHistory(t *testing.T, e *tuttitest.Engine, id string, got []event.Event) {
	t.Helper()
	want, err := e.History(t.Context(), id)
	if err != nil || len(want) == 0 || !slices.EqualFunc(got, want, func(a, b event.Event) bool { return a.Seq == b.Seq && a.Type == b.Type }) {
		t.Errorf("the listener has %d events, and the history %d: %v", len(got), len(want), err)
	}
}

func TestListenerHasTheEventsWhenACallReturns(t *testing.T) {
	var got []event.Event
	e := tuttitest.New(t, tutti.WithProcesses(os.DirFS("../examples/expense")), withListener(func(_ context.Context, events []event.Event) error {
		got = append(got, events...)
		return nil
	}))
	v, err := e.StartFlow(t.Context(), "expense", map[string]string{"receipts.0.amount": "420"})
	if err != nil {
		t.Fatal(err)
	}
	expectHistory(t, e, v.Instance, got)
	if err := errors.Join(e.Suspend(t.Context(), v.Instance), e.Resume(t.Context(), v.Instance)); err != nil {
		t.Fatal(err)
	}
	expectHistory(t, e, v.Instance, got)
	e.Advance(365 * day)
	expectHistory(t, e, v.Instance, got)
}

func TestListenerThatFailsIsTriedAgainOnTheClock(t *testing.T) {
	var got []event.Event
	failures := 2
	e := withShop(t, withStock(func(context.Context) error { return nil }), withListener(func(_ context.Context, events []event.Event) error {
		if failures--; failures >= 0 {
			return errors.New("not now")
		}
		got = append(got, events...)
		return nil
	}))
	err := place(t, e)
	if e.Advance(299 * time.Millisecond); err != nil || len(got) > 0 {
		t.Fatalf("got %d events and %v", len(got), err)
	}
	e.Advance(time.Millisecond)
	expectHistory(t, e, e.Latest("Orchestrate").ID, got)
}

func TestListenerThatKeepsFailingFailsTheTest(t *testing.T) {
	r, tries := &recorder{}, 0
	t.Run("a year", func(t *testing.T) {
		r.TB = t
		e := withShop(r, withStock(func(context.Context) error { return nil }), withListener(func(context.Context, []event.Event) error {
			tries++
			return errors.New("no backend")
		}))
		if err := place(t, e); err != nil {
			t.Fatal(err)
		}
		e.Sleep(365 * day)
	})
	if tries != 1000 || len(r.errors) != 1 || !strings.Contains(r.errors[0], "listener test has failed 1000 times in a row: no backend") {
		t.Errorf("after %d tries: %q", tries, r.errors)
	}
}

func TestScenariosFeedListeners(t *testing.T) {
	n := 0
	tuttitest.Run(t, "../examples/order", withListener(func(_ context.Context, events []event.Event) error {
		n += len(events)
		return nil
	}))
	if n == 0 {
		t.Error("the listener got no events")
	}
}
