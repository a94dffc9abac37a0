package compile

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// A spreader is a flow or parallel forEach whose branches await their plans,
// which can be made only when all that the process uses is known.
type spreader struct {
	*activity.Spread
	branches []syntax.Activity
	nodes    []vm.Node
	batch    *activity.Batch
}

func (c *compiler) flow(site vm.Site, a *syntax.Flow) vm.Node {
	site.Layout = c.flows[a]
	n := &activity.Flow{Site: site, Body: c.activities(a.Body)}
	c.spread(a, spreader{&n.Spread, a.Body, n.Body, nil})
	return n
}

// spreadLoop lets the branches of a forEach be placed, if it is parallel.
func (c *compiler) spreadLoop(a *syntax.ForEach, n *activity.ForEach) vm.Node {
	if !a.Parallel {
		return n
	}
	// Home sees only the end of a batch, which is too late to count a branch
	// towards a completion condition, or to order it for compensation.
	if a.Branches == nil && !installsCompensation(a.Body) {
		n.Batch = &activity.Batch{Site: c.site(a, roleBatch), Of: n}
		c.program.Add(n.Batch)
	}
	c.spread(a, spreader{&n.Spread, []syntax.Activity{a.Body}, []vm.Node{n.Body}, n.Batch})
	return n
}

func installsCompensation(a syntax.Activity) (found bool) {
	syntax.Inspect(a, func(a syntax.Activity) bool {
		found = found || a.Base().Place == syntax.InCompensationHandler
		return !found
	})
	return found
}

func (c *compiler) spread(a syntax.Activity, s spreader) {
	placement := a.Base().Placement
	s.Origin = c.origin(placement.WeightsNode)
	for _, w := range placement.Weights {
		s.Weights = append(s.Weights, activity.Weight{Host: c.expr(w.Host), Value: c.expr(w.Value)})
	}
	for _, branch := range s.branches {
		s.Plans = append(s.Plans, activity.Plan{Host: c.expr(branch.Base().Placement.Host)})
	}
	c.spreaders = append(c.spreaders, s)
}

func (c *compiler) finishPlans() {
	if len(c.spreaders) == 0 {
		return
	}
	c.indexAccesses()
	for _, s := range c.spreaders {
		for i, branch := range s.branches {
			p := &s.Plans[i]
			c.plan(p, branch)
			lent := slices.Concat(p.Reads, p.Writes)
			for _, use := range p.Sessions {
				lent = append(lent, use.Slot)
			}
			if c.program.Lend(s.nodes[i], lent); s.batch != nil {
				c.program.Lend(s.batch, lent)
			}
		}
	}
}

func (c *compiler) plan(p *activity.Plan, branch syntax.Activity) {
	inside, seen := spanOf(branch), map[*vm.Slot]bool{}
	for _, a := range accessesIn(c.accessed, inside) {
		if seen[a.slot] || inside.declares(a.slot) {
			continue
		}
		seen[a.slot] = true
		if _, writes := inside.find(c.writers[a.slot]); writes {
			p.Writes = append(p.Writes, a.slot)
		} else {
			p.Reads = append(p.Reads, a.slot)
		}
	}
	syntax.Inspect(branch, func(a syntax.Activity) bool {
		if invoke, ok := a.(*syntax.Invoke); ok {
			link := c.partnerLinks[invoke.PartnerLink.Decl]
			use := activity.SessionUse{Port: link.Partner, Slot: c.session(invoke).Slot, At: source{a.Base(), c.process.Document}}
			switch {
			case seen[use.Slot] || inside.declares(link.Slot):
			case inside.declares(use.Slot):
				p.Shared = append(p.Shared, use)
			default:
				p.Sessions = append(p.Sessions, use)
			}
			seen[use.Slot] = true
		}
		if p.Steered == nil {
			p.Steered = c.obstacle(a, c.tie(a, branch))
		}
		return true
	})
	if p.Steered == nil {
		p.Steered = c.conflict(p, branch)
	}
}

func (c *compiler) obstacle(at syntax.Activity, reason string) *activity.Obstacle {
	if reason == "" {
		return nil
	}
	return &activity.Obstacle{Reason: reason, At: source{at.Base(), c.process.Document}}
}

// tie says how an activity ties the branch around it to home, if it does.
func (c *compiler) tie(a, branch syntax.Activity) string {
	b, outside := a.Base(), func(a syntax.Activity) bool { return !branch.Base().Contains(a) }
	for _, t := range b.Targets {
		if outside(t.Link.Decl.Flow) {
			return fmt.Sprintf("link %q enters it", t.Link.Name)
		}
	}
	for _, s := range b.Sources {
		if outside(s.Link.Decl.Flow) {
			return fmt.Sprintf("link %q leaves it", s.Link.Name)
		}
	}
	if b.Placement.Weights != nil || b.Placement.Host != nil && a != branch {
		return "it places branches of its own"
	}
	if owner := compensates(a); owner != nil && outside(owner) {
		return "it compensates scopes outside it"
	}
	switch a := a.(type) {
	case *syntax.ForEach:
		// A flow has few children, so shipping this one would leave most hosts idle.
		if _, ofFlow := branch.Base().Parent.(*syntax.Flow); a.Parallel && ofFlow && branch.Base().Placement.Host == nil {
			return "it holds a parallel forEach"
		}
	case *syntax.Receive:
		return "it receives a message"
	case *syntax.Reply:
		return "it replies"
	case *syntax.Pick:
		if len(a.OnMessages) > 0 {
			return "it receives a message"
		}
	case *syntax.Scope:
		switch {
		case len(a.OnEvents) > 0:
			return "it receives a message"
		case a.Isolated:
			return "it holds an isolated scope"
		case c.scopes[a].Outlasts && installsCompensation(a):
			return "its links decide the order of compensation"
		}
	}
	return ""
}

// A rival is a part of the process that can run beside a branch.
type rival struct {
	span
	// repeated says that it is another run of what holds the branch, so each run
	// has its own of the slots that are declared in it.
	repeated bool
}

// rivals appends all that can run beside a.
func (c *compiler) rivals(found []rival, a syntax.Activity, seen map[syntax.Activity]bool) []rival {
	for ; a.Base().Parent != nil && !seen[a]; a = a.Base().Parent {
		seen[a] = true
		own := spanOf(a)
		switch parent := a.Base().Parent.(type) {
		case *syntax.Flow:
			found = append(found, rival{span: span{parent.Number + 1, own.first - 1}}, rival{span: span{own.last + 1, parent.Last}})
		case *syntax.ForEach:
			if parent.Parallel {
				found = append(found, rival{own, true})
			}
		case *syntax.Scope:
			found = c.scopeRivals(found, parent, a, seen)
		}
	}
	return found
}

func (c *compiler) scopeRivals(found []rival, s *syntax.Scope, child syntax.Activity, seen map[syntax.Activity]bool) []rival {
	switch place := child.Base().Place; {
	case place == syntax.InCompensationHandler: // It runs wherever it is called from.
		for _, a := range c.process.Activities {
			if owner := compensates(a); owner != nil && owner != s && owner.Contains(s) {
				found = c.rivals(found, a, seen)
			}
		}
	case !place.InFCTHandler():
		for other := range syntax.Children(s) {
			if at := other.Base().Place; at == syntax.InEventHandler || at == syntax.InBody && other != child {
				found = append(found, rival{spanOf(other), other == child})
			}
		}
	}
	return found
}

// conflict finds something beside the branch that writes what it reads, or uses
// what it writes.
func (c *compiler) conflict(p *activity.Plan, branch syntax.Activity) *activity.Obstacle {
	rivals := c.rivals(nil, branch, map[syntax.Activity]bool{})
	find := func(slots []*vm.Slot, by map[*vm.Slot][]int, ours, theirs string) *activity.Obstacle {
		for _, slot := range slots {
			for _, r := range rivals {
				number, ok := r.find(by[slot])
				if !ok || r.repeated && r.declares(slot) {
					continue
				}
				other := "an activity beside it"
				if r.repeated {
					other = "another run of it"
				}
				return c.obstacle(c.process.Activities[number], fmt.Sprintf("it %s %s, which %s %s", ours, slot, other, theirs))
			}
		}
		return nil
	}
	if o := find(p.Writes, c.writers, "writes", "writes too"); o != nil {
		return o
	}
	if o := find(p.Writes, c.readers, "writes", "reads"); o != nil {
		return o
	}
	return find(p.Reads, c.writers, "reads", "writes")
}

// hostName is tt:host().
func hostName(c *xpath.Context) (string, error) { return c.Env.(*vm.Execution).Host(), nil }
