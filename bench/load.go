package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// A loadRun is what a load generator did, and what that cost it.
type loadRun struct {
	Calls, Errors float64
	cpu           time.Duration
	// peaks has its peak memory so far, in MB, for each tenth of a second.
	peaks []float64
}

// generate runs a load generator to its end, and returns its output.
func generate(ctx context.Context, r *loadRun, program string, args ...string) ([]byte, error) {
	var output bytes.Buffer
	s := &server{cmd: exec.CommandContext(ctx, program, args...)}
	s.cmd.Stdout, s.cmd.Stderr = &output, &s.log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error)
	go func() { ended <- s.cmd.Wait() }()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-tick:
			if peak, err := s.counter("status", "VmHWM"); err == nil {
				r.peaks = append(r.peaks, peak/1024)
			}
		case err := <-ended:
			if err != nil {
				return nil, fmt.Errorf("%s: %w: %s", program, err, &s.log)
			}
			r.cpu = s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
			return output.Bytes(), nil
		}
	}
}

func (b *bench) load(ctx context.Context, process, target string, args ...string) (r loadRun, err error) {
	input, config := filepath.Join(b.scratch, "load.xml"), filepath.Join(b.scratch, "load.yaml")
	settings := fmt.Sprintf("processes: {%s: {links: {stock: {address: %q}}}}", map[string]string{"hit": "Hit", "think": "Think"}[process], target)
	if err := errors.Join(os.WriteFile(input, []byte(b.orderFor("load")), 0o644), os.WriteFile(config, []byte(settings), 0o644)); err != nil {
		return r, err
	}
	args = append([]string{"load", filepath.Join("load", process+".bpel"), "--input", input, "--config", config, "--json", "-"}, args...)
	output, err := generate(ctx, &r, b.engine, args...)
	if err == nil {
		err = json.Unmarshal(output, &r)
	}
	return r, errors.Join(err, r.check())
}

func (r *loadRun) check() error {
	if r.Calls == 0 || r.Errors > 0 {
		return fmt.Errorf("%.0f of %.0f calls failed", r.Errors, r.Calls)
	}
	return nil
}

func (b *bench) stock() string { return "http://" + b.bare.address + stockPath }

// vegetaTarget writes a file that has vegeta send the very request that tutti does.
func (b *bench) vegetaTarget(ctx context.Context) (string, error) {
	file := filepath.Join(b.scratch, "target.json")
	written := make(chan error, 1)
	witness := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, errBody := io.ReadAll(r.Body)
		r.Header.Del("Content-Length")
		target, err := json.Marshal(struct {
			Method string      `json:"method"`
			URL    string      `json:"url"`
			Header http.Header `json:"header"`
			Body   []byte      `json:"body"`
		}{r.Method, b.stock(), r.Header, body})
		written <- errors.Join(errBody, err, os.WriteFile(file, append(target, '\n'), 0o644))
		answer(w, stubReply("21"))
	}))
	defer witness.Close()
	if _, err := b.load(ctx, "hit", witness.URL); err != nil {
		return "", err
	}
	return file, <-written
}

func (b *bench) attack(ctx context.Context, vegeta, target string, args ...string) (r loadRun, err error) {
	results := filepath.Join(b.scratch, "results.bin")
	defer os.Remove(results)
	args = append([]string{"attack", "-format", "json", "-targets", target, "-output", results, "-duration", b.duration.String()}, args...)
	if _, err := generate(ctx, &r, vegeta, args...); err != nil {
		return r, err
	}
	// What it costs vegeta to make its report is not counted; tutti's is.
	output, err := exec.CommandContext(ctx, vegeta, "report", "-type", "json", results).Output()
	var report struct{ Requests, Success float64 }
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	r.Calls, r.Errors = report.Requests, report.Requests*(1-report.Success)
	return r, errors.Join(err, r.check())
}

// besideVegeta compares calls per CPU second, at a rate or, if that is 0, flat out.
func besideVegeta(rate int) method {
	n := strconv.Itoa(connections)
	ours, theirs := []string{"--users", n}, []string{"-rate", "0", "-workers", n, "-max-workers", n}
	if rate > 0 {
		ours, theirs = []string{"--rate", strconv.Itoa(rate)}, []string{"-rate", strconv.Itoa(rate)}
	}
	return func(b *bench, ctx context.Context) (result, error) {
		vegeta := filepath.Join(b.scratch, "vegeta")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", vegeta, "github.com/tsenart/vegeta/v12").CombinedOutput(); err != nil {
			return result{}, fmt.Errorf("building vegeta: %w: %s", err, output)
		}
		target, err := b.vegetaTarget(ctx)
		if err != nil {
			return result{}, err
		}
		m, err := b.medians(func() ([]float64, error) {
			t, errOurs := b.load(ctx, "hit", b.stock(), append(ours, "--duration", b.duration.String())...)
			v, errTheirs := b.attack(ctx, vegeta, target, theirs...)
			ourRate, theirRate := t.Calls/t.cpu.Seconds(), v.Calls/v.cpu.Seconds()
			return []float64{ourRate / theirRate, ourRate, theirRate}, errors.Join(errOurs, errTheirs)
		})
		if err != nil {
			return result{}, err
		}
		text := fmt.Sprintf("%.2f times vegeta (%.0f calls a CPU second; vegeta %.0f)", m[0], m[1], m[2])
		return result{text, m[0]}, nil
	}
}

// thinkingUsers gives the peak memory of a run at two times after its ramp.
func (b *bench) thinkingUsers(ctx context.Context) (result, error) {
	r, err := b.load(ctx, "think", b.stock(), "--users", "50000", "--ramp", "10s", "--duration", "150s", "--graceful-stop", "0s")
	if err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("%.0f MB at the most by 50 s, and %.0f MB by 150 s (%.0f calls)", r.peaks[len(r.peaks)/3], r.peaks[len(r.peaks)-1], r.Calls)
	return result{text, 500 / r.peaks[len(r.peaks)-1]}, nil
}
