package partner

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/wire/partner/direct"
)

const (
	maxIdlePerHost = 512
	// idleTimeout is just under the five seconds after which Apache httpd and
	// Node.js close a connection. If we close first, no request can cross the
	// partner's close on the wire.
	idleTimeout = 4 * time.Second
)

// newTransport returns a transport whose connections count what they write. It
// speaks only HTTP/1, where a connection carries one request at a time.
func newTransport(secure *tls.Config) *http.Transport {
	var dialer net.Dialer
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &countingConn{Conn: conn}, nil
		},
		TLSClientConfig:        secure,
		TLSHandshakeTimeout:    30 * time.Second,
		MaxIdleConns:           8 * maxIdlePerHost,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: 1 << 20,
		DisableCompression:     true,
	}
}

// countingConn counts the bytes that the kernel has taken.
type countingConn struct {
	net.Conn
	written atomic.Int64
}

func (c *countingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n))
	return n, err
}

// SyscallConn lets the transport look at an idle connection.
func (c *countingConn) SyscallConn() (syscall.RawConn, error) {
	return c.Conn.(syscall.Conn).SyscallConn()
}

// Send sends a request at most once, and follows no redirect. It takes h over,
// and adds the client's headers. An error may be [ErrNotSent] or
// [ErrStaleConnection].
//
// With GetBody, net/http would replay a POST that has an Idempotency-Key even
// after writing it. Without, it no longer replaces an idle connection that turns
// out to be closed before anything is written, nor says that this is what
// happened. So Send finds that out for itself. Each such try uses up one idle
// connection.
func (c *Client) Send(ctx context.Context, method string, target *url.URL, h http.Header, body []byte) (*http.Response, error) {
	if c.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSent, c.err)
	}
	if c.anonymous != nil && !c.trusts(target) {
		return c.anonymous.Send(ctx, method, target, h, body)
	}
	trace.From(ctx).SetHeader(h)
	c.complete(h, target)
	for {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%w: %w", ErrNotSent, context.Cause(ctx))
		}
		a := new(attempt)
		response, err := a.roundTrip(c.transport, newRequest(ctx, method, target, h, body))
		if err == nil {
			if c.cookies != nil {
				c.cookies.SetCookies(target, response.Cookies())
			}
			return response, nil
		}
		switch sent, stale := a.outcome(err, c.counts); {
		case !sent && stale:
			continue
		case !sent:
			return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
		case stale && ctx.Err() == nil:
			return nil, fmt.Errorf("%w: %w", ErrStaleConnection, err)
		default:
			return nil, err
		}
	}
}

func newRequest(ctx context.Context, method string, target *url.URL, h http.Header, body []byte) *http.Request {
	r := (&http.Request{
		Method: method, URL: target, Host: h.Get("Host"), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: h,
		// net/http writes headers and body in one packet only for this very type.
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
	}).WithContext(ctx)
	if len(body) == 0 {
		r.Body = nil
	}
	if user := target.User; user != nil {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
	}
	return r
}

// attempt watches one round trip, to tell how far it got.
type attempt struct {
	trace    httptrace.ClientTrace
	answered atomic.Bool

	mu        sync.Mutex // A given transport may call the hooks on any goroutine.
	connected bool
	reused    bool
	conn      *countingConn
	before    int64
}

func (a *attempt) roundTrip(t http.RoundTripper, r *http.Request) (*http.Response, error) {
	a.trace.GotConn = a.gotConn
	a.trace.GotFirstResponseByte = func() { a.answered.Store(true) }
	if own, ok := t.(*direct.Transport); ok && httptrace.ContextClientTrace(r.Context()) == nil {
		return own.Trace(r, &a.trace)
	}
	return t.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), &a.trace)))
}

func (a *attempt) gotConn(info httptrace.GotConnInfo) {
	conn := info.Conn
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.connected, a.reused = true, info.Reused
	if a.conn, _ = conn.(*countingConn); a.conn != nil {
		a.before = a.conn.written.Load()
	}
}

// outcome reports whether any of a failed request may have left, and whether
// it was given a kept-alive connection that never answered. The count is final,
// since both transports wait for their writer before they return an error.
func (a *attempt) outcome(err error, ownTransport bool) (sent, stale bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.connected {
		// Another transport may never call the hooks.
		op, ok := errors.AsType[*net.OpError](err)
		return !ownTransport && (!ok || op.Op != "dial"), false
	}
	return a.conn == nil || a.conn.written.Load() != a.before, a.reused && !a.answered.Load()
}
