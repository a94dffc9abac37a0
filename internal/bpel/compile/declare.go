package compile

import (
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// declare gives every scope, catch and flow its frame before anything is
// compiled, since a handler may refer to a scope that comes after it.
func (c *compiler) declare(a syntax.Activity) bool {
	switch a := a.(type) {
	case *syntax.Flow:
		c.declareLinks(a)
	case *syntax.Scope:
		c.declareScope(a)
	}
	return true
}

func (c *compiler) declareScope(s *syntax.Scope) {
	role := roleActivity
	if s.Implied {
		role = roleInvokeScope
	}
	n := &activity.Scope{Site: c.site(s, role)}
	n.Layout = &vm.Layout{Number: s.Number}
	c.scopes[s] = n

	for _, v := range s.Variables {
		c.declareVariable(n.Layout, v)
	}
	for _, l := range s.PartnerLinks {
		c.partnerLinks[l] = &data.PartnerLink{
			Slot:    n.Layout.Add(vm.EndpointSlot, l.Name),
			Mine:    c.port(l.Name, l.MyRole.Decl, true),
			Partner: c.port(l.Name, l.PartnerRole.Decl, false),
		}
	}
	c.declareCallbacks(s)
	for _, set := range s.CorrelationSets {
		c.sets[set] = &activity.CorrelationSet{Slot: n.Layout.Add(vm.KeySlot, set.Name)}
		for _, p := range set.Properties {
			if p.Decl != nil && !slices.Contains(c.program.Properties, p.Decl) {
				c.program.Properties = append(c.program.Properties, p.Decl)
			}
		}
	}
	for _, h := range faultHandlers(s) {
		c.declareCatch(h)
	}
}

// faultHandlers returns the catches of a scope and then its catchAll.
func faultHandlers(s *syntax.Scope) []*syntax.Catch {
	if s.CatchAll == nil {
		return s.Catches
	}
	return append(slices.Clip(s.Catches), s.CatchAll)
}

func (c *compiler) declareCatch(h *syntax.Catch) {
	n := &activity.Catch{Site: c.site(h.Body, roleCatch), Fault: h.FaultName, Schemas: c.process.Definitions.Schemas}
	n.Layout = &vm.Layout{Number: n.Number}
	if h.Variable != nil {
		n.Variable = c.declareVariable(n.Layout, h.Variable)
	}
	c.catches[h] = n
}

func (c *compiler) declareVariable(layout *vm.Layout, decl *syntax.Variable) *data.Variable {
	v := &data.Variable{Slot: layout.Add(vm.VariableSlot, decl.Name), Message: decl.Message.Decl}
	if v.Message != nil {
		v.Slot.Type, v.Loose = event.Message, c.process.Options.LooseParts
		if c.process.Options.BlankParts {
			v.Blank = data.BlankMessage(v.Message)
		}
		for _, part := range v.Message.Parts {
			v.Slot.Parts = append(v.Slot.Parts, part.Name)
		}
	} else {
		v.Shape = data.NewShape(decl.Name, decl.Element.Decl, decl.Type.Decl)
		v.Slot.Type = dataType(&v.Shape)
	}
	v.Document = c.newDocuments(max(1, len(v.Slot.Parts)))
	v.Slot.Parser = data.Parser{Variable: v, Schemas: c.process.Definitions.Schemas}
	c.variables[decl] = v
	return v
}

// newDocuments returns the first of n numbers that no other tree has.
func (c *compiler) newDocuments(n int) int {
	c.documents += n
	return c.documents - n + 1
}

func dataType(s *data.Shape) event.DataType {
	derives := func(names ...string) bool { return slices.ContainsFunc(names, s.Type.DerivesFrom) }
	switch {
	case s.Element != nil:
		return event.Element
	case !s.Simple():
		return event.ComplexType
	case derives("boolean"):
		return event.Boolean
	case derives("decimal", "float", "double"):
		return event.Number
	case derives("dateTime", "date", "time"):
		return event.Date
	}
	return event.String
}
