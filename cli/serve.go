package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/store/sqlite"
)

// diskWaiters counts SQLite's writer and checkpointer. Each keeps its scheduler slot
// through most of a disk sync, which leaves a core idle unless there are slots to spare.
const diskWaiters = 2

type serveFlags struct {
	engineFlags
	hosts             hostsFlags
	listen, publicURL string
	data, store       string
	keepGoing, watch  bool
}

func newServe() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [flags] [PATH...]",
		Short: "Deploy processes and serve them",
		Long: "Serve deploys each file, or the processes at any depth in each folder, and serves them until it\n" +
			"is stopped. GET /readyz is 200 once it does. Instances that are in the store go on from where they\n" +
			"were, on the version that they began with. Processes that were deployed earlier stay deployed.",
		Example: "  tutti serve examples\n  tutti serve --listen :8080 --data /var/lib/tutti processes",
		RunE:    f.run,
	}
	f.add(cmd)
	f.hosts.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", config.Listen, "the address to listen on")
	flags.StringVar(&f.publicURL, "public-url", "", "the URL to give out in WSDL and endpoint references, behind a proxy")
	flags.StringVar(&f.data, "data", config.Data, "the folder for the engine's state")
	flags.StringVar(&f.store, "store", config.Store, "sqlite, in the data folder; memory; or a postgres:// URL, which several nodes may share")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "serve what can be deployed, even if something cannot")
	flags.BoolVar(&f.watch, "watch", false, "deploy each PATH again whenever its files change")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, paths []string) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	c := options.Config
	if err := fillFlags(cmd, map[string]string{"listen": c.Listen, "public-url": cmp.Or(options.PublicURL, c.PublicURL)}); err != nil {
		return err
	}
	ownStore, err := fillStoreFlags(cmd, options)
	if err != nil {
		return err
	}
	if u, err := url.Parse(f.publicURL); f.publicURL != "" && (err != nil || u.Host == "") {
		return fmt.Errorf("--public-url %q is not a URL such as https://bpel.example.com", f.publicURL)
	}
	if f.watch && len(paths) == 0 {
		return errors.New("--watch needs a file or folder to watch")
	}
	if err := f.hosts.attach(cmd, &options); err != nil {
		return err
	}
	defer paceCollector(serveGrowth)()
	definitions, findings := f.readAndFollow(cmd, paths, &options)
	definitions, findings = withCompiledIn(cmd, definitions, findings)
	if err := reportAtStart(cmd, findings, f.keepGoing); err != nil {
		return err
	}
	if ownStore {
		f.store = "postgres" // for the log
	} else {
		options.OpenStore = f.openStore
		// With no store yet there is no need to make one only to refuse a setting.
		if _, err := os.Stat(f.data); err != nil && f.store == config.Store && !f.keepGoing {
			if err := f.checkNames(cmd, options, definitions, findings); err != nil {
				return err
			}
		}
	}
	if options.Store, err = options.OpenStore(cmd.Context()); err != nil {
		return err
	}
	if options.Store != nil {
		defer options.Store.Close()
	}
	if err := f.checkNames(cmd, options, definitions, findings); err != nil {
		return err
	}
	if err := withAdmin(&options, f.data); err != nil {
		return err
	}
	secure, err := options.Config.TLS.Load()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	options.ListenURL, options.PublicURL = listenURL(listener, secure != nil), f.publicURL

	a := app.New(options)
	server := newServer(a, secure, options.Logger)
	if err = start(cmd, a, definitions, f.keepGoing); err == nil {
		for _, u := range a.URLs() {
			options.Logger.Info("serving", "url", u)
		}
		if len(definitions) == 0 { // the processes are in the store, or are to come
			a.WarnOfUnmatchedNames()
		}
		options.Logger.Info("ready", "url", options.ListenURL, "store", config.Redact(f.store))
		stopWatching := f.watchPaths(cmd, a, paths)
		announceConsole(cmd.ErrOrStderr(), options)
		err = serveUntilDone(cmd.Context(), server, listener)
		stopWatching()
	}
	// The engine goes first, as that releases the callers whom the server waits for.
	ctx, cancel := context.WithTimeout(context.Background(), config.ShutdownTimeout)
	defer cancel()
	return errors.Join(err, a.Close(ctx), server.Shutdown(ctx))
}

var errNotDeployed = errors.New("nothing was deployed; --keep-going serves what can be")

func (f *serveFlags) openStore(ctx context.Context) (store.Store, error) {
	switch f.store {
	case "memory":
		return nil, nil
	case "sqlite":
		if os.Getenv("GOMAXPROCS") == "" {
			runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + diskWaiters)
		}
		return sqlite.Open(ctx, f.data)
	}
	if postgres.IsURL(f.store) {
		return postgres.Open(ctx, f.store)
	}
	return nil, fmt.Errorf("unknown --store %q: choose sqlite, memory or a postgres:// URL", config.Redact(f.store))
}

// reportAtStart prints findings, and returns an error if they keep the engine from starting.
func reportAtStart(cmd *cobra.Command, findings diag.List, keepGoing bool) error {
	if err := findings.WriteText(cmd.ErrOrStderr()); err != nil || keepGoing || !findings.HasErrors() {
		return err
	}
	return errNotDeployed
}

// checkNames passes over the settings of processes that are only in the store.
func (f *serveFlags) checkNames(cmd *cobra.Command, o app.Options, definitions []*deploy.Definition, findings diag.List) error {
	if o.Store != nil && len(o.Config.Processes) > 0 {
		stored, err := o.Store.Versions(cmd.Context())
		if err != nil {
			return err
		}
		c := *o.Config
		o.Config, c.Processes = &c, maps.Clone(c.Processes)
		maps.DeleteFunc(c.Processes, func(name string, _ config.Process) bool {
			return slices.ContainsFunc(stored, func(v store.Version) bool { return engine.Named(v.Name, name) }) &&
				!slices.ContainsFunc(definitions, func(d *deploy.Definition) bool { return engine.Named(d.Program.Name.String(), name) })
		})
	}
	return reportAtStart(cmd, checkNames(o, definitions, findings), f.keepGoing)
}

func start(cmd *cobra.Command, a *app.App, definitions []*deploy.Definition, keepGoing bool) error {
	findings, err := a.Deploy(cmd.Context(), definitions, keepGoing)
	if err := errors.Join(err, reportAtStart(cmd, findings, keepGoing)); err != nil {
		return err
	}
	return a.Start(cmd.Context())
}

func (f *serveFlags) watchPaths(cmd *cobra.Command, a *app.App, paths []string) (stop func()) {
	ctx, cancel := context.WithCancel(cmd.Context())
	var watching sync.WaitGroup
	if f.watch {
		watching.Go(func() {
			// The engine serves on even if no one reads its log.
			err := a.Watch(ctx, paths, func(findings diag.List) { _ = findings.WriteText(cmd.ErrOrStderr()) })
			if err != nil {
				a.Options().Logger.Error("changes to files are no longer deployed", "error", err)
			}
		})
	}
	return func() {
		cancel()
		watching.Wait()
	}
}
