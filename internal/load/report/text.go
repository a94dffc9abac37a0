// Package report shows a load run to people and to their tools: live in a terminal,
// and at its end as text, JSON, JUnit XML or one HTML file.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/load"
)

// A table is what the text and the HTML both show.
type table struct {
	Title  string
	Header []string
	// Words is how many columns, from the left, hold text and not numbers.
	Words int
	Rows  []row
}

type row struct {
	Cells []string
	// Bad marks a row that tells of a failure, and Total one that sums up the others.
	Bad, Total bool
}

func whole(n int64) string { return load.FormatNumber(float64(n)) }

func plural(n int64, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func duration(seconds float64) string {
	if seconds < 60 {
		return load.FormatMillis(seconds * 1000)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

func errorsOf(c load.Calls) string {
	if c.Errors == 0 {
		return "0"
	}
	return fmt.Sprintf("%s (%s%%)", whole(c.Errors), load.FormatNumber(c.ErrorPercent()))
}

func times(l load.Latency) []string {
	var cells []string
	for _, ms := range []float64{l.P50, l.P90, l.P95, l.P99, l.Max} {
		cells = append(cells, load.FormatMillis(ms))
	}
	return cells
}

var timeHeader = []string{"p50", "p90", "p95", "p99", "max"}

func callsRow(name string, c load.Calls) row {
	return row{Cells: append([]string{name, whole(c.Calls), errorsOf(c), load.FormatNumber(c.Rate)}, times(c.Latency)...)}
}

func callsTable(title, what string, groups map[string]load.Calls, all load.Calls) table {
	t := table{Title: title, Header: append([]string{what, "calls", "errors", "per second"}, timeHeader...), Words: 1}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		t.Rows = append(t.Rows, callsRow(name, groups[name]))
	}
	if len(groups) > 1 {
		t.Rows = append(t.Rows, row{Cells: callsRow("all", all).Cells, Total: true})
	}
	return t
}

func passOrFail(passed bool) string {
	if passed {
		return "pass"
	}
	return "FAIL"
}

// judgements returns the tables that say whether the run passed.
func judgements(r *load.Result) []table {
	thresholds := table{Title: "Thresholds", Header: []string{"result", "threshold", "measured"}, Words: 2}
	for _, j := range r.Thresholds {
		thresholds.Rows = append(thresholds.Rows, row{Cells: []string{passOrFail(j.Passed), j.Threshold, j.Actual}, Bad: !j.Passed})
	}
	verdicts := table{Title: "Verdicts", Header: []string{"result", "verdict", "passed", "failed"}, Words: 2}
	for _, v := range r.Verdicts {
		verdicts.Rows = append(verdicts.Rows, row{Cells: []string{passOrFail(v.Failed == 0), v.Reason, whole(v.Passed), whole(v.Failed)}, Bad: v.Failed > 0})
	}
	return filled(thresholds, verdicts)
}

// measures returns the tables of what was measured.
func measures(r *load.Result) []table {
	hosts := callsTable("By host", "host", r.Hosts, r.Calls)
	if _, here := r.Hosts[load.Local]; here && len(r.Hosts) == 1 {
		hosts.Rows = nil
	}
	problems := table{Title: "Errors", Header: []string{"activity", "error", "count"}, Words: 2}
	for _, p := range r.Problems {
		problems.Rows = append(problems.Rows, row{Cells: []string{p.Activity, explained(p), whole(p.Count)}})
	}
	n := r.Instances
	instances := table{
		Title: "Instances", Header: append([]string{"instances", "completed", "failed", "unfinished", "dropped"}, timeHeader...),
		Rows: []row{{Cells: append([]string{whole(n.Started), whole(n.Completed), whole(n.Failed), whole(n.Unfinished), whole(n.Dropped)}, times(r.InstanceTime)...)}},
	}
	faults := table{Title: "Failed instances", Header: []string{"why an instance failed", "count"}, Words: 1}
	for _, p := range r.Faults {
		faults.Rows = append(faults.Rows, row{Cells: []string{explained(p), whole(p.Count)}})
	}
	metrics := table{Title: "Metrics", Header: []string{"metric", "count", "sum", "min", "mean", "max"}, Words: 1}
	for _, m := range r.Metrics {
		metrics.Rows = append(metrics.Rows, row{Cells: []string{
			m.Name, whole(m.Count), load.FormatNumber(m.Sum), load.FormatNumber(m.Min), load.FormatNumber(m.Mean), load.FormatNumber(m.Max),
		}})
	}
	return filled(callsTable("By activity", "activity", r.Activities, r.Calls), hosts, problems, instances, faults, metrics)
}

func explained(p load.Problem) string {
	if p.Example == "" {
		return p.Error
	}
	return p.Error + ", as in: " + p.Example
}

func filled(tables ...table) []table {
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.Rows) == 0 })
}

// outcome returns one word for how the run went, and what there is to add.
func outcome(r *load.Result) (word, detail string) {
	switch {
	case len(r.LostHosts) > 0:
		return "Incomplete", "lost " + strings.Join(r.LostHosts, ", ")
	case r.Breached():
		return "Failed", "a threshold was breached"
	case r.Failure() != "":
		return "Failed", r.Failure()
	case r.Interrupted:
		return "Interrupted", "these are the results so far"
	case len(r.Thresholds)+len(r.Verdicts) > 0:
		return "Passed", ""
	case r.Errors+r.Instances.Failed > 0:
		return "Finished", "with errors"
	}
	return "Finished", ""
}

// Text writes the summary for a terminal.
func Text(w io.Writer, r *load.Result) error {
	lines := []string{fmt.Sprintf("%s: %s", diag.Printable(r.Process), r.Plan)}
	for _, t := range append(measures(r), judgements(r)...) {
		lines = append(append(lines, ""), t.lines()...)
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "", diag.Printable(warning))
	}
	word, detail := outcome(r)
	if detail != "" {
		word += " (" + detail + ")"
	}
	_, err := fmt.Fprintf(w, "%s\n\n%s: %s %s in %s, %s %s\n", strings.Join(lines, "\n"), word,
		whole(r.Calls.Calls), plural(r.Calls.Calls, "call"), duration(r.Seconds), errorsOf(r.Calls), plural(r.Errors, "error"))
	return err
}

// lines returns the table with its text to the left, and its numbers to the right.
func (t table) lines() []string {
	rows, widths := [][]string{t.Header}, make([]int, len(t.Header))
	for _, r := range t.Rows {
		rows = append(rows, r.Cells)
	}
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(diag.Printable(cell)))
		}
	}
	var lines []string
	for _, cells := range rows {
		padded := make([]string, len(cells))
		for i, cell := range cells {
			width := widths[i]
			if i < t.Words {
				width = -width
			}
			padded[i] = fmt.Sprintf("%*s", width, diag.Printable(cell))
		}
		lines = append(lines, strings.Join(padded, "  "))
	}
	return lines
}
