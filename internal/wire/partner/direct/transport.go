// Package direct is a fast path beside [http.Transport].
//
// That one gives each connection a goroutine that reads and one that writes, so a
// call passes between goroutines four times, which costs more than all the rest of
// it, and an idle connection holds two stacks and two buffers. Here the caller's
// goroutine writes the request and reads the reply, and an idle connection holds
// nothing. Replies are still parsed by net/http.
//
// It speaks HTTP/1.1, never sends a request twice, and leaves to the plain
// transport whatever goes through a proxy or is not valid.
package direct

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Transport is an [http.RoundTripper]. Of a client trace it calls GotConn and
// GotFirstResponseByte.
type Transport struct {
	plain *http.Transport

	mu     sync.Mutex
	idle   map[origin][]*conn // the latest last
	reaper *time.Timer        // nil unless it is set
}

type origin struct{ scheme, host string }

// New returns a transport with the dialer, proxy, TLS settings, header limit and
// idle timeout of a plain one, which must set the first and the limit.
func New(plain *http.Transport) *Transport {
	return &Transport{plain: plain, idle: map[origin][]*conn{}}
}

// Plain returns the transport that t was made from.
func (t *Transport) Plain() *http.Transport { return t.plain }

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	return t.send(r, httptrace.ContextClientTrace(r.Context()), t.plain.RoundTrip)
}

// Trace is RoundTrip with a trace that is not in the request's context, which can
// then be one that is cheap to watch.
func (t *Transport) Trace(r *http.Request, trace *httptrace.ClientTrace) (*http.Response, error) {
	return t.send(r, trace, func(r *http.Request) (*http.Response, error) {
		return t.plain.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	})
}

func (t *Transport) send(r *http.Request, trace *httptrace.ClientTrace, plain func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	if !canPeek || !isValid(r.Header) {
		return plain(r)
	}
	at := origin{r.URL.Scheme, r.URL.Host}
	c, reused := t.take(at), true
	if c == nil {
		if !t.reaches(r) {
			return plain(r)
		}
		var err error
		if c, err = t.dial(r.Context(), r.URL); err != nil {
			return nil, err
		}
		c.transport, c.origin, reused = t, at, false
	}
	if trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{Conn: c.Conn, Reused: reused})
	}
	return c.exchange(r, trace)
}

func isValid(h http.Header) bool {
	for name, values := range h {
		for _, v := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(v) {
				return false
			}
		}
	}
	return true
}

// reaches reports whether a request goes straight to a host whose name is in ASCII.
func (t *Transport) reaches(r *http.Request) bool {
	if t.plain.Proxy != nil {
		if proxy, err := t.plain.Proxy(r); proxy != nil || err != nil {
			return false
		}
	}
	return usualPort(r.URL) != "" && httpguts.ValidHostHeader(r.URL.Host)
}

func usualPort(u *url.URL) string { return map[string]string{"http": "80", "https": "443"}[u.Scheme] }

func (t *Transport) dial(ctx context.Context, u *url.URL) (*conn, error) {
	raw, err := t.plain.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usualPort(u))))
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, readable: peeker(raw), abort: func() { raw.Close() }}
	if u.Scheme == "http" {
		return c, nil
	}
	settings := cmp.Or(t.plain.TLSClientConfig.Clone(), new(tls.Config))
	settings.ServerName, settings.NextProtos = cmp.Or(settings.ServerName, u.Hostname()), nil
	if limit := t.plain.TLSHandshakeTimeout; limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	secure := tls.Client(raw, settings)
	if err := secure.HandshakeContext(ctx); err != nil {
		raw.Close()
		return nil, err
	}
	c.Conn = secure
	return c, nil
}

// justUsed is an idle time after which no partner that keeps connections closes one.
const justUsed = time.Millisecond

// take returns an idle connection on which nothing has come, not even its end, or nil.
func (t *Transport) take(at origin) *conn {
	for {
		t.mu.Lock()
		idle := t.idle[at]
		if len(idle) == 0 {
			t.mu.Unlock()
			return nil
		}
		c := idle[len(idle)-1]
		t.idle[at] = slices.Delete(idle, len(idle)-1, len(idle))
		t.mu.Unlock()
		if c.exchanges > 1 && time.Since(c.idleSince) < justUsed || !c.readable() {
			return c
		}
		c.Close()
	}
}

// keep makes a connection idle. There are never more than were in use at one time.
func (t *Transport) keep(c *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.idleSince, c.exchanges = time.Now(), c.exchanges+1
	t.idle[c.origin] = append(t.idle[c.origin], c)
	if t.reaper == nil && t.plain.IdleConnTimeout > 0 {
		t.reaper = time.AfterFunc(t.plain.IdleConnTimeout/reaps, t.reap)
	}
}

// reaps is how often, in one idle timeout, the idle connections are looked at.
const reaps = 8

// reap closes the connections that would outlast the timeout by its next look.
func (t *Transport) reap() {
	timeout := t.plain.IdleConnTimeout
	t.closeIdle(time.Now().Add(timeout/reaps - timeout))
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.idle) == 0 {
		t.reaper = nil
	} else {
		t.reaper.Reset(timeout / reaps)
	}
}

// CloseIdleConnections closes those of the plain transport too.
func (t *Transport) CloseIdleConnections() {
	t.closeIdle(time.Now())
	t.plain.CloseIdleConnections()
}

func (t *Transport) closeIdle(since time.Time) {
	var old []*conn
	t.mu.Lock()
	for at, idle := range t.idle {
		n := slices.IndexFunc(idle, func(c *conn) bool { return c.idleSince.After(since) })
		if n < 0 {
			old = append(old, idle...)
			delete(t.idle, at)
		} else {
			old = append(old, idle[:n]...)
			t.idle[at] = slices.Delete(idle, 0, n)
		}
	}
	t.mu.Unlock()
	for _, c := range old {
		c.Close()
	}
}
