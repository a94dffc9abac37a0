package engine_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// joins is started by open or put, whichever comes first, and takes the other too.
const joins = `<flow>
	<sequence><receive partnerLink="client" operation="open" variable="in" createInstance="yes">
		<correlations><correlation set="key" initiate="join"/></correlations></receive>` + logs + `</sequence>
	<sequence><receive partnerLink="client" operation="put" variable="in" createInstance="yes">
		<correlations><correlation set="key" initiate="join"/></correlations></receive>` + logs + `</sequence>
	</flow>` + awaitsGet

func TestPlainCasesCostOneCommit(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(asked + answers)
		equal(r, "reply", r.send("ask", "k", "hello"), "hello")
		r.wantCounts("P", "completed:1")
		equal(r, "commits", r.store.commits.Load(), 1)

		r.run(opens + logs + awaitsGet)
		r.send("open", "k", "hello")
		equal(r, "reply", r.send("get", "k", ""), "hello")
		r.wantCounts("P", "completed:2")
		equal(r, "commits", r.store.commits.Load(), 3)
	})
}

func TestCorrelationWithEvictedInstances(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.options.CacheInstances = 2
		r.run(opens + collects(calls))
		together(20, func(i int) {
			key := strconv.Itoa(i)
			for _, m := range [][2]string{{"open", ""}, {"put", key}, {"put", "b"}} {
				if _, err := r.try(m[0], key, m[1]); err != nil {
					r.Error(err)
				}
			}
		})
		for i := range 20 {
			equal(r, "log", r.send("get", strconv.Itoa(i), ""), strconv.Itoa(i)+" b")
		}
	})
}

func TestEarlyMessagesKeepTheirOrder(t *testing.T) {
	for name, each := range map[string]string{"at once": "", "with a call between": calls} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(r *rig) {
				r.run(opens + collects(each))
				var want []string
				for i := range 100 {
					want = append(want, strconv.Itoa(i))
					r.send("put", "k", want[i])
				}
				get := r.begin("get", "k", "")
				r.send("put", "k", "too late")
				r.send("open", "k", "")
				r.wantReply(get, strings.Join(want, " "))
				if r.store != nil && each == "" && r.store.commits.Load() > 120 {
					r.Errorf("%d commits: the backlog was not taken in batches", r.store.commits.Load())
				}
			})
		})
	}
}

func TestRefusedMessagesKeepTheirOrder(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + collects(calls))
		r.send("open", "k", "")
		// All find the listen, which is gone once the first is taken.
		gate := r.store.hold()
		var puts []*pending
		for _, text := range []string{"a", "b", "c", "d"} {
			puts = append(puts, r.begin("put", "k", text))
		}
		close(gate)
		for _, p := range puts {
			r.wantReply(p, "")
		}
		equal(r, "log", r.send("get", "k", ""), "a b c d")
	})
}

func TestMessageGoesToOneListener(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + `<receive partnerLink="client" operation="put" variable="in"/>`)
		for i := range 10 {
			r.send("open", strconv.Itoa(i), "")
		}
		together(7, func(int) {
			if _, err := r.try("put", "", ""); err != nil {
				r.Error(err)
			}
		})
		r.wantCounts("P", "running:3 completed:7")
	})
}

func TestRacingStartsJoin(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(joins)
		engines := []*engine.Engine{r.Engine, r.Engine}
		if r.store != nil {
			engines[1] = r.newEngine(r.options)
			defer engines[1].Close(context.Background())
		}
		const n = 30
		together(2*n, func(i int) {
			in := engine.Inbound{Routes: r.routes("P", []string{"open", "put"}[i%2]), Message: note(strconv.Itoa(i/2), "x")}
			if _, err := engines[i%2].Deliver(r.Context(), in); err != nil {
				r.Error(err)
			}
		})
		r.wantCounts("P", "running:30")
		for i := range n {
			equal(r, "log", r.send("get", strconv.Itoa(i), ""), "x x")
		}
	})
}

func TestStartWaitsForItsClaim(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(joins)
		r.send("open", "k", "1")
		r.send("open", "k", "2")
		r.send("open", "k", "3")
		for i, counts := range []string{"running:1", "running:1 completed:1", "running:1 completed:2"} {
			r.wantCounts("P", counts)
			r.send("put", "k", "x")
			equal(r, "log", r.send("get", "k", ""), strconv.Itoa(i+1)+" x")
		}
	})
}

func TestMessageThatWaitedBeatsALaterAlarm(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + `<pick><onMessage partnerLink="client" operation="put" variable="in">` + byKey + logs + `</onMessage>
			<onAlarm><for>'PT1H'</for><empty/></onAlarm></pick>` + awaitsGet)
		r.send("put", "k", "in time")
		// The engine stops between the listen and the delivery.
		r.store.once(func(_ []*store.Change, commit func() error) error {
			r.store.intercept(failBefore)
			return commit()
		})
		r.send("open", "k", "")
		r.stop()
		r.store.mend()
		pass(2 * time.Hour)
		r.start()
		equal(r, "log", r.send("get", "k", ""), "in time")
	})
}

func TestDeadLetter(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.options.InboxTTL = 90 * time.Second
		r.run(opens + collects(""))
		sent := time.Now()
		r.send("put", "k", "stale")
		_, err := r.try("get", "k", "")
		r.is(err, engine.ErrDeadLetter)
		equal(r, "wait", time.Since(sent), r.options.InboxTTL)
		r.send("open", "k", "")
		equal(r, "log", r.send("get", "k", ""), "")
		if r.store != nil {
			letters, err := r.store.DeadLetters(r.Context(), 0, 9)
			r.check(err)
			equal(r, "dead letters", len(letters), 2)
		}
	})
}

func TestCallerGivesUp(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(asked + waits(time.Hour) + answers)
		sent := time.Now()
		_, err := r.try("ask", "k", "")
		r.is(err, engine.ErrTimeout)
		equal(r, "wait", time.Since(sent), config.CallerTimeout)

		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		_, err = r.Deliver(ctx, engine.Inbound{Routes: r.routes("P", "ask"), Message: note("k", "")})
		r.is(err, context.DeadlineExceeded)
		pass(time.Hour)
		r.wantCounts("P", "completed:2")
	})
}

func TestFaultReachesCaller(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(asked + `<throw faultName="t:oops"/>` + answers)
		_, err := r.try("ask", "k", "")
		wantFault(r, err, "{urn:test}oops", "")
		in, err := r.Instance(r.Context(), r.instances()[0])
		r.check(err)
		if in.Status != vm.Faulted || in.Fault != "{urn:test}oops" || !in.Started.Equal(time.Now()) || !in.Ended.Equal(time.Now()) {
			r.Errorf("got %+v", in)
		}
	})
}

func wantFault(r *rig, err error, name, reason string) {
	r.Helper()
	if f, ok := errors.AsType[*value.Fault](err); !ok || f.Name.String() != name || !strings.Contains(f.Reason, reason) {
		r.Fatalf("got %v, want the fault %s: …%s…", err, name, reason)
	}
}

func TestUnroutable(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + awaitsGet)
		for _, in := range []engine.Inbound{
			{Routes: r.routes("P", "get"), Message: &value.Message{Parts: make([]value.Value, 2)}},
			{Routes: r.routes("P", "get"), Message: &value.Message{}},
			{Routes: []*vm.Route{{ID: "client.get"}}, Message: note("k", "")},
			{Message: note("k", "")},
		} {
			_, err := r.Deliver(r.Context(), in)
			r.is(err, engine.ErrUnroutable)
		}
	})
}

func TestRepeatedMessages(t *testing.T) {
	everywhere(t, func(r *rig) {
		held := r.holdCalls()
		r.run(asked + calls + answers)
		ask := func(id, text string) *pending {
			return background(func() (string, error) {
				return textOf(r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", "ask"), Message: note("k", text), ID: id}))
			})
		}
		first, second := ask("1", "question"), ask("1", "question")
		(<-held).answer <- "answer"
		r.wantReply(first, "answer")
		r.wantReply(second, "answer")
		if r.store != nil {
			r.start()
		}
		r.wantReply(ask("1", "question"), "answer")
		r.wantError(ask("1", "another question"), engine.ErrReusedID)
		r.wantCounts("P", "completed:1")

		pass(config.DuplicateTTL + config.Poll)
		again := ask("1", "question")
		(<-held).answer <- "a new answer"
		r.wantReply(again, "a new answer")
	})
}

func TestRepeatThatFindsOnlyItsAliasGetsTheReply(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(asked + answers)
		in := engine.Inbound{Routes: r.routes("P", "ask"), Message: note("k", "text"), ID: "1", OtherID: "a"}
		r.wantReply(r.deliver(in), "text")
		r.store.tooSoon.Store(true)
		r.wantReply(r.deliver(in), "text")
		r.wantCounts("P", "completed:1")
	})
}

// A repeat that was diverted would be applied a second time, by another engine.
func TestRepeatIsNotDiverted(t *testing.T) {
	divert := func(r *rig, operation, id, otherID string) (string, error) {
		return textOf(r.Deliver(r.Context(), engine.Inbound{
			Routes: r.routes("P", operation), Message: note("k", "text"), ID: id, OtherID: otherID, Divert: true,
		}))
	}
	answered := func(r *rig, operation, id, otherID string) {
		r.Helper()
		reply, err := divert(r, operation, id, otherID)
		r.check(err)
		equal(r, "reply", reply, "text")
	}
	t.Run("by either id", func(t *testing.T) {
		everywhere(t, func(r *rig) {
			r.run(opens + logs + awaitsGet)
			r.send("open", "k", "text")
			answered(r, "get", "1", "a")
			answered(r, "get", "1", "b")
			answered(r, "get", "2", "a")
			_, err := divert(r, "get", "3", "c")
			r.is(err, engine.ErrUnmatched)
		})
	})
	t.Run("of a retired process", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.run(asked + answers)
			answered(r, "ask", "1", "")
			r.startRetired("P")
			answered(r, "ask", "1", "")
			_, err := divert(r, "ask", "2", "")
			r.is(err, engine.ErrUnmatched)
		})
	})
}

func TestRepeatsAtOnce(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + collects(""))
		r.send("open", "k", "")
		together(20, func(int) {
			if _, err := r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", "put"), Message: note("k", "once"), ID: "1"}); err != nil {
				r.Error(err)
			}
		})
		equal(r, "log", r.send("get", "k", ""), "once")
	})
}

func TestOverload(t *testing.T) {
	refused := func(r *rig, operation string) {
		r.Helper()
		_, err := r.try(operation, "k", "1")
		r.is(err, engine.ErrOverloaded)
		equal(r, "the error names a limit", strings.Contains(err.Error(), "limit"), true)
	}
	t.Run("pending", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.options.MaxPending = 2
			r.run(asked + answers)
			gate := r.store.hold()
			a, b := r.begin("ask", "k", "a"), r.begin("ask", "k", "b")
			refused(r, "ask")
			close(gate)
			r.wantReply(a, "a")
			r.wantReply(b, "b")
			r.send("ask", "k", "c")
			r.wantCounts("P", "completed:3")
		})
	})
	t.Run("inbox", func(t *testing.T) {
		everywhere(t, func(r *rig) {
			r.options.MaxInbox = 2
			r.run(opens + collects(""))
			r.send("put", "k", "a")
			r.send("put", "k", "b")
			refused(r, "put")
			r.send("open", "k", "")
			synctest.Wait()
			equal(r, "log", r.send("get", "k", ""), "a b")
		})
	})
	t.Run("calls", func(t *testing.T) {
		everywhere(t, func(r *rig) {
			r.options.PartnerConcurrency, r.options.MaxQueuedCalls = 1, 2
			held := r.holdCalls()
			r.run(fansOut)
			wide := r.begin("ask", "k", "3")
			refused(r, "ask")
			for range 3 {
				(<-held).answer <- ""
			}
			r.wantReply(wide, "3")
			r.send("ask", "k", "0")
		})
	})
	t.Run("calls across deployments", func(t *testing.T) {
		durably(t, func(r *rig) {
			r.options.PartnerConcurrency, r.options.MaxQueuedCalls = 1, 2
			held := r.holdCalls()
			r.define("Other", asked+answers)
			r.run(fansOut)
			wide := r.begin("ask", "k", "3")
			r.serve()
			refused(r, "ask")
			r.define("P", fansOut+"<empty/>")
			r.serve()
			refused(r, "ask")
			_, err := r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("Other", "ask"), Message: note("k", "")})
			r.check(err)
			for range 3 {
				(<-held).answer <- ""
			}
			r.wantReply(wide, "3")
			r.send("ask", "k", "0")
		})
	})
}
