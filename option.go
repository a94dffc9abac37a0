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

// WithProcesses deploys the processes and flows at any depth in fsys, before
// stored instances go on.
func WithProcesses(fsys fs.FS) Option {
	return option(func(o *app.Options) { o.Processes = append(o.Processes, fsys) })
}

// WithData makes instances durable, in an SQLite database in a folder that is
// created if need be.
func WithData(folder string) Option {
	return option(func(o *app.Options) {
		o.OpenStore = func(ctx context.Context) (store.Store, error) { return sqlite.Open(ctx, folder) }
	})
}

// WithLogger replaces [slog.Default].
func WithLogger(l *slog.Logger) Option { return option(func(o *app.Options) { o.Logger = l }) }

// WithHTTPClient calls partners through the transport of c.
func WithHTTPClient(c *http.Client) Option {
	return option(func(o *app.Options) { o.Transport = cmp.Or(c.Transport, http.DefaultTransport) })
}

// WithURL says where others reach [Engine.Handler]. WSDL and endpoint references
// give out addresses under it.
func WithURL(base string) Option {
	return Option(app.NewOption(func(o *app.Options) error {
		if u, err := url.Parse(base); err != nil || u.Host == "" {
			return fmt.Errorf("WithURL: %q is not a URL such as https://bpel.example.com", base)
		}
		o.PublicURL = base
		return nil
	}))
}
