package engine_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A flakyPartner fails with err until that is nil, and then echoes.
type flakyPartner struct {
	mu    sync.Mutex
	err   error
	began time.Time
	times []time.Duration
	ids   map[string]bool
}

// flaky gives every port a policy, and a partner that fails.
func (r *rig) flaky(policy engine.Recovery, err error) *flakyPartner {
	f := &flakyPartner{err: err, began: time.Now(), ids: map[string]bool{}}
	r.adjust = func(p *engine.Process) { p.Recovery = []engine.Recovery{policy, policy, policy} }
	r.partner = func(_ context.Context, c vm.Call, id string) (*value.Message, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.times, f.ids[id] = append(f.times, time.Since(f.began).Round(time.Second)), true
		return c.Message, f.err
	}
	return f
}

func (f *flakyPartner) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
}

// want checks when the attempts came, and that they were all of one call.
func (f *flakyPartner) want(r *rig, times string) {
	r.Helper()
	pass(0)
	f.mu.Lock()
	defer f.mu.Unlock()
	equal(r, "attempts", fmt.Sprint(f.times), times)
	equal(r, "ids", len(f.ids), 1)
}

var errPartnerDown = errors.New("it is down")

func TestRetriesBackOffAndThenFault(t *testing.T) {
	everywhere(t, func(r *rig) {
		f := r.flaky(engine.Recovery{Retries: 4, Delay: 2 * time.Second, MaxDelay: 5 * time.Second}, errPartnerDown)
		r.run(asked + calls + answers)
		_, err := r.try("ask", "k", "")
		wantFault(r, err, partnerFailure, "it is down")
		f.want(r, "[0s 2s 6s 11s 16s]")
	})
}

func TestBackOffOutlastsTheEngine(t *testing.T) {
	durably(t, func(r *rig) {
		f := r.flaky(engine.Recovery{Retries: 9, Delay: time.Minute}, errPartnerDown)
		r.run(opens + calls)
		r.send("open", "k", "")
		pass(90 * time.Second)
		r.start()
		f.fail(nil)
		pass(time.Hour)
		f.want(r, "[0s 1m0s 3m0s]")
		r.wantCounts("P", "completed:1")
	})
}

func TestBackOffEndsWithItsActivity(t *testing.T) {
	everywhere(t, func(r *rig) {
		f := r.flaky(engine.Recovery{Retries: 9, Delay: time.Minute}, errPartnerDown)
		r.run(opens + `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><flow>` + calls +
			`<sequence>` + waits(time.Second) + `<throw faultName="t:enough"/></sequence></flow></scope>` + waits(time.Hour))
		r.send("open", "k", "")
		pass(2 * time.Hour)
		f.want(r, "[0s]")
		r.wantCounts("P", "completed:1")
	})
}

func TestParkedCallAwaitsAnOperator(t *testing.T) {
	everywhere(t, func(r *rig) {
		f := r.flaky(engine.Recovery{Retries: 1, Park: true}, errPartnerDown)
		r.run(opens + calls)
		r.send("open", "k", "")
		pass(time.Hour)
		f.fail(nil)
		_, err := r.Operate(r.Context(), r.instances()[0], &vm.Retry{})
		r.check(err)
		f.want(r, "[0s 1s 1h0m0s]")
		r.wantCounts("P", "completed:1")
	})
}

func TestWhatIsSentAgain(t *testing.T) {
	undeclared := &value.Fault{Name: tree.Name{Space: "urn:x", Local: "no"}}
	never := engine.Recovery{Retries: 1, AtMostOnce: true}
	for name, c := range map[string]struct {
		policy          engine.Recovery
		err             error
		attempts, total string
	}{
		"unread":            {engine.Recovery{}, engine.ErrUnread, "[0s 0s]", "faulted:1"},
		"never, unread":     {never, engine.ErrUnread, "[0s]", "running:1"},
		"never, unknown":    {never, errPartnerDown, "[0s]", "running:1"},
		"never, not sent":   {never, engine.ErrNotSent, "[0s 1s]", "faulted:1"},
		"fault":             {engine.Recovery{Retries: 1}, undeclared, "[0s]", "faulted:1"},
		"undeclared faults": {engine.Recovery{Retries: 1, Park: true, DeclaredOnly: true}, undeclared, "[0s 1s]", "running:1"},
	} {
		t.Run(name, func(t *testing.T) {
			onKinds(t, func(r *rig) {
				f := r.flaky(c.policy, c.err)
				r.run(opens + calls)
				r.send("open", "k", "")
				pass(time.Hour)
				f.want(r, c.attempts)
				r.wantCounts("P", c.total)
			}, encoded)
		})
	}
}

func TestCallCutShortIsNotRepeated(t *testing.T) {
	durably(t, func(r *rig) {
		r.flaky(engine.Recovery{AtMostOnce: true}, nil)
		held := r.holdCalls()
		r.run(opens + calls)
		r.send("open", "k", "")
		first := <-held
		r.start()
		pass(time.Hour)
		equal(r, "calls sent after the restart", len(held), 0)

		r.start() // so that the retry comes to a state that is loaded for it
		_, err := r.Operate(r.Context(), r.instances()[0], &vm.Retry{})
		r.check(err)
		again := <-held
		equal(r, "id", again.id, first.id)
		again.answer <- "done"
		r.wantCounts("P", "completed:1")
	})
}
