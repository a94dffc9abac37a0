package check

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The codes of the findings about the join extension.
const (
	CodeUndeclaredExtension = "undeclared-extension"
	CodeEndlessJoin         = "endless-join"
	CodeRepeatedLink        = "repeated-link"
	CodeImpossibleOutcome   = "impossible-outcome" // a warning
	CodeUnsatisfiableJoin   = "unsatisfiable-join" // a warning
)

// joins applies the rules of docs/joins.md.
func (c *checker) joins() {
	declared := c.mandatory[syntax.ExtensionNamespace]
	for _, a := range c.process.Activities {
		s := a.Base()
		if use := joinAttr(s); use != nil && !declared {
			c.Errorf(use, CodeUndeclaredExtension,
				`%s changes how the process runs, so <extensions> needs <extension namespace=%q mustUnderstand="yes"/>`,
				use.WrittenName(), syntax.ExtensionNamespace)
			declared = true // once is enough
		}
		if s.Join.IgnoreDeadPaths && !s.Join.Timed() {
			c.Errorf(syntax.ExtensionAttr(s.TargetsNode, "ignoreDeadPaths"), CodeEndlessJoin,
				"a join that ignores dead paths could wait for ever; give it a timeout or a deadline")
		}
		c.outcomes(s)
		c.satisfiable(a)
	}
	for l := range completeLinks(c.process) {
		c.repeatedByJoin(l, l.Source.Activity, l.Source.Node)
		c.repeatedByJoin(l, l.Target.Activity, l.Target.Node)
	}
}

// joinAttr returns the first attribute of the extension on an activity's links, or nil.
func joinAttr(s *syntax.Standard) *tree.Node {
	var attrs []*tree.Node
	if s.TargetsNode != nil {
		attrs = append(attrs, s.TargetsNode.Attrs()...)
	}
	for _, source := range s.Sources {
		attrs = append(attrs, source.Node.Attrs()...)
	}
	if i := slices.IndexFunc(attrs, func(a *tree.Node) bool { return a.Name().Space == syntax.ExtensionNamespace }); i >= 0 {
		return attrs[i]
	}
	return nil
}

// outcomes warns of links for an outcome that the activity cannot have.
func (c *checker) outcomes(s *syntax.Standard) {
	for _, source := range s.Sources {
		var why string
		switch {
		case source.On == syntax.OnTimeout && !s.Join.Timed():
			why = "the activity has no join with a timeout or a deadline"
		case source.On == syntax.OnUnsatisfied && len(s.Targets) == 0:
			why = "no link enters the activity"
		case source.On == syntax.OnUnsatisfied && s.Join.IgnoreDeadPaths && s.JoinCondition == nil:
			why = "a join that ignores dead paths times out instead"
		default:
			continue
		}
		c.Warnf(syntax.ExtensionAttr(source.Node, "on"), CodeImpossibleOutcome, "link %q can never be true: %s", source.Link.Name, why)
	}
}

// repeatedByJoin is SA00070 for an activity that runs once for each true link.
func (c *checker) repeatedByJoin(l *syntax.Link, end syntax.Activity, n *tree.Node) {
	for _, parent := range upwards(end) {
		if parent == syntax.Activity(l.Flow) {
			return
		}
		if parent.Base().Join.Kind == syntax.UnsynchronizedJoin {
			c.Errorf(n, CodeRepeatedLink, "link %q is declared outside %s, which an unsynchronized-or join may run more than once",
				l.Name, describe(parent))
			return
		}
	}
}
