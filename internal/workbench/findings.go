package workbench

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/config"
)

// Findings are the metrics and verdicts so far, each in order of name.
type Findings struct {
	Metrics  []Metric  `json:"metrics"`
	Verdicts []Verdict `json:"verdicts"`
}

// Metric sums up the values given under one name.
type Metric struct {
	Name  string  `json:"name"`
	Count int64   `json:"count"`
	Sum   float64 `json:"sum"`
	Min   float64 `json:"min"`
	Mean  float64 `json:"mean"`
	Max   float64 `json:"max"`
}

// Verdict counts the verdicts with one reason.
type Verdict struct {
	Reason string `json:"reason"`
	Passed int64  `json:"passed"`
	Failed int64  `json:"failed"`
}

// AnyVerdictFailed reports whether any was a fail.
func (f Findings) AnyVerdictFailed() bool {
	return slices.ContainsFunc(f.Verdicts, func(v Verdict) bool { return v.Failed > 0 })
}

// Findings returns what has been reported so far.
func (b *Bench) Findings() Findings {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Findings{b.findings.metrics.InOrder(), b.findings.verdicts.InOrder()}
}

type findings struct {
	metrics  Labelled[Metric]
	verdicts Labelled[Verdict]
}

func (f *findings) measure(name string, n float64) {
	name, m := f.metrics.Entry(name)
	if m.Count == 0 {
		m.Name, m.Min, m.Max = name, n, n
	}
	m.Count++
	m.Sum, m.Min, m.Max = m.Sum+n, min(m.Min, n), max(m.Max, n)
	m.Mean = m.Sum / float64(m.Count)
}

func (f *findings) judge(reason string, pass bool) {
	reason, v := f.verdicts.Entry(reason)
	if v.Reason = reason; pass {
		v.Passed++
	} else {
		v.Failed++
	}
}

// Labelled holds entries under labels that come from outside, in bounded memory.
type Labelled[T any] map[string]*T

// Others stands for every label past the limit.
const Others = "(others)"

const maxLabelLength = 300

// Entry returns the entry for a label, and the label that it is kept under.
func (l *Labelled[T]) Entry(label string) (string, *T) {
	if len(label) > maxLabelLength {
		label = fmt.Sprintf("%.*s", maxLabelLength, label)
	}
	if *l == nil {
		*l = Labelled[T]{}
	}
	if (*l)[label] == nil && len(*l) >= config.MaxLabels {
		label = Others
	}
	if (*l)[label] == nil {
		(*l)[label] = new(T)
	}
	return label, (*l)[label]
}

// InOrder returns copies of the entries, in order of label.
func (l Labelled[T]) InOrder() []T {
	entries := make([]T, 0, len(l))
	for _, label := range slices.Sorted(maps.Keys(l)) {
		entries = append(entries, *l[label])
	}
	return entries
}
