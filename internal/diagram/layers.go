package diagram

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// An arc leads from one node of a graph to another, by their indexes. One with no
// edge is not drawn, and only keeps its ends in order.
type arc struct {
	from, to int
	edge     *edge
	label    *block

	reversed bool      // it leads up, to break a cycle
	chain    []*vertex // from its upper end to its lower
}

// A vertex is a node, a label, or a place where an arc crosses a row.
type vertex struct {
	*block
	row      int
	x        float64 // of its axis
	up, down []*vertex
}

// maxCrossings limits the places that are kept free for long arcs in one graph.
// Past it they run straight, so that the cost stays linear.
const maxCrossings = 100_000

// layered lays out a graph by Sugiyama's method: it breaks cycles, puts nodes in
// the even rows so that arcs lead down and labels in the odd ones, orders each row
// to lessen crossings, and moves each vertex towards its neighbours.
func layered(nodes []*block, arcs []*arc) *block {
	var rows [][]*vertex
	place := func(b *block, row int) *vertex {
		for len(rows) <= row {
			rows = append(rows, nil)
		}
		v := &vertex{block: b, row: row}
		rows[row] = append(rows[row], v)
		return v
	}
	vertices := make([]*vertex, len(nodes))
	for i, rank := range ranks(len(nodes), arcs) {
		vertices[i] = place(nodes[i], 2*rank)
	}
	arcs = slices.DeleteFunc(slices.Clone(arcs), func(a *arc) bool { return a.edge == nil })
	crossings := 0
	for _, a := range arcs {
		top, bottom := vertices[a.upper()], vertices[a.lower()]
		labelled := top.row + 1
		if a.reversed {
			labelled = bottom.row - 1
		}
		first, last := top.row+1, bottom.row-1
		if crossings += last - first; crossings > maxCrossings {
			first, last = labelled, labelled
		}
		a.chain = []*vertex{top}
		for row := first; row <= last; row++ {
			if row == labelled {
				a.chain = append(a.chain, place(a.label, row))
			} else {
				a.chain = append(a.chain, place(&block{}, row))
			}
		}
		a.chain = append(a.chain, bottom)
		for i, v := range a.chain[1:] {
			v.up, a.chain[i].down = append(v.up, a.chain[i]), append(a.chain[i].down, v)
		}
	}
	order(rows)
	align(rows)
	return assemble(rows, arcs)
}

func (a *arc) upper() int {
	if a.reversed {
		return a.to
	}
	return a.from
}

func (a *arc) lower() int { return a.from + a.to - a.upper() }

// ranks reverses the arcs that close a cycle, and gives each node the length of the
// longest path to it. One that nothing leads to comes just above its successors.
func ranks(n int, arcs []*arc) []int {
	out, entered := make([][]*arc, n), make([]bool, n)
	for _, a := range arcs {
		out[a.from], entered[a.to] = append(out[a.from], a), true
	}
	var finished []int
	seen, open := make([]bool, n), make([]bool, n)
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i], open[i] = true, true
		for _, a := range out[i] {
			a.reversed = open[a.to]
			visit(a.to)
		}
		open[i], finished = false, append(finished, i)
	}
	for i := range n {
		visit(i)
	}
	below := make([][]int, n)
	for _, a := range arcs {
		below[a.upper()] = append(below[a.upper()], a.lower())
	}
	rank := make([]int, n)
	for _, i := range slices.Backward(finished) {
		for _, j := range below[i] {
			rank[j] = max(rank[j], rank[i]+1)
		}
	}
	for i, successors := range below {
		if !entered[i] && len(successors) > 0 {
			rank[i] = rank[slices.MinFunc(successors, func(a, b int) int { return rank[a] - rank[b] })] - 1
		}
	}
	return rank
}

// centre returns the mean place of some vertices, or that of v if there are none.
func (v *vertex) centre(others []*vertex) float64 {
	if len(others) == 0 {
		return v.x
	}
	sum := 0.0
	for _, o := range others {
		sum += o.x
	}
	return sum / float64(len(others))
}

// sweep visits the rows downward with each vertex's upper neighbours, or the reverse.
func sweep(rows [][]*vertex, downward bool, visit func(row []*vertex, want []float64)) {
	for i := range rows {
		if !downward {
			i = len(rows) - 1 - i
		}
		want := make([]float64, len(rows[i]))
		for j, v := range rows[i] {
			if want[j] = v.centre(v.down); downward {
				want[j] = v.centre(v.up)
			}
		}
		visit(rows[i], want)
	}
}

// order sorts each row by where its vertices' neighbours are.
func order(rows [][]*vertex) {
	number := func(row []*vertex) {
		for i, v := range row {
			v.x = float64(i) - float64(len(row))/2
		}
	}
	for _, row := range rows {
		number(row)
	}
	for pass := range 7 {
		sweep(rows, pass%2 == 0, func(row []*vertex, want []float64) {
			for i, v := range row {
				v.x = want[i]
			}
			slices.SortStableFunc(row, func(a, b *vertex) int { return cmp.Compare(a.x, b.x) })
			number(row)
		})
	}
}

func align(rows [][]*vertex) {
	for pass := range 9 {
		sweep(rows, pass%2 == 0, func(row []*vertex, want []float64) {
			apart := func(i int) int { return row[i].size.X - row[i].axis + gap + row[i+1].axis }
			for i, x := range spread(want, apart) {
				row[i].x = float64(x)
			}
		})
	}
}

// spread returns the places nearest to those wanted, by least squares, that keep
// their order with apart(i) between each and the next. It pools adjacent violators.
func spread(want []float64, apart func(i int) int) []int {
	type pool struct{ sum, count float64 }
	var pools []pool
	places := make([]int, len(want))
	for i, w := range want {
		if i > 0 {
			places[i] = places[i-1] + apart(i-1)
		}
		p := pool{w - float64(places[i]), 1}
		for n := len(pools); n > 0 && pools[n-1].sum/pools[n-1].count > p.sum/p.count; n-- {
			p, pools = pool{p.sum + pools[n-1].sum, p.count + pools[n-1].count}, pools[:n-1]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range int(p.count) {
			places[i] += int(math.Round(p.sum / p.count))
			i++
		}
	}
	return places
}

// assemble gives the rows their heights, and draws the arcs.
func assemble(rows [][]*vertex, arcs []*arc) *block {
	left := math.MaxInt
	for _, row := range rows {
		if len(row) > 0 {
			left = min(left, int(row[0].x)-row[0].axis)
		}
	}
	b, tops, bottoms := &block{}, make([]int, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		room := 0
		for _, v := range row {
			for _, u := range v.up { // A wide curve needs more height.
				room = max(room, min(gap+int(math.Abs(u.x-v.x))/10, 3*gap))
			}
		}
		if i > 0 {
			tops[i] = bottoms[i-1] + max(room, gap/2)
		}
		for _, v := range row {
			b.add(v.block, int(v.x)-left-v.axis, tops[i])
		}
		bottoms[i] = max(b.size.Y, tops[i])
	}
	starts := ports(arcs, func(a *arc) (end, next *vertex) { return a.chain[0], a.chain[1] })
	ends := ports(arcs, func(a *arc) (end, next *vertex) { return a.chain[len(a.chain)-1], a.chain[len(a.chain)-2] })
	for _, a := range arcs {
		const straight = 6 // for the head of an arrow
		top, bottom := a.chain[0], a.chain[len(a.chain)-1]
		points := []image.Point{{starts[a], top.exit().Y}, {starts[a], bottoms[top.row] + straight}}
		for _, v := range a.chain[1 : len(a.chain)-1] {
			points = append(points, v.entry(), image.Pt(v.entry().X, bottoms[v.row]))
		}
		points = append(points, image.Pt(ends[a], bottom.at.Y-straight), image.Pt(ends[a], bottom.at.Y))
		if a.edge.points = points; a.reversed {
			slices.Reverse(a.edge.points)
		}
		b.edges = append(b.edges, a.edge)
	}
	b.axis = b.size.X / 2
	return b
}

// ports returns where each arc meets one of its ends: in order, and as nearly in
// line with where it goes next as the width of that end allows.
func ports(arcs []*arc, ends func(*arc) (end, next *vertex)) map[*arc]int {
	meeting := map[*vertex][]*arc{}
	towards := func(a *arc) int {
		_, next := ends(a)
		return next.entry().X
	}
	for _, a := range arcs {
		end, _ := ends(a)
		meeting[end] = append(meeting[end], a)
	}
	at := map[*arc]int{}
	for v, arcs := range meeting {
		slices.SortStableFunc(arcs, func(a, b *arc) int { return towards(a) - towards(b) })
		axis, reach := v.entry().X, max(v.reach-stem, 0)
		apart := min(2*stem, 2*reach/len(arcs))
		want := make([]float64, len(arcs))
		for i, a := range arcs {
			want[i] = float64(min(max(towards(a), axis-reach+i*apart), axis+reach-(len(arcs)-1-i)*apart))
		}
		for i, x := range spread(want, func(int) int { return apart }) {
			at[arcs[i]] = x
		}
	}
	return at
}
