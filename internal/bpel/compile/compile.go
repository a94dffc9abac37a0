package compile

import (
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The roles of the nodes that an activity implies. They are part of the stored
// format. A handler takes the number of the activity in it.
const (
	roleActivity uint8 = iota
	roleLinks
	roleInvokeScope
	roleCatch
	roleListener
	roleCompensateAll
	roleDeadPath
	roleGate
	roleGuard
	roleBatch
)

type compiler struct {
	process *syntax.Process
	loader  tree.Loader
	program *vm.Program

	scopes       map[*syntax.Scope]*activity.Scope
	catches      map[*syntax.Catch]*activity.Catch
	variables    map[*syntax.Variable]*data.Variable
	partnerLinks map[*syntax.PartnerLink]*data.PartnerLink
	sets         map[*syntax.CorrelationSet]*activity.CorrelationSet
	sessions     map[*syntax.PartnerLink][]activity.Session
	documents    int // numbers given to trees

	aliases     map[*wsdl.Alias]*data.Alias
	stylesheets map[string]data.Transform

	linkGraph
	messaging
	isolation
	accesses
	spreaders []spreader
}

// Process compiles a process that resolved without error. The loader finds its
// stylesheets.
func Process(p *syntax.Process, loader tree.Loader) (*vm.Program, error) {
	c := &compiler{
		process: p,
		loader:  loader,
		program: &vm.Program{Name: tree.Name{Space: p.TargetNamespace, Local: p.Name}, NoReply: fault.MissingReply.Name()},

		scopes:       map[*syntax.Scope]*activity.Scope{},
		catches:      map[*syntax.Catch]*activity.Catch{},
		variables:    map[*syntax.Variable]*data.Variable{},
		partnerLinks: map[*syntax.PartnerLink]*data.PartnerLink{},
		sets:         map[*syntax.CorrelationSet]*activity.CorrelationSet{},
		aliases:      map[*wsdl.Alias]*data.Alias{},
		stylesheets:  map[string]data.Transform{},
	}
	syntax.Inspect(p.Scope, c.declare)
	if err := c.planLinks(); err != nil {
		return nil, err
	}
	c.rankScopes()
	c.planRoutes()
	c.program.Root = c.activity(p.Scope)
	c.finishRoutes()
	c.finishLocks()
	c.finishPlans()
	c.program.Language = &language{p, c.variables}
	return c.program, nil
}

// source locates an activity for the vm.
type source struct {
	*syntax.Standard
	document *tree.Document
}

func (s source) Position() tree.Position { return s.document.Position(s.Node) }

func (c *compiler) site(a syntax.Activity, role uint8) vm.Site {
	b := a.Base()
	return vm.Site{Number: b.Number, Role: role, Kind: syntax.Kind(a), Name: b.Name, Source: source{b, c.process.Document}}
}

func (c *compiler) origin(n *tree.Node) fault.Origin {
	return fault.Origin{Document: c.process.Document, Node: n}
}

// activity compiles an activity with its links.
func (c *compiler) activity(a syntax.Activity) vm.Node {
	defer c.within(a)()
	n := c.bare(a)
	c.program.Add(n)
	return c.linked(a, c.gated(a, n))
}

func (c *compiler) activities(list []syntax.Activity) []vm.Node {
	nodes := make([]vm.Node, len(list))
	for i, a := range list {
		nodes[i] = c.activity(a)
	}
	return nodes
}

func (c *compiler) branch(a syntax.Activity) activity.Branch {
	return activity.Branch{Body: c.activity(a), Dead: c.dead(a)}
}

func (c *compiler) bare(a syntax.Activity) vm.Node {
	site := c.site(a, roleActivity)
	switch a := a.(type) {
	case *syntax.Assign:
		return c.assign(site, a)
	case *syntax.Validate:
		return c.validate(site, a)
	case *syntax.Invoke:
		return c.invoke(site, a)
	case *syntax.Receive:
		return &activity.Receive{Site: site, Inbound: c.inbound(&a.Interaction)}
	case *syntax.Reply:
		return c.reply(site, a)
	case *syntax.Throw:
		return &activity.Throw{Site: site, Fault: a.FaultName, Variable: c.read(a.Variable.Decl)}
	case *syntax.Rethrow:
		return &activity.Rethrow{Site: site, Catch: c.catches[a.Catch].Layout}
	case *syntax.Wait:
		return &activity.Wait{Site: site, Timer: c.timer(a.For, a.Until)}
	case *syntax.Exit:
		return &activity.Exit{Site: site}
	case *syntax.Sequence:
		return &activity.Sequence{Site: site, Body: c.activities(a.Body)}
	case *syntax.If:
		return c.conditional(site, a)
	case *syntax.While:
		return &activity.While{Site: site, Condition: c.expr(a.Condition), Body: c.activity(a.Body)}
	case *syntax.RepeatUntil:
		return &activity.RepeatUntil{Site: site, Body: c.activity(a.Body), Condition: c.expr(a.Condition)}
	case *syntax.Pick:
		return c.pick(site, a)
	case *syntax.Flow:
		return c.flow(site, a)
	case *syntax.ForEach:
		return c.spreadLoop(a, c.forEach(site, a))
	case *syntax.Scope:
		return c.scope(a)
	case *syntax.Compensate:
		return &activity.Compensate{Site: site, Owner: c.scopes[a.Owner].Layout}
	case *syntax.CompensateScope:
		return &activity.Compensate{Site: site, Owner: c.scopes[a.Owner].Layout, Target: c.scopes[a.Target.Decl]}
	}
	// An extension activity that need not be understood is empty too (§10.9).
	return &activity.Empty{Site: site}
}

func (c *compiler) timer(duration, deadline *syntax.Expr) activity.Timer {
	return activity.Timer{For: c.expr(duration), Until: c.expr(deadline)}
}

func (c *compiler) conditional(site vm.Site, a *syntax.If) vm.Node {
	n := &activity.If{Site: site}
	for _, b := range a.Branches {
		n.Conditions = append(n.Conditions, c.expr(b.Condition))
		n.Branches = append(n.Branches, c.branch(b.Body))
	}
	return n
}

func (c *compiler) pick(site vm.Site, a *syntax.Pick) vm.Node {
	n := &activity.Pick{Site: site}
	for _, m := range a.OnMessages {
		n.Messages = append(n.Messages, c.inbound(&m.Interaction))
		n.Branches = append(n.Branches, c.branch(m.Body))
	}
	for _, alarm := range a.OnAlarms {
		n.Timers = append(n.Timers, c.timer(alarm.For, alarm.Until))
		n.Branches = append(n.Branches, c.branch(alarm.Body))
	}
	return n
}

func (c *compiler) forEach(site vm.Site, a *syntax.ForEach) *activity.ForEach {
	return &activity.ForEach{
		Site:           site,
		Parallel:       a.Parallel,
		Start:          c.expr(a.Start),
		Final:          c.expr(a.Final),
		Branches:       c.expr(a.Branches),
		SuccessfulOnly: a.SuccessfulBranchesOnly,
		Counter:        c.variables[a.Counter].Slot,
		Body:           c.repeated(a.Body),
	}
}

// repeated compiles the scope of a forEach or an event handler, which no link
// can reach.
func (c *compiler) repeated(s *syntax.Scope) *activity.Scope {
	c.activity(s)
	return c.scopes[s]
}
