package bus

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/transport"
)

// A frame is a kind, its number, the bytes that its sender has received, and a body.
const (
	partFrame = iota // a piece of a message
	lastFrame        // its last piece
	beatFrame
	closeFrame

	frameHeader = 1 + 8 + 8
)

const (
	maxPiece = 256 << 10
	// window bounds the bytes on their way, as NATS drops a reader that falls behind.
	window = 4 << 20
)

// A conn is a [transport.Conn] between two subjects.
type conn struct {
	nats *nats.Conn
	sub  *nats.Subscription
	peer string
	ctx  context.Context
	lose context.CancelCauseFunc

	sending sync.Mutex // keeps frames in the order of their numbers
	number  uint64

	sent            uint64 // by Send alone
	taken, received atomic.Uint64
	// progress is signalled when the peer has taken more, and owed when it is to hear
	// that this end has.
	progress, owed chan struct{}
	messages       chan []byte
}

// listen returns the near end of a connection, which is silent until it is started.
func (b *Bus) listen() (*conn, error) {
	sub, err := b.conn.SubscribeSync(b.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	c := &conn{nats: b.conn, sub: sub, progress: make(chan struct{}, 1), owed: make(chan struct{}, 1), messages: make(chan []byte)}
	c.ctx, c.lose = context.WithCancelCause(context.Background())
	return c, nil
}

func (c *conn) start(peer string) {
	c.peer = peer
	go func() { c.fail(c.read()) }()
	go func() { c.fail(c.beat()) }()
}

func (c *conn) fail(why error) {
	c.lose(fmt.Errorf("%w: %w", transport.ErrLost, why))
}

// publish names a subject for replies, so that the server says at once if no one
// listens at the other end any more.
func (c *conn) publish(kind byte, body []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	frame := append(make([]byte, 0, frameHeader+len(body)), kind)
	frame = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(frame, c.number), c.received.Load())
	c.number++
	return c.nats.PublishRequest(c.peer, c.sub.Subject, append(frame, body...))
}

// beat also shows the peer that the last frame before it was lost, if it was.
func (c *conn) beat() error {
	tick := time.NewTicker(config.HostBeat)
	defer tick.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return nil
		case <-tick.C:
		case <-c.owed:
		}
		if err := c.publish(beatFrame, nil); err != nil {
			return err
		}
	}
}

func (c *conn) read() error {
	var message []byte
	for number, told := uint64(0), uint64(0); ; number++ {
		frame, err := c.nextFrame(number)
		if err != nil {
			return err
		}
		c.taken.Store(binary.BigEndian.Uint64(frame[9:]))
		signal(c.progress)
		if received := c.received.Add(uint64(len(frame) - frameHeader)); received-told >= window/4 {
			told = received
			signal(c.owed)
		}
		if len(message) == 0 {
			message = frame[frameHeader:]
		} else {
			message = append(message, frame[frameHeader:]...)
		}
		if frame[0] == lastFrame {
			select {
			case c.messages <- message:
				message = nil
			case <-c.ctx.Done():
				return nil
			}
		}
	}
}

func (c *conn) nextFrame(number uint64) ([]byte, error) {
	m, err := c.sub.NextMsg(config.HostSilence)
	switch {
	case errors.Is(err, nats.ErrTimeout):
		return nil, fmt.Errorf("the other end was silent for %v", config.HostSilence)
	case errors.Is(err, nats.ErrNoResponders):
		return nil, errors.New("the other end is gone")
	case err != nil:
		return nil, err
	case len(m.Data) < frameHeader || binary.BigEndian.Uint64(m.Data[1:]) != number:
		return nil, errors.New("a message went missing")
	case m.Data[0] == closeFrame:
		return nil, errors.New("the other end has left")
	}
	return m.Data, nil
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *conn) Send(message []byte) error {
	size := min(maxPiece, int(c.nats.MaxPayload())-frameHeader)
	for kind := byte(partFrame); kind != lastFrame && c.ctx.Err() == nil; {
		if c.sent-c.taken.Load() >= window {
			select {
			case <-c.progress:
			case <-c.ctx.Done():
			}
			continue
		}
		n := min(size, len(message))
		if n == len(message) {
			kind = lastFrame
		}
		if err := c.publish(kind, message[:n]); err != nil {
			c.fail(err)
		}
		message, c.sent = message[n:], c.sent+uint64(n)
	}
	return context.Cause(c.ctx)
}

func (c *conn) Receive() ([]byte, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ctx.Done():
		return nil, context.Cause(c.ctx)
	}
}

func (c *conn) Close() error {
	if c.lose(transport.ErrLost); c.peer != "" {
		_ = c.publish(closeFrame, nil) // Otherwise the silence will tell.
	}
	_ = c.sub.Unsubscribe() // It may be closed already.
	return nil
}
