package compile

import (
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

func (c *compiler) scope(s *syntax.Scope) *activity.Scope {
	n := c.scopes[s]
	if s.Isolated {
		defer c.isolate(s)()
	}
	n.ExitOnStandardFault = s.ExitOnStandardFault
	if compensable(s) {
		n.Holder = c.scopes[s.Enclosing].Layout
	}
	n.CompensateAll = &activity.Compensate{Site: c.site(s, roleCompensateAll), Owner: n.Layout}
	c.program.Add(n.CompensateAll)

	for _, v := range s.Variables {
		if v.Init != nil {
			to := &syntax.Spec{Kind: syntax.VariableSpec, Variable: syntax.Ref[syntax.Variable]{Decl: v}}
			n.Initializers = append(n.Initializers, c.copy(&syntax.Copy{Node: v.Node, From: v.Init, To: to}))
		}
	}
	c.handlers(s, n)
	c.listeners(s, n)
	n.Body = c.branch(s.Body)
	return n
}

// compensable reports whether the scope around s can compensate it, which it
// cannot if s is outermost in one of its fault, compensation or termination
// handlers (§12.4.4.3).
func compensable(s *syntax.Scope) bool {
	if s.Enclosing == nil {
		return false
	}
	top := s.Base()
	for top.Parent != syntax.Activity(s.Enclosing) {
		top = top.Parent.Base()
	}
	return !top.Place.InFCTHandler()
}

func (c *compiler) handlers(s *syntax.Scope, n *activity.Scope) {
	for _, h := range faultHandlers(s) {
		catch := c.catches[h]
		catch.Body = c.activity(h.Body)
		c.program.Add(catch)
		n.Catches = append(n.Catches, catch)
		n.Handlers = append(n.Handlers, activity.Branch{Body: catch, Dead: c.dead(h.Body)})
	}
	if s.Compensation != nil {
		n.Compensation = c.activity(s.Compensation.Body)
	}
	if s.Termination != nil {
		n.Handlers = append(n.Handlers, c.branch(s.Termination.Body))
	}
}

func (c *compiler) listeners(s *syntax.Scope, n *activity.Scope) {
	listener := func(body *syntax.Scope) activity.Listener {
		l := activity.Listener{Site: c.site(body, roleListener), Body: c.repeated(body)}
		if c.holdsStart(s) {
			l.Started = c.started
		}
		return l
	}
	for _, h := range s.OnEvents {
		n.Listeners = append(n.Listeners, &activity.OnEvent{Listener: listener(h.Body), Inbound: c.inbound(&h.Interaction)})
	}
	for _, h := range s.OnAlarms {
		alarm := &activity.OnAlarm{Listener: listener(h.Body.(*syntax.Scope)), Timer: c.timer(h.For, h.Until), Every: c.expr(h.RepeatEvery)}
		alarm.Layout = &vm.Layout{Number: alarm.Number}
		alarm.Interval = alarm.Layout.Add(vm.VariableSlot, "")
		n.Listeners = append(n.Listeners, alarm)
	}
	for _, l := range n.Listeners {
		c.program.Add(l)
	}
}
