package tuttitest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/tuttitest"
)

func withSessions(f stockFunc, end func()) tutti.Option {
	return tutti.WithBinding(shop.BindStockSessions(func(context.Context) (shop.Stock, func(), error) { return f, end, nil }))
}

func TestSessionEndsBeforeAdvanceReturns(t *testing.T) {
	ended := 0
	e := withShop(t, withSessions(func(context.Context) error { return nil }, func() { ended++ }))
	for i := range 50 {
		err := place(t, e)
		if e.Advance(0); err != nil || ended != i+1 {
			t.Fatalf("%d of %d sessions have ended: %v", ended, i+1, err)
		}
	}
	if err := place(t, e); err != nil {
		t.Fatal(err)
	}
	if err := e.Close(t.Context()); err != nil || ended != 51 {
		t.Errorf("%d sessions had ended after Close: %v", ended, err)
	}
}

// The first attempt sleeps past its timeout, so its retry and the end both wait for it.
func TestSessionWaitsForAHandlerThatSleeps(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tutti.yaml")
	if err := os.WriteFile(file, []byte("partners: {timeout: 30s, retries: 1, backoff: 1s}"), 0o600); err != nil {
		t.Fatal(err)
	}
	var e *tuttitest.Engine
	var course []string
	note := func(what string) { course = append(course, e.Now().Format(time.TimeOnly)+" "+what) }
	e = withShop(t, tutti.WithConfig(file), withSessions(func(ctx context.Context) error {
		note("call")
		e.Sleep(time.Hour)
		return ctx.Err()
	}, func() { note("end") }))
	err := place(t, e)
	e.Advance(day)
	if err == nil || len(e.Calls("stock.reserve")) != 2 || !slices.Equal(course, []string{"00:00:00 call", "01:00:00 end"}) {
		t.Errorf("got %v and %q", err, course)
	}
}
