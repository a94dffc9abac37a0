package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxStates bounds the readings of the children so far that a match follows
// at once. Only nested bounds with large minima give more than a few.
const maxStates = 512

const atStart = -1

// match is a run of a model over an element's children. It follows every
// reading, so it does not rely on unique particle attribution.
type match struct {
	*model
	states, next []int32 // model.width numbers for each state
	moves        []move
	overflow     bool
}

func (m *match) start(model *model) {
	m.model, m.overflow = model, false
	m.states = slices.Grow(m.states[:0], model.width)[:model.width]
	m.states[0] = atStart
}

func (m *match) leaf(state []int32) *term {
	if state[0] == atStart {
		return nil
	}
	return m.leaves[state[0]]
}

// step takes a child, and returns what it matches. If nothing does, the
// match stays where it was.
func (m *match) step(name tree.Name) (found candidate, ok bool) {
	m.next = m.next[:0]
	for _, c := range m.byLocal[name.Local] {
		if c.element.Name.Space == name.Space && m.advance(c.leaf) && !ok {
			found, ok = c, true
		}
	}
	for _, c := range m.wildcards {
		if c.leaf.Any.Allows(name.Space) && m.advance(c.leaf) && !ok {
			found, ok = c, true
		}
	}
	if ok {
		m.states, m.next = m.next, m.states
	}
	return found, ok
}

// advance adds to m.next the states at a leaf that can come next.
func (m *match) advance(to *term) (reached bool) {
	for i := 0; i < len(m.states); i += m.width {
		state := m.states[i : i+m.width]
		from := m.leaf(state)
		m.moves = moves(m.moves[:0], from, to)
		for _, mv := range m.moves {
			if from == nil || mv.allowed(from, state[1:]) {
				m.add(to, mv, state[1:])
				reached = true
			}
		}
	}
	return reached
}

func (mv move) allowed(from *term, counts []int32) bool {
	for i := mv.keep; i < len(from.counters); i++ {
		if counts[i] < from.counters[i].least {
			return false
		}
	}
	return !mv.bump || counts[mv.keep-1] < from.counters[mv.keep-1].most
}

// add puts a state in m.next, where no state may cover another.
func (m *match) add(to *term, mv move, counts []int32) {
	end := len(m.next)
	m.next = append(append(m.next, to.number), counts[:mv.keep]...)
	if mv.bump {
		m.next[end+mv.keep]++
	}
	for len(m.next) < end+m.width {
		m.next = append(m.next, 1)
	}
	added, kept := m.next[end:], 0
	for old := range slices.Chunk(m.next[:end], m.width) {
		if covers(to, old, added) {
			m.next = m.next[:end] // nothing was dropped: old would cover that too
			return
		}
		if !covers(to, added, old) {
			kept += copy(m.next[kept:], old)
		}
	}
	if kept >= maxStates*m.width {
		m.next, m.overflow = m.next[:kept], true
		return
	}
	m.next = append(m.next[:kept], added...)
}

// covers reports whether state a, like b at the given leaf, accepts all that b does.
func covers(leaf *term, a, b []int32) bool {
	if a[0] != b[0] {
		return false
	}
	for i, c := range leaf.counters {
		x, y := a[1+i], b[1+i]
		mayEnd := x >= c.least || x >= y
		mayGoOn := c.most == noMost || x <= y
		if !mayEnd || !mayGoOn {
			return false
		}
	}
	return true
}

// done reports whether the content may end here.
func (m *match) done() bool {
	for state := range slices.Chunk(m.states, m.width) {
		from := m.leaf(state)
		if from == nil && m.root.nullable || from != nil && from.last == 0 && (move{}).allowed(from, state[1:]) {
			return true
		}
	}
	return false
}

// expected returns the particles that could come next.
func (m *match) expected() []*Particle {
	var particles []*Particle
	for _, leaf := range m.leaves {
		if m.next = m.next[:0]; m.advance(leaf) {
			particles = append(particles, leaf.Particle)
		}
	}
	return particles
}

// allMatch is a run of a model that is an all group of elements.
type allMatch struct {
	*model
	seen    []bool
	started bool
}

func (m *allMatch) start(model *model) {
	m.model, m.started = model, false
	m.seen = slices.Grow(m.seen[:0], len(model.leaves))[:len(model.leaves)]
	clear(m.seen)
}

func (m *allMatch) step(name tree.Name) (candidate, bool) {
	for _, c := range m.byLocal[name.Local] {
		if c.element.Name.Space == name.Space && !m.seen[c.leaf.number] {
			m.seen[c.leaf.number], m.started = true, true
			return c, true
		}
	}
	return candidate{}, false
}

func (m *allMatch) done() bool {
	if !m.started {
		return m.root.nullable
	}
	return !slices.ContainsFunc(m.leaves, func(t *term) bool { return t.Min > 0 && !m.seen[t.number] })
}

func (m *allMatch) expected() []*Particle {
	var particles []*Particle
	for _, leaf := range m.leaves {
		if !m.seen[leaf.number] {
			particles = append(particles, leaf.Particle)
		}
	}
	return particles
}
