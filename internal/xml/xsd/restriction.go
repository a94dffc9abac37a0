package xsd

import (
	"errors"
	"fmt"
	"slices"
)

// restrictsType is Derivation Valid (Restriction, Complex), §3.4.6.
func restrictsType(t, base *Type) error {
	if base.simple {
		return errors.New("a complex type can only extend a simple one")
	}
	if base.Base != nil {
		own := &attributeSet{uses: t.Attributes, wildcard: t.AnyAttribute}
		if err := restrictsAttributes(own, &attributeSet{uses: base.Attributes, wildcard: base.AnyAttribute}); err != nil {
			return err
		}
	}
	switch {
	case t.Content == SimpleContent && base.Content == SimpleContent:
		if !t.textType.derives(base.textType, 0) {
			return errors.New("its simple content is not derived from that of the base")
		}
	case t.Content == SimpleContent:
		if base.Content != MixedContent || !base.Particle.emptiable() {
			return errors.New("the base does not allow content that is only text")
		}
	case base.Content == SimpleContent:
		return errors.New("the base has simple content")
	case t.Content == MixedContent && base.Content != MixedContent:
		return errors.New("the base is not mixed")
	case base.Base != nil:
		return restrictsParticle(t.Particle, base.Particle)
	}
	return nil
}

func restrictsAttributes(own, base *attributeSet) error {
	inherited, kept := usesByName(base.uses), usesByName(own.uses)
	for _, use := range own.uses {
		switch b := inherited[use.Name]; {
		case b == nil && !base.wildcard.Allows(use.Name.Space):
			return fmt.Errorf("the base does not allow attribute %s", use.Name)
		case b == nil:
		case !use.Type.derives(b.Type, 0):
			return fmt.Errorf("the type of attribute %s is not derived from %s", use.Name, b.Type)
		case !keepsFixed(use.Type, use.Default, b.Type, b.Default):
			return fmt.Errorf("attribute %s must stay fixed to %q", use.Name, b.Default.Text)
		}
	}
	for _, b := range base.uses {
		if use := kept[b.Name]; b.Required && (use == nil || !use.Required) {
			return fmt.Errorf("attribute %s must stay required", b.Name)
		}
	}
	if w := own.wildcard; w != nil && (base.wildcard == nil || !w.within(base.wildcard) || w.Process < base.wildcard.Process) {
		return errors.New("its attribute wildcard allows more than that of the base")
	}
	return nil
}

// restrictsParticle is Particle Valid (Restriction), §3.9.6. Either may be nil.
func restrictsParticle(r, b *Particle) error {
	r, b = r.reduced(), b.reduced()
	switch {
	case r == nil && !b.emptiable():
		return errors.New("the content of the base cannot be empty")
	case r == nil:
		return nil
	case b == nil:
		return errors.New("the base allows no elements")
	}
	if m := restricts(r, b); m != nil {
		return m
	}
	return nil
}

// reduced returns p without pointless groups, and with the head of a
// substitution group as a choice. It is nil if nothing is left.
func (p *Particle) reduced() *Particle {
	if p == nil || p.Any != nil {
		return p
	}
	g := &Group{Compositor: Choice}
	if p.Element != nil {
		for e := range p.Element.Alternatives() {
			g.Particles = append(g.Particles, &Particle{Origin: p.Origin, Min: 1, Max: 1, Element: e})
		}
		if len(g.Particles) == 1 {
			return p
		}
	} else {
		g = p.Group.reduced()
	}
	switch {
	case len(g.Particles) == 0 && (g.Compositor != Choice || p.Min == 0 || len(p.Group.Particles) > 0):
		return nil
	case len(g.Particles) == 1 && p.once():
		return g.Particles[0]
	}
	return &Particle{Origin: p.Origin, Min: p.Min, Max: p.Max, Group: g}
}

func (g *Group) reduced() *Group {
	r := &Group{Compositor: g.Compositor}
	for _, child := range g.Particles {
		switch child = child.reduced(); {
		case child == nil:
		case child.Group != nil && child.Group.Compositor == g.Compositor && child.once():
			r.Particles = append(r.Particles, child.Group.Particles...)
		default:
			r.Particles = append(r.Particles, child)
		}
	}
	return r
}

func (p *Particle) once() bool { return p.Min == 1 && p.Max == 1 }

// mismatch says why one particle does not restrict another. Most are made
// while searching and never printed.
type mismatch struct {
	r, b *Particle
	why  string
}

func (m *mismatch) Error() string {
	return m.r.describe() + " does not restrict " + m.b.describe() + ": " + m.why
}

func (o occurrences) within(b *Particle) bool { return o.least >= b.Min && o.most <= b.Max }

const outOfRange = "it may occur more or less often"

// restricts applies the table of §3.9.6 to reduced particles.
func restricts(r, b *Particle) *mismatch {
	if r.Element != nil && b.Group != nil { // RecurseAsIfGroup
		r = groupParticle(r.Origin, b.Group.Compositor, r)
	}
	var why string
	switch {
	case b.Any != nil && !r.totalRange().within(b):
		why = outOfRange
	case b.Any != nil:
		why = restrictsWildcard(r, b)
	case r.Element != nil:
		why = restrictsElement(r, b)
	case r.Group != nil && b.Group != nil:
		return restrictsGroup(r, b)
	default:
		why = "it is of another kind"
	}
	if why == "" {
		return nil
	}
	return &mismatch{r, b, why}
}

// restrictsWildcard is NSCompat, NSSubset and NSRecurseCheckCardinality, but for their ranges.
func restrictsWildcard(r, b *Particle) (why string) {
	r.walk(map[*Group]bool{}, func(leaf *Particle) bool {
		switch w := leaf.Any; {
		case w == nil && !b.Any.Allows(leaf.Element.Name.Space), w != nil && !w.within(b.Any):
			why = "it allows other namespaces"
		case w != nil && w.Process < b.Any.Process && b.Node != nil: // anyType's wildcard is exempt
			why = "its processContents is weaker"
		}
		return why == ""
	})
	return why
}

// restrictsElement is NameAndTypeOK.
func restrictsElement(rp, bp *Particle) (why string) {
	switch r, b := rp.Element, bp.Element; {
	case r.Name != b.Name:
		return "the names differ"
	case !rp.totalRange().within(bp):
		return outOfRange
	case r == b:
	case r.Nillable && !b.Nillable:
		return "it is nillable"
	case !keepsFixed(r.Type, r.Default, b.Type, b.Default):
		return "it does not keep the fixed value"
	case len(r.Identities) > 0: // no two declarations can share one
		return "it has other identity constraints"
	case b.Block&^r.Block != 0:
		return "it blocks less"
	case !r.Type.derives(b.Type, Extension):
		return "its type is no restriction of " + b.Type.String()
	}
	return ""
}

func restrictsGroup(r, b *Particle) *mismatch {
	count := occurrences{r.Min, r.Max}
	var mapping func(r, b *Particle) *mismatch
	switch rc, bc := r.Group.Compositor, b.Group.Compositor; {
	case rc == bc:
		mapping = mapInOrder
	case rc == Sequence && bc == All:
		mapping = mapUnordered
	case rc == Sequence && bc == Choice: // MapAndSum
		n := len(r.Group.Particles)
		mapping, count = mapUnordered, occurrences{times(r.Min, n), times(r.Max, n)}
	default:
		return &mismatch{r, b, "it is of another kind"}
	}
	if !count.within(b) {
		return &mismatch{r, b, outOfRange}
	}
	return mapping(r, b)
}

// mapInOrder is Recurse and, for choices, RecurseLax.
func mapInOrder(r, b *Particle) *mismatch {
	rest := b.Group.Particles
	for _, child := range r.Group.Particles {
		for mapped := false; !mapped; rest = rest[1:] {
			if len(rest) == 0 {
				return &mismatch{child, b, "no particle that is left there allows it"}
			}
			m := restricts(child, rest[0])
			if mapped = m == nil; !mapped && b.Group.Compositor != Choice && !rest[0].emptiable() {
				return m
			}
		}
	}
	return leftOut(r, b, rest)
}

// mapUnordered is RecurseUnordered and the mapping of MapAndSum, in which a
// particle of the base may serve more than once.
func mapUnordered(r, b *Particle) *mismatch {
	rest := slices.Clone(b.Group.Particles)
	for _, child := range r.Group.Particles {
		i := slices.IndexFunc(rest, func(p *Particle) bool { return restricts(child, p) == nil })
		if i < 0 {
			return &mismatch{child, b, "no particle there allows it"}
		}
		if b.Group.Compositor == All {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return leftOut(r, b, rest)
}

// leftOut checks that r may do without some particles of b.
func leftOut(r, b *Particle, unmapped []*Particle) *mismatch {
	for _, p := range unmapped {
		if b.Group.Compositor != Choice && !p.emptiable() {
			return &mismatch{r, b, "it leaves out " + p.describe()}
		}
	}
	return nil
}
