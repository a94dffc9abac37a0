package engine

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Options configure an engine. A zero number means the default of the same name
// in package config.
type Options struct {
	// Store is nil to run every process in memory. The engine does not close it.
	Store store.Store
	// Rebuild compiles a version that is stored but was not given to Serve, from
	// its process's name, as {namespace}name, and its Hash and Archive.
	Rebuild func(name, hash string, archive []byte) (*Process, error)
	// Follow, unless nil, is called on a node of a cluster whenever another may have
	// called [Engine.Arrange].
	Follow func(context.Context) error
	// Local returns the routes, as for [Inbound], at which this engine itself
	// serves a call's operation at an address, or nil if it does not. The address
	// is the one that the process assigned, or else that in Process.Addresses.
	Local func(address string, call vm.Call) []*vm.Route
	// Name is the engine's id in events.
	Name string
	// Host is the name of the host that it works on, or "" for a coordinator.
	Host string
	// Listeners are fed from Start until Close.
	Listeners []Listener
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Simulation is nil to run in real time.
	Simulation *Simulation

	// Retention has how long finished instances and events are kept.
	Retention config.Keep

	CallerTimeout, InboxTTL, DuplicateTTL, Poll time.Duration

	MaxPending, MaxInbox, MaxQueuedCalls           int
	MaxWidth, MaxValueSize, MaxValueDepth, MaxWork int
	PartnerConcurrency, StepBudget, CacheInstances int
}

func (o Options) withDefaults() Options {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	o.CallerTimeout = cmp.Or(o.CallerTimeout, config.CallerTimeout)
	o.InboxTTL = cmp.Or(o.InboxTTL, config.InboxTTL)
	o.DuplicateTTL = cmp.Or(o.DuplicateTTL, config.DuplicateTTL)
	o.Retention = config.Overlay(config.Defaults().Retention, o.Retention)
	o.Poll = cmp.Or(o.Poll, config.Poll)
	o.MaxPending = cmp.Or(o.MaxPending, config.MaxPending)
	o.MaxInbox = cmp.Or(o.MaxInbox, config.MaxInbox)
	o.MaxQueuedCalls = cmp.Or(o.MaxQueuedCalls, config.MaxQueuedCalls)
	o.MaxWidth = cmp.Or(o.MaxWidth, config.MaxWidth)
	o.MaxValueSize = cmp.Or(o.MaxValueSize, config.MaxValueSize)
	o.MaxValueDepth = cmp.Or(o.MaxValueDepth, config.MaxValueDepth)
	o.MaxWork = cmp.Or(o.MaxWork, config.MaxWork)
	o.PartnerConcurrency = cmp.Or(o.PartnerConcurrency, config.PartnerConcurrency)
	o.StepBudget = cmp.Or(o.StepBudget, config.StepBudget)
	o.CacheInstances = cmp.Or(o.CacheInstances, config.CacheInstances)
	return o
}

// Process is one version of a process, ready to run. It must not be changed
// once the engine has it.
type Process struct {
	Program *vm.Program
	// Hash names the version: equal hashes must mean equal programs.
	Hash string
	// Archive is kept in the store, for Options.Rebuild.
	Archive []byte

	// InMemory keeps the process and its instances out of the store.
	InMemory bool
	// KeepLastState has the state of an instance that runs in memory encoded as it
	// ends, so that [Engine.Inspect] can read it for as long as it is remembered.
	KeepLastState bool
	// Admit, unless nil, is asked about the context of each [Engine.Deliver]. It
	// names the sender, whose message ids are apart from any other's, or refuses.
	Admit func(context.Context) (sender string, err error)
	// Level and Masked are as in [vm.Env].
	Level  event.Level
	Masked map[string]bool
	// PartnerTimeout limits each call, from when it is sent. Zero is the default.
	PartnerTimeout time.Duration

	// Addresses is as in [vm.Env]. Bindings too goes by Port.Index; a call on a
	// port that has none fails, unless it is local.
	Addresses []string
	Bindings  []Binding
	// Remote, which may be short, has the ports whose calls are never local.
	Remote []bool
	// Recovery goes by Port.Index too, and may be short. ActivityRecovery, by the
	// number of the activity that calls, goes before it.
	Recovery         []Recovery
	ActivityRecovery map[int]Recovery
	// Stateful is as in [vm.Env]. CloseSession, if set, is given each of
	// [vm.Effects.Closed] once that is committed and its calls are withdrawn. It
	// must not block.
	Stateful     []bool
	CloseSession func(hold string)
	// AtHome is nil, or says by Port.Index whose calls no other host may make.
	AtHome []bool
}

// Binding carries calls to a partner.
type Binding interface {
	// Call returns the reply, or nil for a one-way operation. A [*value.Fault] is
	// the partner's fault; any other error, or a panic, is a failure. The id is a
	// URI, unique to the call and the same each time it is sent. The context ends
	// when the answer is no longer wanted. call.Address is "" unless the process
	// assigned one.
	Call(ctx context.Context, call vm.Call, id string) (*value.Message, error)
}

// BindingFunc is a function that is a [Binding].
type BindingFunc func(ctx context.Context, call vm.Call, id string) (*value.Message, error)

// Call calls f.
func (f BindingFunc) Call(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
	return f(ctx, call, id)
}

// Inbound is a message for a process.
type Inbound struct {
	// Routes are those that the message may be for: the same operation on each
	// partner link that is served at its endpoint. They are of a program that was
	// deployed or rebuilt, and stand for their like in every version. Those of other
	// processes may follow: each gets the message, and the first answers.
	Routes  []*vm.Route
	Message *value.Message
	// ID, unless empty, is the sender's name for the message. One that repeats it
	// for the same route is not applied again, and gets the first one's reply.
	// OtherID, unless empty, is a second name: repeating either is enough.
	ID, OtherID string
	// Divert refuses the message with [ErrUnmatched] rather than keep it for an
	// instance that does not exist.
	Divert bool
	// Wait, unless zero, stands for [Options.CallerTimeout].
	Wait time.Duration

	// unanswered has the message accepted, and its reply dropped.
	unanswered bool
}
