package app

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/wire/face"
	"github.com/tutti/tutti/internal/wire/rest"
	"github.com/tutti/tutti/internal/wire/soap"
)

// withJSON puts the JSON face of the services at a path before their SOAP server.
// The endpoints go with the services.
func (a *App) withJSON(path string, services []*service, endpoints []soap.Endpoint, server http.Handler) http.Handler {
	var operations []face.Operation
	for i, s := range services {
		for _, o := range s.port.PortType().Operations {
			if s.routes[o.Name] != nil {
				operations = append(operations, face.Operation{Endpoint: endpoints[i], Operation: o})
			}
		}
	}
	return a.faceServer(path, operations, server)
}

func (a *App) faceServer(path string, operations []face.Operation, server http.Handler) http.Handler {
	return face.NewServer(path, operations, server, face.Options{
		Limits: a.options.messageLimits(), PublicURL: a.options.PublicURL, Secured: a.gate.users != nil, Logger: a.options.Logger,
	})
}

// handler returns that of a path or, as operations have paths of their own in
// JSON, that of the path above. It may be nil.
func (d *directory) handler(at string) http.Handler {
	if h := d.handlers[at]; h != nil || strings.HasPrefix(at, rest.Prefix) {
		return h
	}
	h := d.handlers[path.Dir(at)]
	// All else that is served lies just below the root too.
	if name := path.Base(at); path.Dir(at) == "/" && !slices.ContainsFunc(d.services, func(s *service) bool { return s.path == "/" && s.routes[name] != nil }) {
		return nil
	}
	return h
}

func notFound(w http.ResponseWriter, r *http.Request, reason string) {
	if face.IsJSON(r) {
		face.NotFound(w, reason)
	} else {
		soap.NotFound(w, r, reason)
	}
}
