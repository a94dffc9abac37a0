package vm

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Program is a compiled process.
type Program struct {
	Name tree.Name
	Root Node
	// Ports lists, by Port.Index, what the process serves and what it calls.
	Ports []*Port
	// NoReply names the fault for a caller whose request can no longer be
	// answered, when no other fault is to blame.
	NoReply tree.Name
	// Language serves the debugger.
	Language Language
	// Properties are those by whose values an instance can be found.
	Properties []*wsdl.Property

	sites map[siteID]*Site
	paths sync.Map // of *Site to string
}

// Add makes n a node of the program. Every node must be added, once.
func (p *Program) Add(n Node) {
	s := n.site()
	s.node = n
	s.parent, _ = n.(Parent)
	if p.sites == nil {
		p.sites = map[siteID]*Site{}
	}
	id := siteID{s.Number, s.Role}
	if p.sites[id] != nil {
		panic(fmt.Sprintf("vm: two nodes are number %d in role %d", s.Number, s.Role))
	}
	p.sites[id] = s
}

// Activity returns the site of the activity with a number, or nil.
func (p *Program) Activity(number int) *Site { return p.sites[siteID{number: number}] }

// Activities yields the site of each activity, in no order.
func (p *Program) Activities() iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		for _, s := range p.sites {
			if s.Role == 0 && !yield(s) {
				return
			}
		}
	}
}

// Nodes yields every node with its site, those that the source only implies too, in
// the order of the source.
func (p *Program) Nodes() iter.Seq2[*Site, Node] {
	inOrder := func(a, b *Site) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Role, b.Role)) }
	return func(yield func(*Site, Node) bool) {
		for _, s := range slices.SortedFunc(maps.Values(p.sites), inOrder) {
			if !yield(s, s.node) {
				return
			}
		}
	}
}

// Node is a piece of a program. A node kind embeds a [Site], and implements
// whichever of [Parent], [Waker], [Catcher], [Terminator], [Joiner], [Sleeper],
// [Caller] and [Receiver] its requests to the machine call for.
type Node interface {
	site() *Site
	// Enter begins an execution of the node.
	Enter(x *Execution) Next
}

// Parent is a node that runs other nodes.
type Parent interface {
	// ChildDone says that child has completed. The child's words can be read
	// during the call only.
	ChildDone(x, child *Execution) Next
}

// Waker is a node that goes on after Yield, Interrupt, Revive, Lock or Watch.
type Waker interface {
	Wake(x *Execution) Next
}

// Site ties a node to the source. Stored state and events name a node by
// Number and Role alone, so a later compiler can continue an old instance.
type Site struct {
	// Number counts activities in the order of the source; the root is 0.
	Number int
	// Role is 0 for the activity itself. Other values, chosen by the language,
	// mark nodes that the activity implies; those report no start or end.
	Role uint8
	// Kind and Name are those of the activity, for people.
	Kind, Name string
	Source     Source
	// Layout, if not nil, gives each execution of the node a frame.
	Layout *Layout

	node   Node
	parent Parent
	lent   []*Slot
}

// Node returns the node that embeds s.
func (s *Site) Node() Node { return s.node }

// Source locates an activity. It is asked only when a person needs to know.
type Source interface {
	Path() string
	Position() tree.Position
}

type siteID struct {
	number int
	role   uint8
}

func (s *Site) site() *Site { return s } //nolint:unused // it is promoted to node kinds, all in other packages

// Port is one side of a partner link: an interface that the process serves or
// one that it calls.
type Port struct {
	Index int
	// Link is the partner link's name. Links of one name and port type in
	// different scopes share a Port.
	Link   string
	Served bool
	Type   *wsdl.PortType
	// Routes are the served operations that some activity receives.
	Routes []*Route
}

// Route is an operation of a served port, as messages are matched to it.
type Route struct {
	// ID is the same in every version of a process.
	ID        string
	Port      *Port
	Operation *wsdl.Operation
	// Starts says whether a message may start an instance.
	Starts bool
	// ToAll gives a message to every instance that listens for it, not to the oldest.
	ToAll bool
	// Match works out where a message may go. It is pure. It fails if the
	// message lacks what every receive of the route needs.
	Match func(*value.Message) (Match, error)
}

// Match holds the correlation keys of a message.
type Match struct {
	// Keys are those under which an instance may be listening for the message.
	// The empty key stands for a receive with no correlation.
	Keys []string
	// Claims is for a route that Starts. While a live instance holds one of
	// these keys, the message is meant for it and must start no other.
	Claims []string
}

// KeySeparator joins keys into one. An instance that listens under such a key
// has held each of them.
const KeySeparator = "\x01"

// FirstKey returns the first of joined keys.
func FirstKey(key string) string {
	first, _, _ := strings.Cut(key, KeySeparator)
	return first
}

// Route returns the route with the given ID, or nil.
func (p *Program) Route(id string) *Route {
	for _, port := range p.Ports {
		for _, r := range port.Routes {
			if r.ID == id {
				return r
			}
		}
	}
	return nil
}
