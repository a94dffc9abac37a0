package workbench

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/testenv"
)

func newBench() *Bench { return New(Options{Logger: slog.New(slog.DiscardHandler)}) }

func do(ctx context.Context, b *Bench, operation string, parts ...string) (Response, error) {
	return b.Do(ctx, Request{Operation: operation, Parts: parts})
}

func TestFindingsAreBoundedAndLoseNoFailure(t *testing.T) {
	b := newBench()
	for i := range 2 * config.MaxLabels {
		_, err1 := do(t.Context(), b, "verdict", strconv.FormatBool(i != 2*config.MaxLabels-1), "order "+strconv.Itoa(i))
		_, err2 := do(t.Context(), b, "metric", "n", strconv.Itoa(i-1))
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
	}
	f := b.Findings()
	if len(f.Verdicts) != config.MaxLabels+1 || f.Verdicts[0] != (Verdict{Others, config.MaxLabels - 1, 1}) || !f.AnyVerdictFailed() {
		t.Errorf("%d verdicts, the first %+v", len(f.Verdicts), f.Verdicts[0])
	}
	if want := (Metric{Name: "n", Count: 400, Sum: 79400, Min: -1, Mean: 198.5, Max: 398}); f.Metrics[0] != want {
		t.Errorf("got %+v, want %+v", f.Metrics[0], want)
	}
}

func TestBadRequests(t *testing.T) {
	for want, r := range map[string][]string{
		"finite number":  {"metric", "n", "NaN"},
		"true or false":  {"verdict", "yes", ""},
		"number above 0": {"barrier", "b", "0"},
	} {
		if _, err := do(t.Context(), newBench(), r[0], r[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", r, err)
		}
	}
}

func TestABarrierCountsOnlyThoseWhoStillWait(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		b, results := newBench(), make(chan error, 10)
		arrive := func(ctx context.Context, parties string, want int) {
			t.Helper()
			go func() {
				_, err := do(ctx, b, "barrier", "b", parties)
				results <- err
			}()
			if synctest.Wait(); len(results) != want {
				t.Fatalf("%d have returned, want %d", len(results), want)
			}
		}
		impatient, leave := context.WithCancel(t.Context())
		arrive(t.Context(), "3", 0)
		arrive(impatient, "3", 0)
		arrive(t.Context(), "4", 1)
		leave()
		synctest.Wait()
		arrive(t.Context(), "3", 2)
		arrive(t.Context(), "3", 5)
		arrive(t.Context(), "1", 6)
		if got := fmt.Sprint(<-results, <-results, <-results, len(b.barriers)); got != `barrier "b" is waiting for 3 parties, not 4 context canceled <nil> 0` {
			t.Error(got)
		}
	})
}

func TestQuestions(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		b, responses := newBench(), make(chan Response)
		withdrawn, withdraw := context.WithCancel(t.Context())
		for i, ctx := range []context.Context{t.Context(), t.Context(), withdrawn} {
			go func() {
				r, _ := do(ctx, b, "ask", strconv.Itoa(i))
				responses <- r
			}()
			synctest.Wait()
		}
		open, changed := b.Questions()
		if !b.Answer(open[1].ID, "yes") || (<-responses).Answer != "yes" || b.Answer(open[1].ID, "again") || open[1].Text != "1" {
			t.Error("the second question was not answered just once")
		}
		<-changed
		if !b.Decline(open[0].ID, "busy") || (<-responses).Refusal != "busy" {
			t.Error("the first question was not declined")
		}
		withdraw()
		<-responses
		if open, _ = b.Questions(); len(open) > 0 {
			t.Errorf("still open: %+v", open)
		}
	})
}
