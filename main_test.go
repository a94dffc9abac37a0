package tutti_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/tutti/tutti"
)

// open returns an engine that is closed with the test.
func open(tb testing.TB, options ...tutti.Option) *tutti.Engine {
	tb.Helper()
	e, err := tutti.Open(tb.Context(), append([]tutti.Option{tutti.WithLogger(slog.New(slog.DiscardHandler))}, options...)...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := e.Close(context.Background()); err != nil {
			tb.Error(err)
		}
	})
	return e
}
