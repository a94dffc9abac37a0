package scenario

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Coverage says which activities have started, and which links have been true. The
// links of a flow are its transitions. The zero Coverage has no process.
type Coverage struct {
	processes []*covered
}

// covered is the coverage of one process.
type covered struct {
	program           *vm.Program
	at                tree.Position
	activities, links []*goal
	byKey             map[goalKey]*goal
}

// A goal is an activity or a link.
type goal struct {
	goalKey
	what    string
	at      tree.Position
	reached bool
}

// A goalKey has an activity's number, and for a link of that activity the link's
// name, or a transition's state and event.
type goalKey struct {
	activity    int
	name, state string
}

// of returns the coverage of a program, which is one with that of any other that
// was compiled from the same place.
func (c *Coverage) of(p *vm.Program) *covered {
	if i := slices.IndexFunc(c.processes, func(other *covered) bool { return other.program == p }); i >= 0 {
		return c.processes[i]
	}
	fresh := newCovered(p)
	for _, other := range c.processes {
		if other.program.Name == p.Name && other.at == fresh.at && len(other.byKey) == len(fresh.byKey) {
			return other
		}
	}
	c.processes = append(c.processes, fresh)
	return fresh
}

func newCovered(p *vm.Program) *covered {
	c := &covered{program: p, at: p.Activity(0).Source.Position(), byKey: map[goalKey]*goal{}}
	add := func(list *[]*goal, g *goal) { *list, c.byKey[g.goalKey] = append(*list, g), g }
	for _, site := range activitiesOf(p) {
		at := site.Source.Position()
		add(&c.activities, &goal{goalKey: goalKey{activity: site.Number}, what: describe(site) + " never ran", at: at})
		for _, name := range linksOf(site) {
			add(&c.links, &goal{goalKey: goalKey{activity: site.Number, name: name}, what: fmt.Sprintf("link %q was never true", name), at: at})
		}
	}
	if f := flow.Of(p); f != nil {
		for _, t := range f.Transitions() {
			what := fmt.Sprintf("transition %q of state %q was never taken", t.Event, t.State)
			add(&c.links, &goal{goalKey: goalKey{t.Processor, t.Event, t.State}, what: what, at: t.Position})
		}
	}
	return c
}

// activitiesOf returns those but the root, in the order of the source.
func activitiesOf(p *vm.Program) []*vm.Site {
	return slices.SortedFunc(p.Activities(), func(a, b *vm.Site) int { return a.Number - b.Number })[1:]
}

func linksOf(site *vm.Site) (names []string) {
	if site.Layout != nil {
		for _, slot := range site.Layout.Slots() {
			if slot.Kind == vm.LinkSlot && slot.Name != "" {
				names = append(names, slot.Name)
			}
		}
	}
	return names
}

// note takes an event, with the state of its processor if it is a flow's.
func (c *covered) note(e *event.Event, state string) {
	var g *goal
	switch {
	case e.Type == event.ActivityStarted:
		g = c.byKey[goalKey{activity: e.ActivityID}]
	case e.Type == event.TransitionTaken:
		g = c.byKey[goalKey{e.ActivityID, e.Name, state}]
	case e.Type == event.LinkResolved && *e.Value:
		g = c.link(e)
	}
	if g != nil {
		g.reached = true
	}
}

// link returns that of the nearest flow around an event's activity that has one of
// its name. A flow's own links are not for the flow itself to set.
func (c *covered) link(e *event.Event) *goal {
	for _, g := range slices.Backward(c.links) {
		if g.name == e.Name && strings.HasPrefix(e.ActivityPath, c.program.Activity(g.activity).Source.Path()+"/") {
			return g
		}
	}
	return nil
}

// Add adds all that another has covered.
func (c *Coverage) Add(other *Coverage) {
	for _, from := range other.processes {
		to := c.of(from.program)
		for key, g := range from.byKey {
			if own := to.byKey[key]; own != nil && g.reached {
				own.reached = true
			}
		}
	}
}

func reached(goals []*goal) (n int) {
	for _, g := range goals {
		if g.reached {
			n++
		}
	}
	return n
}

// Percent returns the share of all activities and links that is covered.
func (c *Coverage) Percent() float64 {
	var some, all int
	for _, p := range c.processes {
		some, all = some+reached(p.activities)+reached(p.links), all+len(p.byKey)
	}
	if all == 0 {
		return 0
	}
	return 100 * float64(some) / float64(all)
}

func (c *Coverage) sorted() []*covered {
	return slices.SortedFunc(slices.Values(c.processes), func(a, b *covered) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line))
	})
}

// WriteTable writes a line for each process.
func (c *Coverage) WriteTable(w io.Writer) error {
	share := func(goals []*goal) string {
		if len(goals) == 0 {
			return "-"
		}
		return fmt.Sprintf("%d/%d", reached(goals), len(goals))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "process\tactivities\tlinks")
	for _, p := range c.sorted() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", p.program.Name.Local, share(p.activities), share(p.links))
	}
	return table.Flush()
}

// Missed returns a line, with its place, for each activity and link that is not covered.
func (c *Coverage) Missed() []string {
	var lines []string
	for _, p := range c.sorted() {
		for _, g := range slices.Concat(p.activities, p.links) {
			if !g.reached {
				lines = append(lines, fmt.Sprintf("%s: %s", g.at, g.what))
			}
		}
	}
	return lines
}
