package host

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/pack"
)

// A message of the transport is a run of frames, each a kind, the number of a
// stream and a body.
const (
	openFrame  = iota // the body is the kind of job
	dataFrame         // a message
	closeFrame        // an error's text, or nothing
)

// A mux shares a connection among streams.
type mux struct {
	conn transport.Conn
	// ctx ends, with the cause, when the connection is lost.
	ctx  context.Context
	lose context.CancelCauseFunc

	mu      sync.Mutex
	streams map[uint64]*Stream
	last    uint64
	unsent  pack.Writer
	flush   chan struct{}
}

// The streams that a worker opens have odd numbers, and the coordinator's even ones.
const (
	coordinatorEnd = iota
	workerEnd
)

func newMux(ctx context.Context, conn transport.Conn, end uint64) *mux {
	m := &mux{conn: conn, last: end, streams: map[uint64]*Stream{}, flush: make(chan struct{}, 1)}
	m.ctx, m.lose = context.WithCancelCause(ctx)
	return m
}

// run carries frames until the connection is lost, and runs the jobs that the other
// end opens. It calls lost, and then waits for those to end.
func (m *mux) run(jobs map[string]Job, lost func()) {
	context.AfterFunc(m.ctx, func() { _ = m.conn.Close() })
	var running sync.WaitGroup
	running.Go(func() { m.lose(m.write()) })
	m.lose(m.read(func(kind string, s *Stream) {
		running.Go(func() { run(jobs[kind], kind, s) })
	}))
	lost()
	running.Wait()
}

func (m *mux) open(kind string) *Stream {
	s := m.add(0)
	m.post(openFrame, s.id, []byte(kind))
	return s
}

// write sends whatever has gathered while the last message was being sent.
func (m *mux) write() error {
	for {
		select {
		case <-m.ctx.Done():
			return nil
		case <-m.flush:
		}
		m.mu.Lock()
		message := m.unsent.Buf
		m.unsent.Buf = nil
		m.mu.Unlock()
		if len(message) == 0 {
			continue
		}
		if err := m.conn.Send(message); err != nil {
			return err
		}
	}
}

func (m *mux) read(opened func(string, *Stream)) error {
	for {
		message, err := m.conn.Receive()
		if err != nil {
			return err
		}
		for r := pack.NewReader(message); r.More(); {
			frame, id, body := r.Uint(), r.Uint(), r.View()
			if r.Err() != nil {
				return r.Err()
			}
			m.mu.Lock()
			s := m.streams[id]
			m.mu.Unlock()
			switch {
			case frame == openFrame:
				opened(string(body), m.add(id))
			case s == nil: // This end has closed it.
			case frame == dataFrame:
				s.deliver(body)
			case len(body) == 0:
				s.end(io.EOF)
			default:
				s.end(errors.New(string(body)))
			}
		}
	}
}

func (m *mux) post(frame, id uint64, body []byte) {
	if m.ctx.Err() != nil {
		return
	}
	m.mu.Lock()
	m.unsent.Uint(frame)
	m.unsent.Uint(id)
	m.unsent.Bytes(body)
	m.mu.Unlock()
	signal(m.flush)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// add makes a stream with the given number, or with the next one if that is 0.
func (m *mux) add(id uint64) *Stream {
	m.mu.Lock()
	defer m.mu.Unlock()
	if id == 0 {
		m.last += 2
		id = m.last
	}
	s := &Stream{mux: m, id: id, arrived: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancelCause(m.ctx)
	m.streams[id] = s
	return s
}

// Stream carries the messages of one job, in order, both ways. Neither end ever
// waits for the other, so a job must itself bound what it has on its way.
type Stream struct {
	mux    *mux
	id     uint64
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	queue   [][]byte
	arrived chan struct{}
}

// Open starts a job at the other end of the stream's connection. It must be closed.
func (s *Stream) Open(kind string) *Stream { return s.mux.open(kind) }

// Send queues a copy of a message. If the stream has ended it does nothing, and
// Receive says why. It is safe for concurrent use.
func (s *Stream) Send(message []byte) {
	if s.ctx.Err() == nil {
		s.mux.post(dataFrame, s.id, message)
	}
}

// Receive returns the next message, to one goroutine at a time. After the last,
// the error is [io.EOF] if either end closed the stream or the job returned nil,
// has the text of the job's error if it failed, and is otherwise why the
// connection was lost.
func (s *Stream) Receive(ctx context.Context) ([]byte, error) {
	for {
		ended := context.Cause(s.ctx)
		if message, ok := s.take(); ok {
			return message, nil
		}
		if ended != nil {
			return nil, ended
		}
		select {
		case <-s.arrived:
		case <-s.ctx.Done():
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (s *Stream) take() (message []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return nil, false
	}
	message, s.queue[0], s.queue = s.queue[0], nil, s.queue[1:]
	return message, true
}

func (s *Stream) deliver(message []byte) {
	s.mu.Lock()
	s.queue = append(s.queue, message)
	s.mu.Unlock()
	signal(s.arrived)
}

// Close ends the stream after what was sent. On the worker, the job's context ends.
func (s *Stream) Close() { s.close(nil) }

func (s *Stream) close(why []byte) {
	if s.ctx.Err() == nil {
		s.mux.post(closeFrame, s.id, why)
	}
	s.end(io.EOF)
}

func (s *Stream) end(cause error) {
	s.cancel(cause)
	s.mux.mu.Lock()
	defer s.mux.mu.Unlock()
	delete(s.mux.streams, s.id)
}
