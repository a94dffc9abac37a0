package load

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/spell"
)

// Threshold is a condition that a run must meet, such as buy:p99<500ms.
type Threshold struct {
	text     string
	activity string // or "" for all
	// measure is a word of measures, or "p" for a percentile.
	measure    string
	percentile float64
	ofInstance bool
	comparison string
	// limit is in milliseconds for a time.
	limit     float64
	isPercent bool
}

// Judgement is how a threshold fared.
type Judgement struct {
	Threshold string `json:"threshold"`
	Passed    bool   `json:"passed"`
	// Actual is the measure, for people.
	Actual string `json:"actual"`
}

var thresholdPattern = regexp.MustCompile(`^\s*(?:(.+?)\s*:)?\s*(instance\.)?([a-z]+)\(?([0-9.]*)\)?\s*([<>]=?)\s*(\S+?)\s*(%?)\s*$`)

const measures = "p50 or another percentile, min, mean, max, calls, rate, errors, failed or dropped"

// ParseThreshold reads [ACTIVITY:]MEASURE<LIMIT, with <, <=, > or >=.
func ParseThreshold(text string) (Threshold, error) {
	m := thresholdPattern.FindStringSubmatch(text)
	if m == nil {
		return Threshold{}, fmt.Errorf("%q is not a threshold such as p99<500ms, errors<1%% or buy:p95<1s; in a shell, put it in quotes", text)
	}
	t := Threshold{
		text: strings.TrimSpace(text), activity: strings.TrimSpace(m[1]), ofInstance: m[2] != "",
		measure: m[3], comparison: m[5], isPercent: m[7] != "",
	}
	if err := t.parse(m[4], m[6]); err != nil {
		return Threshold{}, fmt.Errorf("threshold %q: %w", text, err)
	}
	return t, nil
}

func (t *Threshold) parse(percentile, limit string) (err error) {
	isTime := slices.Contains([]string{"p", "min", "mean", "max"}, t.measure)
	isShare := slices.Contains([]string{"errors", "failed", "dropped"}, t.measure)
	t.percentile, err = strconv.ParseFloat(percentile, 64)
	switch {
	case !isTime && !isShare && t.measure != "calls" && t.measure != "rate", t.measure != "p" && percentile != "":
		return fmt.Errorf("there is no measure %s%s: choose %s", t.measure, percentile, measures)
	case t.measure == "p" && (err != nil || t.percentile > 100):
		return fmt.Errorf("p%s is not a percentile such as p95 or p99.9", percentile)
	case t.ofInstance && !isTime:
		return fmt.Errorf("instance. goes with a time, such as instance.p95, and not with %s", t.measure)
	case t.activity != "" && (t.ofInstance || t.measure == "failed" || t.measure == "dropped"):
		return fmt.Errorf("it is about whole instances, and not activity %s", t.activity)
	case t.isPercent && !isShare:
		return fmt.Errorf("the limit of %s cannot be a percentage", t.measure+percentile)
	case isTime:
		d, err := config.ParseDuration(limit)
		t.limit = millis(d)
		return err
	}
	if t.limit, err = strconv.ParseFloat(strings.TrimSuffix(limit, "/s"), 64); err != nil || !(t.limit >= 0) {
		return fmt.Errorf("the limit %q is not a number", limit)
	}
	return nil
}

// check refuses a threshold on an activity that is none of these.
func (t Threshold) check(activities []string) error {
	if t.activity == "" || slices.Contains(activities, t.activity) {
		return nil
	}
	return fmt.Errorf("threshold %q: no invoke is named %q%s; choose one of %s", t.text, t.activity,
		spell.DidYouMean(spell.Nearest(t.activity, slices.Values(activities))), strings.Join(activities, ", "))
}

func (t Threshold) judge(c *collector, elapsed time.Duration) Judgement {
	of := &c.all
	if t.activity != "" {
		if of = c.activities[t.activity]; of == nil {
			of = new(calls)
		}
	}
	if t.ofInstance {
		of = &calls{times: c.took}
	}
	actual, text, known := t.read(of, c.instances, elapsed)
	if !known {
		return Judgement{Threshold: t.text, Actual: "nothing to measure"}
	}
	passed := actual == t.limit && len(t.comparison) == 2 || actual < t.limit && t.comparison[0] == '<' || actual > t.limit && t.comparison[0] == '>'
	return Judgement{t.text, passed, text}
}

// read reports false for the times, errors or percentages of nothing, which must not pass.
func (t Threshold) read(of *calls, n Instances, elapsed time.Duration) (actual float64, text string, known bool) {
	s := of.summary(elapsed)
	part, whole := s.Errors, s.Calls
	switch t.measure {
	case "p", "min", "mean", "max":
		ms := map[string]float64{"p": of.times.percentile(t.percentile), "min": s.Latency.Min, "mean": s.Latency.Mean, "max": s.Latency.Max}[t.measure]
		return ms, FormatMillis(ms), s.Calls > 0
	case "rate":
		return s.Rate, FormatNumber(s.Rate) + "/s", true
	case "calls":
		part = s.Calls
	case "failed":
		part, whole = n.Failed, n.Completed+n.Failed
	case "dropped":
		part, whole = n.Dropped, n.Started+n.Dropped
	}
	if t.isPercent {
		return percent(part, whole), FormatNumber(percent(part, whole)) + "%", whole > 0
	}
	return float64(part), FormatNumber(float64(part)), whole > 0 || t.measure != "errors"
}
