// Package ode is what Apache ODE's operators and their scripts expect of a server:
// a folder whose units are deployed as they come and go, and the three management
// services under /ode/processes.
//
// It is a thin layer over packages app and operator, and keeps nothing in the
// store. Where ODE would discard instances, it retires their version.
package ode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Prefix is the path under which ODE serves.
const Prefix = "/ode/processes"

const (
	apiNamespace    = "http://www.apache.org/ode/pmapi"
	typesNamespace  = "http://www.apache.org/ode/pmapi/types/2006/08/02/"
	deployNamespace = "http://www.apache.org/ode/deployapi"
	soap12Namespace = "http://www.w3.org/2003/05/soap-envelope"
)

type server struct {
	app      *app.App
	operator operator.Operator
	limits   soap.Limits
	services map[string]map[string]operation
}

// An operation takes its parameters by position, as ODE does. Their names are for
// the query of a GET.
type operation struct {
	parameters string
	access     auth.Access
	answer     func(context.Context, arguments) (*tree.Node, error)
}

// Handler serves the management services to those who have a token, and answers
// for the services under [Prefix] that do not exist.
func Handler(a *app.App) http.Handler {
	limits := config.Overlay(config.Defaults().Limits, a.Config().Limits)
	s := &server{app: a, operator: operator.New(a.Engine()), limits: soap.Limits{MaxSize: int(limits.MessageSize), MaxDepth: limits.MessageDepth}}
	s.services = map[string]map[string]operation{
		"DeploymentService":  s.deploymentService(),
		"ProcessManagement":  s.processManagement(),
		"InstanceManagement": s.instanceManagement(),
	}
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, suffix, _ := strings.Cut(strings.Trim(strings.TrimPrefix(r.URL.Path, Prefix), "/"), "/")
	name, _, _ = strings.Cut(name, ".") // the port
	operations := s.services[name]
	switch {
	case operations == nil && r.Method == http.MethodPost:
		soap.Reject(w, r, fmt.Sprintf("no process is served at %.200q; GET / lists those that are", r.URL.Path))
		return
	case operations == nil:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	access := s.access(r)
	if access == auth.NoAccess {
		w.Header().Set("WWW-Authenticate", `Basic realm="tutti"`)
		soap.Refuse(w, r, http.StatusUnauthorized, "the token of the management API is missing or wrong: send it as a bearer token, or as the password of any user")
		return
	}
	c, err := s.read(r, suffix)
	op, known := operations[c.operation]
	switch {
	case soap.IsTooLarge(err):
		soap.Refuse(w, r, http.StatusRequestEntityTooLarge, err.Error())
	case err != nil:
		soap.Reject(w, r, err.Error())
	case !known:
		soap.Reject(w, r, fmt.Sprintf("%s has no operation %.100q here; it has %s", name, c.operation, strings.Join(slices.Sorted(maps.Keys(operations)), ", ")))
	case op.access > access:
		soap.Refuse(w, r, http.StatusForbidden, "the token is read-only, or the request comes from a page of another site")
	default:
		c.answer(w, r, op)
	}
}

func (s *server) access(r *http.Request) auth.Access {
	_, token, basic := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	access := s.app.Tokens().Access(token)
	// A browser repeats a password by itself, and here a GET can change things.
	if !slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site")) {
		return min(access, auth.ReadAccess)
	}
	return access
}

// A call is a request for an operation.
type call struct {
	operation string
	// envelope is the namespace of the request's, or "" if it had none.
	envelope string
	// wrapper is nil if the parameters are in the query.
	wrapper *tree.Node
	query   url.Values
}

func (s *server) read(r *http.Request, suffix string) (call, error) {
	c := call{operation: suffix, query: r.URL.Query()}
	if r.Method != http.MethodPost {
		return c, nil
	}
	body, err := s.limits.ReadBody(r.Body, r.ContentLength)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return c, err
	}
	doc, err := tree.Parse("request", body, tree.Options{MaxSize: s.limits.MaxSize, MaxDepth: s.limits.MaxDepth})
	if err != nil {
		return c, err
	}
	if c.wrapper = doc.Root(); c.wrapper.Name().Local == "Envelope" {
		c.envelope = c.wrapper.Name().Space
		c.wrapper = firstElement(c.wrapper.Element(tree.Name{Space: c.envelope, Local: "Body"}))
	}
	if c.wrapper != nil {
		c.operation = c.wrapper.Name().Local
	}
	return c, nil
}

func firstElement(n *tree.Node) *tree.Node {
	if n != nil {
		for child := range n.Elements() {
			return child
		}
	}
	return nil
}

// arguments has an element, or nil, for each parameter.
type arguments []*tree.Node

func (c *call) arguments(op operation) (args arguments) {
	var given []*tree.Node
	if c.wrapper != nil {
		given = slices.Collect(c.wrapper.Elements())
	}
	names := strings.Fields(op.parameters)
	for i, name := range names {
		var n *tree.Node
		switch named := slices.IndexFunc(given, func(n *tree.Node) bool { return n.Name().Local == name }); {
		case named >= 0:
			n = given[named]
		case i < len(given) && !slices.Contains(names, given[i].Name().Local):
			n = given[i]
		case c.query.Has(name):
			n = tree.NewElement(tree.Name{Local: name}, "", nil, nil, tree.NewText(c.query.Get(name)))
		}
		args = append(args, n)
	}
	return args
}

func (args arguments) text(i int) string {
	if args[i] == nil {
		return ""
	}
	return tree.TrimSpace(args[i].Text())
}

func (args arguments) boolean(i int) bool {
	return slices.Contains([]string{"true", "yes", "1"}, args.text(i))
}

// name returns a QName as {namespace}local. It may be written that way too.
func (args arguments) name() string {
	if args[0] != nil && strings.Contains(args.text(0), ":") {
		if name, err := args[0].Scope().Resolve(args.text(0)); err == nil {
			return name.String()
		}
	}
	return args.text(0)
}

func (c *call) answer(w http.ResponseWriter, r *http.Request, op operation) {
	result, err := op.answer(r.Context(), c.arguments(op))
	if err != nil {
		soap.Refuse(w, r, http.StatusInternalServerError, fmt.Sprintf("%s failed: %v", c.operation, asException(err)))
		return
	}
	n := tree.NewElement(tree.Name{Space: apiNamespace, Local: c.operation + "Response"}, "pmapi", nil, nil, result)
	if c.envelope != "" {
		for _, local := range [...]string{"Body", "Envelope"} {
			n = tree.NewElement(tree.Name{Space: c.envelope, Local: local}, "soapenv", nil, nil, n)
		}
	}
	media := map[string]string{"": "application/xml", soap12Namespace: "application/soap+xml"}[c.envelope]
	w.Header().Set("Content-Type", cmp.Or(media, "text/xml")+"; charset=utf-8")
	// Variables hold whatever markup callers sent, and a browser may be the client.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	_, _ = w.Write(tree.Append([]byte(`<?xml version="1.0" encoding="UTF-8"?>`), n, nil)) // It fails only if the caller has gone.
}

// An exception is a mistake, under the name of the Java class that scripts look for.
type exception struct{ class, text string }

func (e *exception) Error() string { return "org.apache.ode.bpel.pmapi." + e.class + ": " + e.text }

func invalidf(format string, args ...any) error {
	return &exception{"InvalidRequestException", fmt.Sprintf(format, args...)}
}

func asException(err error) error {
	switch {
	case errors.Is(err, operator.ErrNotFound), errors.Is(err, engine.ErrNotFound):
		return &exception{"InstanceNotFoundException", err.Error()}
	case errors.Is(err, operator.ErrInvalid), errors.Is(err, operator.ErrConflict):
		return invalidf("%v", err)
	}
	return err
}
