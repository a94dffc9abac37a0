package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti/tutti/internal/config"
)

// Errors that trying again will not mend.
var (
	ErrNoToken  = errors.New("hosts need a shared secret: set " + config.HostsTokenVariable + " to the same value on the coordinator and on each daemon")
	ErrToken    = errors.New("the token was refused: " + config.HostsTokenVariable + " must be the same on the coordinator and on each daemon")
	ErrInsecure = errors.New("beyond loopback, hosts need TLS")
)

// retryPause is the wait between attempts to reach a server or a coordinator.
const retryPause = 200 * time.Millisecond

// Address says how to reach a NATS server. It is part of the daemon protocol.
type Address struct {
	// URL may be several, with commas between. Unless it has credentials of its own,
	// the server is given the token.
	URL   string `json:"url"`
	Token string `json:"token"`
	// These name PEM files. With any, or with the scheme tls, TLS is required.
	CA   string `json:"ca,omitempty"`
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
	// Insecure allows a server beyond loopback without TLS.
	Insecure bool `json:"insecure,omitempty"`
}

// Bus is a connection to NATS, which mends itself when it breaks. It must be closed.
type Bus struct {
	conn  *nats.Conn
	token []byte
	// stop ends the embedded server, and server is its log. Both are nil for an outside one.
	stop   func()
	server *serverLog
	// uploading makes those who offer one artifact at once send it once.
	uploading sync.Mutex
}

// Dial connects to a server, or says at once why it cannot.
func Dial(a Address, log *slog.Logger) (*Bus, error) {
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	return connect(a.URL, a.Token, log, options...)
}

// Await is Dial, but tries until the server is there.
func Await(ctx context.Context, a Address, log *slog.Logger) (*Bus, error) {
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	for told := false; ; told = true {
		b, err := connect(a.URL, a.Token, log, options...)
		if err == nil || isRefusal(err) {
			return b, err
		}
		if !told {
			log.Info("waiting for the coordinator", "error", err)
		}
		if !pause(ctx) {
			return nil, context.Cause(ctx)
		}
	}
}

func pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-ctx.Done():
		return false
	}
}

// isRefusal reports whether a server is there, and will not be worked with.
func isRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	alert := op != nil && op.Op == "remote error"
	return untrusted || alert || errors.Is(err, ErrToken) || errors.Is(err, nats.ErrSecureConnWanted)
}

func (a Address) options() ([]nats.Option, error) {
	if a.Token == "" {
		return nil, ErrNoToken
	}
	files := config.ClientTLS{CA: config.Path(a.CA), Cert: config.Path(a.Cert), Key: config.Path(a.Key)}
	secure, remote := files != config.ClientTLS{}, ""
	for server := range strings.SplitSeq(a.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(server))
		if err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Hostname() == "" {
			return nil, fmt.Errorf("%q is not a URL such as nats://127.0.0.1:4222 or tls://example.com:4222", config.Redact(server))
		}
		if secure = secure || u.Scheme == "tls"; !isLoopback(u.Hostname()) {
			remote = u.Host
		}
	}
	switch {
	case secure:
		c, err := files.Load()
		return []nats.Option{nats.Secure(c)}, err
	case a.Insecure:
		return nil, nil
	case remote != "":
		return nil, fmt.Errorf("%w, and %s would be reached without it", ErrInsecure, remote)
	}
	// The other servers of its cluster may be anywhere.
	return []nats.Option{nats.IgnoreDiscoveredServers()}, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func connect(servers, token string, log *slog.Logger, options ...nats.Option) (*Bus, error) {
	var told atomic.Bool // of a refusal, since the last connection
	refused := func(_ *nats.Conn, err error) {
		if err = explain(err); isRefusal(err) && !told.Swap(true) {
			log.Error("the NATS server cannot be joined; trying on", "error", err)
		}
	}
	conn, err := nats.Connect(servers, append(options,
		nats.Name("tutti"), nats.Token(token), nats.NoCallbacksAfterClientClose(),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(retryPause), nats.ReconnectJitter(retryPause/4, retryPause),
		// What cannot be sent now would be stale later.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(config.HostSilence/2), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(config.HostSilence),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Info("out of touch with the NATS server", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) {
			told.Store(false)
			log.Info("in touch with the NATS server again")
		}),
		nats.ReconnectErrHandler(refused),
		nats.ErrorHandler(func(c *nats.Conn, _ *nats.Subscription, err error) { refused(c, err) }),
	)...)
	if err != nil {
		return nil, fmt.Errorf("joining %s: %w", redact(servers), explain(err))
	}
	return &Bus{conn: conn, token: []byte(token)}, nil
}

var credentials = regexp.MustCompile(`//[^,]*@`)

// redact hides users too, since NATS takes one with no password for a token.
func redact(servers string) string { return credentials.ReplaceAllString(servers, "//xxxxx@") }

func explain(err error) error {
	if errors.Is(err, nats.ErrAuthorization) {
		return ErrToken
	}
	return err
}

// Close sends what is pending, if it can, and then stops any embedded server.
func (b *Bus) Close() {
	b.conn.Close()
	if b.stop != nil {
		b.stop()
	}
}

// Check says what is wrong with the address, without reaching for it.
func (a Address) Check() error {
	_, err := a.options()
	return err
}
