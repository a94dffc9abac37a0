package app

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
)

// via marks a request that has been forwarded, so that none goes round in a circle.
const via = "1.1 tutti"

func wasForwarded(h http.Header) bool {
	return slices.ContainsFunc(h["Via"], func(v string) bool { return strings.Contains(v, via) })
}

// fallback returns what forwards a request to the engine that ran a process before
// this one, or nil if there is none.
func (a *App) fallback(settings config.Process) http.Handler {
	target, err := partner.ParseAddress(settings.Fallback.Reveal())
	if err != nil { // None is set: a configuration with a bad one is refused.
		return nil
	}
	return &httputil.ReverseProxy{
		Transport: a.options.Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(baseOf(target, r.In.URL.Path))
			r.SetXForwarded()
			r.Out.Header.Add("Via", via)
			// With it, net/http may send the request twice.
			r.Out.Header.Del("Idempotency-Key")
			if password, ok := target.User.Password(); ok {
				r.Out.SetBasicAuth(target.User.Username(), password)
			}
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			a.options.Logger.Warn("the fallback did not answer", "url", settings.Fallback, "error", err)
			soap.Refuse(w, r, http.StatusBadGateway, fmt.Sprintf("the message matches no instance here, and the fallback at %s did not answer", target.Host))
		},
	}
}

// baseOf returns the URL that goes before a request's path. A fallback may be
// written with the start of that path, as in http://old:8080/ode.
func baseOf(target *url.URL, path string) *url.URL {
	base := &url.URL{Scheme: target.Scheme, Host: target.Host, RawQuery: target.RawQuery}
	own := strings.TrimSuffix(target.Path, "/")
	if rest, ok := strings.CutPrefix(path, own); !ok || rest != "" && rest[0] != '/' && rest[0] != '.' {
		base.Path = own
	}
	return base
}
