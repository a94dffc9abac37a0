// Package transport is what carries work between a coordinator and the workers
// on its hosts: membership, ordered messages and artifacts.
//
// A [Conn] is one incarnation of a worker. It delivers each message once and in
// order until it is lost, and is then lost for good, at both ends. A worker that
// returns joins again and gets a new Conn, so nothing that an old incarnation
// says can be taken for the new one's. A transport must notice a silent peer by
// itself, within a few seconds, and must end a Conn rather than skip a message.
package transport

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/host/artifact"
)

// Errors of every transport. They may be wrapped.
var (
	// ErrLost says that the other end is gone, or that this end was closed.
	ErrLost = errors.New("the connection is lost")
	// ErrClosed says that the transport was closed, so trying again is no use.
	ErrClosed = errors.New("the transport is closed")
)

// Digest names an artifact: it is the SHA-256 of its content.
type Digest = artifact.Digest

// Conn joins the coordinator and one incarnation of a worker. One goroutine may
// send while another receives, and any may close.
type Conn interface {
	// Send takes a message of any size, which the caller then leaves alone. It
	// may wait for the other end to catch up.
	Send(message []byte) error
	// Receive waits for the next message, which is the caller's to keep.
	Receive() ([]byte, error)
	// Close ends the incarnation. Send and Receive then fail with ErrLost at
	// both ends, and messages that are on their way may be dropped.
	Close() error
}

// Coordinator is the coordinator's end. It is safe for concurrent use.
type Coordinator interface {
	// Accept waits for a worker to join, and returns the name of its host. Any
	// error is final.
	Accept(ctx context.Context) (host string, c Conn, err error)
	// Offer lets workers fetch an artifact by its [Digest]. Offering the same one
	// again sends nothing.
	Offer(ctx context.Context, artifact []byte) error
}

// Worker is a worker's end. It is safe for concurrent use.
type Worker interface {
	// Join waits until the coordinator has accepted a new incarnation of the host,
	// trying again for as long as that may help. Any error is final.
	Join(ctx context.Context, host string) (Conn, error)
	// Fetch returns an artifact that was offered, checked against its digest.
	Fetch(ctx context.Context, d Digest) ([]byte, error)
}
