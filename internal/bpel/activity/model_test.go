package activity_test

import (
	"fmt"
	"math"
	"slices"
)

// A step is an activity of a random link graph. Its links all lead forwards in
// the source, so the model can work out a run in one pass, with no scheduler.
type step struct {
	name     string
	kind     string // wait, throw, sequence, flow or if
	seconds  int    // of a wait
	branch   int    // that an if takes, which may be none that it has
	parent   *step
	children []*step
	// caught puts it alone in a scope with a catchAll, which has its links.
	caught, isolated bool

	in, out    []*link
	leaving    []*link // from inside it
	declares   []*link
	rule       string // a value of tt:join, or "two" for a condition that two links are true
	timeout    int    // in seconds, if above zero
	ignoreDead bool
}

func (s *step) stopsFaults() bool {
	return s.caught || slices.ContainsFunc(s.out, func(l *link) bool { return l.on == "fault" })
}

type link struct {
	name, on string
	holds    bool // its transition condition

	status bool
	at     int // the second in which it is set
}

// model is the rules of docs/joins.md, over whole seconds. Its times are right
// only if links join siblings.
type model struct {
	starts, links []string
	// tied says that a link and a timeout fell in one second, so either may win.
	tied bool
}

// reach has control come to s at a time, and returns when it goes on.
func (m *model) reach(s *step, now int) int {
	outcome, runs, now := m.decide(s, now)
	if len(runs) == 0 {
		for _, child := range s.children {
			kill(child)
		}
	}
	for _, due := range runs {
		var faulted bool
		if now, faulted = m.run(s, max(now, due)); faulted && !s.caught {
			outcome = "fault"
		}
		for _, l := range s.leaving {
			l.status = l.status && (!faulted || !s.isolated)
		}
	}
	if s.rule == "unsynchronized-or" && len(runs) > 0 {
		now = lastInput(s, now)
	}
	for _, l := range s.out {
		l.status, l.at = l.on == outcome && l.holds, now
	}
	return now
}

// decide returns the outcome of the join of s, when each run may begin, and the
// time of the decision.
func (m *model) decide(s *step, now int) (outcome string, runs []int, at int) {
	if len(s.in) == 0 {
		return "", []int{now}, now
	}
	var live []int
	first := math.MaxInt
	for _, l := range s.in {
		if first = min(first, max(now, l.at)); l.status {
			live = append(live, max(now, l.at))
		}
	}
	slices.Sort(live)
	if at = lastInput(s, now); s.ignoreDead && len(live) < len(s.in) {
		at = math.MaxInt
	}
	switch {
	case len(live) == 0:
	case s.rule == "unsynchronized-or":
		runs, at = live, live[0]
	case s.rule == "first":
		runs, at = live[:1], live[0]
	case s.rule == "or", s.rule == "and" && len(live) == len(s.in), s.rule == "two" && len(live) >= 2:
		runs = []int{at}
	}
	if expiry := first + s.timeout; s.timeout > 0 && expiry <= at {
		m.tied = m.tied || expiry == at
		return "timeout", nil, expiry
	}
	if len(runs) == 0 {
		return "unsatisfied", nil, at
	}
	return "", runs, at
}

func lastInput(s *step, now int) int {
	for _, l := range s.in {
		now = max(now, l.at)
	}
	return now
}

// run runs the activity itself, and returns when it ends. Only a sequence that
// stops faults has a child that does not.
func (m *model) run(s *step, now int) (end int, faulted bool) {
	m.starts = append(m.starts, fmt.Sprintf("%s@%ds", s.name, now))
	end = now + s.seconds
	for i, child := range s.children {
		switch {
		case faulted, s.kind == "if" && i != s.branch:
			kill(child)
		case child.kind == "throw" && !child.stopsFaults():
			_, faulted = m.run(child, now)
		default:
			end = max(end, m.reach(child, now))
		}
		if s.kind == "sequence" {
			now = end
		}
	}
	for _, l := range s.declares {
		m.links = append(m.links, fmt.Sprintf("%s%s@%ds", map[bool]string{false: "!"}[l.status], l.name, l.at))
	}
	return end, faulted || s.kind == "throw"
}

// kill makes false every link that starts at s or inside it.
func kill(s *step) {
	for _, l := range s.out {
		l.status = false
	}
	for _, child := range s.children {
		kill(child)
	}
}
