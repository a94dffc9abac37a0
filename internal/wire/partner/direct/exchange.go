package direct

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"
)

// smallBody is the size up to which a request fits in the kernel's buffer, and so
// can be written before the reply is listened for. A larger one may be refused,
// or answered, while it is still being written.
const smallBody = 16 << 10

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

type conn struct {
	net.Conn
	transport *Transport
	origin    origin
	// readable reports, without waiting, whether anything has come.
	readable func() bool
	// abort closes it.
	abort     func()
	idleSince time.Time
	exchanges int
}

// An exchange is one request and its reply. It is also the reply's body.
type exchange struct {
	conn *conn // nil once it is over
	ctx  context.Context
	// unwatch reports false if the context has ended, and closed the connection.
	unwatch func() bool
	// written is nil unless the request is written aside.
	written chan error

	limit  io.LimitedReader
	reader *bufio.Reader
	body   io.Reader // nil until the header is read
	last   bool      // the connection is not to be used again
	err    error     // what Read returns once it is over
}

var errLongHeader = errors.New("the header of the reply is too long")

func (c *conn) exchange(r *http.Request, trace *httptrace.ClientTrace) (*http.Response, error) {
	x := &exchange{conn: c, ctx: r.Context(), reader: readers.Get().(*bufio.Reader)}
	x.unwatch = afterEnd(x.ctx, c.abort)
	x.limit = io.LimitedReader{R: c.Conn, N: c.transport.plain.MaxResponseHeaderBytes}
	x.reader.Reset(&x.limit)
	if !isSmall(r) {
		x.written = make(chan error, 1)
		go func() { x.written <- r.Write(c.Conn) }()
	} else if err := writeSmall(c.Conn, r); err != nil {
		return nil, x.end(err)
	}
	response, err := x.readHeader(r, trace)
	if err != nil {
		if x.limit.N <= 0 {
			err = errLongHeader
		}
		return nil, x.end(err)
	}
	x.limit.N, x.last = math.MaxInt64, response.Close || r.Close || response.StatusCode == http.StatusSwitchingProtocols
	if x.body = response.Body; x.body == http.NoBody {
		_ = x.end(io.EOF) // That is no error.
	} else {
		response.Body = x
	}
	return response, nil
}

// afterEnd is [context.AfterFunc], which asks a context for its own method only when
// it has already made it allocate a channel.
func afterEnd(ctx context.Context, f func()) (stop func() bool) {
	if own, ok := ctx.(interface{ AfterFunc(func()) func() bool }); ok {
		return own.AfterFunc(f)
	}
	return context.AfterFunc(ctx, f)
}

// readHeader passes over interim replies, such as 100 Continue.
func (x *exchange) readHeader(r *http.Request, trace *httptrace.ClientTrace) (*http.Response, error) {
	if _, err := x.reader.Peek(1); err != nil {
		return nil, err
	}
	if trace != nil && trace.GotFirstResponseByte != nil {
		trace.GotFirstResponseByte()
	}
	for {
		response, err := http.ReadResponse(x.reader, r)
		if err != nil || response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols {
			return response, err
		}
	}
}

func (x *exchange) Read(p []byte) (n int, err error) {
	if x.conn == nil {
		return 0, x.err
	}
	if n, err = x.body.Read(p); err != nil {
		err = x.end(err)
	}
	return n, err
}

// Close drops the connection, unless the body was read to its end.
func (x *exchange) Close() error {
	if x.conn != nil {
		_ = x.end(http.ErrBodyReadAfterClose) // It is for later reads.
	}
	return nil
}

// end returns once nothing more is written, and with the error to report. The
// connection is kept only if the body has ended, and nothing is left over on it.
func (x *exchange) end(err error) error {
	c := x.conn
	clean := x.body != nil && errors.Is(err, io.EOF)
	if x.err = err; !clean {
		x.err = cmp.Or(context.Cause(x.ctx), err)
	}
	keep := x.unwatch() && clean && !x.last && x.reader.Buffered() == 0
	if x.written != nil {
		keep = x.stopWriting() == nil && keep
	}
	if keep {
		c.transport.keep(c)
	} else {
		c.Close()
	}
	x.reader.Reset(nil)
	readers.Put(x.reader)
	x.conn = nil
	return x.err
}

// stopWriting cuts short a request that is still being written.
func (x *exchange) stopWriting() error {
	errStop := x.conn.SetWriteDeadline(time.Unix(1, 0))
	return cmp.Or(<-x.written, errStop, x.conn.SetWriteDeadline(time.Time{}))
}
