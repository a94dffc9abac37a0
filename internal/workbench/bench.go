package workbench

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync"
)

// Options configure a [Bench].
type Options struct {
	// Logger gets what processes log.
	Logger *slog.Logger
	// Rows is nil if the run has no data rows.
	Rows *Table
	// ReuseRows starts again at the first row after the last.
	ReuseRows bool
	// Reported says that someone will read the [Findings]. Otherwise metrics and
	// verdicts are logged.
	Reported bool
}

// Bench is the workbench of one run or server. It is safe for concurrent use.
type Bench struct {
	options Options

	mu       sync.Mutex
	taken    int // rows
	findings findings
	barriers map[string]*barrier
	desk     desk
}

// New returns a bench on which nothing has happened yet.
func New(o Options) *Bench {
	return &Bench{options: o, barriers: map[string]*barrier{}, desk: desk{changed: make(chan struct{})}}
}

// Do implements [Service].
func (b *Bench) Do(ctx context.Context, r Request) (Response, error) {
	switch r.Operation {
	case "log":
		b.log(r, r.Parts[0])
		return Response{}, nil
	case "metric":
		return Response{}, b.metric(r)
	case "verdict":
		return Response{}, b.verdict(r)
	case "nextRow":
		return b.nextRows(1), nil
	case takeRows:
		n, err := strconv.Atoi(r.Parts[0])
		return b.nextRows(n), err
	case "barrier":
		return Response{}, b.await(ctx, r.Parts[0], r.Parts[1])
	case "ask":
		return b.ask(ctx, r)
	}
	return Response{}, fmt.Errorf("the workbench has no operation %q", r.Operation)
}

func (b *Bench) log(r Request, what string, attrs ...slog.Attr) {
	if r.Process != "" {
		attrs = append(attrs, slog.String("process", r.Process), slog.String("instance", r.Instance))
	}
	b.options.Logger.LogAttrs(context.Background(), slog.LevelInfo, what, attrs...)
}

func (b *Bench) metric(r Request) error {
	name := r.Parts[0]
	n, err := strconv.ParseFloat(strings.TrimSpace(r.Parts[1]), 64)
	if err != nil || !(math.Abs(n) < 1e100) { // so that no sum overflows
		return fmt.Errorf("the value of metric %.100q must be a finite number below 1e100, not %.100q", name, r.Parts[1])
	}
	if !b.options.Reported {
		b.log(r, "metric", slog.String("name", name), slog.Float64("value", n))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.findings.measure(name, n)
	return nil
}

func (b *Bench) verdict(r Request) error {
	pass, ok := map[string]bool{"true": true, "1": true, "false": false, "0": false}[strings.TrimSpace(r.Parts[0])]
	if !ok {
		return fmt.Errorf("the pass of a verdict must be true or false, not %.100q", r.Parts[0])
	}
	if !b.options.Reported {
		b.log(r, "verdict", slog.Bool("pass", pass), slog.String("reason", r.Parts[1]))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.findings.judge(r.Parts[1], pass)
	return nil
}

func (b *Bench) nextRows(n int) Response {
	t := b.options.Rows
	if t == nil {
		return Response{Refusal: "there are no data rows: give a CSV file with --data-rows"}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var rows []Row
	for ; len(rows) < n && (b.taken < len(t.rows) || b.options.ReuseRows); b.taken++ {
		i := b.taken % len(t.rows)
		rows = append(rows, Row{Number: i + 1, Columns: t.Columns, Values: t.rows[i]})
	}
	if len(rows) == 0 {
		return Response{Refusal: fmt.Sprintf("all %d data rows have been used; --reuse-rows starts again at the first", len(t.rows))}
	}
	return Response{Rows: rows}
}
