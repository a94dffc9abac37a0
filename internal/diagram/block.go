package diagram

import "image"

// A form is a class of shape in diagram.css.
type form string

const (
	cardForm    form = "card"    // a basic activity
	frameForm   form = "frame"   // a structured one
	bareForm    form = "bare"    // one whose frame shows only when it matters
	handlerForm form = "handler" // a handler of a scope
	pillForm    form = "pill"    // the label of a branch, link or transition
	stateForm   form = "state"
	rowForm     form = "row" // an action, or a heading, in a state or transition
	dotForm     form = "dot" // where a process begins or ends
)

// A shape is a rectangle with an icon and text at its top left.
type shape struct {
	image.Rectangle
	form  form
	icon  string
	lines []line
	// These say what it stands for, if anything.
	activity *Activity
	link     *Link
}

// An edge runs through its points, and curves between two that are not in line.
type edge struct {
	points []image.Point
	arrow  bool
	class  string
	// These say what it stands for, if anything.
	activity *Activity
	link     *Link
}

// A block is a part of the picture that has a size but no place yet.
type block struct {
	size image.Point
	at   image.Point // in its parent
	// Control enters at the top at axis, and leaves there too, foot above the
	// bottom, unless the block is terminal. Links may end up to reach from axis.
	axis, foot, reach int
	terminal          bool
	// merges says that it ends in a line, which a frame must lead on to its border.
	merges bool

	shape    *shape // fills it
	children []*block
	edges    []*edge
}

// Distances, in pixels.
const (
	inset     = 10 // from a shape's side to its icon or text
	iconRoom  = 24
	padding   = 20 // inside a frame
	gap       = 26 // between blocks
	stem      = 14 // from a fork to its branches
	cardWidth = 132
)

func (b *block) add(child *block, x, y int) {
	child.at = image.Pt(x, y)
	b.children = append(b.children, child)
	b.size = image.Pt(max(b.size.X, x+child.size.X), max(b.size.Y, y+child.size.Y))
}

func (b *block) connect(arrow bool, points ...image.Point) {
	b.edges = append(b.edges, &edge{points: points, arrow: arrow, class: "order"})
}

func (b *block) entry() image.Point { return b.at.Add(image.Pt(b.axis, 0)) }
func (b *block) exit() image.Point  { return b.at.Add(image.Pt(b.axis, b.size.Y-b.foot)) }

// textInset returns where the text of a shape begins.
func (s *shape) textInset() image.Point {
	at := image.Pt(inset, 8)
	if s.form == pillForm || s.form == rowForm {
		at.Y = 4
	}
	if s.icon != "" {
		at.X += iconRoom
	}
	return at
}

// head returns the size that the icon and text of a shape need.
func (s *shape) head() image.Point {
	if len(s.lines) == 0 {
		return image.Point{}
	}
	w, h := extent(s.lines)
	at := s.textInset()
	if s.form == rowForm && s.activity != nil {
		w += iconRoom // for its badge
	}
	return image.Pt(at.X+w+inset, h+2*at.Y)
}

// leaf is a shape with nothing inside.
func leaf(s *shape) *block {
	size := s.head()
	if s.form == cardForm || s.form == stateForm {
		size.X = max(size.X, cardWidth)
	}
	return &block{size: size, shape: s, axis: size.X / 2, reach: size.X/2 - inset}
}

func pill(text string) *block { return leaf(&shape{form: pillForm, lines: labelStyle.lines(text)}) }

func dot(icon string, radius int) *block {
	return &block{size: image.Pt(2*radius, 2*radius), axis: radius, shape: &shape{form: dotForm, icon: icon}}
}

// frame puts a shape around a block.
func frame(s *shape, content *block) *block {
	head, pad := s.head(), image.Pt(padding, padding)
	top := head.Y + 10
	if s.form == bareForm {
		pad, top = image.Pt(8, 0), 0
	}
	b := &block{shape: s, terminal: content.terminal && s.form == bareForm}
	width := max(content.size.X+2*pad.X, head.X)
	b.add(content, (width-content.size.X)/2, top)
	b.size, b.axis = image.Pt(width, b.size.Y+pad.Y), content.entry().X
	b.reach = min(b.axis, width-b.axis) - inset
	if s.form == bareForm {
		b.foot, b.merges = content.foot, content.merges
	} else if content.merges {
		b.connect(false, content.exit(), image.Pt(b.axis, b.size.Y))
	}
	return b
}

// table puts rows under the text of a shape, all as wide as the widest.
func table(s *shape, rows []*block) *block {
	const border = 4
	b := leaf(s)
	if len(rows) == 0 {
		return b
	}
	width := b.size.X
	for _, row := range rows {
		width = max(width, row.size.X+2*border)
	}
	for _, row := range rows {
		row.size.X = width - 2*border
		b.add(row, border, b.size.Y)
	}
	b.size, b.axis, b.reach = image.Pt(width, b.size.Y+border), width/2, width/2-inset
	return b
}

// stack puts blocks under each other, with an arrow from each to the next.
func stack(blocks ...*block) *block {
	b := &block{}
	for _, child := range blocks {
		b.axis = max(b.axis, child.axis)
	}
	var last *block
	for _, child := range blocks {
		if last == nil {
			b.add(child, b.axis-child.axis, 0)
		} else if b.add(child, b.axis-child.axis, b.size.Y+gap); !last.terminal {
			b.connect(true, last.exit(), child.entry())
		}
		last, b.terminal, b.foot = child, child.terminal, child.foot
	}
	return b
}

// fork puts blocks side by side, between lines that part and meet.
func fork(branches ...*block) *block {
	if len(branches) == 1 {
		return branches[0]
	}
	b, x := &block{}, 0
	for _, branch := range branches {
		b.add(branch, x, 2*stem)
		x += branch.size.X + gap
	}
	n := len(branches)
	b.axis, b.size.Y = (branches[(n-1)/2].entry().X+branches[n/2].entry().X)/2, b.size.Y+2*stem
	const radius = 4
	b.add(dot("fork", radius), b.axis-radius, 0)
	for _, branch := range branches {
		in, out, low := branch.entry(), branch.exit(), b.size.Y-stem
		b.connect(true, image.Pt(b.axis, radius), image.Pt(in.X, radius), in)
		if !branch.terminal {
			b.merges = true
			b.connect(false, out, image.Pt(out.X, low), image.Pt(b.axis, low), image.Pt(b.axis, b.size.Y))
		}
	}
	return b
}

// beside puts blocks to the right of a main one, in columns about as tall as it.
func beside(main *block, others []*block, spacing int) *block {
	b := &block{axis: main.axis, reach: main.reach, terminal: main.terminal}
	b.add(main, 0, 0)
	height := max(main.size.Y, 200)
	for _, other := range others {
		height = max(height, other.size.Y)
	}
	x, y := main.size.X+gap, 0
	for _, other := range others {
		if y > 0 && y+other.size.Y > height*5/4 {
			x, y = b.size.X+gap, 0
		}
		b.add(other, x, y)
		y += other.size.Y + spacing
	}
	b.foot = b.size.Y - main.exit().Y
	return b
}
