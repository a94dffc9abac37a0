package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tutti/tutti/internal/config"
)

// Embed starts a NATS server at an address, and connects to it within the process.
// It returns the URL at which others join it. Artifacts are kept in memory.
func Embed(address, token string, files config.ServerTLS, insecure bool, log *slog.Logger) (*Bus, string, error) {
	options, err := serverOptions(address, token, files, insecure)
	if err != nil {
		return nil, "", err
	}
	// JetStream insists on a folder, though it gets no data.
	if options.StoreDir, err = os.MkdirTemp("", "tutti-nats-"); err != nil {
		return nil, "", err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, "", errors.Join(err, os.RemoveAll(options.StoreDir))
	}
	stop := func() {
		s.Shutdown()
		s.WaitForShutdown()
		_ = os.RemoveAll(options.StoreDir) // It holds only empty folders.
	}
	logger := &serverLog{log: log, failed: make(chan error, 1)}
	s.SetLoggerV2(logger, false, false, false)
	s.Start()
	var b *Bus
	select {
	case err = <-logger.failed:
		err = fmt.Errorf("listening for hosts on %s: %w", address, err)
	default:
		b, err = connect("", token, log, nats.InProcessServer(s))
	}
	if err != nil {
		stop()
		return nil, "", err
	}
	b.stop, b.server = stop, logger
	return b, s.ClientURL(), nil
}

// TurnedAway reports whether the embedded server has refused anyone's token.
func (b *Bus) TurnedAway() bool { return b.server != nil && b.server.refused.Load() }

func serverOptions(address, token string, files config.ServerTLS, insecure bool) (*server.Options, error) {
	host, service, err := net.SplitHostPort(address)
	port, errPort := strconv.ParseUint(service, 10, 16)
	if err != nil || errPort != nil {
		return nil, fmt.Errorf("%q is not an address such as %s", address, config.HostsListen)
	}
	secure, err := files.Load()
	switch {
	case token == "":
		return nil, ErrNoToken
	case err != nil:
		return nil, err
	case secure != nil && len(secure.Certificates) == 0:
		return nil, errors.New("to check the certificates of daemons, the coordinator needs a certificate and key of its own")
	case secure == nil && !insecure && !isLoopback(host):
		return nil, fmt.Errorf("%w, and %s would be served without it", ErrInsecure, address)
	}
	o := &server.Options{
		Host: host, Port: cmp.Or(int(port), server.RANDOM_PORT), Authorization: token, NoSigs: true, JetStream: true,
		TLSConfig: secure, TLSVerify: files.ClientCA != "",
		AuthTimeout: config.HostSilence.Seconds(), TLSTimeout: config.HostSilence.Seconds(),
	}
	return o, nil
}

// serverLog passes on what an operator should know, such as a daemon's wrong token.
type serverLog struct {
	log    *slog.Logger
	failed chan error
	// refused says that a client came with another token.
	refused atomic.Bool
	// told keeps a daemon that tries again and again from filling the log.
	mu   sync.Mutex
	told time.Time
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
func (*serverLog) Warnf(string, ...any)   {}

func (l *serverLog) Errorf(format string, args ...any) {
	problem := fmt.Sprintf(format, args...)
	if strings.Contains(problem, server.ErrAuthentication.Error()) {
		l.refused.Store(true)
		problem += ": " + ErrToken.Error()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.told) > config.HostSilence {
		l.told = time.Now()
		l.log.Warn("the NATS server for hosts has a problem", "error", problem)
	}
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.failed <- fmt.Errorf(format, args...):
	default:
	}
}
