package spread

import (
	"context"
	"fmt"
	"sync"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/pack"
)

// Task is a run of a registered function on a worker.
type Task struct {
	// Stream leads to whoever started the task.
	*host.Stream
	Host    string
	Request []byte
	// App is the worker's. It has the coordinator's settings, runs in memory, and
	// also runs what the coordinator ships.
	App *app.App
	// Definitions are compiled, and not deployed.
	Definitions []*deploy.Definition
}

// TaskFunc does a task. Its context ends when the coordinator closes the stream or is lost.
type TaskFunc func(context.Context, *Task) error

// tasks is filled by init functions, so it is the same in a coordinator and its workers.
var tasks sync.Map

// Register names a kind of task. It is meant for an init function, and panics if
// the name is taken.
func Register(name string, run TaskFunc) {
	if _, taken := tasks.LoadOrStore(name, run); taken {
		panic(fmt.Sprintf("spread: the task %q is registered twice", name))
	}
}

// Start starts a registered task on a host. The stream must be closed. After the
// task's last message its Receive gives [io.EOF], the task's error or, within
// seconds of the host's loss, transport.ErrLost.
func (c *Coordinator) Start(ctx context.Context, name, task string, definitions []*deploy.Definition, request []byte) (*host.Stream, error) {
	var w pack.Writer
	w.String(task)
	w.Bytes(request)
	w.Uint(uint64(len(definitions)))
	for _, d := range definitions {
		if err := c.offer(ctx, &w, d.Archive); err != nil {
			return nil, err
		}
	}
	s, done := c.start(name, taskJob)
	if s == nil {
		return nil, fmt.Errorf("host %s: %w", name, engine.ErrHostLost)
	}
	done() // A task is no branch.
	s.Send(w.Buf)
	return s, nil
}

// runTask is the task job.
func (at *site) runTask(ctx context.Context, s *host.Stream) error {
	r, err := next(ctx, s)
	if err != nil {
		return err
	}
	name, t := r.String(), &Task{Stream: s, Host: at.options.Host, Request: r.Bytes(), App: at.app}
	for range r.Len() {
		d, err := at.fetch(r.Bytes())
		if err != nil {
			return err
		}
		t.Definitions = append(t.Definitions, d)
	}
	run, ok := tasks.Load(name)
	if !ok {
		return fmt.Errorf("the worker has no task %q", name)
	}
	return run.(TaskFunc)(ctx, t)
}
