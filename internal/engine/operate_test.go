package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

func TestTimers(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + `<wait><for>concat('PT', $in.text, 'S')</for></wait>`)
		r.send("open", "k", "3600")
		const many = 3 * config.SweepBatch
		together(many, func(int) {
			if _, err := r.try("open", "k", "10"); err != nil {
				r.Error(err)
			}
		})
		pass(10*time.Second - time.Microsecond)
		r.wantCounts("P", fmt.Sprintf("running:%d", many+1))
		pass(time.Microsecond)
		r.wantCounts("P", fmt.Sprintf("running:1 completed:%d", many))
		if r.store != nil {
			r.start()
		}
		pass(3590 * time.Second)
		r.wantCounts("P", fmt.Sprintf("completed:%d", many+1))
	})
}

// Fake time stands still while a loop runs, so this test is in real time.
func TestEndlessLoopsStarveNoOne(t *testing.T) {
	for _, kind := range []string{onSQLite, inMemory} {
		r := newRig(t, kind)
		r.options.StepBudget = 100
		r.adjust = func(p *engine.Process) { p.Level = event.LevelInstance }
		r.run(asked + answers + `<while><condition>true()</condition><empty/></while>`)
		for range 4 * runtime.GOMAXPROCS(0) {
			r.send("ask", "k", "")
		}
		r.define("P", asked+`<while><condition>$in.text > 0</condition>`+says("$in.text - 1")+`</while>`+answers)
		r.start()
		equal(t, "reply", r.send("ask", "k", "1000"), "0")
		for _, id := range r.instances() {
			_, err := r.Operate(t.Context(), id, &vm.Terminate{Reason: "enough"})
			r.check(err)
		}
		counts, err := r.Counts(t.Context())
		r.check(err)
		equal(t, "running", counts["{urn:test}P"][vm.Running], 0)
	}
}

func TestSuspendAndResume(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + collects(""))
		r.send("open", "k", "")
		id := r.instances()[0]
		operate := func(input vm.Input, want bool) {
			r.Helper()
			done, err := r.Operate(r.Context(), id, input)
			r.check(err)
			equal(r, "had an effect", done, want)
		}
		operate(vm.Suspend{}, true)
		operate(vm.Suspend{}, false)
		r.send("put", "k", "a")
		get := r.begin("get", "k", "")
		equal(r, "answered while suspended", get.finished(), false)
		r.wantCounts("P", "suspended:1")
		operate(vm.Resume{}, true)
		r.wantReply(get, "a")
		operate(&vm.Terminate{}, false)

		for _, guess := range []string{"", "1", "1-0000000000000000", id + "0", "0" + id} {
			_, err := r.Operate(r.Context(), guess, vm.Suspend{})
			r.is(err, engine.ErrNotFound)
		}
	})
}

func TestEvents(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.run(opens + awaitsGo)
		for _, m := range [][2]string{{"open", "a"}, {"open", "b"}, {"go", "b"}, {"go", "a"}} {
			r.send(m[0], m[1], "")
		}
		ids := r.instances()
		fed := map[string][]event.Event{}
		var cursor string
		for _, id := range []string{ids[0], ids[1], ids[1], ids[0]} {
			events, next, err := r.Feed(r.Context(), cursor, 1)
			r.check(err)
			equal(r, "instance of the next step", events[0].Instance, id)
			fed[id], cursor = append(fed[id], events...), next
		}
		events, _, err := r.Feed(r.Context(), cursor, 1)
		r.check(err)
		equal(r, "events past the end", len(events), 0)

		events, err = r.Events(r.Context(), ids[0])
		r.check(err)
		equal(r, "both reads agree", reflect.DeepEqual(events, fed[ids[0]]), true)
		var types []event.Type
		for i, e := range events {
			equal(r, "seq, engine and process", fmt.Sprint(e.Seq, e.Engine, e.Process), strconv.Itoa(i+1)+"test{urn:test}P")
			types = append(types, e.Type)
		}
		equal(r, "types", fmt.Sprint(types),
			"[BP-START ACTIVITY-START ACTIVITY-START ACTIVITY-END ACTIVITY-START ACTIVITY-END ACTIVITY-END BP-COMPLETE]")
	})
}

// byText is a version that correlates on the text, and no longer on the key.
const byText = `<receive partnerLink="client" operation="open" variable="in" createInstance="yes">
		<correlations><correlation set="text" initiate="yes"/></correlations></receive>
	<receive partnerLink="client" operation="get" variable="in"><correlations><correlation set="text"/></correlations></receive>
	<assign><copy><from>'v2'</from><to variable="log"/></copy></assign>` + givesLog

func TestOldInstancesStayOnTheirVersion(t *testing.T) {
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart ", restart), func(t *testing.T) {
			durably(t, func(r *rig) {
				r.run(opens + says("'v1'") + logs + awaitsGet)
				r.send("open", "old", "")
				r.check(r.Deploy(r.Context(), r.define("P", byText)))
				if restart {
					r.start()
				}
				equal(r, "versions", len(r.Processes()), 2)
				r.send("open", "", "new")
				equal(r, "reply of the new instance", r.send("get", "", "new"), "v2")
				equal(r, "reply of the old instance", r.send("get", "old", ""), "v1")
				r.start()
				equal(r, "versions", len(r.Processes()), 1)
				equal(r, "instances with events", len(r.instances()), 2)
			})
		})
	}
}

func TestProcessMovesIntoMemory(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + logs + awaitsGet)
		r.send("open", "old", "a")
		r.define("P", opens+logs+logs+awaitsGet).InMemory = true
		r.start()
		r.send("open", "new", "b")
		equal(r, "reply of the new instance", r.send("get", "new", ""), "b b")
		equal(r, "commits", r.store.commits.Load(), 1)
		equal(r, "reply of the old instance", r.send("get", "old", ""), "a")
	})
}

func TestProcessWhoseFilesAreGone(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + logs + awaitsGet)
		r.send("open", "k", "kept")
		clear(r.processes)
		r.start()
		r.processes["P"] = r.Processes()[0]
		_, err := r.try("open", "j", "")
		r.is(err, engine.ErrUnroutable)
		equal(r, "log", r.send("get", "k", ""), "kept")
	})
}

func TestVersionThatCannotBeRebuilt(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + `<flow>` + waits(time.Second) + awaitsGo + `</flow>`)
		const many = config.SweepBatch + 1 // enough to fill a sweep
		together(many, func(i int) {
			if _, err := r.try("open", strconv.Itoa(i), ""); err != nil {
				r.Error(err)
			}
		})
		r.options.Rebuild = func(string, string, []byte) (*engine.Process, error) { return nil, errors.New("too old") }
		r.run(opens + waits(2*time.Second) + awaitsGo)
		together(many, func(i int) {
			if _, err := r.try("go", strconv.Itoa(i), ""); err != nil {
				r.Error(err)
			}
		})
		r.send("open", "new", "")
		r.send("go", "new", "")
		pass(3 * time.Second)
		r.wantCounts("P", fmt.Sprintf("running:%d completed:1", many))

		r.options.Rebuild = r.rebuild
		r.start()
		r.wantCounts("P", fmt.Sprintf("completed:%d", many+1))
	})
}
