package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
)

// A family gives a job of some size, and the engine that it needs.
type family func(size int) (setup, job)

// served is a family of requests to the workloads.
func served(of func(int) job) family {
	return func(size int) (setup, job) { return setup{}, of(size) }
}

// counter answers with $i plus the number of children of $list, after some work.
//
//go:embed counter.bpel
var counter string

func counting(work string, n, want int) (setup, job) {
	return setup{process: strings.Replace(counter, "<!-- WORK -->", work, 1)}, sized("Compute", "count", n, want)
}

const increment = `<copy><from>$i + 1</from><to variable="i"/></copy>`

func longProcess(activities int) (setup, job) {
	return counting(strings.Repeat("<assign>"+increment+"</assign>\n", activities), 0, activities)
}

func appends(n int) (setup, job) {
	return counting(`<while><condition>$i &lt; $job.body/w:n</condition><assign>`+increment+
		`<copy><from>ode:insert-as-last-into($list, $job.body/w:n)</from><to variable="list"/></copy></assign></while>`, n, 2*n)
}

// growth compares the cost of a job with that of one ten times its size.
func growth(size int, of family) method {
	return func(b *bench, ctx context.Context) (result, error) {
		s, errSmall := b.cost(ctx, of, size)
		l, errLarge := b.cost(ctx, of, 10*size)
		if err := errors.Join(errSmall, errLarge); err != nil {
			return result{}, err
		}
		time, written, memory := l[0]/s[0], l[1]/s[1], l[2]/s[2]
		text := fmt.Sprintf("%.1f times the time (%.0f ms), %.1f the bytes written, %.1f the peak memory", time, l[0]*1000, written, memory)
		return result{text, 12 / max(time, written, memory)}, nil
	}
}

// cost returns the seconds, the bytes written to disk and the peak memory of a
// job's second run; the first opens connections and grows the heap.
func (b *bench) cost(ctx context.Context, of family, size int) ([]float64, error) {
	s, j := of(size)
	return b.fresh(ctx, s, func(engine *server) ([]float64, error) {
		if _, err := timeOnce(ctx, engine, j); err != nil {
			return nil, err
		}
		before, errBefore := engine.counter("io", "write_bytes")
		seconds, err := timeOnce(ctx, engine, j)
		after, errAfter := engine.counter("io", "write_bytes")
		peak, errPeak := engine.counter("status", "VmHWM")
		return []float64{seconds, after - before, peak}, errors.Join(err, errBefore, errAfter, errPeak)
	})
}
