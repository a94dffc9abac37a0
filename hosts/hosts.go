// Package hosts spreads the parallel branches of processes over many machines, each
// of which runs "tutti daemon". A process means there exactly what it means on one.
//
// The daemons run the program itself as their workers, with its Go bindings. So main
// calls [Worker] first, with the options that bring those:
//
//	stock := tutti.WithBinding(shop.BindStock(stock{}))
//	hosts.Worker(stock)
//	engine, err := tutti.Open(ctx, stock, hosts.With(hosts.Config{Hosts: []hosts.Host{{Name: "h1", Weight: 1}}}))
package hosts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/daemon"
	"github.com/tutti/tutti/internal/host/fleet"
)

// Host names a daemon. Its weight is its part of the branches that a process does
// not place itself.
type Host struct {
	Name   string
	Weight float64
}

// Config says how an engine meets its hosts. What it leaves zero is taken from the
// "hosts" section of [tutti.WithConfig], or else has the default given there.
type Config struct {
	// Hosts are waited for, for up to Wait. With none, all that join are used evenly.
	Hosts []Host
	Wait  time.Duration
	// Listen is the address of the NATS server that the engine embeds. NATS, in its
	// place, is the URL of an existing one with JetStream.
	Listen, NATS string
	// Token is the secret that the daemons share, if not TUTTI_HOSTS_TOKEN.
	Token string
	// Cert and Key are PEM files for the embedded server, and with CA it admits only
	// daemons that have a certificate from there. With NATS they are the client's
	// certificate and the server's authority.
	Cert, Key, CA string
	// Insecure allows work without TLS beyond loopback.
	Insecure bool
	// SignKey is a file from "tutti keygen". Daemons of another build run this
	// program only if they trust that key.
	SignKey string
	// Builds are files of this same program for other systems or architectures.
	Builds []string
}

// With spreads an engine over hosts. [tutti.Open] returns once those that are named
// have joined, or with the reason why one has not.
func With(c Config) tutti.Option {
	given := config.Hosts{
		Wait: c.Wait, Listen: c.Listen, NATS: config.NewURL(c.NATS), Insecure: c.Insecure, SignKey: config.Path(c.SignKey),
		TLS: config.HostsTLS{Cert: config.Path(c.Cert), Key: config.Path(c.Key), CA: config.Path(c.CA)},
	}
	for _, h := range c.Hosts {
		given.Members = append(given.Members, config.Member(h))
	}
	for _, file := range c.Builds {
		given.Builds = append(given.Builds, config.Path(file))
	}
	return tutti.Option(app.NewOption(func(o *app.Options) error {
		o.Spreading = app.Spreading{Hosts: given, Token: c.Token, Attach: func(ctx context.Context, a *app.App) error {
			if !canWork.Load() {
				return errors.New("hosts run this program as their worker, so main (or TestMain) must call hosts.Worker first")
			}
			_, err := fleet.Attach(ctx, a)
			return err
		}}
		return given.Check()
	}))
}

// canWork says that the program calls Worker. A daemon would otherwise run all of main.
var canWork atomic.Bool

// Worker returns at once, unless a daemon started this program. It then works for
// the coordinator, with the bindings, functions, flow extensions, HTTP client and
// logger of the options, and exits. Call it first in main; cli.Main does.
func Worker(options ...tutti.Option) {
	ctx, launch, launched, err := daemon.Launched()
	if !launched {
		canWork.Store(true)
		return
	}
	var o app.Options
	for _, option := range options {
		err = errors.Join(err, app.Option(option).Apply(&o))
	}
	if err == nil {
		err = fleet.Work(ctx, launch, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tutti worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
