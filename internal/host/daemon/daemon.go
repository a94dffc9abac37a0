package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/bus"
	"github.com/tutti/tutti/internal/release"
)

// Options configure a daemon.
type Options struct {
	Name string
	NATS bus.Address
	// Data is its folder, and CacheSize bounds the artifacts there.
	Data      string
	CacheSize int64
	Trust     artifact.Trust
	Logger    *slog.Logger
}

type daemon struct {
	Options
	ctx   context.Context
	id    string
	bus   *bus.Bus
	cache artifact.Cache
	// path and digest are those of its own executable.
	path   string
	digest artifact.Digest
	// taking is held over a download, so that coordinators of one build share it.
	taking sync.Mutex
	supervisor
}

// Run serves coordinators until ctx ends, and then stops its workers. It waits for
// the NATS server for as long as it takes, unless that refuses it.
func Run(ctx context.Context, o Options) (err error) {
	if err := config.CheckHostName(o.Name); err != nil {
		return err
	}
	if err := o.NATS.Check(); err != nil {
		return err
	}
	d := &daemon{Options: o, ctx: ctx, id: rand.Text()}
	unlock, err := d.openFolder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if d.path, err = os.Executable(); err != nil {
		return err
	}
	if d.digest, err = artifact.SumFile(d.path); err != nil {
		return err
	}
	if d.bus, err = bus.Await(ctx, o.NATS, o.Logger); ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer d.bus.Close()
	defer d.stopAll()
	for verb, do := range map[string]func(request) (reply, error){takeVerb: d.take, startVerb: d.start, stopVerb: d.stop} {
		if _, err := bus.Answer(d.bus, subject(d.id, verb), do); err != nil {
			return err
		}
	}
	if _, err := bus.Answer(d.bus, describeSubject, d.describe); err != nil {
		return err
	}
	o.Logger.Info("ready", "host", o.Name, "version", release.Version())
	<-ctx.Done()
	return nil
}

// openFolder locks the data folder, and clears what an earlier daemon left in it.
func (d *daemon) openFolder() (unlock func() error, err error) {
	data, err := filepath.Abs(d.Data)
	if err == nil {
		err = os.MkdirAll(data, 0o700)
	}
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(data, "daemon.lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another daemon is using %s; give each its own --data", d.Data))
	}
	d.cache = artifact.Cache{Folder: filepath.Join(data, "cache"), Limit: d.CacheSize}
	d.init(filepath.Join(data, "workers"), d.Logger)
	if err := errors.Join(d.cache.Open(), os.RemoveAll(d.scratch)); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock.Unlock, nil
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

func (d *daemon) describe(struct{}) (Description, error) {
	about := Description{
		ID: d.id, Name: d.Name, Version: release.Version(), Platform: platform, Executable: d.digest,
		Cached: d.cache.List(), Workers: d.engines(), CPUs: runtime.NumCPU(),
	}
	if averages, err := os.ReadFile("/proc/loadavg"); err == nil {
		_, _ = fmt.Sscan(string(averages), &about.Load) // It stays 0.
	}
	return about, nil
}

// take checks the signature first, so that a stranger cannot even fill the cache.
func (d *daemon) take(r request) (reply, error) {
	if err := d.Trust.Check(r.Executable, r.Signature); err != nil {
		return reply{}, err
	}
	d.taking.Lock()
	defer d.taking.Unlock()
	if _, err := d.cache.Path(r.Executable); err == nil {
		return reply{}, nil
	}
	if err := d.bus.Download(d.ctx, r.Executable, &d.cache); err != nil {
		d.Logger.Error("refused an executable", "error", err)
		return reply{}, err
	}
	d.Logger.Info("took an executable", "sha256", r.Executable)
	return reply{}, nil
}

func (d *daemon) start(r request) (reply, error) {
	if d.renew(r.Engine) {
		return reply{}, nil
	}
	path, err := d.executable(r)
	if err != nil {
		return reply{}, err
	}
	return d.launch(path, Launch{Engine: r.Engine, Host: d.Name, NATS: d.NATS, Cache: d.cache})
}

// executable returns a file that may be run, and has just been checked.
func (d *daemon) executable(r request) (string, error) {
	if r.Executable == d.digest {
		if now, err := artifact.SumFile(d.path); err != nil || now != d.digest {
			return "", fmt.Errorf("%s has changed since the daemon started; restart the daemon", d.path)
		}
		return d.path, nil
	}
	if err := d.Trust.Check(r.Executable, r.Signature); err != nil {
		return "", err
	}
	return d.cache.Path(r.Executable)
}

func (d *daemon) stop(r request) (reply, error) {
	d.dismiss(r.Engine)
	return reply{}, nil
}
