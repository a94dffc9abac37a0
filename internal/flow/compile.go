package flow

import (
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The roles of the nodes that a state or transition implies. They are part of
// the stored format. Processors, states, transitions and actions are numbered
// in the order of the source: first those of the flow, then those of each
// sub-flow in the order of first mention.
const (
	roleEntry uint8 = iota + 1
	roleExit
	roleTransition
	rolePause
)

// maxSubflows limits the processors that one flow can reach.
const maxSubflows = 256

// A compiler makes the program of one flow, sub-flows included.
type compiler struct {
	reporter
	externalizer *Externalizer
	flow         *Flow

	number   int
	machines map[*tree.Node]*machine
	shapes   map[*tree.Node]*shape // nil while it is being made
	nesting  int                   // of the shapes that are being made
	mappers  map[*tree.Node]mapper
	invokes  []*invoke
	choices  map[space][]string
}

func compile(e *Externalizer, processor source) (*Flow, diag.List) {
	c := &compiler{
		reporter:     newReporter(e.table),
		externalizer: e,
		flow:         newFlow(processor.attr("id")),
		machines:     map[*tree.Node]*machine{},
		shapes:       map[*tree.Node]*shape{},
		mappers:      map[*tree.Node]mapper{},
		choices:      map[space][]string{},
	}
	c.use(processor)
	c.flow.root = c.machine(processor)
	for i := 0; i < len(c.flow.machines); i++ { //nolint:intrange // A processor adds its sub-flows.
		m := c.flow.machines[i]
		if c.processor(m); m != c.flow.root {
			c.flow.Subflows = append(c.flow.Subflows, m.Name)
		}
	}
	c.flow.Program.Root = c.flow.root
	c.link()
	if c.List().HasErrors() {
		return nil, c.List()
	}
	return c.flow, c.List()
}

// use notes that the flow depends on the file of s.
func (c *compiler) use(s source) {
	if !slices.Contains(c.flow.Documents, s.file.Document) {
		c.flow.Documents = append(c.flow.Documents, s.file.Document)
	}
}

// find returns the definition that an attribute of s names, or reports it.
func (c *compiler) find(in space, s source, attribute, id string) (source, bool) {
	found, ok := s.file.definitions[in][id]
	if !ok {
		found, ok = c.externalizer.all[in][id]
	}
	switch {
	case ok:
		c.use(found)
	case id != "":
		if c.choices[in] == nil {
			c.choices[in] = keys(c.externalizer.all[in])
		}
		c.errorf(s, attribute, codeUnknownName, "unknown %s %q%s", in, id, c.offer(id, c.choices[in]))
	}
	return found, ok
}

// site gives the next number to an element.
func (c *compiler) site(s source, kind, name string) vm.Site {
	c.number++
	return vm.Site{Number: c.number - 1, Kind: kind, Name: name, Source: s}
}

func inRole(site vm.Site, role uint8) vm.Site {
	site.Role = role
	return site
}

// machine returns the node of a processor, which is filled in later.
func (c *compiler) machine(s source) *machine {
	if c.machines[s.Node] == nil {
		c.machines[s.Node] = &machine{flow: c.flow, source: s, byID: map[string]*state{}}
		c.flow.machines = append(c.flow.machines, c.machines[s.Node])
	}
	return c.machines[s.Node]
}

func (c *compiler) processor(m *machine) {
	s := m.source
	c.spelling(s, "id", "context", "cleanEventsQueueOnSwitch", "implClass")
	kind, err := kindOf(c.table.processors[c.class(s)], s)
	if err != nil {
		c.errorf(s, "", codeBadAttribute, "%v", err)
	}
	m.Site = c.site(s, "processor", s.attr("id"))
	m.Layout, m.keepQueue = &vm.Layout{Number: m.Number}, kind.KeepQueue
	m.data = c.store(m, tree.TrimSpace(kind.Context))
	for _, input := range m.inputs {
		input.aim(m.data)
	}
	m.declare()
	c.flow.Program.Add(m)

	for child := range s.children() {
		if spaceOf(child) == "" {
			c.declareState(m, child)
		}
	}
	for _, st := range m.states {
		c.state(st, kind)
	}
	c.checkStates(m)
}

func (c *compiler) declareState(m *machine, s source) {
	construct := c.table.states[c.class(s)]
	if construct == nil {
		c.unknownTag(s, "kind of state", keys(c.table.states))
		construct = PlainState // so that one slip makes one error
	}
	c.spelling(s, "id", "type", "typeIdInfo", "implClass")
	kind, err := kindOf(construct, s)
	if err != nil {
		attribute := "type"
		if errors.Is(err, errBrokenKind) {
			attribute = ""
		}
		c.errorf(s, attribute, codeBadAttribute, "%v", err)
		m.broken = true
	}
	st := &state{StateKind: kind, machine: m, source: s, id: c.required(s, "id"), index: len(m.states)}
	if first := m.byID[st.id]; first != nil {
		c.errorf(s, "id", codeDuplicate, "state %q is already defined at %s", st.id, first.source.Position())
	} else if st.id != "" {
		m.byID[st.id] = st
		m.states, m.stateIDs = append(m.states, st), append(m.stateIDs, st.id)
	}
}

func (c *compiler) state(st *state, around ProcessorKind) {
	site := c.site(st.source, "state", st.id)
	st.takes = map[string]*transition{}
	entry := &sequence{Site: inRole(site, roleEntry), state: st}
	exit := &sequence{Site: inRole(site, roleExit), state: st}
	for list := range st.source.children() {
		switch list.tag() {
		case "entryActions":
			c.actions(entry, list)
		case "exitActions":
			c.actions(exit, list)
		case "transitions":
			for s := range list.children() {
				c.transition(st, s)
			}
		default:
			c.misplaced(list, "entryActions", "exitActions", "transitions")
		}
	}
	if st.Initial && len(entry.actions)+len(st.Entry) == 0 {
		st.start = c.startTransition(st)
	}
	c.impliedActions(entry, slices.Concat(st.Entry, around.Entry))
	c.impliedActions(exit, slices.Concat(st.Exit, around.Exit))
	st.entry, st.exit = c.finishSequence(entry), c.finishSequence(exit)
	st.pause = &pause{Site: inRole(site, rolePause), state: st}
	c.flow.Program.Add(st.pause)
	st.connect()
}

func (c *compiler) startTransition(st *state) *transition {
	var start *transition
	for _, t := range st.transitions {
		switch {
		case !strings.HasSuffix(t.event, ".start"):
		case start == nil:
			start = t
		default:
			c.errorf(t.source, "id", codeInitialState,
				"an initial state with no entry actions can have one start transition, and %q is the first", start.event)
		}
	}
	return start
}

func (c *compiler) transition(st *state, s source) {
	if class := c.class(s); class != "transition" && class != "htmlTransition" {
		c.unknownTag(s, "kind of transition", []string{"htmlTransition", "transition"})
	}
	c.spelling(s, "id", "targetState", "ignoreEntryActions", "implClass")
	t := &transition{source: s, event: c.required(s, "id")}
	actions := &sequence{Site: inRole(c.site(s, "transition", t.event), roleTransition), state: st}
	t.number = actions.Number
	if id := s.attr("targetState"); id != "" {
		t.target = c.target(st, s, "targetState", id)
	}
	var err error
	if t.skipEntry, err = boolean(Element{s.Node}, "ignoreEntryActions", false); err != nil {
		c.errorf(s, "ignoreEntryActions", codeBadAttribute, "%v", err)
	}
	if t.skipEntry && t.target != nil && t.target.visited == nil {
		t.target.visited = st.machine.Layout.Add(vm.VariableSlot, "")
	}
	for list := range s.children() {
		if list.tag() == "actions" {
			c.actions(actions, list)
		} else {
			c.misplaced(list, "actions")
		}
	}
	t.actions = c.finishSequence(actions)

	switch first := st.takes[t.event]; {
	case first != nil:
		c.errorf(s, "id", codeDuplicate, "state %q already takes %q at %s", st.id, t.event, first.source.Position())
	case st.Final:
		c.warnf(s, "", codeNeverTaken, "state %q is final, so it takes no transition", st.id)
	case t.event != "":
		st.takes[t.event], st.transitions = t, append(st.transitions, t)
	}
}

// target returns a state that another can lead to.
func (c *compiler) target(from *state, s source, attribute, id string) *state {
	m := from.machine
	to := m.byID[id]
	if to == nil {
		c.errorf(s, attribute, codeUnknownState, "unknown state %q%s", id, c.offer(id, m.stateIDs))
		m.broken = true
		return nil
	}
	from.successors = append(from.successors, to)
	return to
}

func (c *compiler) actions(q *sequence, list source) {
	for s := range list.children() {
		c.action(q, s)
	}
}

func (c *compiler) impliedActions(q *sequence, elements []Element) {
	around := &q.state.source
	for _, e := range elements {
		c.action(q, source{Node: e.node, file: around.file, parent: around, implied: true})
	}
}

// finishSequence returns q as a node of the program, or nil if it is empty.
func (c *compiler) finishSequence(q *sequence) *sequence {
	if len(q.actions) == 0 {
		return nil
	}
	c.flow.Program.Add(q)
	return q
}

func (c *compiler) action(q *sequence, s source) {
	kind := c.table.actions[c.class(s)]
	if kind == nil {
		c.unknownTag(s, "action", keys(c.table.actions))
		kind = compileCheck
	}
	a := newAction(c.site(s, s.tag(), s.attr("id")), q, s)
	a.behaviour = kind(c, a, s)
	_, custom := a.behaviour.(*goAction) // whose children are its own business
	for list := range s.children() {
		switch {
		case list.tag() == "conditions":
			for g := range list.children() {
				a.guards = append(a.guards, c.guard(q, g))
			}
		case !custom:
			c.misplaced(list, "conditions")
		}
	}
	q.actions, q.state.actions = append(q.actions, a), append(q.state.actions, a)
	c.flow.Program.Add(a)
}
