package host

import (
	"context"
	"fmt"

	"github.com/tutti/tutti/internal/host/transport"
)

// Job is a kind of work that one end does for the other. Its context ends when
// that closes the stream or is lost. The other end gets its error.
type Job func(ctx context.Context, s *Stream) error

// Serve joins a coordinator as the named host and runs the jobs that it opens.
// Each time the connection is lost, it waits for them to end, joins again and asks
// for the jobs anew. It returns nil once ctx has ended, or else the reason why it
// cannot join.
func Serve(ctx context.Context, t transport.Worker, name string, jobs func() map[string]Job) error {
	for ctx.Err() == nil {
		conn, err := t.Join(ctx, name)
		if err != nil {
			if ctx.Err() != nil {
				break
			}
			return fmt.Errorf("joining as host %s: %w", name, err)
		}
		newMux(ctx, conn, workerEnd).run(jobs(), func() {})
	}
	return nil
}

func run(job Job, kind string, s *Stream) {
	if job == nil {
		s.close(fmt.Appendf(nil, "there is no job of kind %q", kind))
	} else if err := job(s.ctx, s); err != nil {
		s.close([]byte(err.Error()))
	} else {
		s.Close()
	}
}
