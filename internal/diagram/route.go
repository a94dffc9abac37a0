package diagram

import (
	"container/heap"
	"image"
	"slices"
)

// A router finds ways, on a grid, for links that cross the boundaries of
// structured activities, and so cannot be part of any one layout.
type router struct {
	bounds image.Rectangle // in cells
	// taken has, for each cell, the bits of what is in it.
	taken []uint8
	work  int
}

const (
	across uint8 = 1 << iota // a horizontal line
	along                    // a vertical one
	solid                    // text, or a shape with no room inside
)

const (
	cell = 8 // pixels
	// The costs, in cells, of a bend, of crossing a line and of running on one.
	bendCost, crossCost, shareCost = 6, 2, 12
	// Past these, in cells and in steps of all searches, a link runs straight.
	maxCells, maxWork = 16 << 20, 500_000
)

func newRouter(d *Diagram) *router {
	r := &router{bounds: image.Rectangle{Max: d.Size.Div(cell)}}
	if r.bounds.Dx()*r.bounds.Dy() > maxCells {
		return &router{work: maxWork}
	}
	r.taken = make([]uint8, r.bounds.Dx()*r.bounds.Dy())
	for _, s := range d.shapes {
		switch s.form {
		case bareForm:
		case frameForm, handlerForm:
			r.take(image.Rectangle{s.Min, s.Min.Add(s.head())}, solid)
			r.takeLine([]image.Point{s.Min, {s.Max.X, s.Min.Y}, s.Max, {s.Min.X, s.Max.Y}, s.Min})
		default:
			r.take(s.Rectangle, solid)
		}
	}
	for _, e := range d.edges {
		r.takeLine(e.points)
	}
	return r
}

// cells returns those that are in an area or too near it.
func cells(area image.Rectangle) image.Rectangle {
	const clearance = 5
	area = area.Inset(-clearance)
	return image.Rectangle{area.Min.Add(image.Pt(cell-1, cell-1)).Div(cell), area.Max.Div(cell).Add(image.Pt(1, 1))}
}

func (r *router) at(p image.Point) *uint8 { return &r.taken[p.Y*r.bounds.Dx()+p.X] }

func (r *router) take(area image.Rectangle, what uint8) {
	area = cells(area).Intersect(r.bounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			*r.at(image.Pt(x, y)) |= what
		}
	}
}

func (r *router) takeLine(points []image.Point) {
	for i, p := range points[1:] {
		switch span := (image.Rectangle{points[i], p}).Canon(); {
		case span.Dx() == 0:
			r.take(span, along)
		case span.Dy() == 0:
			r.take(span, across)
		}
	}
}

// A move is the arrival in a cell with a heading.
type move struct{ cell, heading image.Point }

func (m move) enters(area image.Rectangle) bool {
	return !m.cell.In(area) && m.cell.Add(m.heading).In(area)
}

var east, west, north, south = image.Pt(1, 0), image.Pt(-1, 0), image.Pt(0, -1), image.Pt(0, 1)

// A trail is a move, and the cheapest way to it that is known.
type trail struct {
	move
	from           *trail
	cost, estimate int
}

type trails []*trail

func (t trails) Len() int           { return len(t) }
func (t trails) Less(i, j int) bool { return t[i].estimate < t[j].estimate }
func (t trails) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t *trails) Push(item any)     { *t = append(*t, item.(*trail)) }

func (t *trails) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}

// route returns a way from a label to the top of a shape, or to a side near that, by A*.
func (r *router) route(from, to image.Rectangle) []image.Point {
	around, middle := cells(from), from.Min.Add(from.Max).Div(2*cell)
	goal := cells(image.Rect(to.Min.X, to.Min.Y+2*cell, to.Max.X, min(to.Max.Y, to.Min.Y+8*cell)-2*cell))
	top := cells(image.Rect(to.Min.X+3*cell, to.Min.Y, to.Max.X-3*cell, to.Min.Y))
	open, best := trails{}, map[move]int{}
	try := func(m move, from *trail, cost int) {
		if !m.cell.In(r.bounds) || *r.at(m.cell)&solid != 0 {
			return
		}
		cost += r.toll(m)
		if known, seen := best[m]; !seen || cost < known {
			left := max(goal.Min.X-m.cell.X, m.cell.X-goal.Max.X, 0) + max(goal.Min.Y-m.cell.Y, m.cell.Y-goal.Max.Y, 0)
			best[m] = cost
			heap.Push(&open, &trail{m, from, cost, cost + left*5/4})
		}
	}
	try(move{image.Pt(around.Max.X, middle.Y), east}, nil, 0)
	try(move{image.Pt(middle.X, around.Max.Y), south}, nil, 0)
	try(move{image.Pt(middle.X, around.Min.Y-1), north}, nil, 0)
	for ; len(open) > 0 && r.work < maxWork; r.work++ {
		t := heap.Pop(&open).(*trail)
		if t.heading.Y == 0 && t.enters(goal) || t.heading == south && t.enters(top) {
			points := t.points(from, to)
			r.takeLine(points)
			return points
		}
		turn := image.Pt(t.heading.Y, t.heading.X)
		try(move{t.cell.Add(t.heading), t.heading}, t, t.cost)
		try(move{t.cell.Add(turn), turn}, t, t.cost+bendCost)
		try(move{t.cell.Sub(turn), turn.Mul(-1)}, t, t.cost+bendCost)
	}
	x := (to.Min.X + to.Max.X) / 2
	return []image.Point{{middle.X * cell, from.Max.Y}, {x, to.Min.Y - cell}, {x, to.Min.Y}}
}

func (r *router) toll(m move) int {
	same := along
	if m.heading.Y == 0 {
		same = across
	}
	switch taken := *r.at(m.cell); {
	case taken&same != 0:
		return shareCost
	case taken != 0:
		return crossCost
	}
	return 1
}

// points returns the corners of a trail, with its ends on the two shapes.
func (t *trail) points(from, to image.Rectangle) []image.Point {
	end := image.Pt(to.Min.X, t.cell.Y*cell)
	switch t.heading {
	case west:
		end.X = to.Max.X
	case south:
		end = image.Pt(t.cell.X*cell, to.Min.Y)
	}
	points := []image.Point{end}
	for ; t.from != nil; t = t.from {
		if t.from.heading != t.heading {
			points = append(points, t.from.cell.Mul(cell))
		}
	}
	start := t.cell.Mul(cell)
	points = append(points, image.Pt(min(start.X, from.Max.X), min(max(start.Y, from.Min.Y), from.Max.Y)))
	slices.Reverse(points)
	return points
}
