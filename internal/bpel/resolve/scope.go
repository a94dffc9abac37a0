package resolve

import (
	"maps"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func variableName(v *syntax.Variable) string        { return v.Name }
func partnerLinkName(l *syntax.PartnerLink) string  { return l.Name }
func exchangeName(x *syntax.MessageExchange) string { return x.Name }
func setName(s *syntax.CorrelationSet) string       { return s.Name }

// scope resolves all of s. If s is the scope of an onEvent, that is resolved
// too, since it sees the declarations of s (§12.7.1).
func (r *resolver) scope(s *syntax.Scope, event *syntax.OnEvent) {
	r.variables.push(s.Variables, variableName)
	r.partnerLinks.push(s.PartnerLinks, partnerLinkName)
	r.exchanges.push(s.Exchanges, exchangeName)
	r.sets.push(s.CorrelationSets, setName)

	r.declarations(s)
	if event != nil {
		r.onEvent(event)
	}
	for _, v := range s.Variables {
		if v.Init != nil {
			r.spec(v.Init)
		}
	}
	r.fctHandlers(s)
	r.eventHandlers(s)
	r.activity(s.Body)

	r.variables.pop(s.Variables, variableName)
	r.partnerLinks.pop(s.PartnerLinks, partnerLinkName)
	r.exchanges.pop(s.Exchanges, exchangeName)
	r.sets.pop(s.CorrelationSets, setName)
}

func (r *resolver) declarations(s *syntax.Scope) {
	for _, l := range s.PartnerLinks {
		if t := component(r, &l.Type, l.Node, wsdl.PartnerLinkTypeKind, r.defs.PartnerLinkType); t != nil {
			r.role(t, &l.MyRole)
			r.role(t, &l.PartnerRole)
		}
	}
	for _, v := range s.Variables {
		r.message(&v.Message, v.Node)
		r.element(&v.Element, v.Node)
		component(r, &v.Type, v.Node, wsdl.TypeKind, r.defs.Schemas.Type)
	}
	for _, set := range s.CorrelationSets {
		for i := range set.Properties {
			r.property(&set.Properties[i], set.Node)
		}
	}
}

func (r *resolver) role(t *wsdl.PartnerLinkType, ref *syntax.Ref[wsdl.PortType]) {
	if !ref.Written() {
		return
	}
	role := t.Role(ref.Name)
	switch {
	case role == nil:
		r.Errorf(ref.Attr, "SA00010", "partner link type %q has no role %q%s", t.Name.Local, ref.Name,
			r.Suggest(ref.Name, each(t.Roles, func(role *wsdl.Role) string { return role.Name })))
	case role.PortType == nil:
		r.notImported(wsdl.PortTypeKind, role.PortTypeName, role.Node.Scope(), r.at(ref.Attr))
	default:
		ref.Decl = role.PortType
	}
}

func (r *resolver) fctHandlers(s *syntax.Scope) {
	outer := r.owner
	r.owner = s
	for _, c := range s.Catches {
		r.faultHandler(c)
	}
	if s.CatchAll != nil {
		r.faultHandler(s.CatchAll)
	}
	if s.Compensation != nil {
		r.activity(s.Compensation.Body)
	}
	if s.Termination != nil {
		r.activity(s.Termination.Body)
	}
	r.owner = outer
}

func (r *resolver) faultHandler(c *syntax.Catch) {
	r.message(&c.Message, c.Node)
	r.element(&c.Element, c.Node)
	if v := c.Variable; v != nil {
		v.Message, v.Element = c.Message, c.Element
		own := []*syntax.Variable{v}
		r.variables.push(own, variableName)
		defer r.variables.pop(own, variableName)
	}
	outer := r.catch
	r.catch = c
	r.activity(c.Body)
	r.catch = outer
}

func (r *resolver) eventHandlers(s *syntax.Scope) {
	for _, h := range s.OnEvents {
		r.linkEnds(h.Body.Base())
		r.scope(h.Body, h)
	}
	for _, h := range s.OnAlarms {
		r.exprs(h.For, h.Until, h.RepeatEvery)
		r.activity(h.Body)
	}
}

// onEvent resolves an event handler and gives a type to each variable that it implies.
func (r *resolver) onEvent(h *syntax.OnEvent) {
	r.message(&h.Message, h.Node)
	r.element(&h.Element, h.Node)
	r.interaction(&h.Interaction, nil)
	if v := h.In.Variable.Decl; v != nil {
		v.Message, v.Element = h.Message, h.Element
	}
	for _, c := range h.In.Parts {
		switch v, part := c.Variable.Decl, c.Part.Decl; {
		case v == nil || part == nil:
		case part.IsElement():
			v.Element.Name, v.Element.Decl = part.ElementName, part.Element
		default:
			v.Type.Name, v.Type.Decl = part.TypeName, part.Type
		}
	}
}

func (r *resolver) compensateScope(a *syntax.CompensateScope) {
	if a.Owner = r.owner; a.Owner == nil {
		r.Errorf(a.Node, "SA00007", "<compensateScope> is outside any fault, compensation or termination handler")
		return
	}
	if !a.Target.Written() {
		return
	}
	name, targets := a.Target.Name, r.targetsIn(a.Owner)
	switch target := targets[name].(type) {
	case *syntax.Scope:
		a.Target.Decl = target
	case *syntax.Invoke:
		r.Errorf(a.Target.Attr, "SA00078", "<invoke> %q has no fault or compensation handler, so there is nothing to compensate", name)
	default:
		r.Errorf(a.Target.Attr, "SA00077", "%q is no child scope of the scope that this handler belongs to%s",
			name, r.Suggest(name, maps.Keys(targets)))
	}
}

// targetsIn returns the scopes and invokes that a handler of s can name.
func (r *resolver) targetsIn(s *syntax.Scope) map[string]syntax.Activity {
	if targets, ok := r.compensable[s]; ok {
		return targets
	}
	targets := map[string]syntax.Activity{}
	visit := func(a syntax.Activity) bool {
		name := a.Base().Name
		_, isScope := a.(*syntax.Scope)
		_, isInvoke := a.(*syntax.Invoke)
		_, taken := targets[name].(*syntax.Scope)
		if (isScope || isInvoke) && name != "" && !taken {
			targets[name] = a
		}
		return !isScope
	}
	for c := range syntax.Children(s) {
		if !s.Implied && !c.Base().Place.InFCTHandler() {
			syntax.Inspect(c, visit)
		}
	}
	r.compensable[s] = targets
	return targets
}
