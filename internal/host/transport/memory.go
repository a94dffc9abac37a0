package transport

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
)

// Memory is both ends of a transport within one process. Make it with [NewMemory].
type Memory struct {
	joins     chan join
	artifacts sync.Map // Digest to []byte
}

type join struct {
	host string
	conn Conn
}

// NewMemory returns a transport for one coordinator and any number of workers.
func NewMemory() *Memory { return &Memory{joins: make(chan join)} }

// Accept implements [Coordinator].
func (m *Memory) Accept(ctx context.Context) (string, Conn, error) {
	select {
	case j := <-m.joins:
		return j.host, j.conn, nil
	case <-ctx.Done():
		return "", nil, ctx.Err()
	}
}

// Offer implements [Coordinator].
func (m *Memory) Offer(_ context.Context, artifact []byte) error {
	m.artifacts.Store(Digest(sha256.Sum256(artifact)), artifact)
	return nil
}

// Join implements [Worker].
func (m *Memory) Join(ctx context.Context, host string) (Conn, error) {
	up, down, lost := make(chan []byte), make(chan []byte), make(chan struct{})
	lose := sync.OnceFunc(func() { close(lost) })
	select {
	case m.joins <- join{host, &pipe{in: up, out: down, lost: lost, lose: lose}}:
		return &pipe{in: down, out: up, lost: lost, lose: lose}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Fetch implements [Worker].
func (m *Memory) Fetch(_ context.Context, d Digest) ([]byte, error) {
	artifact, ok := m.artifacts.Load(d)
	if !ok {
		return nil, fmt.Errorf("artifact %s was not offered", d)
	}
	return artifact.([]byte), nil
}

type pipe struct {
	in, out chan []byte
	lost    chan struct{}
	lose    func()
}

func (p *pipe) Send(message []byte) error {
	select {
	case p.out <- message:
		return nil
	case <-p.lost:
		return ErrLost
	}
}

func (p *pipe) Receive() ([]byte, error) {
	select {
	case message := <-p.in:
		return message, nil
	case <-p.lost:
		return nil, ErrLost
	}
}

func (p *pipe) Close() error {
	p.lose()
	return nil
}
