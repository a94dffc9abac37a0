package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Table says what the tags and implClass names of definitions stand for. A
// later entry replaces an earlier one of its name. A table must not be changed
// once an [Externalizer] has it.
type Table struct {
	processors map[string]func(Element) (ProcessorKind, error)
	states     map[string]func(Element) (StateKind, error)
	actions    map[string]actionKind
	guards     map[string]guardKind
	operations map[string]Action
	notifiers  map[string]Notifier
	aliases    map[string]string
}

// NewTable returns a table of the built-in tags.
func NewTable() *Table {
	return &Table{
		processors: map[string]func(Element) (ProcessorKind, error){
			"processor": PlainProcessor, "htmlProcessor": PlainProcessor, "opProcessor": PlainProcessor,
		},
		states: map[string]func(Element) (StateKind, error){
			"state": PlainState, "htmlState": PlainState, "openAPIState": PlainState, "operationState": operationState,
		},
		actions: map[string]actionKind{
			"check": compileCheck, "set": compileSet, "fire": compileFire, "log": compileLog, "timer": compileTimer,
			"invoke": compileInvoke, "executeOperationAct": compileOperation, "executeSubflowAct": compileSubflow,
		},
		guards:     map[string]guardKind{"condition": compileCondition, "compare": compileCompare, "exists": compileExists},
		operations: map[string]Action{},
		notifiers:  map[string]Notifier{},
		aliases:    map[string]string{},
	}
}

// WithAliases returns a table that has the kinds of t, and these aliases only.
// Each makes a tag or class name stand for another; that the other exists is checked
// only where a definition uses the alias. Neither table may be changed afterwards.
func (t *Table) WithAliases(aliases map[string]string) *Table {
	with := *t
	with.aliases = aliases
	return &with
}

// AddAction adds a tag of action. The constructor is called when a run reaches an
// element of a flow, until it has succeeded for that element.
func (t *Table) AddAction(tag string, construct func(Element) (Action, error)) {
	t.actions[tag] = func(c *compiler, a *action, e source) behaviour {
		return c.goAction(a, e, onDemand(construct, Element{e.Node}))
	}
}

// AddGuard adds a tag of guard, which is constructed as an action is, but inside
// a step: the constructor must be as pure and quick as the guard.
func (t *Table) AddGuard(tag string, construct func(Element) (Guard, error)) {
	t.guards[tag] = func(_ *compiler, m *machine, e source) test {
		return goGuard(m, onDemand(construct, Element{e.Node}))
	}
}

// AddState adds a tag of state. The constructor is called as a flow is
// compiled, and must always say the same of one element. [PlainState] reads the
// usual attributes.
func (t *Table) AddState(tag string, construct func(Element) (StateKind, error)) {
	t.states[tag] = construct
}

// AddProcessor adds a tag of processor, which is constructed as a state is.
// [PlainProcessor] reads the usual attributes.
func (t *Table) AddProcessor(tag string, construct func(Element) (ProcessorKind, error)) {
	t.processors[tag] = construct
}

// AddOperation adds a function that executeOperationAct can name.
func (t *Table) AddOperation(name string, operation Action) { t.operations[name] = operation }

// AddNotifier adds a service that refService can name.
func (t *Table) AddNotifier(name string, n Notifier) { t.notifiers[name] = n }

// Aliases returns what each alias stands for.
func (t *Table) Aliases() map[string]string { return maps.Clone(t.aliases) }

// ClassTable returns the aliases that a btt.xml declares: in the classTable of its
// processor section or, if it has no such section, in every one.
func ClassTable(btt *tree.Document) map[string]string {
	aliases := map[string]string{}
	sections := collections(btt.Node, "processor")
	if len(sections) == 0 {
		sections = []*tree.Node{btt.Node}
	}
	for _, section := range sections {
		for _, table := range collections(section, "classTable") {
			for entry := range table.Elements() {
				aliases[tree.TrimSpace(entry.Get("id"))] = tree.TrimSpace(entry.Get("value"))
			}
		}
	}
	return aliases
}

// collections returns the outermost kColl elements under n that have an id.
func collections(n *tree.Node, id string) []*tree.Node {
	var found []*tree.Node
	for child := range n.Elements() {
		if child.Name().Local == "kColl" && child.Get("id") == id {
			found = append(found, child)
		} else {
			found = append(found, collections(child, id)...)
		}
	}
	return found
}

// maxAliasChain ends a circle of aliases.
const maxAliasChain = 16

// resolve follows aliases from a name to the tag that they end at.
func (t *Table) resolve(name string) string {
	for range maxAliasChain {
		target, ok := t.aliases[name]
		if !ok || target == name {
			break
		}
		name = target
	}
	return builtInClass(name)
}

// builtInClass returns the tag for a class of BTT's own, and any other name as
// it is.
func builtInClass(name string) string {
	if !strings.HasPrefix(name, "com.ibm.") {
		return name
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "DSEProcessor", "DSEHtmlProcessor", "DSEOperationProcessor":
		return "processor"
	case "DSEState", "DSEHtmlState":
		return "state"
	case "DSEOperationState":
		return "operationState"
	case "TransitionDescriptor", "HtmlTransitionDescriptor":
		return "transition"
	case "ExecuteOperationAct":
		return "executeOperationAct"
	case "ExecuteSubflowAct":
		return "executeSubflowAct"
	}
	return name
}

// choices returns the names, aliases included, that stand for one of the tags.
func (t *Table) choices(tags []string) []string {
	names := slices.Clone(tags)
	for alias := range t.aliases {
		if slices.Contains(tags, t.resolve(alias)) {
			names = append(names, alias)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
