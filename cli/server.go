package cli

import (
	"crypto/tls"
	"log/slog"
	"net/http"

	"github.com/tutti/tutti/internal/config"
)

// newServer returns a server that no slow or idle client can hold for ever. It
// speaks TLS unless secure is nil.
func newServer(h http.Handler, secure *tls.Config, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: h, TLSConfig: secure,
		ReadHeaderTimeout: config.HeaderTimeout, ReadTimeout: config.RequestTimeout, IdleTimeout: config.IdleTimeout,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}
