package tutti_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/value"
)

func errorOf[T any](_ T, err error) error { return err }

func firstError[T any](seq iter.Seq2[T, error]) error {
	for _, err := range seq {
		return err
	}
	return nil
}

func claim() map[string]string { return map[string]string{"receipts.0.amount": "420"} }

// openWithClaim returns an engine with Lab, and the id of a flow's instance that waits.
func openWithClaim(t *testing.T, options ...tutti.Option) (*tutti.Engine, string) {
	t.Helper()
	e := open(t, append(options, tutti.WithProcesses(lab("", "")), tutti.WithProcesses(os.DirFS("examples/expense")))...)
	v, err := e.StartFlow(t.Context(), "expense", claim())
	if err != nil {
		t.Fatal(err)
	}
	return e, v.Instance
}

func expectRefusals(ctx context.Context, t *testing.T, e *tutti.Engine, id string, want error) {
	t.Helper()
	for method, err := range map[string]error{
		"Call":      errorOf(e.Call(ctx, "Lab", "run", note(""))),
		"StartFlow": errorOf(e.StartFlow(ctx, "expense", claim())),
		"SendFlow":  errorOf(e.SendFlow(ctx, "expense", id, "manager.approve", nil)),
		"ReadFlow":  errorOf(e.ReadFlow(ctx, "expense", id)),
		"Deploy":    e.Deploy(ctx, lab("<empty/>", "")),
		"Instance":  errorOf(e.Instance(ctx, id)),
		"Instances": firstError(e.Instances(ctx, tutti.Query{})),
		"History":   errorOf(e.History(ctx, id)),
		"Subscribe": firstError(e.Subscribe(ctx, event.Filter{})),
		"Suspend":   e.Suspend(ctx, id),
		"Resume":    e.Resume(ctx, id),
		"Terminate": e.Terminate(ctx, id, ""),
		"Retry":     e.Retry(ctx, id),
	} {
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v; want %v", method, err, want)
		}
	}
}

func TestEndedContextBeginsNothing(t *testing.T) {
	e, id := openWithClaim(t, tutti.WithData(t.TempDir()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	expectRefusals(ctx, t, e, id, context.Canceled)
	for in, err := range e.Instances(t.Context(), tutti.Query{}) {
		if err != nil || in.ID != id || in.Status != "running" {
			t.Errorf("got %v, %v", in, err)
		}
	}
	if _, err := tutti.Open(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Open: got %v", err)
	}
}

func TestClosedEngineSaysSo(t *testing.T) {
	for name, options := range map[string][]tutti.Option{"in memory": nil, "durable": {tutti.WithData(t.TempDir())}} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError}))
			e, id := openWithClaim(t, append(options, tutti.WithLogger(logger))...)
			earlier := e.Subscribe(t.Context(), event.Filter{})
			if err := e.Close(t.Context()); err != nil {
				t.Fatal(err)
			}
			expectRefusals(t.Context(), t, e, id, tutti.ErrClosed)
			if err := firstError(earlier); err != nil || log.Len() > 0 {
				t.Errorf("a subscription ended with %v, and the log has %q", err, &log)
			}
		})
	}
}

func TestMistakesOfTheCallerAreInvalid(t *testing.T) {
	e, id := openWithClaim(t)
	ctx := t.Context()
	for name, err := range map[string]error{
		"no message":      errorOf(e.Call(ctx, "Lab", "run", value.Message{})),
		"another element": errorOf(e.Call(ctx, "Lab", "run", value.NewMessage(value.Leaf(labName("memo"), "")))),
		"no such process": errorOf(e.Call(ctx, "Lob", "run", note(""))),
		"no such flow":    errorOf(e.StartFlow(ctx, "income", nil)),
		"unknown field":   errorOf(e.StartFlow(ctx, "expense", map[string]string{"colour": "red"})),
		"malformed path":  errorOf(e.SendFlow(ctx, "expense", id, "manager.approve", map[string]string{"a..b": ""})),
		"unknown status":  firstError(e.Instances(ctx, tutti.Query{Status: "asleep"})),
		"unknown event":   firstError(e.Subscribe(ctx, event.Filter{Types: []event.Type{"BP-NAP"}})),
	} {
		if !errors.Is(err, tutti.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestReusedKeyIsToldApart(t *testing.T) {
	e, _ := openWithClaim(t)
	ctx := tutti.Idempotent(t.Context(), "key")
	if err := errors.Join(errorOf(e.Call(ctx, "Lab", "run", note("a"))), errorOf(e.StartFlow(ctx, "expense", claim()))); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{
		errorOf(e.Call(ctx, "Lab", "run", note("b"))),
		errorOf(e.StartFlow(ctx, "expense", map[string]string{"receipts.0.amount": "1"})),
	} {
		if !errors.Is(err, tutti.ErrKeyReused) || errors.Is(err, tutti.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
