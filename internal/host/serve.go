package host

import (
	"context"
	"fmt"
	"sync"

	"github.com/tutti/tutti/internal/host/transport"
)

// Job is a kind of work, as a worker does it. Its context ends when the
// coordinator closes the stream or is lost. The coordinator gets its error.
type Job func(ctx context.Context, s *Stream) error

// Serve joins a coordinator as the named host and runs the jobs that it opens.
// Each time the connection is lost, it waits for them to end and joins again. It
// returns nil once ctx has ended, or else the reason why it cannot join.
func Serve(ctx context.Context, t transport.Worker, name string, jobs map[string]Job) error {
	for ctx.Err() == nil {
		conn, err := t.Join(ctx, name)
		if err != nil {
			if ctx.Err() != nil {
				break
			}
			return fmt.Errorf("joining as host %s: %w", name, err)
		}
		var running sync.WaitGroup
		newMux(ctx, conn).run(func(kind string, s *Stream) {
			running.Go(func() { run(jobs[kind], kind, s) })
		})
		running.Wait()
	}
	return nil
}

func run(job Job, kind string, s *Stream) {
	if job == nil {
		s.close(fmt.Appendf(nil, "the worker knows no job of kind %q", kind))
	} else if err := job(s.ctx, s); err != nil {
		s.close([]byte(err.Error()))
	} else {
		s.Close()
	}
}
