package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/load"
)

// A plot's drawing area, within a picture of 540 by 250.
const (
	plotLeft, plotRight = 64.0, 522.0
	plotTop, plotBottom = 12.0, 222.0
)

// A plot is lines over two axes, laid out for the template to draw.
type plot struct {
	Title, Note string
	Lines       []plotLine
	X, Y        []tick
	Columns     []column
}

type plotLine struct {
	// Class picks the colour and the dashes, so that colour is never all there is.
	Name, Class string
	// Path and Area are SVG path data. Area is "" for a line that is not filled.
	Path, Area string
}

type tick struct {
	At    float64
	Label string
}

// A column is the strip of a plot in which the pointer shows the values of one point.
type column struct {
	X, Width float64
	Text     string
}

// A series has a value for each x, or NaN for a gap.
type series struct {
	name, class string
	filled      bool
	values      []float64
}

// An axis runs from 0 to its end.
type axis struct {
	end, step float64
	label     func(float64) string
}

// roundAxis reaches at least most, in about four steps of 1, 2 or 5 times a power of ten.
func roundAxis(most float64, label func(float64) string) axis {
	if most <= 0 {
		most = 1
	}
	power := math.Pow(10, math.Floor(math.Log10(most/5)))
	step := power
	for _, factor := range []float64{2, 5, 10} {
		if most/step > 5 {
			step = factor * power
		}
	}
	return axis{step * math.Ceil(most/step), step, label}
}

// clockAxis ends at a number of seconds, in steps that a clock shows well.
func clockAxis(end float64) axis {
	a := roundAxis(end, clockLabel)
	for _, step := range []float64{15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 43200} {
		if end > 60 && end/step <= 7 {
			a.step = step
			break
		}
	}
	a.end = end
	return a
}

func clockLabel(seconds float64) string {
	label := time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(label)
}

func (a axis) place(v, from, to float64) float64 { return math.Round(10*(from+v/a.end*(to-from))) / 10 }

func (a axis) ticks(from, to float64) (ticks []tick) {
	for i := 0.0; i*a.step <= a.end*1.0001; i++ {
		ticks = append(ticks, tick{a.place(i*a.step, from, to), a.label(i * a.step)})
	}
	return ticks
}

func newPlot(title, note string, x axis, xs []float64, unit func(float64) string, all ...series) plot {
	var most float64
	for _, s := range all {
		for _, v := range s.values {
			if v > most {
				most = v
			}
		}
	}
	y := roundAxis(most, unit)
	p := plot{Title: title, Note: note, X: x.ticks(plotLeft, plotRight), Y: y.ticks(plotBottom, plotTop)}
	across := make([]float64, len(xs))
	for i, v := range xs {
		across[i] = x.place(v, plotLeft, plotRight)
	}
	for _, s := range all {
		p.Lines = append(p.Lines, s.line(across, y))
	}
	for i, at := range across {
		text := x.label(xs[i])
		for _, s := range all {
			if v := s.values[i]; !math.IsNaN(v) {
				text += "\n" + s.name + ": " + unit(v)
			}
		}
		from, to := (across[max(i-1, 0)]+at)/2, (across[min(i+1, len(across)-1)]+at)/2
		p.Columns = append(p.Columns, column{math.Round(from), math.Round(to) - math.Round(from), text})
	}
	return p
}

func (s series) line(across []float64, y axis) plotLine {
	var path strings.Builder
	for i, v := range s.values {
		if math.IsNaN(v) {
			continue
		}
		point := fmt.Sprint(across[i], y.place(v, plotBottom, plotTop))
		if i == 0 || math.IsNaN(s.values[i-1]) {
			path.WriteString("M" + point) // With the line to itself, a lone point is a dot.
		}
		path.WriteString("L" + point)
	}
	l := plotLine{Name: s.name, Class: s.class, Path: path.String()}
	if s.filled {
		l.Area = fmt.Sprintf("%sV%vH%vZ", l.Path, plotBottom, across[0])
	}
	return l
}

func plots(r *load.Result) []plot {
	if r.Calls.Calls == 0 || len(r.Timeline) == 0 {
		return nil
	}
	over := func(read func(load.Point) float64) (values []float64) {
		for _, p := range r.Timeline {
			values = append(values, read(p))
		}
		return values
	}
	timed := func(name, class string, read func(load.Point) float64) series {
		return series{name: name, class: class, values: over(func(p load.Point) float64 {
			if p.P99 == 0 {
				return math.NaN()
			}
			return read(p)
		})}
	}
	seconds := over(func(p load.Point) float64 { return p.Seconds })
	clock := clockAxis(seconds[len(seconds)-1])
	rates := []series{{"calls", "first", true, over(func(p load.Point) float64 { return p.Rate })}}
	if r.Errors > 0 {
		rates = append(rates, series{"errors", "bad", true, over(func(p load.Point) float64 { return p.ErrorRate })})
	}
	all := []plot{
		newPlot("Latency over time", "", clock, seconds, load.FormatMillis,
			timed("p50", "first", func(p load.Point) float64 { return p.P50 }),
			timed("p95", "second", func(p load.Point) float64 { return p.P95 }),
			timed("p99", "third", func(p load.Point) float64 { return p.P99 })),
		newPlot("Throughput", "a second", clock, seconds, load.FormatNumber, rates...),
		distributionPlot(r.Distribution),
	}
	if name := map[load.Model]string{load.Closed: "Users", load.Open: "Running instances"}[r.Model]; name != "" {
		all = append(all, newPlot(name, "over time", clock, seconds, load.FormatNumber,
			series{strings.ToLower(name), "first", true, over(func(p load.Point) float64 { return p.Active })}))
	}
	return all
}

// distributionPlot gives each further nine of a percentile the same width, so that the tail shows.
func distributionPlot(quantiles []load.Quantile) plot {
	var nines, millis []float64
	for _, q := range quantiles {
		nines, millis = append(nines, -math.Log10(1-q.Percentile/100)), append(millis, q.Millis)
	}
	x := axis{end: max(1, nines[len(nines)-1]), step: 1, label: func(n float64) string {
		scale := math.Pow(10, math.Ceil(n-1e-6))
		return strconv.FormatFloat(math.Round((100-100*math.Pow(10, -n))*scale)/scale, 'f', -1, 64) + "%"
	}}
	return newPlot("Latency distribution", "the time that this share of calls did not exceed", x, nines, load.FormatMillis,
		series{"latency", "first", true, millis})
}
