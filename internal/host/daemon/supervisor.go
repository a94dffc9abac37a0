package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
)

// A supervisor runs a worker process for each engine that keeps asking for one.
type supervisor struct {
	// scratch holds a temporary folder for each worker.
	scratch string
	log     *slog.Logger
	running sync.WaitGroup

	mu      sync.Mutex
	workers map[string]*worker // by engine
	closed  bool
}

// A worker stays on record after its death until its lease runs out, or it is replaced.
type worker struct {
	lease *time.Timer
	stop  context.CancelFunc
	died  string
}

func (s *supervisor) init(scratch string, log *slog.Logger) {
	s.scratch, s.log, s.workers = scratch, log, map[string]*worker{}
}

func (s *supervisor) engines() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.workers)), func(engine string) bool { return s.workers[engine].died != "" })
}

// renew reports whether an engine has a live worker, whose lease it then starts again.
func (s *supervisor) renew(engine string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.workers[engine]
	return w != nil && w.died == "" && w.lease.Reset(config.WorkerLease)
}

func (s *supervisor) launch(path string, l Launch) (r reply, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch old := s.workers[l.Engine]; {
	case s.closed:
		return r, errors.New("the daemon is stopping")
	case old == nil && len(s.workers) >= config.MaxWorkers:
		return r, fmt.Errorf("the daemon is at its limit of %d workers", config.MaxWorkers)
	case old != nil && old.died == "":
		return r, nil
	case old != nil:
		r.Died = old.died
		old.lease.Stop()
	}
	ctx, stop := context.WithCancel(context.Background())
	wait, err := s.spawn(ctx, path, l)
	if err != nil {
		stop()
		return r, fmt.Errorf("starting a worker: %w", err)
	}
	w := &worker{stop: stop, lease: time.AfterFunc(config.WorkerLease, func() { s.dismiss(l.Engine) })}
	s.workers[l.Engine] = w
	s.running.Go(func() {
		how := wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		if w.died = how; ctx.Err() == nil {
			s.log.Warn("a worker died", "engine", l.Engine, "how", how)
		} else {
			s.log.Info("a worker stopped", "engine", l.Engine)
		}
		stop()
	})
	return r, nil
}

// spawn starts a worker, which is to end when its standard input does: so it cannot
// outlive even a daemon that is killed. wait cleans up, and says how it ended.
func (s *supervisor) spawn(ctx context.Context, path string, l Launch) (wait func() string, err error) {
	if err := os.MkdirAll(s.scratch, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Env = append(os.Environ(), workerVariable+"=1", "TMPDIR="+folder)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = os.Stdout, os.Stderr, config.HostSilence
	sweep := isolate(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		cmd.Cancel = stdin.Close
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	s.log.Info("started a worker", "engine", l.Engine, "pid", cmd.Process.Pid)
	_ = json.NewEncoder(stdin).Encode(l) // If it does not read this, its end will tell.
	return func() string {
		_ = cmd.Wait() // The state says it.
		sweep()
		if err := os.RemoveAll(folder); err != nil {
			s.log.Warn("cannot clear up after a worker", "error", err)
		}
		return cmd.ProcessState.String()
	}, nil
}

func (s *supervisor) dismiss(engine string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.workers[engine]; w != nil {
		w.lease.Stop()
		w.stop()
		delete(s.workers, engine)
	}
}

func (s *supervisor) stopAll() {
	s.mu.Lock()
	s.closed = true
	engines := slices.Collect(maps.Keys(s.workers))
	s.mu.Unlock()
	for _, engine := range engines {
		s.dismiss(engine)
	}
	s.running.Wait()
}

// Launched reports whether a daemon started this program as a worker, and if so
// what it was told. The context ends when the daemon wants it to stop, or is gone.
func Launched() (ctx context.Context, l Launch, launched bool, err error) {
	if os.Getenv(workerVariable) == "" {
		return nil, l, false, nil
	}
	// What the worker runs in turn is no worker.
	if err := errors.Join(os.Unsetenv(workerVariable), json.NewDecoder(os.Stdin).Decode(&l)); err != nil {
		return nil, l, true, fmt.Errorf("%s is set, but no daemon has started this program: %w", workerVariable, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end of it means the same.
	}()
	return ctx, l, true, nil
}
