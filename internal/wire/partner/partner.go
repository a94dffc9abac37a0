// Package partner carries HTTP requests to partners, for any binding.
//
// It adds what a partner link is configured with: headers, credentials and TLS.
// It never sends a request twice, since only the engine retries, and it tells a
// request that certainly did not leave from one that may have.
package partner

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/wire/partner/direct"
)

// What is known of a failed [Client.Send], for [errors.Is]. With neither, the
// partner may well have acted on the request.
var (
	// ErrNotSent means that no byte of the request left: the partner has
	// certainly not seen it.
	ErrNotSent = engine.ErrNotSent
	// ErrStaleConnection means that the request went into a kept-alive
	// connection that then closed without a byte of answer. Most likely the
	// partner had just closed it and read nothing, but that is not certain. A
	// caller that may deliver twice can try again at once.
	ErrStaleConnection = engine.ErrUnread
)

// Pool holds the connections of many clients. Those with the same TLS settings
// and proxy share them.
type Pool struct {
	given http.RoundTripper

	mu      sync.Mutex
	clients map[way]Client
}

// A way is what decides whether two clients can share a connection.
type way struct {
	files config.ClientTLS
	proxy string
}

// NewPool returns a pool that has its own transport, unless one is given. With
// another, [ErrNotSent] can be told only where no connection was made.
func NewPool(given http.RoundTripper) *Pool {
	return &Pool{given: given, clients: map[way]Client{}}
}

// Client returns one with a partner's settings. If those cannot be used, each of
// its requests fails and says why.
func (p *Pool) Client(settings config.Partner) *Client {
	w := way{proxy: settings.Proxy.Reveal()}
	if settings.TLS != nil {
		w.files = *settings.TLS
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c, ok := p.clients[w]
	if !ok {
		c = p.connect(w)
		p.clients[w] = c
	}
	c.header = headerOf(settings)
	return &c
}

// Guarded is like [Pool.Client], but the headers, credentials and client
// certificate go only to a target that is trusted. Any other is called without them.
func (p *Pool) Guarded(settings config.Partner, trusts func(target *url.URL) bool) *Client {
	c, bare := p.Client(settings), config.Partner{Proxy: settings.Proxy}
	if settings.TLS != nil {
		bare.TLS = &config.ClientTLS{CA: settings.TLS.CA}
	}
	if len(c.header) > 0 || settings.TLS != nil && settings.TLS.Cert != "" {
		c.trusts, c.anonymous = trusts, p.Client(bare)
	}
	return c
}

func (p *Pool) connect(w way) (c Client) {
	var secure *tls.Config
	if w.files != (config.ClientTLS{}) {
		secure, c.err = w.files.Load()
	}
	switch given, standard := p.given.(*http.Transport); {
	case p.given == nil:
		c.transport, c.counts = newTransport(secure), true
	case w == way{}:
		c.transport = p.given
	case standard:
		own := given.Clone()
		own.TLSClientConfig, c.transport = cmp.Or(secure, own.TLSClientConfig), own
	default:
		c.err = fmt.Errorf("the tls or proxy setting cannot be applied to the program's own transport, a %T", p.given)
	}
	if own, ok := c.transport.(*http.Transport); ok && w.proxy != "" {
		proxy, err := ParseAddress(w.proxy)
		own.Proxy, c.err = http.ProxyURL(proxy), cmp.Or(c.err, err)
	}
	if c.counts {
		c.transport = direct.New(c.transport.(*http.Transport))
	}
	return c
}

// Close closes the idle connections, but for those of a transport that was given.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clients {
		if plain, ok := c.transport.(*http.Transport); !ok || plain != p.given {
			c.closeIdle()
		}
	}
}

// Client sends the requests of one partner link. It has no timeout but that of
// each request's context, and is safe for concurrent use.
type Client struct {
	transport http.RoundTripper
	// counts says that the transport is from newTransport.
	counts  bool
	header  http.Header
	cookies http.CookieJar
	err     error

	// anonymous, unless nil, takes the requests to a target that is not trusted.
	anonymous *Client
	trusts    func(*url.URL) bool
}

func headerOf(settings config.Partner) http.Header {
	r := http.Request{Header: http.Header{}}
	for name, value := range settings.Headers {
		r.Header.Set(name, value.Reveal())
	}
	switch auth := settings.Auth; {
	case auth == nil:
	case auth.Token.IsSet():
		r.Header.Set("Authorization", "Bearer "+auth.Token.Reveal())
	case auth.User != "":
		r.SetBasicAuth(auth.User, auth.Password.Reveal())
	}
	return r.Header
}

// Session returns a client like c that keeps cookies, and connections of its own
// unless its transport is of a kind that cannot be copied. It must be closed.
func (c *Client) Session() *Client {
	s := *c
	s.cookies, _ = cookiejar.New(nil) // It never fails.
	if c.anonymous != nil {
		s.anonymous = c.anonymous.Session()
	}
	switch shared := c.transport.(type) {
	case *http.Transport:
		s.transport = forSession(shared)
	case *direct.Transport:
		s.transport = direct.New(forSession(shared.Plain()))
	}
	return &s
}

func forSession(shared *http.Transport) *http.Transport {
	own := shared.Clone()
	own.IdleConnTimeout = 0 // The connection is part of the session.
	return own
}

// Close ends a session.
func (c *Client) Close() {
	if c.cookies != nil {
		c.closeIdle()
	}
	if c.anonymous != nil {
		c.anonymous.Close()
	}
}

func (c *Client) closeIdle() {
	switch own := c.transport.(type) {
	case *http.Transport:
		own.CloseIdleConnections()
	case *direct.Transport:
		own.CloseIdleConnections()
	}
}

// complete adds the client's headers, which replace the binding's, and cookies.
func (c *Client) complete(h http.Header, target *url.URL) {
	for name, values := range c.header {
		// SOAPAction is not sent in canonical form.
		maps.DeleteFunc(h, func(other string, _ []string) bool { return strings.EqualFold(other, name) })
		h[name] = values
	}
	if c.cookies != nil {
		r := http.Request{Header: h}
		for _, cookie := range c.cookies.Cookies(target) {
			r.AddCookie(cookie)
		}
	}
}

// ParseAddress reads the address of a partner. Its error holds no password.
func ParseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		// The error's own text repeats the address, and its cause a part of it.
		return nil, fmt.Errorf("the address %q is not a URL", config.Redact(address))
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, fmt.Errorf("the address %q is not an http or https URL", config.Redact(address))
	}
	return u, nil
}
