package gen

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/xml/xsd"
)

// A placement tells when a child belongs in the field of its name. One that does not
// goes to the wildcard, or is refused if there is none.
type placement struct {
	wildcard int // the index of its field, or -1
	// By the index of a field, these have the Go conditions on which it takes a child,
	// and the statements that note that it did.
	conditions, notes map[int][]string
	// singles is the length of the array "seen". If positional, "reached" is the
	// greatest index of a field that has taken a child.
	singles    int
	positional bool
}

func placeChildren(t *goType) placement {
	fs := t.fields
	p := placement{
		wildcard:   slices.IndexFunc(fs.elements, (*field).isWildcard),
		conditions: map[int][]string{}, notes: map[int][]string{},
	}
	if fs.item != "" { // Each child is an item of its own.
		return p
	}
	for i, f := range fs.elements {
		if f.isWildcard() {
			continue
		}
		if !f.many {
			seen := fmt.Sprintf("seen[%d]", p.singles)
			p.conditions[i], p.notes[i] = []string{"!" + seen}, []string{seen + " = true"}
			p.singles++
		}
		if p.wildcard >= 0 && !isUnordered(t.source.Particle) {
			p.shareName(fs, i)
		}
	}
	for i := 1; p.positional && i < len(fs.elements); i++ {
		p.notes[i] = append(p.notes[i], fmt.Sprintf("reached = max(reached, %d)", i))
	}
	return p
}

// shareName leaves a child to the wildcard where its position says so, though it has
// the name of field i.
func (p *placement) shareName(fs *fields, i int) {
	f, wildcard := fs.elements[i], fs.elements[p.wildcard]
	allowed := wildcard.term != nil && wildcard.term.Any.Allows(f.xml.Space)
	var condition string
	switch {
	case i > p.wildcard && allowed && !wildcard.optional:
		condition = fmt.Sprintf("len(v.%s) >= %d", wildcard.name, wildcard.term.Min)
	case i > p.wildcard || !f.optional && !f.many:
		return
	case allowed:
		condition, p.positional = fmt.Sprintf("reached <= %d", i), true
	case fs.xsiType != "":
		condition, p.positional = fmt.Sprintf("(reached <= %d || v.%s == value.Name{})", i, fs.xsiType), true
	default:
		return
	}
	p.conditions[i] = append(p.conditions[i], condition)
}

func isUnordered(p *xsd.Particle) bool {
	return p != nil && p.Group != nil && (p.Group.Compositor == xsd.All || slices.ContainsFunc(p.Group.Particles, isUnordered))
}
