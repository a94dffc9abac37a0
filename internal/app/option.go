package app

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"slices"

	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/bundle"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/wire/auth"
)

// Option changes [Options]. The public tutti.Option is defined as this type, and
// tutti.Engine as [App], so a package of this module converts between them and
// nothing internal is exported:
//
//	tutti.Option(app.NewOption(func(o *app.Options) error { … }))
//	a := (*app.App)(engine)
//
// For the same reason neither type may have an exported or embedded field.
type Option struct{ change func(*Options) error }

// NewOption returns the option that makes a change.
func NewOption(change func(*Options) error) Option { return Option{change} }

// Apply makes the option's change. The zero Option makes none.
func (option Option) Apply(o *Options) error {
	if option.change == nil {
		return nil
	}
	return option.change(o)
}

// Embedding is what a Go program adds to tutti.
type Embedding struct {
	// OpenStore, if set, is how [Open] gets a store, which the App then closes.
	OpenStore func(context.Context) (store.Store, error)
	// Data is the folder of that store, if it is SQLite.
	Data string
	// OpenConfigured opens the store that a file names, and stands in for a nil OpenStore.
	OpenConfigured func(context.Context) (store.Store, error)
	// Processes are deployed before stored instances go on.
	Processes []fs.FS
	// Bindings put Go code behind partner links.
	Bindings []binding.Binding
	// Transport replaces the one by which partners are called.
	Transport http.RoundTripper
	// Tokens admit operators to whatever is mounted for them.
	Tokens auth.Tokens
	// Spreading says how branches reach other hosts.
	Spreading Spreading
	// OnStart are called by [App.Start], before stored instances go on. They may
	// call [App.OnClose].
	OnStart []func(context.Context, *App) error
}

// Open returns an App that has its store and processes, and is started.
func Open(ctx context.Context, o Options) (*App, error) {
	var definitions []*deploy.Definition
	for _, fsys := range o.Processes {
		ds, findings := o.ReadFS(fsys)
		if err := findings.Err(); err != nil {
			return nil, err
		}
		definitions = append(definitions, ds...)
	}
	if o.OpenStore == nil {
		o.OpenStore = o.OpenConfigured
	}
	var err error
	if o.OpenStore != nil {
		if o.Store, err = o.OpenStore(ctx); err != nil {
			return nil, err
		}
	}
	a := New(o)
	if o.OpenStore != nil {
		a.OnClose(func(context.Context) error { return o.Store.Close() })
	}
	if err = a.deployAll(ctx, definitions); err == nil {
		err = a.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close(context.WithoutCancel(ctx)))
	}
	return a, nil
}

// ReadFS compiles the processes in fsys, or in the bundle that is all it holds.
func (o *Options) ReadFS(fsys fs.FS) ([]*deploy.Definition, diag.List) {
	root := "."
	if entries, _ := fs.ReadDir(fsys, root); len(entries) == 1 && bundle.IsName(entries[0].Name()) {
		root = entries[0].Name()
	}
	return o.Languages.Read(fsys, root)
}

// DeployFS deploys every process in fsys or, if one has an error, none.
func (a *App) DeployFS(ctx context.Context, fsys fs.FS) error {
	definitions, findings := a.options.ReadFS(fsys)
	if err := findings.Err(); err != nil {
		return err
	}
	return a.deployAll(ctx, definitions)
}

func (a *App) deployAll(ctx context.Context, definitions []*deploy.Definition) error {
	findings, err := a.Deploy(ctx, definitions, false)
	return errors.Join(err, findings.Err())
}

// OnClose has f called once the engine has stopped, before those given earlier.
func (a *App) OnClose(f func(context.Context) error) {
	a.closing.Lock()
	defer a.closing.Unlock()
	a.closers = append(a.closers, f)
}

func (a *App) runOnStart(ctx context.Context) error {
	for _, f := range a.options.OnStart {
		if err := f(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) runOnClose(ctx context.Context) error {
	a.closing.Lock()
	defer a.closing.Unlock()
	var errs []error
	for _, f := range slices.Backward(a.closers) {
		errs = append(errs, f(ctx))
	}
	a.closers = nil
	return errors.Join(errs...)
}
