package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tutti/tutti/internal/workbench"
)

// A remote is a host, as the coordinator sees it.
type remote struct {
	name string
	line *line[command, report]
	// err says how it was lost, or is nil.
	err error
	// calls has the context.CancelFunc of each of its workbench calls that waits.
	calls sync.Map
}

// enlist gives each host its order, and waits until all are ready.
func (r *run) enlist(ctx context.Context) (err error) {
	if r.Hosts == nil {
		return nil
	}
	defer func() {
		if err != nil {
			r.dismiss()
		}
	}()
	hosts := r.Hosts.List()
	if len(hosts) == 0 {
		return errors.New("no host has joined: name those to wait for with --hosts")
	}
	for i, own := range shares(r.Plan.size(), hosts) {
		s, err := r.Hosts.Start(ctx, hosts[i].Name, taskName, r.Definitions, nil)
		if err != nil {
			return err
		}
		// The line outlasts an interrupt, to bring the last sample.
		h := &remote{name: hosts[i].Name, line: newLine[command, report](context.WithoutCancel(ctx), s)}
		h.line.send(command{Order: &order{r.Script, r.Plan, own}})
		r.remotes = append(r.remotes, h)
	}
	for _, h := range r.remotes {
		if _, err := h.line.receive(); err != nil {
			return fmt.Errorf("host %s cannot take part: %w", h.name, err)
		}
	}
	return nil
}

func (r *run) dismiss() {
	for _, h := range r.remotes {
		h.line.stream.Close()
	}
}

// release has the hosts begin together, and stop when ctx ends. If one is lost, it
// calls stop: a run with less than its load would only mislead.
func (r *run) release(ctx context.Context, stop func()) (await func()) {
	var hosts sync.WaitGroup
	for _, h := range r.remotes {
		h.line.send(command{Begin: true})
	}
	for _, h := range r.remotes {
		hosts.Go(func() {
			defer context.AfterFunc(ctx, func() { h.line.send(command{Stop: true}) })()
			if h.err = r.listen(ctx, h); h.err != nil {
				stop()
			}
		})
	}
	return hosts.Wait
}

// listen returns nil when the host is done.
func (r *run) listen(ctx context.Context, h *remote) error {
	for {
		switch m, err := h.line.receive(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case m.Sample != nil:
			r.collector.add(h.name, *m.Sample)
		case m.Request != nil:
			h.serve(ctx, r.App.Workbench(), m)
		default:
			h.withdraw(m.Call)
		}
	}
}

func (h *remote) serve(ctx context.Context, bench workbench.Service, m report) {
	ctx, cancel := context.WithCancel(ctx)
	h.calls.Store(m.Call, cancel)
	go func() {
		defer h.withdraw(m.Call)
		answer := command{Call: m.Call}
		var err error
		if answer.Response, err = bench.Do(ctx, *m.Request); err != nil {
			answer.Failure = err.Error()
		}
		if ctx.Err() == nil {
			h.line.send(answer)
		}
	}()
}

func (h *remote) withdraw(call uint64) {
	if cancel, ok := h.calls.LoadAndDelete(call); ok {
		cancel.(context.CancelFunc)()
	}
}
