package compile

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// messaging works out what the process serves and calls, and how a message
// finds its instance.
type messaging struct {
	ports    map[portKey]*vm.Port
	routes   map[routeKey]*matcher
	requests map[requestKey]*vm.Slot
	// callbacks is empty unless the process has such headers.
	callbacks map[*syntax.PartnerLink]*activity.Callback
	starts    []syntax.Activity
	// started is the link that a start activity sets, if event handlers wait for it.
	started *vm.Slot
}

type portKey struct {
	link     string
	portType *wsdl.PortType
	served   bool
}

type routeKey struct {
	port      *vm.Port
	operation *wsdl.Operation
}

// port returns the port for one role of a partner link, or nil if it has none.
func (c *compiler) port(link string, t *wsdl.PortType, served bool) *vm.Port {
	if t == nil {
		return nil
	}
	key := portKey{link, t, served}
	if c.ports[key] == nil {
		if c.ports == nil {
			c.ports = map[portKey]*vm.Port{}
		}
		c.ports[key] = &vm.Port{Index: len(c.program.Ports), Link: link, Served: served, Type: t}
		c.program.Ports = append(c.program.Ports, c.ports[key])
	}
	return c.ports[key]
}

func (c *compiler) planRoutes() {
	c.routes, c.requests = map[routeKey]*matcher{}, map[requestKey]*vm.Slot{}
	for _, in := range c.process.Interactions {
		if !in.Kind.Inbound() {
			continue
		}
		m := c.matcher(in)
		if isStart(in) {
			m.route.Starts = true
			if !slices.Contains(c.starts, in.Owner) {
				c.starts = append(c.starts, in.Owner)
			}
		}
	}
	for _, a := range c.starts {
		for s := a.Base().Enclosing; s != nil && c.started == nil; s = s.Enclosing {
			if len(s.OnEvents)+len(s.OnAlarms) > 0 {
				c.started = c.scopes[c.process.Scope].Layout.Add(vm.LinkSlot, "")
			}
		}
	}
}

func isStart(in *syntax.Interaction) bool { return syntax.IsStart(in.Owner) }

func (c *compiler) holdsStart(s *syntax.Scope) bool { return slices.ContainsFunc(c.starts, s.Contains) }

// matcher returns that of the route by which an inbound activity is reached.
func (c *compiler) matcher(in *syntax.Interaction) *matcher {
	key := routeKey{c.partnerLinks[in.PartnerLink.Decl].Mine, in.Operation.Decl}
	if c.routes[key] == nil {
		id := key.port.Link + "." + key.operation.Name
		if c.program.Route(id) != nil { // a link of the same name, and another type
			id += " of " + key.port.Type.Name.String()
		}
		route := &vm.Route{ID: id, Port: key.port, Operation: key.operation}
		key.port.Routes = append(key.port.Routes, route)
		c.routes[key] = &matcher{route: route}
	}
	return c.routes[key]
}

func (c *compiler) finishRoutes() {
	for _, m := range c.routes {
		m.route.Match = m.match
	}
}

// A matcher works out the keys of the messages of one route.
type matcher struct {
	route *vm.Route
	// shapes are the ways in which the route's activities may be keyed, and
	// anyMessage says whether one of them may have no key.
	shapes     []*shape
	anyMessage bool
	// callbacks is set if one of them is found by its conversation. It takes any
	// message that names none.
	callbacks syntax.CallbackHeaders
}

type shape struct {
	correlations activity.Correlations
	// claims says that an instance that holds the key has an activity for the
	// message, so that it must not start another.
	claims bool
}

func (m *matcher) add(cs activity.Correlations, claims bool) {
	sameProperties := func(a, b *activity.Correlation) bool { return slices.Equal(a.Aliases, b.Aliases) }
	for _, s := range m.shapes {
		if slices.EqualFunc(s.correlations, cs, sameProperties) {
			s.claims = s.claims || claims
			return
		}
	}
	m.shapes = append(m.shapes, &shape{cs, claims})
}

func (m *matcher) match(message *value.Message) (vm.Match, error) {
	var match vm.Match
	var failure error
	for _, s := range m.shapes {
		key, err := s.correlations.Key(message)
		if err != nil {
			failure = err
			continue
		}
		match.Keys = append(match.Keys, key)
		if s.claims && m.route.Starts {
			match.Claims = append(match.Claims, key)
		}
	}
	anyMessage := m.anyMessage
	if m.callbacks != nil {
		if callback, _ := m.callbacks.Read(message.Headers); callback.To != "" && !m.route.ToAll {
			match.Keys = append(match.Keys, activity.CallbackKey(callback.To))
		} else {
			anyMessage = true
		}
	}
	if anyMessage {
		match.Keys = append(match.Keys, "")
	}
	if len(match.Keys) > 0 || m.route.Starts {
		return match, nil
	}
	return match, failure
}

// key works out what an inbound activity listens under, and teaches its route.
func (c *compiler) key(in *syntax.Interaction, n *activity.Inbound) {
	m := c.matcher(in)
	var required, optional activity.Correlations
	var innermost *syntax.Scope
	for i, correlation := range n.Correlations {
		switch declared := in.Correlations[i].Set.Decl.Scope; {
		case ownScope(in, declared):
		case correlation.MayInitiate:
			optional = append(optional, correlation)
		default:
			required = append(required, correlation)
			innermost = inner(innermost, declared)
		}
	}
	n.Required, n.Optional = setsOf(required), setsOf(optional)
	n.EarlyConflicts = c.process.Options.EarlyConflicts

	// The one start activity of a process never listens.
	if n.Start && len(c.starts) == 1 {
		return
	}
	if len(required) > 0 {
		m.add(required, true)
		if len(required) > 1 && m.route.Starts {
			group(c.scopes[innermost].Layout, n.Required)
		}
		return
	}
	if n.ByCallback = awaitsCallback(n); n.ByCallback {
		m.callbacks, n.Callback.Awaited = n.Callback.Headers, true
	} else {
		m.anyMessage = true
	}
	for _, correlation := range optional {
		m.add(activity.Correlations{correlation}, !correlation.MustInitiate)
	}
}

func group(layout *vm.Layout, sets []*activity.CorrelationSet) {
	g := &activity.SetGroup{Slot: layout.Add(vm.KeySlot, ""), Sets: sets}
	for _, set := range sets {
		if set.Slot.Layout() == layout {
			set.Groups = append(set.Groups, g)
		}
	}
}

func setsOf(cs activity.Correlations) []*activity.CorrelationSet {
	var sets []*activity.CorrelationSet
	for _, c := range cs {
		sets = append(sets, c.Set)
	}
	return sets
}

// ownScope reports whether s is the scope of the onEvent in, which does not
// exist until a message has come.
func ownScope(in *syntax.Interaction, s *syntax.Scope) bool {
	return in.Kind == syntax.OnEventKind && !s.Contains(in.Owner)
}

// inner returns the inner of two scopes of which one holds the other. The
// first may be nil.
func inner(a, b *syntax.Scope) *syntax.Scope {
	if a != nil && a.Number > b.Number {
		return a
	}
	return b
}
