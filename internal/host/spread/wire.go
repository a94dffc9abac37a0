package spread

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The kinds of job.
const (
	engineJob  = "engine"
	shipJob    = "ship"
	callJob    = "call"
	taskJob    = "task"
	processJob = "process"
)

// A handle names a process of the coordinator. The revision counts changes in what
// the coordinator serves, which decide where the calls of the process go.
type handle struct{ number, revision uint64 }

func (h handle) write(w *pack.Writer) {
	w.Uint(h.number)
	w.Uint(h.revision)
}

func readHandle(r *pack.Reader) handle { return handle{r.Uint(), r.Uint()} }

// next waits for a message.
func next(ctx context.Context, s *host.Stream) (*pack.Reader, error) {
	message, err := s.Receive(ctx)
	return pack.NewReader(message), err
}

func writeStrings(w *pack.Writer, list []string) {
	w.Uint(uint64(len(list)))
	for _, s := range list {
		w.String(s)
	}
}

func readStrings(r *pack.Reader) []string {
	list := make([]string, r.Len())
	for i := range list {
		list[i] = r.String()
	}
	return list
}

func writeOrder(w *pack.Writer, o vm.Order) {
	w.Uint(o.ID)
	w.Bool(o.Terminate)
	w.Bool(o.Suspend)
}

func readOrder(r *pack.Reader) vm.Order {
	return vm.Order{ID: r.Uint(), Terminate: r.Bool(), Suspend: r.Bool()}
}

// relay has the other end of a new call job make a call. It closes the stream.
func relay(ctx context.Context, s *host.Stream, h handle, call vm.Call, id string) (*value.Message, error) {
	defer s.Close()
	var w pack.Writer
	h.write(&w)
	w.String(id)
	w.String(string(trace.From(ctx)))
	w.Bytes(call.Encode())
	s.Send(w.Buf)
	r, err := next(ctx, s)
	switch {
	case isLoss(err):
		return nil, fmt.Errorf("%w: %w", engine.ErrHostLost, err)
	case err != nil:
		return nil, err
	}
	return readOutcome(&tree.Decoder{Reader: r})
}

func isLoss(err error) bool {
	return errors.Is(err, transport.ErrLost) || errors.Is(err, transport.ErrClosed)
}

// serveCall is the other end of relay.
func serveCall(ctx context.Context, s *host.Stream, e *engine.Engine, find func(handle) (*engine.Process, error)) error {
	r, err := next(ctx, s)
	if err != nil {
		return err
	}
	h, id, cause, data := readHandle(r), r.String(), trace.Context(r.String()), r.Bytes()
	if r.Err() != nil {
		return r.Err()
	}
	p, err := find(h)
	if err != nil {
		s.Send(outcome(nil, fmt.Errorf("%w: %w", engine.ErrNotSent, err)))
		return nil
	}
	call, err := p.Program.DecodeCall(data)
	if err != nil {
		return err
	}
	reply, err := e.Relay(trace.With(ctx, cause), p, call, id)
	// A call that fails because this end is stopping must count as lost with it.
	if ctx.Err() == nil {
		s.Send(outcome(reply, err))
	}
	return nil
}

// A failure is a binding's error on another machine, with what the engine asks of it.
type failure struct {
	text            string
	notSent, unread bool
}

func (f *failure) Error() string { return f.text }

func (f *failure) Is(target error) bool {
	return f.notSent && target == engine.ErrNotSent || f.unread && target == engine.ErrUnread
}

// What came of a call.
const (
	accepted = iota
	replied
	faulted
	failed
)

func outcome(reply *value.Message, err error) []byte {
	var e tree.Encoder
	switch f, isFault := errors.AsType[*value.Fault](err); {
	case isFault:
		e.Uint(faulted)
		f.Encode(&e)
	case err != nil:
		e.Uint(failed)
		e.String(err.Error())
		e.Bool(errors.Is(err, engine.ErrNotSent))
		e.Bool(errors.Is(err, engine.ErrUnread))
	case reply != nil:
		e.Uint(replied)
		value.Of(reply).Encode(&e)
	default:
		e.Uint(accepted)
	}
	return e.Buf
}

func readOutcome(d *tree.Decoder) (reply *value.Message, err error) {
	switch d.Uint() {
	case replied:
		reply = value.Decode(d).Message()
	case faulted:
		if f := value.DecodeFault(d); f != nil {
			err = f
		}
	case failed:
		err = &failure{d.String(), d.Bool(), d.Bool()}
	}
	if d.Err() != nil {
		return nil, fmt.Errorf("a host's answer: %w", d.Err())
	}
	return reply, err
}
