package engine_test

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// endsAsTold faults or exits if the text says so, and otherwise waits for go.
const endsAsTold = opens + `<if><condition>$in.text = 'fault'</condition><throw faultName="t:planned"/>
	<elseif><condition>$in.text = 'exit'</condition><exit/></elseif></if>` + awaitsGo

func (r *rig) withEvents() { r.adjust = func(p *engine.Process) { p.Level = event.LevelActivity } }

func TestRetentionGoesByAgeAndStatus(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.options.Retention = config.Keep{Completed: time.Minute, Terminated: 10 * time.Minute, Faulted: 20 * time.Minute}
		r.run(endsAsTold)
		for _, key := range []string{"fault", "exit", "early", "late"} {
			r.send("open", key, key)
		}
		r.send("go", "early", "")
		pass(59 * time.Second)
		r.wantCounts("P", "running:1 completed:1 faulted:1 terminated:1")
		pass(time.Minute)
		r.wantCounts("P", "running:1 faulted:1 terminated:1")
		pass(10 * time.Minute)
		r.wantCounts("P", "running:1 faulted:1")

		r.send("go", "late", "") // Its age counts from its end.
		pass(59 * time.Second)
		r.wantCounts("P", "completed:1 faulted:1")
		pass(10 * time.Minute)
		r.wantCounts("P", "")
	})
}

func TestRetentionWaitsForAListener(t *testing.T) {
	durably(t, func(r *rig) {
		var down atomic.Bool
		var log bytes.Buffer
		l := r.listen("slow", failsWhile(&down))
		r.options.Retention = config.Keep{Completed: time.Minute, Listeners: 10 * time.Minute}
		r.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError}))
		r.withEvents()
		r.run(asked + answers)
		r.send("ask", "", "")
		pass(5 * time.Minute)
		r.wantCounts("P", "completed:1")
		down.Store(false)
		pass(2 * time.Minute)
		r.wantCounts("P", "")
		equal(r, "the last event", l.got()[len(l.got())-1].Type, event.Completed)

		down.Store(true)
		r.send("ask", "", "")
		pass(12 * time.Minute)
		r.wantCounts("P", "")
		r.stop()
		equal(r, "losses in the log", strings.Count(log.String(), "EVENTS ARE LOST"), 1)
	})
}

func TestErase(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.withEvents()
		r.run(asked + answers + waits(time.Second))
		ask := func() error {
			_, err := r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", "ask"), Message: note("", "secret"), ID: "one"})
			return err
		}
		r.check(ask())
		id := r.instances()[0]
		r.is(r.Erase(r.Context(), id), engine.ErrLive)
		pass(time.Second)
		r.check(r.Erase(r.Context(), id))
		r.is(r.Erase(r.Context(), id), engine.ErrNotFound)
		equal(r, "instances with events", len(r.instances()), 0)
		if f, ok := errors.AsType[*value.Fault](ask()); !ok || f.Name.Local != "erased" {
			r.Fatalf("a repeat got %v", f)
		}
		r.wantCounts("P", "")
	})
}

// loops holds a new key in each round, and has a variable and a timer there.
var loops = opens + `<while><condition>true()</condition><scope>
	<variables><variable name="out" messageType="t:note"/></variables>
	<correlationSets><correlationSet name="round" properties="t:text"/></correlationSets><sequence>` +
	says(`number($in.text) + 1`) + `<invoke partnerLink="partner" operation="ask" inputVariable="in" outputVariable="out">
		<correlations><correlation set="round" initiate="yes" pattern="request"/></correlations></invoke>` +
	waits(time.Second) + `</sequence></scope></while>`

func TestAnEndlessInstanceStaysTheSameSize(t *testing.T) {
	const limit = 50
	durably(t, func(r *rig) {
		var down atomic.Bool
		l := r.listen("slow", failsWhile(&down))
		r.options.Retention.Events = limit
		r.withEvents()
		r.run(loops)
		var keys []string
		r.store.intercept(func(changes []*store.Change, commit func() error) error {
			for _, k := range changes[0].Step.Keys {
				if k.Indexed {
					keys = append(keys, k.Key)
				}
			}
			return commit()
		})
		r.send("open", "k", "1000")
		id := r.instances()[0]
		stored := func() (events []event.Event, record store.Record) {
			events, err := r.Events(r.Context(), id)
			r.check(err)
			rows, err := r.store.List(r.Context(), store.Filter{Status: store.StatusesOf(vm.Running)}, 0, 1)
			r.check(err)
			record, err = r.store.Load(r.Context(), rows[0].ID)
			r.check(err)
			return events, record
		}
		pass(60 * time.Second)
		undelivered, early := stored()
		wantInOrder(r, undelivered, len(undelivered))

		down.Store(false)
		pass(200 * time.Second)
		kept, late := stored()
		if len(undelivered) < 5*limit || len(kept) < limit || len(kept) > 2*limit || kept[0].Type != event.Started {
			r.Fatalf("%d events were kept for the listener, and then %d, from %s", len(undelivered), len(kept), kept[0].Type)
		}
		delivered := l.got()
		wantInOrder(r, delivered, len(delivered))
		if len(late.Root) > len(early.Root)+8 || len(late.Chunks) > len(early.Chunks) { // Its counters have more digits.
			r.Fatalf("the state grew from %d to %d bytes, and from %d to %d chunks", len(early.Root), len(late.Root), len(early.Chunks), len(late.Chunks))
		}
		r.stop()
		found := 0
		for _, key := range keys {
			ids, err := r.store.Find(r.Context(), store.Key{Process: late.Process, Text: key}, 0, 1)
			r.check(err)
			found += len(ids)
		}
		if len(keys) < 4*limit || found < 2 || found > 2*limit {
			r.Fatalf("it is found by %d of its %d keys", found, len(keys))
		}
	})
}
