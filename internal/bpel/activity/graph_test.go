package activity_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// TestMain seeds the property tests. The command line can give another seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// TestLinkGraphs runs random graphs, saved and loaded between all steps, and
// compares the activities that ran and the links that were set with the model.
func TestLinkGraphs(t *testing.T) {
	for name, timed := range map[string]bool{"links across boundaries": false, "timeouts between siblings": true} {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(rt *rapid.T) { checkGraph(t, rt, timed) })
		})
	}
}

func checkGraph(t *testing.T, rt *rapid.T, timed bool) {
	root := (&generator{T: rt, timed: timed}).graph()
	var m model
	if m.run(root, 0); m.tied {
		rt.Skip("a link ties with a timeout")
	}
	source := root.xml()
	rt.Log(source)
	budget := rapid.SampledFrom([]int{1, 2, 7, 1000}).Draw(rt, "budget")
	in := vmtest.New(t, bpeltest.Compile(t, source), vmtest.Options{Reload: true, Env: vm.Env{Budget: budget}})
	in.Start()
	in.Advance(time.Hour)
	if in.State().Status() != vm.Completed {
		rt.Fatalf("the instance is %s:\n%s", in.State().Status(), in.Trace())
	}
	for kind, want := range map[event.Type][]string{event.ActivityStarted: m.starts, event.LinkResolved: m.links} {
		if got, want := normal(in.Timeline(kind), timed), normal(strings.Join(want, " "), timed); !slices.Equal(got, want) {
			rt.Fatalf("%s:\ngot  %s\nwant %s", kind, got, want)
		}
	}
}

var times = regexp.MustCompile(`@\S+`)

func normal(timeline string, timed bool) []string {
	if !timed {
		timeline = times.ReplaceAllString(timeline, "")
	}
	return slices.Sorted(strings.FieldsSeq(timeline))
}

type generator struct {
	*rapid.T
	timed bool
	steps []*step // in the order of the source
}

func (g *generator) below(n int) int { return rapid.IntRange(0, n-1).Draw(g.T, "") }

func (g *generator) oneOf(words ...string) string { return words[g.below(len(words))] }

func (g *generator) graph() *step {
	root := g.add(nil, "flow", 3)
	for i, to := range g.steps {
		for range g.below(4) {
			from := g.steps[g.below(i+1)]
			if g.timed && to.parent != nil {
				from = to.parent.children[g.below(slices.Index(to.parent.children, to)+1)]
			}
			g.connect(from, to)
		}
	}
	for _, s := range g.steps {
		if s.timeout > 0 && len(s.in) > 0 { // with no such link, its timeout would be a fault
			l := &link{name: s.name + "_late", on: "timeout", holds: true}
			s.out, s.parent.declares = append(s.out, l), append(s.parent.declares, l)
			s.parent.children = append(s.parent.children, &step{name: l.name, kind: "wait", rule: "or", in: []*link{l}})
		}
		if s.kind == "throw" && !s.stopsFaults() {
			s.caught = len(s.in)+len(s.out) > 0 || s.parent.kind != "sequence" || !s.parent.stopsFaults()
		}
	}
	return root
}

func (g *generator) add(parent *step, kind string, depth int) *step {
	s := &step{name: fmt.Sprint("s", len(g.steps)), kind: kind, parent: parent}
	g.steps = append(g.steps, s)
	s.rule = g.oneOf("or", "and", "two", "first", "unsynchronized-or")
	if g.timed && g.below(2) == 1 {
		s.timeout, s.ignoreDead = 2+5*g.below(3), g.below(3) == 1
	}
	switch kind {
	case "wait":
		s.seconds = 5 * g.below(4)
	case "sequence", "flow", "if":
		s.caught = kind == "sequence" && g.below(2) == 1
		s.isolated = s.caught && g.below(2) == 1 && !slices.ContainsFunc(s.ancestors(), func(a *step) bool { return a.isolated })
		for range 2 + g.below(depth+1) {
			kinds := []string{"wait", "wait", "throw", "sequence", "flow", "if"}
			if depth == 1 {
				kinds = kinds[:3]
			}
			s.children = append(s.children, g.add(s, g.oneOf(kinds...), depth-1))
		}
		s.branch = g.below(len(s.children) + 1)
	}
	return s
}

// ancestors returns what is around s, the nearest first.
func (s *step) ancestors() []*step {
	if s.parent == nil {
		return nil
	}
	return append([]*step{s.parent}, s.parent.ancestors()...)
}

// connect links from to a step that comes later, if the rules allow that.
func (g *generator) connect(from, to *step) {
	up, down := from.ancestors(), to.ancestors()
	if from == to || slices.Contains(down, from) || g.timed && to.parent.kind != "flow" {
		return
	}
	common := slices.IndexFunc(up, func(a *step) bool { return slices.Contains(down, a) })
	owner := up[common+slices.IndexFunc(up[common:], func(a *step) bool { return a.kind == "flow" })]
	crossed := slices.Concat(up[:slices.Index(up, owner)], down[:slices.Index(down, owner)])
	if slices.ContainsFunc(crossed, func(a *step) bool { return a.rule == "unsynchronized-or" }) {
		return
	}
	l := &link{name: fmt.Sprint(to.name, "_", len(to.in)), on: g.oneOf("", "", "", "unsatisfied", "timeout", "fault"), holds: true}
	if l.on == "" {
		l.holds = g.below(4) < 3
	}
	from.out, to.in, owner.declares = append(from.out, l), append(to.in, l), append(owner.declares, l)
	for _, a := range up[:common] {
		a.leaving = append(a.leaving, l)
	}
}

func (s *step) xml() string {
	ends, attrs := s.endsXML(), named(s.name)
	var content []string
	if !s.caught {
		content = append(content, ends)
	}
	switch s.kind {
	case "wait":
		content = append(content, fmt.Sprintf("<for>'PT%dS'</for>", s.seconds))
	case "throw":
		attrs += ` faultName="t:oops"`
	case "flow":
		attrs += ` suppressJoinFailure="yes"`
		if len(s.declares) > 0 {
			content = append(content, element("links", "", linksOf(names(s.declares), func(l string) string { return `<link name="` + l + `"/>` })))
		}
	}
	for i, child := range s.children {
		content = append(content, "\n", s.branchXML(i, child.xml()))
	}
	xml := element(s.kind, attrs, content...)
	if !s.caught {
		return xml
	}
	return element("scope", map[bool]string{true: `isolated="yes"`}[s.isolated], ends, "<faultHandlers><catchAll><empty/></catchAll></faultHandlers>", xml)
}

func (s *step) branchXML(i int, child string) string {
	if s.kind != "if" {
		return child
	}
	child = fmt.Sprintf("<condition>%t()</condition>", i == s.branch) + child
	if i == 0 {
		return child
	}
	return element("elseif", "", child)
}

func names(links []*link) string {
	var list []string
	for _, l := range links {
		list = append(list, l.name)
	}
	return strings.Join(list, " ")
}

func (s *step) endsXML() string {
	var xml, attrs, condition, out string
	if s.rule == "two" {
		condition = "$" + strings.ReplaceAll(names(s.in), " ", " + $") + " >= 2"
	} else {
		attrs = `tt:join="` + s.rule + `"`
	}
	if s.timeout > 0 {
		attrs += fmt.Sprintf(` tt:timeout="%d"`, s.timeout*1000)
	}
	if s.ignoreDead {
		attrs += ` tt:ignoreDeadPaths="yes"`
	}
	if len(s.in) > 0 {
		xml = join(attrs, condition, names(s.in))
	}
	for _, l := range s.out {
		if l.on != "" {
			out += " " + l.name + ":" + l.on
		} else {
			out += fmt.Sprintf(" %s?%t()", l.name, l.holds)
		}
	}
	if out != "" {
		xml += sources(out)
	}
	return xml
}
