package engine_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

const partnerFailure = "{" + value.Namespace + "}partnerFailure"

func TestBrokenPartners(t *testing.T) {
	for name, c := range map[string]struct {
		partner       func(context.Context) error
		fault, reason string
	}{
		"fault":    {func(context.Context) error { return &value.Fault{Name: tree.Name{Space: "urn:x", Local: "no"}} }, "{urn:x}no", ""},
		"error":    {func(context.Context) error { return errors.New("refused") }, partnerFailure, "refused"},
		"panic":    {func(context.Context) error { panic("boom") }, partnerFailure, "boom"},
		"no reply": {func(context.Context) error { return nil }, partnerFailure, "no reply"},
		"slow":     {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, partnerFailure, "limit of 5s"},
		"deaf":     {func(context.Context) error { time.Sleep(time.Minute); return nil }, partnerFailure, "limit of 5s"},
	} {
		t.Run(name, func(t *testing.T) {
			onKinds(t, func(r *rig) {
				r.partner = func(ctx context.Context, _ vm.Call, _ string) (*value.Message, error) { return nil, c.partner(ctx) }
				r.adjust = func(p *engine.Process) { p.PartnerTimeout = 5 * time.Second }
				r.run(asked + calls + answers)
				_, err := r.try("ask", "k", "")
				wantFault(r, err, c.fault, c.reason)
				pass(time.Minute)
			}, encoded, inMemory)
		})
	}
}

func TestWithdrawnCallIsCancelled(t *testing.T) {
	everywhere(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + `<flow>` + calls + `<sequence>` + awaitsGo + `<exit/></sequence></flow>`)
		r.send("open", "k", "")
		call := <-held
		r.check(call.ctx.Err())
		r.send("go", "k", "")
		r.is(call.ctx.Err(), context.Canceled)
		r.wantCounts("P", "terminated:1")
	})
}

// The HTTP transport watches a call this way, without asking for its channel.
func TestAfterFuncRunsWhenTheCallEnds(t *testing.T) {
	type watchable interface{ AfterFunc(func()) func() bool }
	for name, c := range map[string]struct {
		end  func(*rig)
		want error
	}{
		"withdrawn": {func(r *rig) { r.send("go", "k", "") }, context.Canceled},
		"too late":  {func(*rig) { pass(time.Hour) }, context.DeadlineExceeded},
		"closed":    {(*rig).stop, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			onKinds(t, func(r *rig) {
				ended := make(chan error, 1)
				r.partner = func(ctx context.Context, _ vm.Call, _ string) (*value.Message, error) {
					ran := make(chan struct{})
					ctx.(watchable).AfterFunc(func() { close(ran) })
					<-ran
					ended <- ctx.Err()
					return nil, ctx.Err()
				}
				r.run(opens + `<flow>` + calls + `<sequence>` + awaitsGo + `<exit/></sequence></flow>`)
				r.send("open", "k", "")
				synctest.Wait()
				equal(r, "calls that ended early", len(ended), 0)
				c.end(r)
				r.is(<-ended, c.want)
			}, inMemory)
		})
	}
}

func TestCallsAreBounded(t *testing.T) {
	everywhere(t, func(r *rig) {
		const width, n = 4, 300
		r.options.PartnerConcurrency = width
		held := r.holdCalls()
		r.run(fansOut)
		before := runtime.NumGoroutine()
		ask := r.begin("ask", "k", strconv.Itoa(n))
		equal(r, "calls out", len(held), width)
		if more := runtime.NumGoroutine() - before; more > n/10 {
			r.Errorf("%d goroutines for %d calls", more, n)
		}
		ids := map[string]bool{}
		for range n {
			call := <-held
			ids[call.id] = true
			call.answer <- ""
		}
		r.wantReply(ask, strconv.Itoa(n))
		equal(r, "distinct ids", len(ids), n)
	})
}

func TestCallIsSentAgainAfterRestart(t *testing.T) {
	durably(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + calls + logs + awaitsGet)
		r.send("open", "k", "question")
		first := <-held
		r.start()
		r.is(first.ctx.Err(), context.Canceled)
		second := <-held
		equal(r, "id", second.id, first.id)
		equal(r, "message", second.text, "question")
		second.answer <- "answer"
		equal(r, "log", r.send("get", "k", ""), "answer")
	})
}

func TestEvictionSendsNothingAgain(t *testing.T) {
	durably(t, func(r *rig) {
		r.options.CacheInstances = 1
		held := r.holdCalls()
		r.run(opens + `<flow>` + calls + awaitsGo + `</flow>`)
		for _, operation := range []string{"open", "go"} {
			r.send(operation, "a", "")
			r.send(operation, "b", "")
		}
		synctest.Wait()
		equal(r, "calls out", len(held), 2)
		(<-held).answer <- ""
		(<-held).answer <- ""
		r.wantCounts("P", "completed:2")
	})
}

func TestLocalCall(t *testing.T) {
	for _, volatile := range []string{"neither", "P", "Callee"} {
		t.Run(volatile, func(t *testing.T) {
			everywhere(t, func(r *rig) {
				r.adjust = func(p *engine.Process) { p.InMemory = p.Program.Name.Local == volatile }
				r.define("Callee", asked+`<if><condition>$in.text = 'bad'</condition><throw faultName="t:oops"/></if>`+
					says("concat($in.text, '!')")+answers)
				r.run(asked + callsHome + answers)
				equal(r, "reply", r.send("ask", "k", "hello"), "hello!")
				_, err := r.try("ask", "k", "bad")
				wantFault(r, err, "{urn:test}oops", "")
				r.wantCounts("Callee", "completed:1 faulted:1")
			})
		})
	}
}

func TestLocalRecursionOutgrowsItsLane(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.options.PartnerConcurrency = 1
		r.processes["P"] = r.define("Callee", asked+`<if><condition>$in.text > 0</condition><sequence>`+
			says("$in.text - 1")+callsHome+`</sequence></if>`+answers)
		r.start()
		equal(r, "reply", r.send("ask", "k", "20"), "0")
		r.wantCounts("Callee", "completed:21")
	})
}

// TestLocalCallHappensOnce stops the engine after each commit in turn.
func TestLocalCallHappensOnce(t *testing.T) {
	for last := range int64(4) {
		t.Run(strconv.FormatInt(last+1, 10), func(t *testing.T) {
			durably(t, func(r *rig) {
				r.define("Callee", asked+waits(time.Second)+says("'done'")+answers)
				r.run(opens + callsHome + logs + awaitsGet)
				r.store.intercept(func(_ []*store.Change, commit func() error) error {
					if r.store.commits.Load() > last {
						return errDisk
					}
					return commit()
				})
				r.send("open", "k", "")
				pass(10 * time.Second)
				r.stop()
				r.store.mend()
				pass(48 * time.Hour)
				r.start()
				equal(r, "log", r.send("get", "k", ""), "done")
				r.wantCounts("Callee", "completed:1")
			})
		})
	}
}

func TestLocalCallOutlastsItsCalleesRetirement(t *testing.T) {
	durably(t, func(r *rig) {
		r.define("Callee", asked+waits(time.Minute)+says("'done'")+answers)
		r.run(opens + callsHome + logs + awaitsGet)
		r.send("open", "before", "")
		r.wantCounts("Callee", "running:1")
		r.startRetired("Callee")
		equal(r, "log", r.send("get", "before", ""), "done")

		r.send("open", "after", "")
		r.wantCounts("P", "completed:1 faulted:1")
		r.wantCounts("Callee", "completed:1")
	})
}
