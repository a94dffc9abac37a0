package check

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// These keep the search linear. Past them a join is given the benefit of the doubt.
const (
	stepsPerLink      = 64 // activities looked at, upstream of a link
	maxConditionLinks = 8  // links of a join condition whose every status is tried
)

// satisfiable warns of a join that needs links that exclude each other.
func (c *checker) satisfiable(a syntax.Activity) {
	s := a.Base()
	links := incoming(s)
	if len(links) < 2 || len(links) < len(s.Targets) || deadJoin(s) != "" {
		return
	}
	switch {
	case s.Join.Kind == syntax.AndJoin:
		if why := contradiction(links...); why != "" {
			c.Warnf(s.TargetsNode, CodeUnsatisfiableJoin, "the join of %s can never be satisfied: %s", describe(a), why)
		}
	case s.JoinCondition != nil && len(links) <= maxConditionLinks && !canHold(s.JoinCondition, links):
		c.Warnf(s.JoinCondition.Node, CodeUnsatisfiableJoin,
			"the join of %s can never be satisfied: its condition is false for all the statuses that its links can have together", describe(a))
	}
}

func incoming(s *syntax.Standard) []*syntax.Link {
	var links []*syntax.Link
	for _, t := range s.Targets {
		if l := t.Link.Decl; l != nil && l.Source != nil {
			links = append(links, l)
		}
	}
	return links
}

// canHold tries a join condition with each set of links that can be true together.
func canHold(e *syntax.Expr, links []*syntax.Link) bool {
	if e.Tree == nil || e.Language != syntax.XPath1 {
		return true
	}
	var live uint // a bit for each link
	code, err := xpath.Compile(e.Tree, xpath.Static{Variable: func(name tree.Name) (xpath.Code, error) {
		i := slices.Index(links, e.Links[name.String()])
		return xpath.Code{Type: xpath.BoolType, Bool: func(*xpath.Context) (bool, error) { return i < 0 || live>>i&1 == 1, nil }}, nil
	}})
	if err != nil {
		return true
	}
	for live = range uint(1) << len(links) {
		var together []*syntax.Link
		for i, l := range links {
			if live>>i&1 == 1 {
				together = append(together, l)
			}
		}
		if holds, err := code.Bool(&xpath.Context{}); err != nil || holds && contradiction(together...) == "" {
			return true
		}
	}
	return false
}

// contradiction says why the links cannot all be true, or returns "".
func contradiction(links ...*syntax.Link) string {
	p := premises{branches: map[syntax.Activity]premise{}, outcomes: map[syntax.Activity]premise{}, ran: map[syntax.Activity]bool{}}
	for _, l := range links {
		if isNeverTrue(l) {
			return "the transition condition of " + quoted(l) + " is never true"
		}
		p.assume(l)
		if p.conflict != "" {
			break
		}
	}
	return p.conflict
}

// premises are what must have happened for some links to be true.
type premises struct {
	branches map[syntax.Activity]premise // which of its alternatives an activity ran
	outcomes map[syntax.Activity]premise // how it ended
	ran      map[syntax.Activity]bool
	conflict string
}

type premise struct {
	choice int
	link   *syntax.Link // the join's link that needs it
}

// assume follows a link upstream, through the joins that need all their links.
func (p *premises) assume(root *syntax.Link) {
	pending, steps := []*syntax.Link{root}, stepsPerLink
	for ; len(pending) > 0 && steps > 0; steps-- {
		source := pending[0].Source
		pending = pending[1:]
		p.choose(p.outcomes, source.Activity, premise{int(source.On), root}, "outcomes")
		ran := source.On == syntax.OnCompletion || source.On == syntax.OnFault
		for child, parent := range upwards(source.Activity) {
			if steps--; steps < 0 || p.ran[child] {
				break
			}
			if ran {
				p.ran[child] = true
				pending = append(pending, required(child.Base())...)
			}
			if ran = true; isAlternative(child) {
				p.choose(p.branches, parent, premise{child.Base().Number, root}, "branches")
			}
		}
	}
}

func (p *premises) choose(made map[syntax.Activity]premise, at syntax.Activity, want premise, what string) {
	switch earlier, ok := made[at]; {
	case !ok:
		made[at] = want
	case earlier.choice != want.choice && earlier.link == want.link:
		p.conflict = quoted(want.link) + " needs two " + what + " of " + describe(at)
	case earlier.choice != want.choice:
		p.conflict = quoted(earlier.link) + " and " + quoted(want.link) + " come from different " + what + " of " + describe(at)
	}
}

func quoted(l *syntax.Link) string { return `"` + l.Name + `"` }

// required returns some of the links that must be true for an activity to run.
func required(s *syntax.Standard) []*syntax.Link {
	if s.JoinCondition != nil || len(s.Targets) > stepsPerLink || len(s.Targets) > 1 && s.Join.Kind != syntax.AndJoin {
		return nil
	}
	return incoming(s)
}

// isAlternative reports whether a is one of several activities of which at most one runs.
func isAlternative(a syntax.Activity) bool {
	switch a.Base().Parent.(type) {
	case *syntax.If, *syntax.Pick:
		return true
	}
	return a.Base().Place == syntax.InFaultHandler
}
