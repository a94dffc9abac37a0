package check

import (
	"strings"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// scopes applies the rules on declarations and handlers (§6.2, §8.1, §9, §12).
func (c *checker) scopes() {
	var named []*syntax.Scope
	for s := range syntax.All[*syntax.Scope](c.process) {
		c.partnerLinks(s)
		c.variables(s)
		c.correlationSets(s)
		c.faultHandlers(s)
		c.otherHandlers(s)
		c.isolation(s)
		for x, first := range repeats(s.Exchanges, func(x *syntax.MessageExchange) string { return x.Name }) {
			c.declaredTwice(x.Node, first.Node, CodeDuplicateExchange, "message exchange", x.Name)
		}
		if s.Name != "" {
			named = append(named, s)
		}
	}
	c.scopeNames(named)
	for a := range syntax.All[*syntax.CompensateScope](c.process) {
		if s := a.Target.Decl; s != nil && len(s.Catches) == 0 && s.CatchAll == nil && s.Compensation == nil {
			c.Errorf(a.Target.Attr, "SA00078", "scope %q has no fault or compensation handler of its own", s.Name)
		}
	}
}

func (c *checker) declaredTwice(again, first *tree.Node, code, what, name string) {
	if name != "" {
		c.Errorf(again, code, "%s %q is already declared at %s", what, name, c.at(first))
	}
}

func (c *checker) scopeNames(scopes []*syntax.Scope) {
	type childName struct {
		parent *syntax.Scope
		name   string
	}
	for s, first := range repeats(scopes, func(s *syntax.Scope) childName { return childName{s.Enclosing, s.Name} }) {
		c.declaredTwice(s.Node, first.Node, "SA00092", "scope", s.Name)
	}
}

func (c *checker) partnerLinks(s *syntax.Scope) {
	for l, first := range repeats(s.PartnerLinks, func(l *syntax.PartnerLink) string { return l.Name }) {
		c.declaredTwice(l.Node, first.Node, "SA00018", "partner link", l.Name)
	}
	for _, l := range s.PartnerLinks {
		if l.PartnerRole.Written() {
			continue
		}
		if !l.MyRole.Written() {
			c.Errorf(l.Node, "SA00016", "partner link %q needs a myRole, a partnerRole or both", l.Name)
		}
		if a := syntax.Attr(l.Node, "initializePartnerRole"); a != nil {
			c.Errorf(a, "SA00017", "partner link %q has no partnerRole to initialize", l.Name)
		}
	}
}

func (c *checker) variables(s *syntax.Scope) {
	for v, first := range repeats(s.Variables, func(v *syntax.Variable) string { return v.Name }) {
		code := "SA00023"
		switch first.Kind {
		case syntax.CounterVariable:
			code = "SA00076"
		case syntax.EventVariable, syntax.PartVariable:
			code = "SA00086"
		}
		c.declaredTwice(v.Node, first.Node, code, "variable", v.Name)
	}
	for _, v := range s.Variables {
		c.variableName(v)
		if v.Kind != syntax.DeclaredVariable {
			continue
		}
		if types := written(v.Node, "messageType", "type", "element"); types == "" || strings.Contains(types, " ") {
			c.Errorf(v.Node, "SA00025", "variable %q needs exactly one of messageType, type and element", v.Name)
		}
		if v.Init != nil {
			c.spec(v.Init)
			c.wholeMessages(v.Init.Node, v.Init, v.Message.Decl, v.Message.Decl != nil || v.SchemaType() != nil)
			c.initialValue(v)
		}
	}
}

func (c *checker) variableName(v *syntax.Variable) {
	switch {
	case v.Name == "" && written(v.Node, "name", "counterName", "faultVariable", "variable", "toVariable") == "":
		// The parser has reported the missing attribute.
	case strings.Contains(v.Name, "."):
		c.Errorf(v.Node, "SA00024", "variable name %q has a full stop, which in XPath would start a part's name", v.Name)
	case !tree.IsNCName(v.Name):
		c.Errorf(v.Node, "SA00024", "variable name %q is not an XML name without a colon", v.Name)
	}
}

func (c *checker) correlationSets(s *syntax.Scope) {
	for set, first := range repeats(s.CorrelationSets, func(s *syntax.CorrelationSet) string { return s.Name }) {
		c.declaredTwice(set.Node, first.Node, "SA00044", "correlation set", set.Name)
	}
	for _, set := range s.CorrelationSets {
		for _, ref := range set.Properties {
			if p := ref.Decl; p != nil && (p.Type == nil || !p.Type.IsSimple()) {
				c.Errorf(ref.Attr, "SA00045", "property %q has no simple type, so it cannot correlate", p.Name.Local)
			}
		}
	}
}

func (c *checker) faultHandlers(s *syntax.Scope) {
	if s.FaultHandlers != nil && len(s.Catches) == 0 && s.CatchAll == nil {
		c.Errorf(s.FaultHandlers, "SA00080", "<faultHandlers> has no <catch> or <catchAll>")
	}
	matches := func(h *syntax.Catch) [3]tree.Name { return [3]tree.Name{h.FaultName, h.Message.Name, h.Element.Name} }
	for h, first := range repeats(s.Catches, matches) {
		c.Errorf(h.Node, "SA00093", "the <catch> at %s already handles the same faults", c.at(first.Node))
	}
	for _, h := range s.Catches {
		if s.ExitOnStandardFault && fault.Exits(h.FaultName) {
			c.Errorf(h.Node, "SA00003", "%s cannot be caught here, since exitOnStandardFault ends the instance first", h.FaultName.Local)
		}
		switch written(h.Node, "faultVariable", "faultMessageType", "faultElement") {
		case "", "faultVariable faultMessageType", "faultVariable faultElement":
		default:
			c.Errorf(h.Node, "SA00081", "faultVariable goes with exactly one of faultMessageType and faultElement, and they with it")
		}
		if h.Variable != nil {
			c.variableName(h.Variable)
		}
	}
}

func (c *checker) otherHandlers(s *syntax.Scope) {
	if s.EventHandlers != nil && len(s.OnEvents) == 0 && len(s.OnAlarms) == 0 {
		c.Errorf(s.EventHandlers, "SA00083", "<eventHandlers> has no <onEvent> or <onAlarm>")
	}
	for _, h := range s.OnEvents {
		c.onEvent(h)
	}
	if s.Compensation == nil {
		return
	}
	for child, parent := range upwards(s) {
		if child.Base().Place.InFCTHandler() {
			c.Errorf(s.Compensation.Node, "SA00079",
				"nothing could call this handler: its scope is outermost in a fault, compensation or termination handler")
		}
		if parent == s.Enclosing {
			return
		}
	}
}

func (c *checker) isolation(s *syntax.Scope) {
	for outer := s.Enclosing; s.Isolated && outer != nil; outer = outer.Enclosing {
		if outer.Isolated {
			c.Errorf(s.Node, "SA00091", "an isolated scope cannot lie in another, at %s", c.at(outer.Node))
			return
		}
	}
}
