// Package console is the web console: package operator as pages for people.
//
// Pages are rendered on the server by html/template, which keeps users' text as
// text, and every action is a plain form. One small script refreshes the parts of a
// page that change; all else works without it. Nothing is loaded from elsewhere, and
// the content security policy allows nothing inline.
//
// Each file has the pages and actions of one subject.
package console

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/wire/auth"
)

// Prefix begins the path of every page.
const Prefix = "/console"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed assets templates
var files embed.FS

type server struct {
	app       *app.App
	operator  operator.Operator
	sessions  sessions
	mux       *http.ServeMux
	templates map[string]*template.Template
	diagrams  diagrams
}

// Handler returns the console of a, to be mounted at [Prefix].
func Handler(a *app.App) http.Handler {
	s := &server{app: a, operator: operator.New(a.Engine()), sessions: sessions{a.Tokens()}, mux: http.NewServeMux(), templates: parseTemplates()}
	s.sessionRoutes()
	s.overviewRoutes()
	s.processRoutes()
	s.searchRoutes()
	s.instanceRoutes()
	s.debugRoutes()
	s.repairRoutes()
	s.sendRoutes()
	s.benchRoutes()
	s.page("GET /", func(*http.Request) (view, error) { return view{}, errNoPage })
	s.mux.HandleFunc("GET "+Prefix+"/assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		if name := r.PathValue("name"); name == "diagram.css" {
			http.ServeContent(w, r, name, time.Time{}, strings.NewReader(diagram.CSS))
		} else {
			http.ServeFileFS(w, r, files, "assets/"+name)
		}
	})
	s.mux.HandleFunc("GET "+Prefix, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, link("/")+"?"+r.URL.RawQuery, http.StatusSeeOther)
	})
	guarded := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(s.mux, config.MaxMessageSize))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

func parseTemplates() map[string]*template.Template {
	layout := template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/parts/*.html"))
	pages := map[string]*template.Template{}
	names, _ := fs.Glob(files, "templates/*.html") // The pattern is sound.
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(files, name))
	}
	return pages
}

// A view is a page that is ready to be rendered.
type view struct {
	// template names the file, and Section the entry of the menu.
	template, Section string
	Title             string
	// Refresh is how often the page is fetched again, or 0 for never.
	Refresh time.Duration
	Data    any // what the template takes

	// redirect, if set, is where to go instead.
	redirect string

	Notice   string
	Alarming bool
	Access   auth.Access
}

// The intervals of pages that are live.
const (
	briskly   = time.Second
	leisurely = 3 * time.Second
)

// SignedIn reports whether the visitor may see the menu.
func (v view) SignedIn() bool { return v.Access > auth.NoAccess }

// ReadOnly reports whether the visitor may change nothing.
func (v view) ReadOnly() bool { return v.Access == auth.ReadAccess }

// page adds a route, at a pattern such as "GET /instances", for those who may use it.
func (s *server) page(pattern string, handle func(*http.Request) (view, error)) {
	method, at, _ := strings.Cut(pattern, " ")
	s.mux.HandleFunc(method+" "+Prefix+at, func(w http.ResponseWriter, r *http.Request) {
		if !s.admit(w, r) {
			return
		}
		v, err := handle(r)
		switch {
		case err != nil:
			s.fail(w, r, err)
		case v.redirect != "":
			leaveNotice(w, v.Notice)
			http.Redirect(w, r, v.redirect, http.StatusSeeOther)
		default:
			v.Notice = takeNotice(w, r)
			s.render(w, r, http.StatusOK, v)
		}
	})
}

// action adds a form's target, which says what it did and leads back to the form.
func (s *server) action(at string, do func(*http.Request) (notice string, err error)) {
	s.page("POST "+at, func(r *http.Request) (view, error) {
		notice, err := do(r)
		return view{redirect: revised(origin(r)), Notice: notice}, err
	})
}

// origin returns the page that a form was on, or else the overview.
func origin(r *http.Request) *url.URL {
	if from, err := url.Parse(r.Referer()); err == nil && isPage(from.Path) {
		return from
	}
	return &url.URL{Path: link("/")}
}

// isPage reports whether a path that a visitor gave stays within the console.
func isPage(at string) bool {
	return strings.HasPrefix(at, link("/")) && !strings.Contains(at, "..") && !strings.Contains(at, `\`)
}

func (s *server) render(w http.ResponseWriter, r *http.Request, status int, v view) {
	v.Access = s.sessions.access(r)
	var page bytes.Buffer
	if err := s.templates[v.template].ExecuteTemplate(&page, "layout", v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // The visitor may have gone.
}

// A refusal is an error of the console's own, with its status.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func invalid(text string) error { return &refusal{http.StatusBadRequest, text} }

var errNoPage = &refusal{http.StatusNotFound, "there is no such page"}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusInternalServerError
	switch own, ok := errors.AsType[*refusal](err); {
	case ok:
		status = own.status
	case errors.Is(err, operator.ErrNotFound), errors.Is(err, app.ErrNoVersion):
		status = http.StatusNotFound
	case errors.Is(err, operator.ErrInvalid), errors.Is(err, app.ErrBadRequest):
		status = http.StatusBadRequest
	case errors.Is(err, operator.ErrConflict), errors.Is(err, app.ErrCannotRun):
		status = http.StatusConflict
	case errors.Is(err, engine.ErrStore), errors.Is(err, engine.ErrShutdown), errors.Is(err, engine.ErrOverloaded):
		status = http.StatusServiceUnavailable
	}
	s.render(w, r, status, view{template: "error", Title: http.StatusText(status), Notice: sentence(err.Error()), Alarming: true})
}

// noticeCookie carries what an action did to the page that follows it.
const noticeCookie = "tutti-notice"

func leaveNotice(w http.ResponseWriter, text string) {
	if text != "" {
		http.SetCookie(w, &http.Cookie{
			Name: noticeCookie, Value: url.QueryEscape(clip(text, 600)), Path: Prefix, MaxAge: 30, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		})
	}
}

// takeNotice leaves the notice alone when a page is only being refreshed.
func takeNotice(w http.ResponseWriter, r *http.Request) string {
	c, err := r.Cookie(noticeCookie)
	if err != nil || r.Header.Get("Tutti-Refresh") != "" {
		return ""
	}
	http.SetCookie(w, &http.Cookie{Name: noticeCookie, Path: Prefix, MaxAge: -1})
	text, _ := url.QueryUnescape(c.Value) // One that is damaged says nothing.
	return text
}
