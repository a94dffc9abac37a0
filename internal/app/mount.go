package app

import (
	"net/http"
	"strings"

	"github.com/tutti/tutti/internal/wire/auth"
)

type mount struct {
	path    string
	handler http.Handler
}

// Mount serves h at a path, such as "/console", and at all below it, except where a
// process is served. It must be called before the App is ready, as in OnStart.
func (a *App) Mount(path string, h http.Handler) { a.mounts = append(a.mounts, mount{path, h}) }

func (a *App) mounted(path string) http.Handler {
	for _, m := range a.mounts {
		if rest, ok := strings.CutPrefix(path, m.path); ok && (rest == "" || rest[0] == '/') {
			return m.handler
		}
	}
	return nil
}

// Tokens returns those that admit operators.
func (a *App) Tokens() auth.Tokens { return a.options.Tokens }
