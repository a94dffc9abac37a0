package daemon

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/bus"
)

// A connector looks for daemons once in each round, and more often while it lacks one.
const (
	round      = time.Second
	eagerRound = 50 * time.Millisecond
)

// List returns the daemons that answer within a round, by name.
func List(ctx context.Context, b *bus.Bus) ([]Description, error) {
	var all []Description
	var refused error
	err := bus.Survey(ctx, b, describeSubject, struct{}{}, round, func(d Description, err error) {
		if err != nil {
			refused = err
		} else {
			all = append(all, d)
		}
	})
	slices.SortFunc(all, func(a, b Description) int { return strings.Compare(a.Name, b.Name) })
	if all == nil {
		err = cmp.Or(err, refused)
	}
	return all, err
}

// Wanted says which workers a [Connector] asks for.
type Wanted struct {
	Engine string
	// Hosts is empty for all that there are.
	Hosts []string
	// Key may be nil. Builds has this program for other platforms.
	Key    ed25519.PrivateKey
	Builds []string
	// Refused is told, once for each reason, why a host will not work. It must not block.
	Refused func(error)
}

// Connector keeps a worker running for one engine at each daemon that it wants.
type Connector struct {
	Wanted
	bus     *bus.Bus
	log     *slog.Logger
	builds  builds
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	hosts    map[string]*Status
	stranger bool // a daemon has another token
}

// Status is what is known of a host.
type Status struct {
	Description
	// Problem is why it has no worker, or nil.
	Problem error
	// Taking says that the engine is on its way to it.
	Taking bool

	heard, asked time.Time
	busy         bool
	// rival is another daemon of the same name.
	rival string
}

// Connect returns a connector, which must be closed before its bus.
func Connect(b *bus.Bus, w Wanted, log *slog.Logger) (*Connector, error) {
	all, err := openBuilds(w.Builds, w.Key)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &Connector{Wanted: w, bus: b, log: log, builds: all, stop: stop, hosts: map[string]*Status{}}
	c.running.Go(func() { c.look(ctx) })
	return c, nil
}

// look gives each survey longer to be answered than it waits to make the next.
func (c *Connector) look(ctx context.Context) {
	for began := time.Now(); ctx.Err() == nil; {
		c.running.Go(func() {
			// The bus logs its own trouble, and the next round tries again.
			_ = bus.Survey(ctx, c.bus, describeSubject, struct{}{}, config.HostSilence, func(d Description, err error) { c.hear(ctx, d, err) })
		})
		wait := round
		if time.Since(began) < config.HostsWait && c.lacks() {
			wait = eagerRound
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (c *Connector) lacks() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.hosts) < max(1, len(c.Hosts))
}

func (c *Connector) hear(ctx context.Context, d Description, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stranger = c.stranger || errors.Is(err, bus.ErrToken)
	if err != nil || len(c.Hosts) > 0 && !slices.Contains(c.Hosts, d.Name) {
		return
	}
	s := c.hosts[d.Name]
	switch {
	case s == nil:
		s = &Status{}
		c.hosts[d.Name] = s
	case s.ID != d.ID && time.Since(s.heard) < 2*round:
		// The first keeps the name for as long as it answers.
		if s.rival != d.ID {
			s.rival = d.ID
			c.log.Warn("another daemon has a host's name, and is used only if the first falls silent", "host", d.Name)
		}
		return
	}
	if s.Description, s.heard = d, time.Now(); !s.busy && time.Since(s.asked) > round/2 {
		s.busy, s.asked = true, s.heard
		c.running.Go(func() { c.note(s, c.ensure(ctx, d)) })
	}
}

// note logs and reports a problem that is new.
func (c *Connector) note(s *Status, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && !errors.Is(err, context.Canceled) && (s.Problem == nil || s.Problem.Error() != err.Error()) {
		if _, refusal := errors.AsType[*bus.Refusal](err); refusal {
			c.Refused(fmt.Errorf("host %s: %w", s.Name, err))
		} else {
			c.log.Warn("a host has a problem", "host", s.Name, "error", err)
		}
	}
	s.Problem, s.busy, s.Taking = err, false, false
}

// ensure has a daemon start a worker, or keep the one that it has.
func (c *Connector) ensure(ctx context.Context, d Description) error {
	b := c.builds[d.Platform]
	if b == nil {
		return &bus.Refusal{Reason: fmt.Sprintf("it is %s, and the coordinator is %s: supply a build for it with --hosts-build", d.Platform, platform)}
	}
	r := request{Engine: c.Engine, Executable: b.digest, Signature: b.signature}
	if b.digest != d.Executable && !slices.Contains(d.Cached, b.digest) && !slices.Contains(d.Workers, c.Engine) {
		if err := c.send(ctx, d, b, r); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, config.WorkerLease/2)
	defer cancel()
	started, err := bus.Ask[reply](ctx, c.bus, subject(d.ID, startVerb), r)
	if started.Died != "" {
		return fmt.Errorf("its last worker died (%s), as the daemon's log may explain", started.Died)
	}
	return err
}

// send gives a daemon an executable. An unsigned one is not uploaded only to be refused.
func (c *Connector) send(ctx context.Context, d Description, b *build, r request) error {
	c.mu.Lock()
	c.hosts[d.Name].Taking = true
	c.mu.Unlock()
	if b.signature != nil {
		if err := c.bus.Upload(ctx, b.digest, b.content()); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.running.Go(func() { // A download may take long, so only the daemon's silence ends the wait.
		defer cancel()
		for c.Status(d.Name).ID == d.ID && ctx.Err() == nil {
			select {
			case <-time.After(round):
			case <-ctx.Done():
			}
		}
	})
	_, err := bus.Ask[reply](ctx, c.bus, subject(d.ID, takeVerb), r)
	if err == nil {
		c.log.Info("sent the engine to a host", "host", d.Name, "sha256", b.digest)
	}
	return err
}

// Status returns what is known of a host. If its daemon is silent, that is only a problem.
func (c *Connector) Status(host string) Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s := c.hosts[host]; {
	case s != nil && time.Since(s.heard) < config.HostSilence:
		return *s
	case c.stranger || c.bus.TurnedAway():
		return Status{Problem: errors.New("no daemon of that name answers, and one was refused, as it has another " + config.HostsTokenVariable)}
	}
	return Status{Problem: errors.New("no daemon of that name answers")}
}

// Close has the daemons stop their workers. One that does not hear it will when the lease runs out.
func (c *Connector) Close() {
	c.stop()
	c.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), round)
	defer cancel()
	for _, s := range c.hosts {
		c.running.Go(func() { _, _ = bus.Ask[reply](ctx, c.bus, subject(s.ID, stopVerb), request{Engine: c.Engine}) })
	}
	c.running.Wait()
	c.builds.close()
}
