package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

//go:embed alarm.bpel
var alarmProcess string

// fillers is the number of connections that fill a store. The more there are, the
// more starts share a commit.
const fillers = 128

// scattered returns a key that lies anywhere in the store's index. Keys that count
// up would all fall on a few pages, which flatters a large store.
func scattered(key string) string {
	h := fnv.New32a()
	h.Write([]byte(key))
	return fmt.Sprintf("%08x-%s", h.Sum32()*2654435761, key)
}

// repeat does a job for each number below n.
func repeat(ctx context.Context, s *server, n int, j job) error {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, fillers)
	for i := range errs {
		group.Go(func() {
			_, errs[i] = timeOnce(ctx, s, func(c *client, _ string) (err error) {
				for err == nil && ctx.Err() == nil {
					k := int(next.Add(1)) - 1
					if k >= n {
						break
					}
					err = j(c, scattered(strconv.Itoa(k)))
				}
				return err
			})
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// waiting leaves conversations open, restarts the engine on them, and compares it
// with one whose store began empty.
func (b *bench) waiting(ctx context.Context) (r result, err error) {
	data := filepath.Join(b.scratch, "waiting")
	defer os.RemoveAll(data)
	serve := func() (*server, error) { return start(ctx, b.engine, "serve", b.workloads, "--data", data, "--listen") }
	full, err := serve()
	if err != nil {
		return result{}, err
	}
	err = repeat(ctx, full, b.instances, b.openConversation)
	filling, errPeak := full.counter("status", "VmHWM")
	if full.stop(); err != nil || errPeak != nil {
		return result{}, errors.Join(err, errPeak)
	}
	if full, err = serve(); err != nil {
		return result{}, err
	}
	defer full.stop()
	idle, err := full.counter("status", "VmRSS")
	if err != nil {
		return result{}, err
	}
	var m []float64
	err = b.withEngine(ctx, setup{}, func(empty *server) (err error) {
		m, err = b.converse(ctx, empty, full)
		return err
	})
	// The oldest must still answer.
	errOld := repeat(ctx, full, min(b.instances, 1000), b.closeConversation)
	busy, errPeak := full.counter("status", "VmHWM")
	if err := errors.Join(err, errOld, errPeak); err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("%d: ready in %.0f ms; %.0f MB idle, at most %.0f MB under load; conversation %.2f of an empty store's (%.0f/s)",
		b.instances, milliseconds(full.startup), idle/1024, max(filling, busy)/1024, m[0], m[1])
	return result{text, min(1/full.startup.Seconds(), 150*1024/max(filling, busy), m[0]/0.75)}, nil
}

// converse drives two engines in turn, and gives the second's share of the first's
// rate, and its own rate.
func (b *bench) converse(ctx context.Context, small, large *server) ([]float64, error) {
	j := func(c *client, key string) error { return b.conversation(c, scattered(key)) }
	return b.medians(func() ([]float64, error) {
		base, errSmall := drive(ctx, small, connections, b.duration, j)
		rate, err := drive(ctx, large, connections, b.duration, j)
		return []float64{rate / base, rate}, errors.Join(errSmall, err)
	})
}

// stored compares conversations on two stores, of which one has ten times as many open.
func (b *bench) stored(ctx context.Context) (result, error) {
	var m []float64
	err := b.withEngine(ctx, setup{}, func(small *server) error {
		return b.withEngine(ctx, setup{}, func(large *server) error {
			err := errors.Join(repeat(ctx, small, b.instances/10, b.openConversation), repeat(ctx, large, b.instances, b.openConversation))
			if err == nil {
				m, err = b.converse(ctx, small, large)
			}
			return err
		})
	})
	if err != nil {
		return result{}, err
	}
	return result{fmt.Sprintf("%d against %d: %.2f times the time of a conversation", b.instances, b.instances/10, 1/m[0]), 1.25 * m[0]}, nil
}

// timers has instances wait for one moment, and times how long they take to end.
func (b *bench) timers(ctx context.Context) (r result, err error) {
	err = b.withEngine(ctx, setup{process: alarmProcess}, func(engine *server) error {
		r, err = ringAlarms(ctx, engine, b.instances/10)
		return err
	})
	return r, err
}

func ringAlarms(ctx context.Context, engine *server, n int) (result, error) {
	due, err := setAlarms(ctx, engine, n)
	if err != nil {
		return result{}, err
	}
	before, err := engine.counter("status", "VmHWM")
	for running := n; err == nil && running > 0; time.Sleep(50 * time.Millisecond) {
		running, err = engine.instances(ctx, "running")
	}
	took := time.Since(due)
	completed, errCount := engine.instances(ctx, "completed")
	peak, errPeak := engine.counter("status", "VmHWM")
	if err := errors.Join(err, errCount, errPeak); err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("%d of %d fired, in %.1f s; peak memory %.0f MB, and %.0f MB before", completed-trialAlarms, n, took.Seconds(), peak/1024, before/1024)
	return result{text, float64(completed-trialAlarms) / float64(n)}, nil
}

// trialAlarms are set first, to learn how far off the moment must be.
const trialAlarms = 5000

func setAlarms(ctx context.Context, engine *server, n int) (due time.Time, err error) {
	set := func(c *client, _ string) error {
		return c.call("Conversation", "open", `<order xmlns="urn:tutti:workloads"><id>alarm</id><customer>`+
			due.UTC().Format(time.RFC3339Nano)+`</customer></order>`, "")
	}
	due = time.Now()
	if err := repeat(ctx, engine, trialAlarms, set); err != nil {
		return due, err
	}
	due = time.Now().Add(time.Second + 3*time.Since(due)*time.Duration(n)/trialAlarms)
	if err = repeat(ctx, engine, n, set); err == nil && time.Now().After(due) {
		err = errors.New("the machine slowed down, and the alarms fell due before all were set")
	}
	return due, err
}

// instances reads from the engine's metrics how many have a status.
func (s *server) instances(ctx context.Context, status string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.address+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	m := regexp.MustCompile(`tutti_instances\{.*status="` + status + `"\} (\S+)`).FindSubmatch(text)
	if err != nil || m == nil {
		return 0, err
	}
	n, err := strconv.ParseFloat(string(m[1]), 64)
	return int(n), err
}
