package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// shared returns the routes of an endpoint that some processes share.
func (r *rig) shared(operation string, processes ...string) (routes []*vm.Route) {
	for _, p := range processes {
		routes = append(routes, r.routes(p, operation)...)
	}
	return routes
}

func (r *rig) deliver(in engine.Inbound) *pending {
	return background(func() (string, error) { return textOf(r.Deliver(r.Context(), in)) })
}

// share sends a message that may be diverted to the endpoint of some processes.
func (r *rig) share(id, operation string, processes ...string) *pending {
	return r.deliver(engine.Inbound{Routes: r.shared(operation, processes...), Message: note("k", "text"), ID: id, Divert: true})
}

// runNamesakes starts A and B, which answer with their names after a minute.
func (r *rig) runNamesakes() {
	for _, name := range []string{"A", "B"} {
		r.define(name, asked+waits(time.Minute)+says("'"+name+"'")+answers)
	}
	r.start()
}

// failSecondCommit lets one commit through, and fails the rest.
func (r *rig) failSecondCommit() {
	r.store.once(func(_ []*store.Change, commit func() error) error {
		r.store.intercept(failBefore)
		return commit()
	})
}

func TestRepeatAtASharedEndpoint(t *testing.T) {
	t.Run("after its instance has ended", func(t *testing.T) {
		everywhere(t, func(r *rig) {
			r.define("A", opens+logs+awaitsGet)
			r.define("B", opens+logs+awaitsGet)
			r.start()
			r.wantReply(r.share("", "open", "B"), "")
			r.wantReply(r.share("1", "get", "A", "B"), "text")
			r.wantReply(r.share("1", "get", "A", "B"), "text")
			r.wantError(r.share("2", "get", "A", "B"), engine.ErrUnmatched)

			r.wantReply(r.share("", "open", "A"), "")
			r.wantReply(r.share("1", "get", "A", "B"), "text")
			r.wantCounts("A", "running:1")
		})
	})
	t.Run("after the second answered and was retired", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.runNamesakes()
			r.serve("A")
			r.wantReply(r.share("1", "ask", "A", "B"), "B")
			r.serve("A", "B")
			r.wantReply(r.share("1", "ask", "A", "B"), "B")
			r.wantError(r.share("2", "ask", "A", "B"), engine.ErrUnmatched)
		})
	})
	t.Run("after the first is activated", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.runNamesakes()
			r.serve("A")
			first := r.share("1", "ask", "A", "B")
			r.serve()
			r.wantReply(r.share("1", "ask", "A", "B"), "B")
			r.wantReply(first, "B")
			r.wantCounts("A", "")
		})
	})
	for name, inMemory := range map[string]string{"in one store": "", "answered in memory": "A", "copied in memory": "B"} {
		t.Run("after the first is retired, "+name, func(t *testing.T) {
			durably(t, func(r *rig) {
				r.adjust = func(p *engine.Process) { p.InMemory = p.Program.Name.Local == inMemory }
				r.runNamesakes()
				ask := func(id, otherID, text string, processes ...string) *pending {
					return r.deliver(engine.Inbound{Routes: r.shared("ask", processes...), Message: note("k", text), ID: id, OtherID: otherID})
				}
				first := ask("1", "a", "text", "A", "B")
				r.serve("A")
				r.wantReply(ask("1", "a", "text", "B", "A"), "A")
				r.wantReply(first, "A")
				for _, processes := range [][]string{{"A", "B"}, {"B", "A"}, {"B"}} {
					for _, ids := range [][2]string{{"1", "b"}, {"2", "a"}, {"a", ""}, {"3", "1"}} {
						r.wantReply(ask(ids[0], ids[1], "text", processes...), "A")
						r.wantError(ask(ids[0], ids[1], "other text", processes...), engine.ErrReusedID)
					}
				}
				r.wantCounts("A", "completed:1")
				r.wantCounts("B", "completed:1")
			})
		})
	}
	t.Run("after only a copy was taken", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.runNamesakes()
			r.failSecondCommit()
			r.wantError(r.share("1", "ask", "A", "B"), engine.ErrStore)
			r.store.mend()
			r.serve("A")
			r.wantError(r.share("1", "ask", "B", "A"), engine.ErrTimeout)
			r.serve()
			r.wantReply(r.share("1", "ask", "B", "A"), "A")
			r.wantCounts("A", "completed:1")
			r.wantCounts("B", "completed:1")
		})
	})
}

func TestSharedEndpointAsksOnlyTakersToAdmit(t *testing.T) {
	durably(t, func(r *rig) {
		stranger := errors.New("a stranger")
		r.adjust = func(p *engine.Process) {
			if p.Program.Name.Local == "A" {
				p.Admit = func(context.Context) (string, error) { return "", stranger }
			}
		}
		r.runNamesakes()
		r.serve("A")
		r.wantReply(r.share("1", "ask", "A", "B"), "B")
		r.serve()
		r.wantReply(r.share("1", "ask", "A", "B"), "B")
		r.wantError(r.share("2", "ask", "A", "B"), stranger)
		r.wantCounts("B", "completed:1")
	})
}

func TestLocalCallToASharedEndpointIsAppliedOnce(t *testing.T) {
	for name, cutShort := range map[string]bool{"taken by both": false, "only copied": true} {
		t.Run(name, func(t *testing.T) {
			durably(t, func(r *rig) {
				order := []string{"A", "B"}
				r.options.Local = func(_ string, c vm.Call) []*vm.Route { return r.shared(c.Operation.Name, order...) }
				r.define("P", opens+waits(time.Second)+callsHome+logs+awaitsGet)
				r.runNamesakes()
				r.send("open", "k", "")
				if cutShort {
					r.store.once(func(_ []*store.Change, commit func() error) error {
						r.failSecondCommit()
						return commit()
					})
				}
				pass(2 * time.Second)
				r.wantCounts("B", "running:1")
				r.stop()
				r.store.mend()
				order = []string{"B", "A"}
				r.start()
				equal(r, "log", r.send("get", "k", ""), "A")
				pass(time.Hour)
				r.wantCounts("A", "completed:1")
				r.wantCounts("B", "completed:1")
			})
		})
	}
}
