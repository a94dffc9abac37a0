package check

import (
	"iter"
	"math"
	"sort"

	"github.com/tutti/tutti/internal/bpel/syntax"
)

// numbers is a sorted list of activity numbers. Since an activity and all
// inside it are a range of numbers, a search says what a subtree holds.
type numbers []int

func numbersOf(p *syntax.Process, wanted func(syntax.Activity) bool) numbers {
	var list numbers
	for n, a := range p.Activities {
		if wanted(a) {
			list = append(list, n)
		}
	}
	return list
}

// between returns the numbers from first to last, inclusive.
func (l numbers) between(first, last int) numbers {
	l = l[sort.SearchInts(l, first):]
	return l[:sort.SearchInts(l, last+1)]
}

// in returns the numbers of a and of what lies inside it.
func (l numbers) in(a syntax.Activity) numbers { return l.between(a.Base().Number, a.Base().Last) }

// beside reports whether a number lies in a sibling of a.
func (l numbers) beside(a syntax.Activity) bool { return len(l.in(a.Base().Parent)) > len(l.in(a)) }

// inEventHandlers reports whether a number lies in an event handler of s.
func (l numbers) inEventHandlers(s *syntax.Scope) bool {
	first, last := math.MaxInt, 0
	widen := func(a syntax.Activity) { first, last = min(first, a.Base().Number), max(last, a.Base().Last) }
	if n := len(s.OnEvents); n > 0 {
		widen(s.OnEvents[0].Body)
		widen(s.OnEvents[n-1].Body)
	}
	if n := len(s.OnAlarms); n > 0 {
		widen(s.OnAlarms[0].Body)
		widen(s.OnAlarms[n-1].Body)
	}
	return len(l.between(first, last)) > 0
}

// upwards yields a and each activity around it, with its parent.
func upwards(a syntax.Activity) iter.Seq2[syntax.Activity, syntax.Activity] {
	return func(yield func(child, parent syntax.Activity) bool) {
		for child := a; child.Base().Parent != nil; child = child.Base().Parent {
			if !yield(child, child.Base().Parent) {
				return
			}
		}
	}
}

// meet returns the innermost activity that holds both a and b, and its child
// that holds a. They are nil if a itself holds b.
func meet(a, b syntax.Activity) (common, child syntax.Activity) {
	if !a.Base().Contains(b) {
		for child, parent := range upwards(a) {
			if parent.Base().Contains(b) {
				return parent, child
			}
		}
	}
	return nil, nil
}

// holder returns the one of some siblings in which a number lies.
func holder(siblings []syntax.Activity, number int) syntax.Activity {
	return siblings[sort.Search(len(siblings)-1, func(i int) bool { return siblings[i].Base().Last >= number })]
}

func isLoop(a syntax.Activity) bool {
	switch a.(type) {
	case *syntax.While, *syntax.RepeatUntil, *syntax.ForEach:
		return true
	}
	return false
}

// isContainer reports whether a does nothing but hold activities.
func isContainer(a syntax.Activity) bool {
	switch a := a.(type) {
	case *syntax.Sequence, *syntax.Flow:
		return true
	case *syntax.Scope:
		return !a.Implied
	}
	return false
}

// isOptional reports whether a may be passed over although its parent runs.
func isOptional(a syntax.Activity) bool {
	s := a.Base()
	switch s.Parent.(type) {
	case *syntax.If, *syntax.Pick, *syntax.While, *syntax.ForEach:
		return true
	}
	return s.Place != syntax.InBody || len(s.Targets) > 0
}
