package load

import (
	"slices"
	"time"

	"github.com/tutti/tutti/internal/workbench"
)

// Result is what a run came to. Its JSON is what --json writes, and is kept for good.
type Result struct {
	Process string    `json:"process"`
	Model   Model     `json:"model"`
	Plan    string    `json:"plan"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"duration_s"`
	// Complete is false if the run was interrupted, or a host was lost.
	Complete    bool     `json:"complete"`
	Interrupted bool     `json:"interrupted"`
	LostHosts   []string `json:"lost_hosts"`

	Calls
	Activities map[string]Calls `json:"activities"`
	Hosts      map[string]Calls `json:"hosts"`
	Problems   []Problem        `json:"errors_by_kind"`

	Instances Instances `json:"instances"`
	// InstanceTime and StartLag count from when each instance was due.
	InstanceTime Latency   `json:"instance_ms"`
	StartLag     Latency   `json:"start_lag_ms"`
	Faults       []Problem `json:"instance_faults"`

	Thresholds []Judgement `json:"thresholds"`
	workbench.Findings
	// Bottleneck says that the load generator, not the target, set the pace.
	Bottleneck bool     `json:"generator_bottleneck"`
	Warnings   []string `json:"warnings"`

	Timeline     []Point    `json:"timeline"`
	Distribution []Quantile `json:"distribution"`
}

// Calls sums up some calls. Those that failed are among them, and are timed too.
type Calls struct {
	Calls   int64   `json:"calls"`
	Errors  int64   `json:"errors"`
	Rate    float64 `json:"calls_per_s"`
	Latency Latency `json:"latency_ms"`
}

// ErrorPercent returns the part of the calls that failed.
func (c Calls) ErrorPercent() float64 { return percent(c.Errors, c.Calls) }

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// Latency is in milliseconds.
type Latency struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// Instances counts instances.
type Instances struct {
	Started   int64 `json:"started"`
	Completed int64 `json:"completed"`
	// Failed ended with a fault, or answered with one.
	Failed int64 `json:"failed"`
	// Unfinished were still running when the run ended.
	Unfinished int64 `json:"unfinished"`
	// Dropped were due, but could not be started.
	Dropped int64 `json:"dropped"`
}

// Problem counts one kind of error.
type Problem struct {
	Activity string `json:"activity,omitempty"`
	Error    string `json:"error"`
	Count    int64  `json:"count"`
	// Example is the reason that one such fault gave.
	Example string `json:"example,omitempty"`
}

// Point is one stretch of a run.
type Point struct {
	// Seconds is the time of its end.
	Seconds float64 `json:"t_s"`
	// Rate and ErrorRate are a second.
	Rate      float64 `json:"calls_per_s"`
	ErrorRate float64 `json:"errors_per_s"`
	// Active is the users or, in an open model, the running instances.
	Active float64 `json:"active"`
	P50    float64 `json:"p50_ms"`
	P95    float64 `json:"p95_ms"`
	P99    float64 `json:"p99_ms"`
}

// Quantile is a point of the distribution of latency.
type Quantile struct {
	Percentile float64 `json:"percentile"`
	Millis     float64 `json:"ms"`
}

// Breached reports whether any threshold was.
func (r *Result) Breached() bool {
	return slices.ContainsFunc(r.Thresholds, func(j Judgement) bool { return !j.Passed })
}

// Failure says why the run failed, other than by a threshold, or returns "".
func (r *Result) Failure() string {
	switch {
	case len(r.LostHosts) > 0:
		return "a host was lost"
	case r.AnyVerdictFailed():
		return "a verdict failed"
	case r.Model == Once && r.Instances.Failed > 0:
		return "the instance failed"
	}
	return ""
}
