package report

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/load"
	"github.com/tutti/tutti/internal/workbench"
)

const hostile = "<script>\x1b[2J"

func result() *load.Result {
	calls := load.Calls{Calls: 12000, Errors: 30, Rate: 400, Latency: load.Latency{P50: 0.25, P90: 9.994, P95: 12.34, P99: 999.6, Max: 61000}}
	return &load.Result{
		Process: "Shop", Model: load.Closed, Plan: "5 users for 30s", Seconds: 30, Calls: calls,
		Activities: map[string]load.Calls{"buy": calls}, Hosts: map[string]load.Calls{load.Local: calls},
		Problems:     []load.Problem{{Activity: "buy", Error: hostile, Count: 30}},
		Thresholds:   []load.Judgement{{Threshold: "p99<500ms", Actual: "1 s"}},
		Findings:     workbench.Findings{Verdicts: []workbench.Verdict{{Reason: "paid", Passed: 2}}},
		Timeline:     []load.Point{{Seconds: 10, Rate: 600, P50: 10, P99: 10}, {Seconds: 20}, {Seconds: 30, Rate: 600, P50: 20, P99: 20}},
		Distribution: []load.Quantile{{Percentile: 0, Millis: 1}, {Percentile: 99, Millis: 1000}},
	}
}

func written(t *testing.T, write func(io.Writer, *load.Result) error, r *load.Result) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func holds(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("no %q in:\n%s", text, got)
		}
	}
}

func TestText(t *testing.T) {
	got := written(t, Text, result())
	holds(t, got, `Shop: 5 users for 30s

activity   calls      errors  per second      p50      p90      p95  p99   max
buy       12,000  30 (0.25%)         400  0.25 ms  9.99 ms  12.3 ms  1 s  61 s
`, "FAIL    p99<500ms       1 s\n", "\nFailed (a threshold was breached): 12,000 calls in 30 s, 30 (0.25%) errors\n")
	if strings.Contains(got, "\x1b") {
		t.Error("an error's text reaches the terminal as a command")
	}
}

func TestHTML(t *testing.T) {
	got := written(t, HTML, result())
	// The stretch with no call is a gap in the latency, and not a dip to zero.
	holds(t, got, "&lt;script&gt;", `d="M216.7 117L216.7 117M522 12L522 12"`, ">99%<", "<strong>Failed</strong>")
	for _, unwanted := range []string{"<script", "NaN", "Inf", "ZgotmplZ", "http"} {
		if strings.Contains(strings.ReplaceAll(got, "http-equiv", ""), unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
	holds(t, written(t, HTML, new(load.Result)), "there is nothing to plot")
}

func TestReportsWarnOfABottleneck(t *testing.T) {
	const warning = "The load generator on h1 was the bottleneck"
	r := result()
	r.Bottleneck, r.Warnings = true, []string{warning}
	holds(t, written(t, Text, r), "\n"+warning+"\n")
	holds(t, written(t, HTML, r), "<strong>Warning.</strong> "+warning)
	holds(t, written(t, JSON, r), `"generator_bottleneck": true`, warning)
}

func TestLive(t *testing.T) {
	plan := load.Plan{Model: load.Closed, Stages: load.Steady(5, 0, 8*time.Second)}
	at := func(seconds, calls int64) load.Progress {
		return load.Progress{Elapsed: time.Duration(seconds) * time.Second, Done: float64(seconds) / 8, Active: 5, Calls: load.Calls{Calls: calls, Rate: 1}}
	}
	var lines, screen strings.Builder
	plain, drawn := NewLive(&lines, nil, plan), NewLive(&screen, func() (int, int) { return 35, 10 }, plan)
	for second := range int64(4) {
		plain.Show(at(second+1, 100*second*second))
	}
	if want := "2s  25%  users 5  calls 100  1/s  errors 0  p50 0 ms  p95 0 ms  p99 0 ms\n" +
		"4s  50%  users 5  calls 900  400/s  errors 0  p50 0 ms  p95 0 ms  p99 0 ms\n"; lines.String() != want {
		t.Errorf("got %q, want %q", &lines, want)
	}

	drawn.Show(at(2, 100))
	_, _ = io.WriteString(drawn, "a log line\n")
	drawn.Hold(true)
	drawn.Show(at(3, 100))
	if want := "[██████··················] 2s  25%\nusers 5  calls 100  1/s  errors 0\n\r\x1b[2A\x1b[Ja log line\n"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}
