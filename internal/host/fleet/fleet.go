// Package fleet puts the two ends together as they run on real machines: a
// coordinator with its NATS server and its daemons, and a worker process.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/bus"
	"github.com/tutti/tutti/internal/host/daemon"
	"github.com/tutti/tutti/internal/host/spread"
)

type options struct {
	config.Hosts
	token string
}

// Attach spreads the branches of an App over the hosts that its options and
// configuration name, once those have joined. It is for [app.Spreading], and is
// undone as the App closes.
func Attach(ctx context.Context, a *app.App) (*spread.Coordinator, error) {
	given := a.Options().Spreading
	o := options{a.Config().Hosts.With(given.Hosts), cmp.Or(given.Token, Token())}
	if err := o.Check(); err != nil {
		return nil, err
	}
	log, wanted := a.Options().Logger, daemon.Wanted{Engine: rand.Text()}
	for _, m := range o.Members {
		wanted.Hosts = append(wanted.Hosts, m.Name)
	}
	for _, file := range o.Builds {
		wanted.Builds = append(wanted.Builds, string(file))
	}
	if o.SignKey != "" {
		var err error
		if wanted.Key, err = artifact.ReadSigningKey(string(o.SignKey)); err != nil {
			return nil, err
		}
	}
	b, err := o.open(ctx, log)
	if err != nil {
		return nil, err
	}
	onClose(a, b.Close)
	t, err := b.Coordinate(wanted.Engine)
	if err != nil {
		return nil, err
	}
	onClose(a, t.Close)

	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	var started atomic.Bool
	defer started.Store(true)
	wanted.Refused = func(err error) {
		if started.Load() || len(wanted.Hosts) == 0 {
			log.Error("a host will not work", "error", err)
		}
		refuse(err)
	}
	daemons, err := daemon.Connect(b, wanted, log)
	if err != nil {
		return nil, err
	}
	onClose(a, daemons.Close)
	c := spread.New(a, t, o.Members, given.Volatile)
	onClose(a, c.Close)
	a.SetHosts(func() []app.Host { return describe(c, daemons) })
	if len(wanted.Hosts) > 0 {
		log.Info("waiting for hosts", "hosts", strings.Join(wanted.Hosts, ","))
	}
	return c, o.await(ctx, c, daemons)
}

func onClose(a *app.App, f func()) {
	a.OnClose(func(context.Context) error {
		f()
		return nil
	})
}

func (o *options) open(ctx context.Context, log *slog.Logger) (*bus.Bus, error) {
	if !o.NATS.IsSet() {
		files := config.ServerTLS{Cert: o.TLS.Cert, Key: o.TLS.Key, ClientCA: o.TLS.CA}
		b, url, err := bus.Embed(cmp.Or(o.Listen, config.HostsListen), o.token, files, o.Insecure, log)
		if err == nil {
			log.Info("listening for hosts", "url", url)
		}
		return b, err
	}
	b, err := bus.Dial(bus.Address{
		URL: o.NATS.Reveal(), Token: o.token, CA: string(o.TLS.CA), Cert: string(o.TLS.Cert), Key: string(o.TLS.Key), Insecure: o.Insecure,
	}, log)
	if err != nil {
		return nil, err
	}
	if err := b.CheckStore(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Token returns the shared secret in the environment, or "".
func Token() string { return strings.TrimSpace(os.Getenv(config.HostsTokenVariable)) }

// await waits for the members, and says what is known of each that does not come. While
// the engine is on its way to one, the wait begins again.
func (o *options) await(ctx context.Context, c *spread.Coordinator, daemons *daemon.Connector) error {
	wait := cmp.Or(o.Wait, config.HostsWait)
	taking := func(host string) bool { return daemons.Status(host).Taking }
	for again := true; again; again = slices.ContainsFunc(daemons.Hosts, taking) {
		limited, cancel := context.WithTimeout(ctx, wait)
		err := c.Await(limited, daemons.Hosts...)
		if cancel(); err == nil {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	var errs []error
	for _, h := range describe(c, daemons) {
		if !h.Joined {
			errs = append(errs, fmt.Errorf("host %s did not join within %v: %s", h.Name, wait, h.Problem))
		}
	}
	return errors.Join(errs...)
}

func describe(c *spread.Coordinator, daemons *daemon.Connector) []app.Host {
	hosts := c.Hosts()
	for i := range hosts {
		h, s := &hosts[i], daemons.Status(hosts[i].Name)
		h.Version, h.Platform, h.CPUs, h.Load, h.Workers = s.Version, s.Platform, s.CPUs, s.Load, len(s.Workers)
		switch {
		case h.Joined:
		case s.Problem != nil:
			h.Problem = s.Problem.Error()
		case s.Taking:
			h.Problem = "it is taking the engine"
		default:
			h.Problem = "its worker is still starting"
		}
	}
	return hosts
}

// Work is the whole life of a worker process.
func Work(ctx context.Context, l daemon.Launch, o app.Options) error {
	o.Logger = cmp.Or(o.Logger, slog.New(slog.NewTextHandler(os.Stderr, nil))).With("host", l.Host)
	// The daemon tells how the server is doing.
	b, err := bus.Await(ctx, l.NATS, slog.New(slog.DiscardHandler))
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer b.Close()
	return spread.Work(ctx, bus.Worker{Bus: b, Engine: l.Engine, Cache: &l.Cache}, l.Host, o)
}
