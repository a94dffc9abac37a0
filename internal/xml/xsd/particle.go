package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// maxParticles bounds a content model with its group references expanded, and
// a union with its member unions: a few lines can double either many times.
const maxParticles = 100_000

func newGroup(c Compositor, particles []*Particle) *Group {
	g := &Group{Compositor: c, Particles: particles, size: 1, depth: 1}
	for _, p := range particles {
		if p.Group == nil {
			g.size++
		} else {
			g.size, g.depth = min(g.size+p.Group.size, maxParticles+1), max(g.depth, p.Group.depth+1)
		}
	}
	return g
}

func groupParticle(at Origin, c Compositor, particles ...*Particle) *Particle {
	return &Particle{Origin: at, Min: 1, Max: 1, Group: newGroup(c, particles)}
}

// anyGroup stands in for a group that cannot be known.
func anyGroup() *Group { return newGroup(Sequence, []*Particle{anyElements()}) }

// bounded returns g, or reports that it is too large and stands in for it.
func (l *loading) bounded(at Origin, g *Group) *Group {
	if g.size > maxParticles || g.depth > maxNesting {
		l.fail(at, "the content model is past the limit of %d particles or %d levels", maxParticles, maxNesting)
		return anyGroup()
	}
	return g
}

// particle reads n, giving nil if it is no particle or may not occur.
func (l *loading) particle(s site, n *tree.Node) *Particle {
	p := &Particle{Origin: s.at(n)}
	switch tag(n) {
	case "element":
		p.Element = l.particleElement(s, n)
	case "any":
		p.Any = wildcardOf(s, n)
	case "group":
		p.Group = l.groupRef(s, n)
	case "sequence", "choice", "all":
		p.Group = l.group(s, n)
	default:
		return nil
	}
	p.Min, p.Max = l.occurs(p.Origin, "minOccurs"), l.occurs(p.Origin, "maxOccurs")
	if p.Min > p.Max {
		l.object(p.Origin, "minOccurs is greater than maxOccurs")
		p.Min = p.Max
	}
	if p.Max == 0 {
		return nil
	}
	return p
}

func (l *loading) occurs(at Origin, attr string) int {
	text, ok := at.Node.Attr(tree.Name{Local: attr})
	if !ok {
		return 1
	}
	if attr == "maxOccurs" && tree.TrimSpace(text) == "unbounded" {
		return Unbounded
	}
	n, ok := datatype.ParseCount(text)
	if !ok {
		l.fail(at, "%s is %q, which is no count", attr, text)
		return 1
	}
	return n
}

func (l *loading) group(s site, n *tree.Node) *Group {
	var particles []*Particle
	for child := range n.Elements() {
		p := l.particle(s, child)
		if p == nil {
			continue
		}
		if p.isAll() {
			l.object(p.Origin, "an all group must be the whole content of a type")
		}
		particles = append(particles, p)
	}
	c := Compositor(slices.Index([]string{"sequence", "choice", "all"}, tag(n)))
	return l.bounded(s.at(n), newGroup(c, particles))
}

func (p *Particle) isAll() bool { return p.Group != nil && p.Group.Compositor == All }

func (l *loading) groupRef(s site, n *tree.Node) *Group {
	name, ok := l.qname(s, n, n.Get("ref"))
	if !ok {
		return anyGroup()
	}
	d := l.lookupOriginal(s, n, groupKind, name)
	if d == nil {
		return anyGroup()
	}
	if s.owner != nil && d == s.owner.redefines {
		if at := s.at(n); l.occurs(at, "minOccurs") != 1 || l.occurs(at, "maxOccurs") != 1 {
			l.object(at, "a redefined group must occur exactly once in its redefinition")
		}
	}
	return l.globalGroup(d, s.at(n))
}

func (l *loading) globalGroup(d *definition, from Origin) *Group {
	if d.group != nil {
		return d.group
	}
	if !l.enter(d, from) {
		return anyGroup()
	}
	defer l.leave(d)
	if n := firstOf(d.Node, "sequence", "choice", "all"); n != nil {
		d.group = l.group(d.site(), n)
	} else {
		l.fail(d.Origin, "group %s needs a sequence, a choice or an all", d.name)
		d.group = anyGroup()
	}
	return d.group
}

// emptiable is Particle Emptiable (§3.9.6).
func (p *Particle) emptiable() bool { return p == nil || p.totalRange().least == 0 }

// occurrences is a range of counts, of which most may be Unbounded.
type occurrences struct{ least, most int }

// totalRange is how many elements p can match (Effective Total Range, §3.8.6).
func (p *Particle) totalRange() occurrences {
	if p.Group == nil {
		return occurrences{p.Min, p.Max}
	}
	var total occurrences
	for i, child := range p.Group.Particles {
		r := child.totalRange()
		if p.Group.Compositor == Choice && i > 0 {
			total = occurrences{min(total.least, r.least), max(total.most, r.most)}
		} else {
			total = occurrences{plus(total.least, r.least), plus(total.most, r.most)}
		}
	}
	return occurrences{times(total.least, p.Min), times(total.most, p.Max)}
}

func plus(a, b int) int { return a + min(b, Unbounded-a) }

func times(a, b int) int {
	if b != 0 && a > Unbounded/b {
		return Unbounded
	}
	return a * b
}
