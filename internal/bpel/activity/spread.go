package activity

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Spread says how a flow or a parallel forEach places its branches on hosts, as
// docs/placement.md describes. With no hosts, none of it is evaluated.
type Spread struct {
	// Weights is nil if those of the launch apply. Origin is their element.
	Weights []Weight
	fault.Origin
	// Plans has one for each child of a flow, or that of a forEach's scope.
	Plans []Plan
}

// Weight is a tt:weight.
type Weight struct{ Host, Value *data.Expr }

// Plan is what the compiler knows of a branch.
type Plan struct {
	// Host is its tt:host, or nil.
	Host *data.Expr
	// Reads and Writes are the slots from outside it that it uses.
	Reads, Writes []*vm.Slot
	// Sessions are those from outside it that it uses if their ports are stateful.
	Sessions []SessionUse
	// Shared are its own on links from outside it. Their keys may be those of
	// sessions that others hold, which only home can tell.
	Shared []SessionUse
	// Steered is why its control must stay at home, or nil if only a session can keep it there.
	Steered *Obstacle
}

// SessionUse is a session that an invoke in a branch would use.
type SessionUse struct {
	Port *vm.Port
	Slot *vm.Slot
	// At is the first such invoke.
	At vm.Source
}

// Obstacle is what keeps a branch from being shipped.
type Obstacle struct {
	Reason string
	// At is the activity that is to blame.
	At vm.Source
}

func placementFault(format string, args ...any) error {
	return value.Faultf(tree.Name{Space: value.Namespace, Local: "invalidPlacement"}, format, args...)
}

// hostName evaluates a name that must be a host's, or empty for home.
func hostName(x *vm.Execution, e *data.Expr) (string, error) {
	name, err := e.Code.String(x.Context())
	if err != nil {
		return "", e.Blame(err)
	}
	if name = tree.TrimSpace(name); name == "" {
		return "", nil
	}
	var names []string
	for _, h := range x.Env().Hosts {
		if h.Name == name {
			return name, nil
		}
		names = append(names, h.Name)
	}
	return "", e.Blame(placementFault("there is no host %.80q; the hosts are %s", name, strings.Join(names, ", ")))
}

// shares divides n branches by the weights of the process, or else of the launch.
func (s *Spread) shares(x *vm.Execution, n int64) ([]vm.Share, error) {
	if s.Weights == nil {
		live := slices.DeleteFunc(slices.Clone(x.Env().Hosts), func(h vm.Host) bool { return h.Lost })
		if shares := vm.Apportion(n, live); shares != nil {
			return shares, nil
		}
		return []vm.Share{{Host: x.Env().Hosts[0].Name, Count: n}}, nil // whose stand-in takes them
	}
	hosts := make([]vm.Host, len(s.Weights))
	for i, w := range s.Weights {
		name, err := hostName(x, w.Host)
		if err != nil {
			return nil, err
		}
		weight, err := w.Value.Code.Number(x.Context())
		if err == nil && (weight < 0 || math.IsNaN(weight) || math.IsInf(weight, 0)) {
			err = placementFault("the weight of host %q is %s, not a number from 0 up", name, xpath.FormatNumber(weight))
		}
		if err != nil {
			return nil, w.Value.Blame(err)
		}
		hosts[i] = vm.Host{Name: name, Weight: weight}
	}
	shares := vm.Apportion(n, hosts)
	if shares == nil {
		return nil, s.Blame(placementFault("the weights sum to nothing"))
	}
	return shares, nil
}

// shareOf returns the share that the first of the last so many branches is in,
// and how many of them are in it.
func shareOf(shares []vm.Share, left int64) (vm.Share, int64) {
	i := len(shares) - 1
	for ; i > 0 && left > shares[i].Count; i-- {
		left -= shares[i].Count
	}
	return shares[i], left
}

// pin returns the host of the first open session that the branch uses.
func (p *Plan) pin(x *vm.Execution) (use SessionUse, host string, pinned bool) {
	for _, use := range p.Sessions {
		if host, open := x.SessionHost(use.Slot); open {
			return use, host, true
		}
	}
	return use, "", false
}

// fixed returns the host of a branch that is pinned or names one.
func (p *Plan) fixed(x *vm.Execution) (host string, ok bool, err error) {
	use, host, pinned := p.pin(x)
	if p.Host == nil {
		return host, pinned, nil
	}
	named, err := hostName(x, p.Host)
	if err == nil && pinned && named != host {
		err = p.Host.Blame(placementFault("the branch names %s, but the session of partner link %q is on %s",
			describeHost(named), use.Port.Link, describeHost(host)))
	}
	return named, true, err
}

func describeHost(name string) string {
	if name == "" {
		return "the coordinator"
	}
	return fmt.Sprintf("host %q", name)
}

// Obstacle returns what keeps the branch from ever being shipped in env, or nil.
func (p *Plan) Obstacle(env *vm.Env) *Obstacle {
	if p.Steered != nil {
		return p.Steered
	}
	for _, use := range p.Shared {
		if env.HasSessions(use.Port) {
			return &Obstacle{Reason: "it may share a session of partner link " + use.Port.Link + ", which is declared outside it", At: use.At}
		}
	}
	return nil
}

// ships reports whether the branch can run wholly on the host that it is placed
// on. A session from outside it must be open there, or else two branches might
// each open it.
func (p *Plan) ships(x *vm.Execution, host string) bool {
	host = vm.StandIn(x.Env().Hosts, host)
	return p.Obstacle(x.Env()) == nil && host != "" && !slices.ContainsFunc(p.Sessions, func(use SessionUse) bool {
		at, _ := x.SessionHost(use.Slot)
		return x.Env().HasSessions(use.Port) && at != host
	})
}

// place puts a branch that has not started on a host.
func (p *Plan) place(branch *vm.Execution, host string, branches int64) {
	if branch.Place(host); p.ships(branch, host) {
		branch.Ship(branches)
	}
}

// spread is Enter with hosts.
func (f *Flow) spread(x *vm.Execution) vm.Next {
	hosts := make([]string, len(f.Body))
	var free []int
	for i := range f.Body {
		host, fixed, err := f.Spread.Plans[i].fixed(x)
		if err != nil {
			return x.Throw(err)
		}
		if hosts[i] = host; !fixed {
			free = append(free, i)
		}
	}
	if len(free) > 0 {
		shares, err := f.Spread.shares(x, int64(len(free)))
		if err != nil {
			return x.Throw(err)
		}
		for n, i := range free {
			share, _ := shareOf(shares, int64(len(free)-n))
			hosts[i] = share.Host
		}
	}
	for i, n := range f.Body {
		f.Spread.Plans[i].place(x.Spawn(n), hosts[i], 1)
	}
	return f.ChildDone(x, nil)
}

// A host's share goes in so many batches, to keep its cores busy, unless they
// would be larger than maxBatch.
const (
	batchesPerShare = 16
	maxBatch        = 1024
)

// spread starts the next branch, or batch of them, on its host.
func (f *ForEach) spread(x *vm.Execution) vm.Next {
	w, plan := &x.Words, &f.Spread.Plans[0]
	if plan.Host != nil {
		branch := f.spawn(x)
		host, _, err := plan.fixed(branch)
		if err != nil {
			return x.Throw(err)
		}
		plan.place(branch, host, 1)
		return f.proceed(x)
	}
	left := w[finalCounter] - w[nextCounter] + 1
	if x.Shares() == nil {
		shares, err := f.shares(x, left)
		if err != nil {
			return x.Throw(err)
		}
		x.SetShares(shares)
	}
	share, rest := shareOf(x.Shares(), left)
	n := min(rest, maxBatch, (share.Count+batchesPerShare-1)/batchesPerShare)
	if n == 1 || f.Batch == nil || !plan.ships(x, share.Host) {
		plan.place(f.spawn(x), share.Host, 1)
		return f.proceed(x)
	}
	batch := x.Spawn(f.Batch)
	batch.Words[nextCounter], batch.Words[finalCounter], batch.Words[unfinished] = w[nextCounter], w[nextCounter]+n-1, n
	plan.place(batch, share.Host, n)
	w[nextCounter] += n
	w[unfinished] -= n - 1 // From here on the batch counts as one branch.
	return f.proceed(x)
}

func (f *ForEach) shares(x *vm.Execution, n int64) ([]vm.Share, error) {
	if _, host, pinned := f.Spread.Plans[0].pin(x); pinned {
		return []vm.Share{{Host: host, Count: n}}, nil
	}
	return f.Spread.shares(x, n)
}

// Batch runs a stretch of the branches of a parallel forEach, so that they can be
// shipped together. It has the words of a [ForEach].
type Batch struct {
	vm.Site
	Of *ForEach
}

// Enter implements [vm.Node].
func (b *Batch) Enter(x *vm.Execution) vm.Next { return b.Wake(x) }

// Wake starts the next branch.
func (b *Batch) Wake(x *vm.Execution) vm.Next {
	b.Of.spawn(x)
	return b.Of.proceed(x)
}

// ChildDone implements [vm.Parent].
func (b *Batch) ChildDone(x, branch *vm.Execution) vm.Next { return b.Of.ChildDone(x, branch) }
