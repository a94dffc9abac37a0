package app

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// A conversation is a binding for the calls of one session.
type conversation struct {
	engine.Binding
	end func() // or nil
}

// A session is a conversation with one address, for as long as some scope holds it.
type session struct {
	name  sessionName
	holds int // under sessions.mu

	// turn is held for each call, and guards the rest.
	turn chan struct{}
	conversation
}

func (s *session) idle() bool { return len(s.turn) == 0 }

type sessionName struct{ key, address string }

// sessions are those that are open with the stateful partners of an App. They are
// in memory alone: what a restart loses raises tt:sessionLost.
type sessions struct {
	log        *slog.Logger
	simulation *engine.Simulation // or nil

	mu     sync.Mutex
	byHold map[string][]*session // one for each address that the hold has called
	byName map[sessionName]*session
	// closing counts the sessions that no one holds and that are not closed yet.
	closing sync.WaitGroup
}

func newSessions(log *slog.Logger, simulation *engine.Simulation) *sessions {
	return &sessions{log: log, simulation: simulation, byHold: map[string][]*session{}, byName: map[sessionName]*session{}}
}

// bind returns a binding that gives each session a conversation of its own.
func (t *sessions) bind(open func(context.Context) (conversation, error)) engine.Binding {
	return engine.BindingFunc(func(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
		if call.Session == nil { // as from a flow, which has no scopes: it lasts for the call
			call.Session = &vm.Session{Hold: id}
			defer t.release(id)
		}
		s, err := t.hold(ctx, call)
		if err != nil {
			return nil, err
		}
		if t.simulation != nil && !s.idle() { // The call that has the turn sleeps on the clock.
			if err := t.simulation.Await(func() bool { return s.idle() || ctx.Err() != nil }); err != nil {
				return nil, err
			}
		}
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if s.Binding == nil {
			opened, err := open(ctx)
			if err != nil {
				return nil, fmt.Errorf("opening a session: %w", err)
			}
			s.conversation = opened
		}
		return s.Call(ctx, call, id)
	})
}

func (t *sessions) hold(ctx context.Context, call vm.Call) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A call is withdrawn before its hold is released, so one that comes after the
	// release cannot leave a session that no one would close.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	name, held := sessionName{call.Session.Key, call.Address}, t.byHold[call.Session.Hold]
	if held == nil && call.Session.Resumed {
		return nil, value.Faultf(vm.SessionLost(), "the session with partner %s ended with the engine that opened it", call.Port.Link)
	}
	var s *session
	if i := slices.IndexFunc(held, func(s *session) bool { return s.name.address == name.address }); i >= 0 {
		s = held[i]
	} else {
		if s = t.byName[name]; s == nil {
			s = &session{name: sessionName{address: name.address}, turn: make(chan struct{}, 1)}
		}
		s.holds++
		t.byHold[call.Session.Hold] = append(held, s)
	}
	// A session whose first response gave it its key gets its name only now.
	if name.key != "" && s.name.key == "" && t.byName[name] == nil {
		s.name, t.byName[name] = name, s
	}
	return s, nil
}

// release ends a hold, and closes in the background what no other one shares.
func (t *sessions) release(hold string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.releaseLocked(hold)
}

func (t *sessions) releaseLocked(hold string) {
	for _, s := range t.byHold[hold] {
		if s.holds--; s.holds == 0 {
			delete(t.byName, s.name)
			t.closeAside(s)
		}
	}
	delete(t.byHold, hold)
}

func (t *sessions) closeAside(s *session) {
	if t.simulation == nil {
		t.closing.Go(func() { t.close(s) })
		return
	}
	t.closing.Add(1)
	t.simulation.Defer("the end of a session", s.idle, func() {
		defer t.closing.Done()
		t.close(s)
	})
}

func (t *sessions) close(s *session) {
	s.turn <- struct{}{} // for good
	defer func() {
		if p := recover(); p != nil {
			t.log.Error("closing a session panicked", "panic", p)
		}
	}()
	if s.end != nil {
		s.end()
	}
}

// closeAll closes every session, once the engine has stopped.
func (t *sessions) closeAll(ctx context.Context) error {
	t.mu.Lock()
	for _, hold := range slices.Sorted(maps.Keys(t.byHold)) {
		t.releaseLocked(hold)
	}
	t.mu.Unlock()
	closed := make(chan struct{})
	go func() {
		t.closing.Wait()
		close(closed)
	}()
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("closing the sessions with partners: %w", ctx.Err())
	}
}

// stateful gives each session of a port a conversation of its own.
func (a *App) stateful(p *engine.Process, port *vm.Port, open func(context.Context) (conversation, error)) engine.Binding {
	if p.Stateful == nil {
		p.Stateful, p.CloseSession = make([]bool, len(p.Program.Ports)), a.sessions.release
	}
	p.Stateful[port.Index] = true
	return a.sessions.bind(open)
}
