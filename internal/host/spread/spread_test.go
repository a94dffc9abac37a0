package spread_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/event"
	b "github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/host/spread"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/vm"
)

var two, xy = []string{"h1", "h2"}, []string{"x", "y"}

// twoSteps has a shipped branch on each host, whose second call takes a minute.
var twoSteps = b.Script(xy,
	b.In("flow",
		b.In("sequence", b.Ask("'x1'", ""), b.Ask("'1m x2'", ""), b.Ask("concat('x on ', tt:host())", "x")),
		b.In("sequence", b.Ask("'y1'", ""), b.Ask("'1m y2'", ""), b.Ask("concat('y on ', tt:host())", "y"))),
	b.Set("s", "concat($x, ', ', $y)"))

// steered has two branches that write one variable.
var steered = b.Script(nil, b.In("flow", b.Ask("'1m x'", "s"), b.Ask("'90s y'", "s")))

func TestDurableWorkMovesFromALostHost(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: two, store: memory.New()})
		reply := r.begin()
		r.lose("h1")
		want(t, <-reply, "x on h2, y on h2")
		r.wantCalls("h1:1m x2", "h1:x1", "h2:1m x2", "h2:1m y2", "h2:x on h2", "h2:y on h2", "h2:y1")
		repeated := slices.DeleteFunc(slices.Clone(r.calls), func(c call) bool { return c.text != "1m x2" })
		if repeated[0].id != repeated[1].id {
			t.Errorf("the call was repeated under another id: %v", repeated)
		}
		r.join("h1")
		want(t, r.ask(), "x on h1, y on h2")
	})
}

func TestWithNoHostLeftWorkComesHome(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: []string{"h1"}, store: memory.New()})
		reply := r.begin()
		r.lose("h1")
		want(t, <-reply, "x on , y on ")
		r.wantCalls(":1m x2", ":1m y2", ":x on ", ":y on ", "h1:1m x2", "h1:1m y2", "h1:x1", "h1:y1")
	})
}

func TestASteeredCallMovesOnlyIfDurable(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: steered, hosts: two, store: memory.New()})
		reply := r.begin()
		r.lose("h2")
		want(t, <-reply, "90s y")
		r.wantCalls("h1:1m x", "h1:90s y", "h2:90s y")
	})
}

func TestInMemoryALostHostIsAFault(t *testing.T) {
	for _, process := range []string{twoSteps, steered} {
		testenv.Bubble(t, func(t *testing.T) {
			r := newRig(t, setup{process: process, hosts: two})
			reply := r.begin()
			before := r.seen()
			r.lose("h2")
			want(t, <-reply, "hostLost: host h2 was lost")
			r.wantCalls(before...)
		})
	}
}

func TestACallThatMustNotRepeatIsParked(t *testing.T) {
	for _, process := range []string{twoSteps, steered} {
		testenv.Bubble(t, func(t *testing.T) {
			s := setup{process: process, hosts: two, store: memory.New()}
			s.config.Partners.Redeliver = "never"
			r := newRig(t, s)
			reply := r.begin()
			r.lose("h2")
			time.Sleep(time.Hour)
			if seen := r.seen(); len(reply) > 0 || slices.Contains(seen, "h1:1m y2") || slices.Contains(seen, "h1:90s y") {
				t.Fatalf("the instance went on, with the calls %q", seen)
			}
			r.operate(&vm.Retry{})
			want(t, <-reply, "y")
		})
	}
}

func TestAFailedCallIsRetriedAsConfigured(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		s := setup{process: b.Script(xy, b.In("flow", b.Ask("'fail'", "x"))), hosts: two, store: memory.New()}
		s.config.Partners.Retries = new(2)
		r := newRig(t, s)
		want(t, r.ask(), "partnerFailure: partner partner: file already closed")
		r.wantCalls("h1:fail", "h1:fail", "h1:fail")
	})
}

func TestShippedWorkOutlastsItsCoordinator(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: two, store: memory.New()})
		r.begin()
		r.close()
		r.open()
		time.Sleep(time.Hour)
		r.wantCalls("h1:1m x2", "h1:1m x2", "h1:x on h1", "h1:x1", "h2:1m y2", "h2:1m y2", "h2:y on h2", "h2:y1")
		if events := r.events(); events[len(events)-1].Type != event.Completed {
			t.Errorf("the last event is %v", events[len(events)-1])
		}
	})
}

func TestShippedWorkComesHomeToAnEngineThatCannotShipItAgain(t *testing.T) {
	waits := b.Script(nil, b.In("flow", b.In("wait", b.In("for", "'PT1M'"))))
	for name, c := range map[string]struct {
		process string
		hosts   []string
		calls   []string
	}{
		"no hosts":         {twoSteps, nil, []string{":1m x2", ":1m y2", ":x on ", ":y on ", "h1:1m x2", "h1:x1", "h2:1m y2", "h2:y1"}},
		"no hosts, a wait": {waits, nil, nil},
		"no checkpoints":   {twoSteps, two, []string{"h1:1m x2", "h1:1m x2", "h1:x on h1", "h1:x1", "h2:1m y2", "h2:1m y2", "h2:y on h2", "h2:y1"}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Bubble(t, func(t *testing.T) {
				r := newRig(t, setup{process: c.process, hosts: two, store: memory.New()})
				r.begin()
				r.close()
				r.hosts, r.volatile = c.hosts, true
				r.open()
				time.Sleep(time.Hour)
				r.wantCalls(c.calls...)
				if events := r.events(); events[len(events)-1].Type != event.Completed {
					t.Errorf("the last event is %v", events[len(events)-1])
				}
			})
		})
	}
}

func (r *rig) operate(input vm.Input) {
	r.t.Helper()
	if _, err := r.app.Engine().Operate(r.t.Context(), r.events()[0].Instance, input); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
}

func TestAnOperatorReachesShippedBranches(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: two, store: memory.New()})
		reply := r.begin()
		r.operate(vm.Suspend{})
		time.Sleep(time.Hour)
		r.wantCalls("h1:1m x2", "h1:x1", "h2:1m y2", "h2:y1")
		edit := &vm.Edit{Variable: "x", Text: "mine"}
		if r.operate(edit); !errors.Is(edit.Err, vm.ErrAway) {
			t.Errorf("changing a variable that is out gave %v", edit.Err)
		}
		r.operate(vm.Resume{})
		want(t, <-reply, "x on h1, y on h2")
	})
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: two})
		reply := r.begin()
		r.operate(&vm.Terminate{})
		want(t, <-reply, "instanceTerminated")
		time.Sleep(time.Hour)
		r.wantCalls("h1:1m x2", "h1:x1", "h2:1m y2", "h2:y1")
		for _, h := range r.coordinator.Hosts() {
			if h.Branches != 0 {
				t.Errorf("%+v still has work", h)
			}
		}
	})
}

func TestSessionsPinBranchesAndCloseWithTheirScope(t *testing.T) {
	inner := b.In("sequence", b.Ask("'open'", ""), b.In("flow", b.Ask("'10s x'", "x"), b.Ask("'10s y'", "y")), b.Ask("'close'", "s"))
	process := b.Script(xy, b.In("flow", "<empty/>", inner))
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: process, hosts: two, stateful: true})
		want(t, r.ask(), "close")
		r.wantCalls("h2:10s x", "h2:10s y", "h2:close", "h2:open")
		if open, ever := r.sessions["h2"]; open != 0 || !ever {
			t.Errorf("the open sessions are %v", r.sessions)
		}
	})
	// Here the session and its scope are wholly inside a shipped branch.
	own := b.In("scope", b.In("partnerLinks", `<partnerLink name="partner" partnerLinkType="t:Link" partnerRole="service"/>`), inner)
	for _, process := range []string{process, b.Script(xy, b.In("flow", "<empty/>", own))} {
		testenv.Bubble(t, func(t *testing.T) {
			r := newRig(t, setup{process: process, hosts: two, stateful: true, store: memory.New()})
			reply := r.begin()
			r.lose("h2")
			want(t, <-reply, "hostLost: host h2 was lost, with the session")
		})
	}
}

func TestHoldsWithOneKeyShareASessionOnOneHost(t *testing.T) {
	link := b.In("partnerLinks", `<partnerLink name="partner" partnerLinkType="t:Link" partnerRole="service"/>`)
	set := b.In("correlationSets", `<correlationSet name="c" properties="t:text"/>`)
	ask := func(key string) string {
		correlated := `outputVariable="call"><correlations><correlation set="c" initiate="join" pattern="request"/></correlations></invoke>`
		return strings.Replace(b.Ask(key, ""), `outputVariable="call"/>`, correlated, 1)
	}
	user := func(key string) string { return b.In("scope", set, b.In("sequence", ask(key), ask(key))) }
	for name, c := range map[string]struct {
		body string
		// calls counts them by "host:text".
		calls map[string]int
	}{
		"siblings":       {b.Each("i", "4", user("'1s'")), map[string]int{"h1:1s": 8}},
		"in a flow":      {b.In("flow", user("'1s'"), user("'1s'")), map[string]int{"h1:1s": 4}},
		"an outer one":   {b.In("scope", set, b.In("sequence", ask("'1s'"), b.Each("i", "2", user("'1s'")))), map[string]int{":1s": 5}},
		"two keys":       {b.Each("i", "4", user("concat(1 + ($i > 3), 's')")), map[string]int{"h1:1s": 6, "h2:2s": 2}},
		"a key each":     {b.Each("i", "2", user("concat($i, 's')")), map[string]int{"h1:1s": 2, "h2:2s": 2}},
		"a link each":    {b.Each("i", "2", b.In("scope", link, user("'1s'"))), map[string]int{"h1:1s": 2, "h2:1s": 2}},
		"one, then next": {b.In("flow", user("'1s'"), b.In("sequence", b.In("wait", b.In("for", "'PT1M'")), user("'1s'"))), map[string]int{"h1:1s": 2, "h2:1s": 2}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Bubble(t, func(t *testing.T) {
				r := newRig(t, setup{process: b.Script(nil, c.body), hosts: two, stateful: true, store: memory.New()})
				reply, calls := r.ask(), map[string]int{}
				for _, call := range r.seen() {
					calls[call]++
				}
				if reply != "" || !maps.Equal(calls, c.calls) {
					t.Errorf("the reply is %q and the calls are %v, want %v", reply, calls, c.calls)
				}
				if r.opened != len(c.calls) {
					t.Errorf("%d sessions were opened, want %d", r.opened, len(c.calls))
				}
				for host, open := range r.sessions {
					if open != 0 {
						t.Errorf("host %q has %d sessions open", host, open)
					}
				}
			})
		})
	}
}

func TestASessionDoesNotReturnWithItsHost(t *testing.T) {
	process := b.Script(nil, b.In("flow", b.In("sequence", b.Ask("'open'", ""), b.In("wait", b.In("for", "'PT1M'")), b.Ask("'again'", "s"))))
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: process, hosts: two, stateful: true, store: memory.New()})
		reply := r.begin()
		r.lose("h1")
		r.join("h1")
		want(t, <-reply, "hostLost: host h1 was lost, with the session")
		r.wantCalls("h1:open")
	})
}

func TestNamedHostsAndNestedFlows(t *testing.T) {
	on := func(host, activity string) string { return b.In(`sequence tt:host="`+host+`"`, activity) }
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{hosts: two, process: b.Script(nil, b.In("flow",
			on("'h2'", b.In("flow", b.Ask("'a'", ""), b.Ask("'b'", ""))),
			on("'h2'", b.In("flow", on("concat('h', $k)", b.Ask("'c'", "")), on("''", b.Ask("'d'", ""))))))})
		r.ask()
		r.wantCalls(":d", "h1:c", "h2:a", "h2:b")
	})
	for activity, complaint := range map[string]string{
		b.In("flow", on("'h3'", "<empty/>")):                                                    `there is no host "h3"; the hosts are h1, h2`,
		b.In("flow", b.In("tt:weights", `<tt:weight host="'h1'" value="$k - 1"/>`), "<empty/>"): "the weights sum to nothing",
		b.In("sequence", b.Ask("'open'", ""), b.In("flow", on("'h1'", b.Ask("'again'", "")))):   `the branch names host "h1", but the session`,
	} {
		testenv.Bubble(t, func(t *testing.T) {
			want(t, newRig(t, setup{hosts: two, stateful: true, process: b.Script(nil, activity)}).ask(), complaint)
		})
	}
}

func TestALoopInAFlowIsSpreadUnlessItsBranchNamesAHost(t *testing.T) {
	loop := b.Each("i", "4", b.Ask("$i", ""))
	for branch, calls := range map[string][]string{
		loop:                                  {"h1:1", "h1:2", "h2:3", "h2:4"},
		b.In("sequence", b.In("flow", loop)):  {"h1:1", "h1:2", "h2:3", "h2:4"},
		b.In(`sequence tt:host="'h2'"`, loop): {"h2:1", "h2:2", "h2:3", "h2:4"},
	} {
		testenv.Bubble(t, func(t *testing.T) {
			r := newRig(t, setup{hosts: two, process: b.Script(nil, b.In("flow", branch, "<empty/>"))})
			r.ask()
			r.wantCalls(calls...)
		})
	}
}

func TestAShippedBranchCallsItsOwnEngineOnce(t *testing.T) {
	callee := fstest.MapFS{}
	slow := b.Script(nil, b.Ask("'1m in the callee'", "s"))
	for _, name := range []string{"test.bpel", "test.wsdl"} {
		data, _ := fs.ReadFile(b.FS(slow), name)
		callee[name] = &fstest.MapFile{Data: []byte(strings.Replace(string(data), `name="Test"`, `name="Callee"`, 1))}
	}
	link := b.In("partnerLinks", `<partnerLink name="callee" partnerLinkType="t:Link" partnerRole="service"/>`)
	caller := b.Script(nil, b.In("flow", b.In("scope", link, strings.Replace(b.Ask("'go'", "s"), `"partner"`, `"callee"`, 1))))
	testenv.Bubble(t, func(t *testing.T) {
		s := setup{process: caller, others: []fs.FS{callee}, hosts: two, store: memory.New()}
		s.config.Processes = map[string]config.Process{"Test": {Links: map[string]config.Link{"callee": {Address: config.NewURL("http://localhost/Callee/client")}}}}
		r := newRig(t, s)
		reply := r.begin()
		r.lose("h1")
		want(t, <-reply, "1m in the callee")
		r.wantCalls(":1m in the callee")
	})
}

func TestACallThatAHostWouldSendElsewhereIsMadeAtHome(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: twoSteps, hosts: two, unbound: true})
		want(t, r.ask(), "x on h1, y on h2")
		r.wantCalls(":1m x2", ":1m y2", ":x on h1", ":x1", ":y on h2", ":y1")
	})
}

func TestABusyBranchSendsItsEventsLateButWhole(t *testing.T) {
	// The first 29 answers each come in a step of their own, and the rest take a minute.
	wide := b.Script(nil, b.In("flow", b.In(`sequence tt:host="'h1'"`,
		b.Each("i", "100", b.Ask("concat($i * ($i &lt; 30) + 60000 * ($i >= 30), 'ms')", "")))))
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: wide, hosts: two})
		r.begin()
		time.Sleep(time.Second)
		ended := slices.DeleteFunc(r.events(), func(e event.Event) bool { return e.Type != event.ActivityEnded || e.ActivityKind != "invoke" })
		if len(ended) != 29 || ended[28].Time.Sub(ended[0].Time) != 28*time.Millisecond {
			t.Errorf("the invokes that have ended are %v", ended)
		}
	})
	here, there := runOnce(t, setup{process: wide}), runOnce(t, setup{process: wide, hosts: two})
	if !slices.Equal(here.events, there.events) || here.took != there.took {
		t.Errorf("it has %d events after %v, but locally %d after %v", len(there.events), there.took, len(here.events), here.took)
	}
}

func init() {
	spread.Register("greet", func(ctx context.Context, t *spread.Task) error {
		t.Send([]byte(string(t.Request) + " " + t.Definitions[0].Program.Name.Local + " on " + t.Host))
		_, err := t.Receive(ctx)
		return err
	})
}

func TestTasks(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		r := newRig(t, setup{process: steered, hosts: two})
		definitions, _ := deploy.Read(b.FS(steered), ".")
		for host, end := range map[string]error{"h1": io.EOF, "h2": transport.ErrLost} {
			s, err := r.coordinator.Start(t.Context(), host, "greet", definitions, []byte("hello"))
			if err != nil {
				t.Fatal(err)
			}
			greeting, _ := s.Receive(t.Context())
			if want(t, string(greeting), "hello Test on "+host); host == "h1" {
				s.Send(nil)
			} else {
				r.lose(host)
			}
			if _, err := s.Receive(t.Context()); !errors.Is(err, end) {
				t.Errorf("the task on %s ended with %v", host, err)
			}
			s.Close()
		}
	})
}
