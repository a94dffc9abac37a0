package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

const warmUp = 500 * time.Millisecond

func measurements() []measurement {
	const linear = "at most 12 times each"
	return []measurement{
		{"quote, in memory", "0.75 of bare", share(0.75, setup{memory: true}, (*bench).quote)},
		{"quote, durable", "0.42 of bare", share(0.42, setup{}, (*bench).quote)},
		{"conversation, durable", "0.18 of bare", share(0.18, setup{}, (*bench).conversation)},
		{"orchestrate, durable", "0.11 of bare", share(0.11, setup{}, (*bench).orchestrate)},
		{"orchestrate in Go, on PostgreSQL", "5 times DBOS", besideDBOS(5, onPostgres)},
		{"orchestrate in Go, on SQLite", "15 times DBOS", besideDBOS(15, onSQLite)},
		{"compute, in memory, activity events off", "5 million passes a second", (*bench).passes},
		{"XML into a tree", "5 times encoding/xml's tokeniser", (*bench).parsing},
		{"one client, durable quote", "p99 within two syncs and 1 ms", (*bench).latency},
		{"fanout, durable, 10,000 against 1,000", linear, growth(1_000, served(fanout))},
		{"quote, durable, 10 MB against 1 MB", linear, growth(10_000, served(largeQuote))},
		{"a process of 100,000 activities against 10,000", linear, growth(10_000, longProcess)},
		{"100,000 appends in a loop against 10,000", linear, growth(10_000, appends)},
		{"ten times the stored instances", "at most 1.25 times the time", (*bench).stored},
		{"load, 32 users flat out", "vegeta's calls a CPU second", besideVegeta(0)},
		{"load, 5,000 arrivals a second", "vegeta's calls a CPU second", besideVegeta(5000)},
		{"load, 50,000 thinking users", "500 MB, not growing", (*bench).thinkingUsers},
		{"instances waiting", "a million: under 1 s, 150 MB, 0.75", (*bench).waiting},
		{"timers due at once", "100,000 all fire, in bounded memory", (*bench).timers},
		{"cold start to ready", "under 200 ms", (*bench).coldStart},
	}
}

// share measures a workload's rate against that of the bare server, in rounds
// that take turns so that both meet the same machine.
func share(goal float64, s setup, workload func(*bench, *client, string) error) method {
	return func(b *bench, ctx context.Context) (r result, err error) {
		j := func(c *client, key string) error { return workload(b, c, key) }
		err = b.withEngine(ctx, s, func(engine *server) error {
			if _, err := drive(ctx, engine, connections, warmUp, j); err != nil {
				return err
			}
			m, err := b.medians(func() ([]float64, error) {
				bare, errBare := drive(ctx, b.bare, connections, b.duration, b.quote)
				rate, err := drive(ctx, engine, connections, b.duration, j)
				return []float64{rate / bare, rate, bare}, errors.Join(errBare, err)
			})
			if err == nil {
				r = result{fmt.Sprintf("%.2f of bare (%.0f/s; bare %.0f/s)", m[0], m[1], m[2]), m[0] / goal}
			}
			return err
		})
		return r, err
	}
}

// fresh gives the medians of rounds that each have an engine of their own.
func (b *bench) fresh(ctx context.Context, s setup, round func(*server) ([]float64, error)) ([]float64, error) {
	return b.medians(func() (figures []float64, err error) {
		err = b.withEngine(ctx, s, func(engine *server) error {
			figures, err = round(engine)
			return err
		})
		return figures, err
	})
}

func (b *bench) passes(ctx context.Context) (result, error) {
	const passes = 5_000_000
	j := compute(passes)
	m, err := b.fresh(ctx, setup{memory: true, config: "events: {level: instance}"}, func(engine *server) ([]float64, error) {
		seconds, err := timeOnce(ctx, engine, j)
		return []float64{passes / seconds}, err
	})
	if err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("%.1f million passes a second", m[0]/1e6)
	return result{text, m[0] / 5e6}, nil
}

func (b *bench) latency(ctx context.Context) (result, error) {
	m, err := b.fresh(ctx, setup{}, func(engine *server) ([]float64, error) {
		var times []float64
		_, err := drive(ctx, engine, 1, b.duration, func(c *client, key string) error {
			began := time.Now()
			err := b.quote(c, key)
			times = append(times, milliseconds(time.Since(began)))
			return err
		})
		if err != nil {
			return nil, err
		}
		syncs, err := b.syncTimes(len(times))
		if err != nil {
			return nil, err
		}
		return []float64{quantile(times, 0.5), quantile(times, 0.99), quantile(syncs, 0.5), quantile(syncs, 0.99)}, nil
	})
	if err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("p50 %.2f ms, p99 %.2f ms; a sync p50 %.2f ms, p99 %.2f ms", m[0], m[1], m[2], m[3])
	return result{text, (2*m[3] + 1) / m[1]}, nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// syncTimes times the appending and syncing of a page, on the engine's disk.
func (b *bench) syncTimes(n int) ([]float64, error) {
	f, err := os.CreateTemp(b.scratch, "sync-")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	page, times := make([]byte, 4096), make([]float64, n)
	for i := range times {
		began := time.Now()
		_, err := f.Write(page)
		if err = errors.Join(err, f.Sync()); err != nil {
			return nil, err
		}
		times[i] = milliseconds(time.Since(began))
	}
	return times, nil
}

func (b *bench) coldStart(ctx context.Context) (result, error) {
	m, err := b.fresh(ctx, setup{}, func(engine *server) ([]float64, error) {
		return []float64{milliseconds(engine.startup)}, nil
	})
	if err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("%.0f ms", m[0])
	return result{text, 200 / m[0]}, nil
}
