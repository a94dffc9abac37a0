package console

import (
	"errors"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/store"
)

// diagrams keeps the layouts of the versions that were looked at lately.
type diagrams struct {
	mu     sync.Mutex
	byHash map[string]*diagram.Diagram
}

const maxDiagrams = 64

func (c *diagrams) of(p *engine.Process) *diagram.Diagram {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byHash[p.Hash] == nil {
		if c.byHash == nil || len(c.byHash) == maxDiagrams {
			c.byHash = map[string]*diagram.Diagram{}
		}
		c.byHash[p.Hash] = diagram.Of(p.Program)
	}
	return c.byHash[p.Hash]
}

// A canvas is a diagram on a page.
type canvas struct {
	SVG template.HTML
	// Wide says that it would be too small to read if it were made to fit.
	Wide bool
}

func draw(d *diagram.Diagram, o *diagram.Overlay) *canvas {
	return &canvas{template.HTML(d.Inline(o)), d.Size.X > 1500} // Inline escapes all text.
}

type processPage struct {
	operator.Process
	Versions []engine.Version
	Offers   []app.Offer
	Canvas   *canvas
}

func (s *server) processRoutes() {
	s.page("GET /processes", func(r *http.Request) (view, error) {
		pages, err := s.processes(r)
		return view{template: "processes", Section: "processes", Title: "Processes", Refresh: leisurely, Data: pages}, err
	})
	s.page("GET /process", s.process)
	s.action("/versions", func(r *http.Request) (string, error) {
		if id := store.DeploymentID(number(r, "retire")); id != 0 {
			return "The version starts no more instances.", s.app.Retire(r.Context(), id)
		}
		return "The version starts the new instances now.", s.app.Activate(r.Context(), store.DeploymentID(number(r, "activate")))
	})
}

func (s *server) processes(r *http.Request) ([]processPage, error) {
	processes, errProcesses := s.operator.Processes(r.Context())
	versions, errVersions := s.app.Versions(r.Context())
	byName := map[string]processPage{}
	for _, p := range processes {
		byName[p.Name] = processPage{Process: p}
	}
	for _, v := range slices.Backward(versions) {
		p := byName[v.Name] // One that is retired and has no instances is not there yet.
		p.Name, p.Versions = v.Name, append(p.Versions, v)
		byName[v.Name] = p
	}
	pages := slices.SortedFunc(maps.Values(byName), func(a, b processPage) int { return byLocalName(a.Name, b.Name) })
	return pages, errors.Join(errProcesses, errVersions)
}

func (s *server) process(r *http.Request) (view, error) {
	pages, err := s.processes(r)
	if err != nil {
		return view{}, err
	}
	i := slices.IndexFunc(pages, func(p processPage) bool { return engine.Named(p.Name, r.FormValue("name")) })
	if i < 0 {
		return view{}, &refusal{http.StatusNotFound, "no process of that name is deployed"}
	}
	p := pages[i]
	p.Offers = slices.DeleteFunc(s.app.Offers(), func(o app.Offer) bool { return o.Program.Name.String() != p.Name })
	for _, v := range s.app.Engine().Processes() {
		if v.Hash == p.Version {
			p.Canvas = draw(s.diagrams.of(v), &diagram.Overlay{})
		}
	}
	return view{template: "process", Section: "processes", Title: local(p.Name), Refresh: leisurely, Data: p}, nil
}
