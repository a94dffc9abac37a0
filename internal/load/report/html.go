package report

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/tutti/tutti/internal/load"
)

//go:embed report.html
var pageTemplate string

type page struct {
	*load.Result
	Word, Detail, Class  string
	Took                 string
	Figures              []figure
	Plots                []plot
	Judgements, Measures []table
}

// A figure is one of the headline numbers.
type figure struct {
	Label, Value, Note string
	Bad                bool
}

// HTML writes a page that needs no other file, no network and no script.
func HTML(w io.Writer, r *load.Result) error {
	t, err := template.New("report").Parse(pageTemplate)
	if err != nil {
		return err
	}
	p := page{Result: r, Took: duration(r.Seconds), Plots: plots(r), Judgements: judgements(r), Measures: measures(r)}
	p.Word, p.Detail = outcome(r)
	p.Class = strings.ToLower(p.Word)
	p.Figures = []figure{
		{Label: "Calls", Value: whole(r.Calls.Calls), Note: load.FormatNumber(r.Rate) + " a second"},
		{Label: "Errors", Value: load.FormatNumber(r.ErrorPercent()) + "%", Note: whole(r.Errors) + " calls", Bad: r.Errors > 0},
		{Label: "Median", Value: load.FormatMillis(r.Latency.P50), Note: "mean " + load.FormatMillis(r.Latency.Mean)},
		{Label: "p95", Value: load.FormatMillis(r.Latency.P95), Note: "p90 " + load.FormatMillis(r.Latency.P90)},
		{Label: "p99", Value: load.FormatMillis(r.Latency.P99), Note: "max " + load.FormatMillis(r.Latency.Max)},
	}
	return t.Execute(w, p)
}
