package load

import (
	"bytes"
	"context"
	"encoding/gob"
	"sync"

	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/workbench"
)

// A command goes from the coordinator to a host: the order, the word to begin, the
// word to stop, or the answer to one of its workbench calls.
type command struct {
	Order       *order
	Begin, Stop bool
	Call        uint64
	Response    workbench.Response
	Failure     string
}

// A report goes the other way: that the host is ready, a sample, a workbench call,
// or with no request that a call is withdrawn.
type report struct {
	Sample  *sample
	Call    uint64
	Request *workbench.Request
}

// A line carries values over a stream. Both ends are of one build.
type line[Out, In command | report] struct {
	stream  *host.Stream
	decoder *gob.Decoder

	mu      sync.Mutex
	unsent  bytes.Buffer
	encoder *gob.Encoder
}

func newLine[Out, In command | report](ctx context.Context, s *host.Stream) *line[Out, In] {
	l := &line[Out, In]{stream: s, decoder: gob.NewDecoder(&streamReader{ctx: ctx, stream: s})}
	l.encoder = gob.NewEncoder(&l.unsent)
	return l
}

// send does not wait, and is safe for concurrent use.
func (l *line[Out, In]) send(v Out) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.encoder.Encode(v); err != nil {
		panic(err) // The types are ours, and a buffer takes any write.
	}
	l.stream.Send(bytes.Clone(l.unsent.Bytes()))
	l.unsent.Reset()
}

func (l *line[Out, In]) receive() (v In, err error) {
	err = l.decoder.Decode(&v)
	return v, err
}

type streamReader struct {
	ctx    context.Context
	stream *host.Stream
	unread []byte
}

func (r *streamReader) Read(p []byte) (n int, err error) {
	if len(r.unread) == 0 {
		r.unread, err = r.stream.Receive(r.ctx)
	}
	n = copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, err
}
