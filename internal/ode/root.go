package ode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/descriptor"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
)

const markerSuffix = ".deployed"

// A Root is a folder of units, each a subfolder with a deploy.xml.
type Root struct {
	folder string
	// marks says that it keeps ODE's markers. Other folders are never written to.
	marks bool
	units map[string]*unit
}

// A unit is what the last scan knew of a subfolder.
type unit struct {
	// deployed is false for one that is new, or failed.
	deployed, marked bool
	// seen is the state of its files at the last scan, and tried that at the last
	// attempt to deploy it. For a deployed one they cover its endpoint files alone.
	seen, tried string
}

// OpenRoot returns the root at a folder, or nil if that has no units and is no
// empty folder named processes. It must be called before the folder is read.
func OpenRoot(folder string) *Root {
	r := &Root{folder: path.Clean(filepath.ToSlash(folder)), units: map[string]*unit{}}
	names, markers, err := r.list()
	absolute, errAbs := filepath.Abs(folder)
	if err != nil || errAbs != nil || exists(path.Join(r.folder, deploy.DescriptorName)) {
		return nil
	}
	r.marks = filepath.Base(absolute) == "processes" || len(markers) > 0
	empty := true
	_ = deploy.Walk(deploy.Disk{}, r.folder, func(name string) { empty = empty && strings.HasSuffix(name, markerSuffix) }) // reading it reports any error
	if len(names) == 0 && (!r.marks || !empty) {
		return nil
	}
	for _, name := range names {
		state := r.state(name, true)
		r.units[name] = &unit{deployed: true, seen: state, tried: state}
	}
	return r
}

// IsEmpty reports whether it had no units when it was opened.
func (r *Root) IsEmpty() bool { return len(r.units) == 0 }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// list returns the names of the units, and of those that have a marker.
func (r *Root) list() (units, markers []string, err error) {
	entries, err := os.ReadDir(r.folder)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), markerSuffix); ok {
			markers = append(markers, name)
		} else if name[0] != '.' && exists(path.Join(r.folder, name, deploy.DescriptorName)) {
			units = append(units, name)
		}
	}
	return units, markers, err
}

// state changes whenever a file of a unit does, or just an endpoint file.
func (r *Root) state(name string, endpointsOnly bool) string {
	var b strings.Builder
	note := func(file string) {
		if endpointsOnly && !descriptor.IsEndpointFile(file) {
			return
		}
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&b, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	_ = deploy.Walk(deploy.Disk{}, path.Join(r.folder, name), note) // what cannot be read has no state
	if r.marks {
		conf, _ := fs.Glob(os.DirFS(path.Join(r.folder, "..")), "conf/*") // the pattern is sound
		for _, file := range conf {
			note(path.Join(r.folder, "..", file))
		}
	}
	return b.String()
}

// Follow keeps an App in line with the folder until that is closed. It is for
// OnStart, and is given the definitions that the App starts with. Findings about
// the units that come later go to report.
func (r *Root) Follow(ctx context.Context, a *app.App, started []*deploy.Definition, report io.Writer) error {
	f := follower{r, a, report}
	for name, u := range r.units {
		if slices.ContainsFunc(started, func(d *deploy.Definition) bool { return d.Unit == path.Join(r.folder, name) }) {
			f.mark(name, u)
		} else { // It failed, or a later version lies beside it.
			state := r.state(name, false)
			*u = unit{seen: state, tried: state}
		}
	}
	// What went while the engine was stopped is retired as it would have been.
	err := f.withdraw(ctx, func(v engine.Version) bool {
		return path.Dir(v.Unit) == r.folder && r.units[path.Base(v.Unit)] == nil &&
			!slices.ContainsFunc(started, func(d *deploy.Definition) bool { return d.Hash == v.Hash })
	})
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	a.OnClose(func(context.Context) error {
		stop()
		<-done
		return nil
	})
	go func() {
		defer close(done)
		for tick := time.Tick(config.UnitScan); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-tick:
				f.scan(ctx)
			}
		}
	}()
	return err
}

type follower struct {
	*Root
	app    *app.App
	report io.Writer
}

func (f follower) scan(ctx context.Context) {
	names, markers, err := f.list()
	if err != nil || !f.app.Ready() { // A folder that cannot be read for now has lost nothing.
		return
	}
	for name := range f.units {
		if !slices.Contains(names, name) && f.succeeded(name, f.withdrawUnit(ctx, name)) {
			delete(f.units, name)
			_ = os.Remove(f.marker(name)) // It may have none.
		}
	}
	for _, name := range names {
		u := f.units[name]
		if u == nil {
			u = &unit{}
			f.units[name] = u
		}
		if u.deployed && u.marked && !slices.Contains(markers, name) {
			*u = unit{marked: true}
		}
		// Files that are still being copied differ from one scan to the next.
		state := f.state(name, u.deployed)
		if quiet := state == u.seen; quiet && state != u.tried {
			f.succeeded(name, f.deploy(ctx, name, u))
		} else {
			u.seen = state
		}
	}
}

func (f follower) succeeded(name string, err error) bool {
	if err != nil && !errors.Is(err, engine.ErrShutdown) {
		f.app.Options().Logger.Error("cannot follow a unit, and will try again", "unit", path.Join(f.folder, name), "error", err)
	}
	return err == nil
}

// deploy returns an error only if the same files are worth another attempt.
func (f follower) deploy(ctx context.Context, name string, u *unit) error {
	endpoints := f.state(name, true)
	definitions, findings := f.app.Options().Languages.Read(deploy.Disk{}, path.Join(f.folder, name))
	if !findings.HasErrors() {
		unservable, err := install(ctx, f.app, name, definitions)
		if findings = append(findings, unservable...); err == nil && !findings.HasErrors() {
			// This notes them as the files that a restart finds.
			_, err = f.app.DeployChanged(ctx, definitions, false)
		}
		if err != nil {
			return err
		}
	}
	_ = findings.WriteText(f.report) // There is nowhere else to say so.
	if !findings.HasErrors() {
		*u = unit{deployed: true, seen: endpoints, tried: endpoints}
		f.mark(name, u)
		return nil
	}
	f.app.Options().Logger.Error("a unit is not deployed; it is tried again when its files change", "unit", path.Join(f.folder, name))
	if u.marked && !u.deployed { // Its marker was taken away.
		if err := f.withdrawUnit(ctx, name); err != nil {
			return err
		}
		u.marked = false
	}
	u.tried = u.seen
	return nil
}

func (f follower) marker(name string) string { return path.Join(f.folder, name+markerSuffix) }

func (f follower) mark(name string, u *unit) {
	if u.marked = exists(f.marker(name)); f.marks && !u.marked {
		u.marked = os.WriteFile(f.marker(name), nil, 0o644) == nil // The folder may be read-only.
	}
}

func (f follower) withdrawUnit(ctx context.Context, name string) error {
	return f.withdraw(ctx, func(v engine.Version) bool { return v.Unit == path.Join(f.folder, name) })
}

func (f follower) withdraw(ctx context.Context, gone func(engine.Version) bool) error {
	versions, err := f.app.Versions(ctx)
	var ids []store.DeploymentID
	for _, v := range versions {
		if (v.Standing == store.Current || v.Named) && gone(v) {
			ids = append(ids, v.ID)
		}
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	return f.app.Withdraw(ctx, ids...)
}
