package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/load"
)

const (
	// lineInterval is how often a line is written where there is no terminal.
	lineInterval = 2 * time.Second
	// rateWindow is the time over which the present rate is taken.
	rateWindow = 2 * time.Second
	barWidth   = 24
)

// Live shows how a run stands. It is safe for concurrent use.
type Live struct {
	out io.Writer
	// size is nil unless out is a terminal.
	size func() (columns, rows int)
	plan load.Plan

	mu     sync.Mutex
	recent []load.Progress
	drawn  int // lines
	held   bool
	lined  time.Duration
}

// NewLive returns a view that is redrawn in place on a terminal of some size or, if
// size is nil, that writes a plain line now and then.
func NewLive(out io.Writer, size func() (columns, rows int), plan load.Plan) *Live {
	return &Live{out: out, size: size, plan: plan}
}

// Show brings the view up to date.
func (l *Live) Show(p load.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.recent = append(l.recent, p); p.Elapsed-l.recent[0].Elapsed > rateWindow; {
		l.recent = l.recent[1:]
	}
	switch {
	case l.held:
	case l.size != nil:
		l.draw(l.screen(p))
	case p.Elapsed-l.lined >= lineInterval:
		l.lined = p.Elapsed.Truncate(lineInterval)
		fmt.Fprintf(l.out, "%s  %s  p50 %s  p95 %s  p99 %s\n", l.clock(p), l.status(p),
			load.FormatMillis(p.Latency.P50), load.FormatMillis(p.Latency.P95), load.FormatMillis(p.Latency.P99))
	}
}

// Write puts text, such as a log line, above the view.
func (l *Live) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draw(nil)
	return l.out.Write(text)
}

// Hold takes the view away, as for a question or at the end, or lets it come back.
func (l *Live) Hold(held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = held
	l.draw(nil)
}

// draw replaces what was drawn. No line may wrap or scroll away, or it could not be erased.
func (l *Live) draw(lines []string) {
	if l.drawn+len(lines) == 0 {
		return
	}
	var screen strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&screen, "\r\x1b[%dA\x1b[J", l.drawn)
	}
	columns, rows := l.size()
	l.drawn = max(0, min(len(lines), rows-1))
	for _, line := range lines[:l.drawn] {
		fmt.Fprintf(&screen, "%.*s\n", max(columns-1, 0), line)
	}
	fmt.Fprint(l.out, screen.String())
}

func (l *Live) screen(p load.Progress) []string {
	head := l.clock(p)
	if p.Done >= 0 {
		n := int(p.Done * barWidth)
		head = fmt.Sprintf("[%s%s] %s", strings.Repeat("█", n), strings.Repeat("·", barWidth-n), head)
	}
	lines := []string{head + "  " + l.plan.String(), l.status(p)}
	if p.Problem.Count > 0 {
		lines = append(lines, fmt.Sprintf("%s × %s", whole(p.Problem.Count), diag.Printable(p.Problem.Error)))
	}
	if len(p.Activities) > 0 {
		lines = append(append(lines, ""), callsTable("", "activity", p.Activities, p.Calls).lines()...)
	}
	return lines
}

func (l *Live) clock(p load.Progress) string {
	clock := p.Elapsed.Truncate(time.Second).String()
	switch {
	case p.Elapsed > l.plan.Duration():
		return clock + " stopping"
	case p.Done >= 0:
		return fmt.Sprintf("%s %3.0f%%", clock, 100*p.Done)
	}
	return clock
}

func (l *Live) status(p load.Progress) string {
	rate := p.Rate
	if first := l.recent[0]; p.Elapsed > rateWindow && first.Elapsed < p.Elapsed {
		rate = float64(p.Calls.Calls-first.Calls.Calls) / (p.Elapsed - first.Elapsed).Seconds()
	}
	status := fmt.Sprintf("calls %s  %s/s  errors %s", whole(p.Calls.Calls), load.FormatNumber(rate), errorsOf(p.Calls))
	switch l.plan.Model {
	case load.Closed:
		return "users " + whole(p.Active) + "  " + status
	case load.Open:
		return "running " + whole(p.Active) + "  dropped " + whole(p.Instances.Dropped) + "  " + status
	}
	return status
}
