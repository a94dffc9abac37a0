package dialect

import (
	"log/slog"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// beforeResolve sets the options that need no declaration, and translates the expressions.
func (r *reading) beforeResolve() {
	p := r.process
	p.Options.PartnerFailure = partnerFailure(r.dialect, p)
	if r.dialect == ODE {
		p.Options.Callbacks, p.Options.LaxCorrelations, p.Options.LooseParts = sessionHeaders{}, true, true
		p.Options.EarlyConflicts = true
	}
	for _, e := range p.Exprs {
		r.expression(e)
	}
	for c := range copies(p) {
		c.CreateMissing, c.IgnoreUnset = note(c.Node, "create") != "", note(c.Node, "ignoreUnset") != ""
		c.Mode, c.Level = copyMode(note(c.Node, "mode")), level(note(c.Node, "level"))
	}
	r.correlations()
}

func copyMode(name string) syntax.CopyMode {
	return map[string]syntax.CopyMode{
		"append": syntax.Append, "insertBefore": syntax.InsertBefore, "insertAfter": syntax.InsertAfter,
		"copyList": syntax.ReplaceAll, "remove": syntax.Remove, "log": syntax.Log,
	}[name]
}

// level returns the level of a line of OpenESB's log, or of one of its alerts.
func level(name string) slog.Level {
	switch strings.ToLower(name) {
	case "severe", "fatal", "critical", "major":
		return slog.LevelError
	case "warning", "minor":
		return slog.LevelWarn
	case "config", "fine", "finer", "finest":
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

// correlations gives "yes" its meaning of 1.1, which has no "join": of several
// start activities, only the first to run initiates the set.
func (r *reading) correlations() {
	var starts []*syntax.Interaction
	for _, x := range r.process.Interactions {
		if _, receives := x.Owner.(*syntax.Receive); receives && syntax.IsStart(x.Owner) {
			starts = append(starts, x)
		}
	}
	for _, x := range starts {
		for _, c := range x.Correlations {
			if len(starts) > 1 && c.Initiate == syntax.InitiateYes {
				c.Initiate = syntax.InitiateJoin
			}
		}
	}
}

// afterResolve sets the options that depend on what a name is declared as.
func (r *reading) afterResolve() {
	r.aliases()
	for _, path := range r.rooted {
		path.anchor()
	}
	for _, e := range r.process.Exprs {
		simpleValues(e)
	}
	for c := range copies(r.process) {
		r.spec(c.From)
		r.spec(c.To)
		if c.To.Kind == syntax.PartnerLinkSpec && c.From.Kind == syntax.ExpressionSpec {
			wholeReference(c.From.Expr)
		}
	}
	for v := range allVariables(r.process) {
		if v.Init != nil {
			r.spec(v.Init)
		}
	}
}

// wholeReference drops the text() that ends the path to an address: an endpoint
// reference that was text elsewhere may be an element here, and both will do.
func wholeReference(e *syntax.Expr) {
	if path, ok := body(e.Tree).(*xpath.Path); ok && len(path.Steps) > 0 {
		if last := &path.Steps[len(path.Steps)-1]; last.Axis == xpath.ChildAxis && last.Test.Kind == xpath.TextTest && last.Predicates == nil {
			last.Axis, last.Test = xpath.SelfAxis, xpath.NodeTest{Kind: xpath.AnyNodeTest}
		}
	}
}

func (r *reading) spec(s *syntax.Spec) {
	if s.Kind == syntax.ExpressionSpec {
		// XPath sees no message, but the engines copy one that stands alone.
		if x, ok := s.Expr.Tree.(*xpath.Variable); ok {
			if use := s.Expr.Variables[x.Name.String()]; use.Variable != nil && use.Variable.Message.Decl != nil && use.Part == nil {
				s.Expr.Tree = &xpath.Literal{} // no longer used, and nothing to warn of
				s.Kind, s.Expr = syntax.VariableSpec, nil
				s.Variable = syntax.Ref[syntax.Variable]{Attr: s.Node, Name: use.Variable.Name, Decl: use.Variable}
			}
		}
	}
	v := s.Variable.Decl
	if s.Kind != syntax.VariableSpec || v == nil {
		return
	}
	if name := note(s.Node, "header"); name != "" {
		switch m := v.Message.Decl; {
		case m == nil || s.Part.Written():
			r.Errorf(s.Node, "SA00032", "a header belongs to a whole message variable, with no part")
		case m.Part(name) != nil:
			s.Part.Attr, s.Part.Name, s.Part.Decl = s.Node, name, m.Part(name)
		default:
			s.Header = headerName(r.process.Definitions, m, name)
		}
	}
	if s.Query != nil && s.Query.Tree != nil {
		anchorQuery(s)
		dropOwnText(s)
	}
}
