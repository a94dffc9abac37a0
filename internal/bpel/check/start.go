package check

import "github.com/tutti/tutti/internal/bpel/syntax"

// starts applies the rules on start activities (§5.5, §10.4, §11.5).
func (c *checker) starts() {
	if len(c.started) == 0 {
		c.Errorf(c.process.Node, "SA00015", `nothing starts the process: it needs a <receive> or <pick> with createInstance="yes"`)
		return
	}
	for p := range syntax.All[*syntax.Pick](c.process) {
		if p.CreateInstance && len(p.OnAlarms) > 0 {
			c.Errorf(p.OnAlarms[0].Node, "SA00062", "a <pick> that creates the instance cannot have an <onAlarm>")
		}
	}
	c.startsComeFirst()
	c.othersComeLater()
	c.sharedCorrelations()
}

func (c *checker) startsComeFirst() {
	var work []int32
	for _, a := range c.process.Activities {
		if !isContainer(a) && !syntax.IsStart(a) {
			work = append(work, endOf(a))
		}
	}
	late := c.order.reach(work)
	for _, n := range c.started {
		a := c.process.Activities[n]
		if around := obstacle(a); around != "" {
			c.Errorf(a.Base().Node, "SA00056", "a start activity cannot lie in %s", around)
		} else if late[startOf(a)] {
			c.Errorf(a.Base().Node, "SA00056", "this start activity must wait for an activity that is not one")
		}
	}
}

// obstacle names what lies around a and is no plain container, if anything does.
func obstacle(a syntax.Activity) string {
	for child, parent := range upwards(a) {
		if child.Base().Place != syntax.InBody {
			return "a handler"
		}
		if !isContainer(parent) {
			return describe(parent)
		}
	}
	return ""
}

func (c *checker) othersComeLater() {
	var seeds []int32
	for _, a := range c.process.Activities {
		switch s := a.Base(); {
		case syntax.IsStart(a):
			seeds = append(seeds, startOf(a))
		case s.Place != syntax.InBody && len(c.started.in(s.Parent)) > 0:
			seeds = append(seeds, startOf(a)) // such a handler is enabled by the start
		}
	}
	after := c.order.reach(seeds)
	syntax.Inspect(c.process.Scope, func(a syntax.Activity) bool {
		if after[startOf(a)] || a.Base().Place != syntax.InBody {
			return false
		}
		if !isContainer(a) && len(c.started.in(a)) == 0 {
			c.Errorf(a.Base().Node, "SA00056", "%s could run before the instance is created: it must come after a start activity", describe(a))
		}
		return isContainer(a)
	})
}

// sharedCorrelations makes sure that several start messages find one instance.
func (c *checker) sharedCorrelations() {
	var starts []*syntax.Interaction
	users, last := map[*syntax.CorrelationSet]int{}, map[*syntax.CorrelationSet]*syntax.Interaction{}
	for _, x := range c.process.Interactions {
		if !syntax.IsStart(x.Owner) {
			continue
		}
		starts = append(starts, x)
		for _, k := range x.Correlations {
			set := k.Set.Decl
			if set == nil {
				return
			}
			if last[set] != x {
				last[set] = x
				users[set]++
			}
		}
	}
	if len(starts) < 2 || len(users) == 0 {
		return
	}
	shared := false
	for _, x := range starts {
		for _, k := range x.Correlations {
			if users[k.Set.Decl] < len(starts) {
				continue
			}
			shared = true
			if k.Initiate != syntax.InitiateJoin {
				c.Errorf(k.Node, "SA00057", `all start activities use %q, so each needs initiate="join"`, k.Set.Name)
			}
		}
	}
	if !shared {
		c.Errorf(starts[1].Tag, "SA00057", "the start activities, of which the first is at %s, share no correlation set", c.at(starts[0].Tag))
	}
}
