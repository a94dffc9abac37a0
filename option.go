package tutti

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/sqlite"
)

// Option configures an engine: one that [Open] returns, or that of the command.
type Option app.Option

func option(change func(*app.Options)) Option {
	return Option(app.NewOption(func(o *app.Options) error {
		change(o)
		return nil
	}))
}

// refused is the option that fails with a reason.
func refused(format string, args ...any) Option {
	return Option(app.NewOption(func(*app.Options) error { return fmt.Errorf(format, args...) }))
}

// WithProcesses deploys the processes and flows at any depth in fsys, or in the one
// bundle that is all it holds, before stored instances go on. It may be repeated.
func WithProcesses(fsys fs.FS) Option {
	if fsys == nil {
		return refused("WithProcesses needs a file system")
	}
	return option(func(o *app.Options) { o.Processes = append(o.Processes, fsys) })
}

// WithData makes instances durable, in an SQLite database in a folder that is
// created if need be.
func WithData(folder string) Option {
	return option(func(o *app.Options) { o.OpenStore, o.Data = sqliteIn(folder), cmp.Or(folder, ".") })
}

func sqliteIn(folder string) func(context.Context) (store.Store, error) {
	return func(ctx context.Context) (store.Store, error) { return sqlite.Open(ctx, folder) }
}

// WithConfig reads a tutti.yaml. All of it applies but listen and tls, as the engine
// opens no socket. An option that names a store wins over the file.
func WithConfig(file string) Option {
	return Option(app.NewOption(func(o *app.Options) error {
		c, err := config.Load(file)
		if err != nil {
			return err
		}
		o.Configure(c)
		switch kind := c.Store.Reveal(); {
		case kind == "memory", kind == "" && c.Data == "":
			o.OpenConfigured = nil
		case kind == "" || kind == "sqlite":
			o.OpenConfigured = sqliteIn(string(cmp.Or(c.Data, config.Defaults().Data)))
		default:
			o.OpenConfigured = func(context.Context) (store.Store, error) {
				return nil, fmt.Errorf("%s names a store that needs the option of package postgres", file)
			}
		}
		return nil
	}))
}

// WithLogger replaces [slog.Default].
func WithLogger(l *slog.Logger) Option { return option(func(o *app.Options) { o.Logger = l }) }

// WithHTTPClient calls partners through the transport of c. The engine has its own
// timeouts and sessions, and follows no redirect, so the rest of c is not used.
func WithHTTPClient(c *http.Client) Option {
	if c == nil {
		return refused("WithHTTPClient needs a client")
	}
	return option(func(o *app.Options) { o.Transport = cmp.Or(c.Transport, http.DefaultTransport) })
}

// WithURL says where others reach [Engine.Handler]. WSDL and endpoint references
// give out addresses under it.
func WithURL(base string) Option {
	if u, err := url.Parse(base); err != nil || u.Scheme == "" || u.Host == "" {
		return refused("WithURL: %q is not a URL such as https://bpel.example.com", base)
	}
	return option(func(o *app.Options) { o.PublicURL = base })
}
