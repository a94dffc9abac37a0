package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/transport"
)

func joinSubject(engine string) string { return "tutti.engine." + engine + ".join" }

// A greeting names one end of a connection.
type greeting struct{ Host, Subject string }

// Coordinator is the [transport.Coordinator] of one engine.
type Coordinator struct {
	*Bus
	joined chan joined
	closed chan struct{}
	stop   func()
}

type joined struct {
	host string
	conn *conn
}

// Coordinate lets the workers of an engine join, until it is closed.
func (b *Bus) Coordinate(engine string) (c *Coordinator, err error) {
	c = &Coordinator{Bus: b, joined: make(chan joined), closed: make(chan struct{})}
	c.stop, err = Answer(b, joinSubject(engine), c.greet)
	return c, err
}

func (c *Coordinator) greet(worker greeting) (greeting, error) {
	if err := config.CheckHostName(worker.Host); err != nil {
		return greeting{}, err
	}
	near, err := c.listen()
	if err != nil {
		return greeting{}, err
	}
	near.start(worker.Subject)
	select {
	case c.joined <- joined{worker.Host, near}:
		return greeting{Subject: near.sub.Subject}, nil
	case <-c.closed:
		return greeting{}, errors.Join(transport.ErrClosed, near.Close())
	}
}

// Accept implements [transport.Coordinator].
func (c *Coordinator) Accept(ctx context.Context) (string, transport.Conn, error) {
	select {
	case j := <-c.joined:
		return j.host, j.conn, nil
	case <-c.closed:
		return "", nil, transport.ErrClosed
	case <-ctx.Done():
		return "", nil, ctx.Err()
	}
}

// Close admits no more workers. It leaves the bus open.
func (c *Coordinator) Close() {
	c.stop()
	close(c.closed)
}

// Worker is the [transport.Worker] of one engine on a host.
type Worker struct {
	*Bus
	Engine string
	Cache  *artifact.Cache
}

// Join implements [transport.Worker].
func (w Worker) Join(ctx context.Context, host string) (transport.Conn, error) {
	for {
		switch c, err := w.greet(ctx, host); {
		case err == nil:
			return c, nil
		case errors.Is(err, ErrToken), w.conn.IsClosed(), !pause(ctx):
			return nil, err
		}
	}
}

func (w Worker) greet(ctx context.Context, host string) (*conn, error) {
	near, err := w.listen()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, config.HostSilence/2)
	defer cancel()
	far, err := Ask[greeting](ctx, w.Bus, joinSubject(w.Engine), greeting{host, near.sub.Subject})
	if err != nil {
		return nil, errors.Join(err, near.Close())
	}
	near.start(far.Subject)
	return near, nil
}

// Fetch implements [transport.Worker]. It takes from the object store only what the
// cache lacks.
func (w Worker) Fetch(ctx context.Context, d transport.Digest) ([]byte, error) {
	if data, err := w.Cache.Read(d); err == nil {
		return data, nil
	}
	if err := w.Download(ctx, d, w.Cache); err != nil {
		return nil, err
	}
	data, err := w.Cache.Read(d)
	if err != nil {
		return nil, fmt.Errorf("reading the cache: %w", err)
	}
	return data, nil
}
