package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/junit"
	"github.com/tutti/tutti/internal/load"
)

// JSON writes the whole result.
func JSON(w io.Writer, r *load.Result) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(r)
}

// JUnit writes a test case for the run itself, each threshold and each verdict.
func JUnit(w io.Writer, r *load.Result) error {
	took := time.Duration(r.Seconds * float64(time.Second))
	run := junit.Case{Name: "the run", Took: took, Detail: strings.Join(r.Warnings, "\n")}
	switch {
	case len(r.LostHosts) > 0:
		run.Failure = "it is incomplete: lost " + strings.Join(r.LostHosts, ", ")
	case r.Interrupted:
		run.Failure = "it was interrupted"
	case r.Model == load.Once && len(r.Faults) > 0:
		run.Failure = "the instance failed: " + r.Faults[0].Error
	}
	cases := []junit.Case{run}
	for _, j := range r.Thresholds {
		c := junit.Case{Name: "threshold " + j.Threshold}
		if !j.Passed {
			c.Failure = "measured " + j.Actual
		}
		cases = append(cases, c)
	}
	for _, v := range r.Verdicts {
		c := junit.Case{Name: "verdict " + v.Reason}
		if v.Failed > 0 {
			c.Failure = fmt.Sprintf("%d of %d failed", v.Failed, v.Failed+v.Passed)
		}
		cases = append(cases, c)
	}
	return junit.Write(w, junit.Suite{Name: r.Process, Took: took, Cases: cases})
}
