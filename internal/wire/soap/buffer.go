package soap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Limits bound a message that comes in. A zero field takes its default.
type Limits struct {
	// MaxSize is in bytes; the default is 32 MiB.
	MaxSize int
	// MaxDepth is the nesting of elements, envelope included; the default is 256.
	MaxDepth int
}

func (l Limits) orDefaults() Limits {
	return Limits{MaxSize: cmp.Or(l.MaxSize, tree.DefaultMaxSize), MaxDepth: cmp.Or(l.MaxDepth, tree.DefaultMaxDepth)}
}

// parsing returns the options by which a message is held to the limits.
func (l Limits) parsing() tree.Options {
	return tree.Options{MaxSize: l.MaxSize, MaxDepth: l.MaxDepth, DepthSetting: "limits.message_depth"}
}

// lazily is parsing, but leaves all from partDepth down unbuilt.
func (l Limits) lazily(charset string, partDepth int) tree.Options {
	o := l.parsing()
	o.Charset, o.LazyDepth = charset, partDepth
	return o
}

// ReadBody reads an HTTP body of a stated length, which is negative if unknown.
func (l Limits) ReadBody(body io.Reader, length int64) ([]byte, error) {
	b := buffer{data: make([]byte, 0, 1<<10)}
	err := b.read(body, length, l.orDefaults().MaxSize)
	return b.data, err
}

// sizeError is a message past the limit, which is its value.
type sizeError int

func (e sizeError) Error() string {
	return fmt.Sprintf("the message is larger than the limit of %d bytes (limits.message_size)", int(e))
}

// IsTooLarge reports whether an error is about a message past the size limit.
func IsTooLarge(err error) bool {
	_, ok := errors.AsType[sizeError](err)
	return ok
}

// buffers lends the memory that messages are read into and written in.
type buffers struct{ pool sync.Pool }

type buffer struct{ data []byte }

// maxPooled keeps one huge message from holding its memory for good.
const maxPooled = 1 << 20

func (p *buffers) get() *buffer {
	if b, ok := p.pool.Get().(*buffer); ok {
		return b
	}
	return &buffer{data: make([]byte, 0, 4<<10)}
}

func (p *buffers) put(b *buffer) {
	if cap(b.data) <= maxPooled {
		b.data = b.data[:0]
		p.pool.Put(b)
	}
}

// detach gives a buffer back, and returns its content to keep.
func (p *buffers) detach(b *buffer) []byte {
	if cap(b.data) > maxPooled {
		return b.data
	}
	defer p.put(b)
	return bytes.Clone(b.data)
}

// read fills b with an HTTP body. The length that the peer states, which is
// negative if unknown, claims no memory before its bytes have come.
func (b *buffer) read(body io.Reader, length int64, limit int) error {
	if length > int64(limit) {
		return sizeError(limit)
	}
	b.data = b.data[:0]
	for {
		if len(b.data) == cap(b.data) {
			b.data = slices.Grow(b.data, min(len(b.data), limit+1-len(b.data)))
		}
		n, err := body.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch {
		case len(b.data) > limit:
			return sizeError(limit)
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
	}
}
