// Package api is the management API: package operator over HTTP, described by
// OpenAPI. It decides nothing itself, and answers no request without a token.
//
// Each file has the routes of one subject, in a method that [Handler] calls.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/wire/auth"
)

// Prefix begins the path of every route.
const Prefix = "/api/v1"

type server struct {
	api      huma.API
	app      *app.App
	operator operator.Operator
}

// Handler returns the API of a, to be mounted at [Prefix].
func Handler(a *app.App) http.Handler {
	mux := http.NewServeMux()
	s := &server{humago.NewWithPrefix(mux, Prefix, description()), a, operator.New(a.Engine())}
	s.processRoutes()
	s.instanceRoutes()
	s.actionRoutes()
	s.eraseRoutes()
	s.versionRoutes()
	s.undeliveredRoutes()
	s.eventRoutes()
	s.debugRoutes()
	return guard(a.Tokens(), refuseEmptySelectors(mux))
}

func description() huma.Config {
	c := huma.DefaultConfig("tutti management API", "1")
	// The page of documentation would load its scripts from the network.
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil
	c.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[operator.Reference](), reflect.TypeFor[nameOrNumber]())
	c.RejectUnknownQueryParameters = true // A misspelt filter must not select everything.
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}

func schemaName(t reflect.Type, hint string) string {
	if t == reflect.TypeFor[event.Variable]() { // Package operator has a Variable too.
		return "EventVariable"
	}
	return huma.DefaultSchemaNamer(t, hint)
}

// guard lets a request through if its token allows its method.
func guard(tokens auth.Tokens, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch access := tokens.Access(strings.TrimSpace(token)); {
		case access == auth.NoAccess || !strings.EqualFold(scheme, "Bearer"):
			w.Header().Set("WWW-Authenticate", `Bearer realm="tutti"`)
			refuse(w, huma.Error401Unauthorized("the token is missing or wrong: send \"Authorization: Bearer\" with the engine's "+
				config.TokenVariable+", or else the file \""+config.TokenFile+"\" in its data folder"))
		case access == auth.ReadAccess && r.Method != http.MethodGet && r.Method != http.MethodHead:
			refuse(w, huma.Error403Forbidden("the token is read-only"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// refuseEmptySelectors keeps a script's empty variable from widening an action.
// Elsewhere an empty parameter counts as left out, so that "undeploy?version=" would
// remove every version.
func refuseEmptySelectors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		for _, name := range [...]string{"process", "version", "status", "since", "property", "failed"} {
			if r.Method == http.MethodPost && query.Has(name) && query.Get(name) == "" {
				refuse(w, huma.Error400BadRequest(name+" is empty, and so would select all: an action needs a filter to have a value, or to be left out"))
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func refuse(w http.ResponseWriter, why huma.StatusError) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(why.GetStatus())
	_ = json.NewEncoder(w).Encode(why) // The caller may have gone.
}

type answer[T any] struct{ Body T }

// route adds an operation, at a pattern such as "GET /instances/{id}". The tags of
// In name its parameters, and its field Body is the request's. Out is sent as JSON.
func route[In, Out any](s *server, pattern, id, summary string, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, operation(pattern, id, summary), func(ctx context.Context, in *In) (*answer[Out], error) {
		out, err := handle(ctx, in)
		return &answer[Out]{out}, problem(err)
	})
}

func operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	subject, _, _ := strings.Cut(path[1:], "/")
	return huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary, Tags: []string{subject},
		MaxBodyBytes: config.MaxMessageSize, BodyReadTimeout: config.RequestTimeout,
	}
}

// problem gives an error its status, unless it has one.
func problem(err error) error {
	switch _, has := errors.AsType[huma.StatusError](err); {
	case err == nil || has:
		return err
	case errors.Is(err, operator.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, operator.ErrInvalid):
		return huma.Error400BadRequest(err.Error())
	case errors.Is(err, operator.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, engine.ErrStore), errors.Is(err, engine.ErrShutdown), errors.Is(err, engine.ErrOverloaded):
		return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(err.Error()), http.Header{"Retry-After": {"1"}})
	}
	return huma.Error500InternalServerError(err.Error())
}

// ByID is the parameter of a route about one thing. Like any struct of parameters
// that another embeds, it must be exported.
type ByID struct {
	ID string `path:"id"`
}

// List is a list that has no pages.
type List[T any] struct {
	Items []T `json:"items" nullable:"false"`
}
