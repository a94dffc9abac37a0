package check

import (
	"iter"

	"github.com/tutti/tutti/internal/bpel/syntax"
)

// A graph lists, for each node, the nodes that must wait for it.
type graph [][]int32

// The order graph has two nodes for each activity.
func startOf(a syntax.Activity) int32 { return int32(2 * a.Base().Number) }
func endOf(a syntax.Activity) int32   { return startOf(a) + 1 }

func (g graph) add(from, to int32) { g[from] = append(g[from], to) }

// orderOf returns the control dependencies of a process (§12.5.2): those of
// nesting, of sequences and of links.
func orderOf(p *syntax.Process) graph {
	g := make(graph, 2*len(p.Activities))
	for _, a := range p.Activities {
		g.add(startOf(a), endOf(a))
		if parent := a.Base().Parent; parent != nil {
			g.add(startOf(parent), startOf(a))
			g.add(endOf(a), endOf(parent))
		}
		if s, ok := a.(*syntax.Sequence); ok {
			for i := 1; i < len(s.Body); i++ {
				g.add(endOf(s.Body[i-1]), startOf(s.Body[i]))
			}
		}
	}
	for l := range completeLinks(p) {
		g.add(endOf(l.Source.Activity), startOf(l.Target.Activity))
	}
	return g
}

// completeLinks yields the links that have both ends.
func completeLinks(p *syntax.Process) iter.Seq[*syntax.Link] {
	return func(yield func(*syntax.Link) bool) {
		for f := range syntax.All[*syntax.Flow](p) {
			for _, l := range f.Links {
				if l.Source != nil && l.Target != nil && !yield(l) {
					return
				}
			}
		}
	}
}

// reach reports for each node whether it is, or must wait for, one of the
// given ones. It uses up the slice.
func (g graph) reach(pending []int32) []bool {
	reached := make([]bool, len(g))
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !reached[n] {
			reached[n] = true
			pending = append(pending, g[n]...)
		}
	}
	return reached
}

// components gives equal labels to the nodes that lie on a cycle together.
// It is Tarjan's algorithm with a stack of its own.
func (g graph) components() []int32 {
	type frame struct{ node, edge int32 }
	var (
		label   = make([]int32, len(g)) // 0 until the node's component is closed
		index   = make([]int32, len(g)) // the order of discovery, from 1
		low     = make([]int32, len(g))
		open    []int32
		calls   []frame
		counter int32
	)
	enter := func(n int32) {
		counter++
		index[n], low[n] = counter, counter
		open, calls = append(open, n), append(calls, frame{node: n})
	}
	leave := func(n int32) {
		calls = calls[:len(calls)-1]
		for low[n] == index[n] && label[n] == 0 {
			label[open[len(open)-1]] = index[n]
			open = open[:len(open)-1]
		}
	}
	for root := range int32(len(g)) {
		if index[root] == 0 {
			enter(root)
		}
		for len(calls) > 0 {
			f := &calls[len(calls)-1]
			if int(f.edge) == len(g[f.node]) {
				leave(f.node)
				continue
			}
			next := g[f.node][f.edge]
			if index[next] == 0 {
				enter(next) // the edge is looked at again on return
				continue
			}
			if label[next] == 0 {
				low[f.node] = min(low[f.node], low[next])
			}
			f.edge++
		}
	}
	return label
}

// contract returns g with all nodes of each scope merged into its start.
func (g graph) contract(scopes []*syntax.Scope) graph {
	into := make([]int32, len(g))
	for n := range into {
		into[n] = int32(n)
	}
	for _, s := range scopes {
		for n := 2 * s.Number; n < 2*(s.Last+1); n++ {
			into[n] = startOf(s)
		}
	}
	merged := make(graph, len(g))
	for from, edges := range g {
		for _, to := range edges {
			if into[from] != into[to] {
				merged.add(into[from], into[to])
			}
		}
	}
	return merged
}
