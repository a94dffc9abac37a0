package diagram

import (
	"bytes"
	"cmp"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"image"
	"slices"
	"strings"
)

// CSS styles the SVG of diagrams, in light and dark, and nothing else on a page.
//
//go:embed diagram.css
var CSS string

// File returns the diagram as an SVG file that needs no other.
func (d *Diagram) File() []byte {
	return d.render(&Overlay{}, "<style>\n"+CSS+"</style>\n")
}

// Inline returns the diagram as an element for a page that has [CSS]. All that comes
// from the process or the instance is escaped.
func (d *Diagram) Inline(o *Overlay) []byte { return d.render(o, "") }

type painter struct {
	bytes.Buffer
	*Overlay
}

func (p *painter) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (d *Diagram) render(o *Overlay, style string) []byte {
	p := &painter{Overlay: o}
	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="diagram" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="group" aria-label="%s">`+"\n%s",
		d.Size.X, d.Size.Y, html.EscapeString("Diagram of "+d.Title), style)
	p.printf(`<rect class="paper" width="100%%" height="100%%" rx="8"/>` + "\n")
	// Lines run over frames and under all else, and badges lie on top.
	for _, s := range d.shapes {
		if s.encloses() {
			p.shape(s)
		}
	}
	for _, e := range d.edges {
		p.edge(e)
	}
	for _, s := range d.shapes {
		if !s.encloses() {
			p.shape(s)
		}
	}
	for _, s := range d.shapes {
		p.badges(s)
	}
	p.WriteString("</svg>\n")
	return p.Bytes()
}

func (s *shape) encloses() bool {
	return s.form == frameForm || s.form == bareForm || s.form == handlerForm
}

func (p *painter) state(a *Activity, l *Link) State {
	if l != nil && p.Links != nil {
		return cmp.Or(p.Links[l], unset)
	}
	if a != nil {
		return p.Marks[a].State
	}
	return ""
}

func classes(names ...string) string {
	return strings.Join(strings.Fields(strings.Join(names, " ")), " ")
}

func (p *painter) shape(s *shape) {
	a, state := s.activity, p.state(s.activity, s.link)
	class, element, attributes, title := classes(string(s.form), string(state)), "g", "", ""
	switch {
	case a != nil:
		title = phrase("", a.String(), "", string(state), "", p.Marks[a].Note)
		if a == p.Selected {
			class += " selected"
		}
		if p.Href != nil {
			element, attributes = "a", fmt.Sprintf(` id="activity-%d" href="%s"`, a.Number, html.EscapeString(p.Href(a)))
		}
	case s.link != nil:
		class, title = class+" link", phrase("link", s.link.Name, "", string(state))
	case s.form == dotForm:
		p.printf(`<circle class="dot %s" cx="%d" cy="%d" r="%d"/>`+"\n", s.icon, s.Min.X+s.Dx()/2, s.Min.Y+s.Dy()/2, s.Dx()/2-1)
		return
	}
	p.printf(`<%s class="%s"%s>`, element, class, attributes)
	if title != "" {
		p.printf("<title>%s</title>", html.EscapeString(title))
	}
	box := s.Rectangle
	if s.form == bareForm {
		box.Min.Y, box.Max.Y = box.Min.Y-6, box.Max.Y+6
	}
	radius := map[form]int{pillForm: 11, stateForm: 12, rowForm: 4}[s.form]
	p.printf(`<rect x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, box.Min.X, box.Min.Y, box.Dx(), box.Dy(), max(radius, 7))
	p.text(s, state)
	p.printf("</%s>\n", element)
}

func (p *painter) text(s *shape, state State) {
	at := s.Min.Add(s.textInset())
	if icon := s.icon; icon != "" && len(s.lines) > 0 {
		if s.link != nil && state != "" {
			icon = string(state)
		}
		p.icon(icon, image.Pt(s.Min.X+inset, at.Y))
	}
	if s.form == pillForm && s.icon == "" { // Any slack in the estimate goes to both sides.
		at.X = s.Min.X + s.Dx()/2
	}
	for _, l := range s.lines {
		class := l.class
		if s.form == pillForm && s.icon == "" {
			class += " centred"
		}
		at.Y += l.leading
		p.printf(`<text class="%s" x="%d" y="%d">%s</text>`, class, at.X, at.Y-4, html.EscapeString(l.text))
	}
}

func (p *painter) icon(name string, at image.Point) {
	p.printf(`<path class="icon" transform="translate(%d %d)" d="%s"/>`, at.X, at.Y, Icon(name))
}

// badges marks the corners of a shape with its state, its runs and its breakpoint.
func (p *painter) badges(s *shape) {
	if s.activity == nil {
		return
	}
	m, at := p.Marks[s.activity], image.Pt(s.Max.X-3, s.Min.Y+1)
	corner := s.Min.Add(image.Pt(2, 2))
	if s.form == rowForm {
		at, corner = image.Pt(s.Max.X-13, s.Min.Y+11), s.Min.Add(image.Pt(-3, 11))
	}
	if m.Breakpoint {
		p.printf(`<path class="breakpoint" d="M%d %dm0-7l7 7-7 7-7-7z"><title>breakpoint</title></path>`+"\n", corner.X, corner.Y)
	}
	if m.State == "" || s.form == bareForm {
		return
	}
	p.printf(`<g class="badge %s"><circle cx="%d" cy="%d" r="9"/>`, m.State, at.X, at.Y)
	p.icon(string(m.State), at.Sub(image.Pt(8, 8)))
	if m.Runs > 1 && !p.Partial && s.form != rowForm {
		p.printf(`<text class="runs" x="%d" y="%d">×%d</text>`, at.X-11, at.Y-4, m.Runs)
	}
	p.WriteString("</g>\n")
}

func (p *painter) edge(e *edge) {
	points := slices.Compact(slices.Clone(e.points))
	last := len(points) - 1
	tip, back := points[last], toward(points[last], points[last-1], 1).Sub(points[last])
	if e.arrow {
		points[last] = toward(tip, points[last-1], 5)
	}
	p.printf(`<g class="%s"><path d="M%d %d`, classes("edge", e.class, string(p.state(e.activity, e.link))), points[0].X, points[0].Y)
	for i, to := range points[1:] {
		switch from := points[i]; {
		case from.X != to.X && from.Y != to.Y:
			middle := (from.Y + to.Y) / 2
			p.printf("C%d %d %d %[2]d %[3]d %d", from.X, middle, to.X, to.Y)
		case i+1 < last && turns(from, to, points[i+2]):
			const radius = 6
			in, out := toward(to, from, radius), toward(to, points[i+2], radius)
			p.printf("L%d %dQ%d %d %d %d", in.X, in.Y, to.X, to.Y, out.X, out.Y)
		default:
			p.printf("L%d %d", to.X, to.Y)
		}
	}
	p.WriteString(`"/>`)
	if e.arrow {
		base, side := tip.Add(back.Mul(7)), image.Pt(back.Y, back.X).Mul(4)
		p.printf(`<polygon points="%d,%d %d,%d %d,%d"/>`, tip.X, tip.Y, base.X+side.X, base.Y+side.Y, base.X-side.X, base.Y-side.Y)
	}
	p.WriteString("</g>\n")
}

// turns reports whether three points make a right angle.
func turns(a, b, c image.Point) bool { return a.X == b.X && b.Y == c.Y || a.Y == b.Y && b.X == c.X }

// toward moves p in the direction of q, by up to a distance on each axis.
func toward(p, q image.Point, distance int) image.Point {
	step := func(d int) int { return min(max(d, -distance), distance) }
	return p.Add(image.Pt(step(q.X-p.X), step(q.Y-p.Y)))
}
