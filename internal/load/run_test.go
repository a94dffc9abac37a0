package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/workbench"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/value"
)

func TestT8PercentilesAreMergedAcrossHosts(t *testing.T) {
	for _, p := range []Plan{users(1000, 1, Endless), rate(100, 10*time.Second), once()} {
		t.Run(string(p.Model), func(t *testing.T) {
			with(t, func(r *rig) {
				if r.on("h1=98,h2=2"); p.Model == Once {
					r.body = forEach(1000, hit)
				}
				r.target = func(ctx context.Context, host, _ string) error {
					return sleep(ctx, map[string]time.Duration{"h1": 10 * time.Millisecond, "h2": time.Second}[host])
				}
				got := r.run(p, "p99<500ms", "p95<500ms")
				equal(r, "calls on h1", got.Hosts["h1"].Calls, 980)
				equal(r, "calls on h2", got.Hosts["h2"].Calls, 20)
				equal(r, "calls of the activity", got.Activities["hit"].Calls, 1000)
				near(r, "p95", got.Latency.P95, 10)
				near(r, "p99", got.Latency.P99, 1000)
				equal(r, "thresholds", [2]Judgement(got.Thresholds), [2]Judgement{{"p99<500ms", false, "1 s"}, {"p95<500ms", true, "10 ms"}})
				equal(r, "complete", got.Complete, true)
			})
		})
	}
}

func TestT9AFrozenTargetDelaysEveryArrival(t *testing.T) {
	for _, concurrency := range []int{0, 1} {
		with(t, func(r *rig) {
			r.limits.PartnerConcurrency = concurrency
			r.target = func(ctx context.Context, _, _ string) error {
				if at := time.Since(r.began); at >= 4*time.Second && at < 6*time.Second {
					return sleep(ctx, 6*time.Second-at)
				}
				return nil
			}
			got := r.run(rate(100, 10*time.Second))
			equal(r, "calls", got.Calls.Calls, 1000)
			near(r, "p99", got.Latency.P99, 1900)
			near(r, "p99 of instances", got.InstanceTime.P99, 1900)
			near(r, "rate", got.Rate, 100)
		})
	}
}

func TestALateStartCountsAgainstTheFirstCall(t *testing.T) {
	with(t, func(r *rig) {
		r.body, r.rows, r.reuse = scope(hit+strings.Replace(hit, `name="hit"`, "", 1)), "a\n1\n", true
		r.input("${row.a}")
		r.prepare()
		g, err := newGenerator(r.App, r.Definitions[0], slowBench{r.App.Workbench(), new(sync.Once)}, Local, order{r.Script, rate(10, time.Second), share{1, 10, 10, 0}})
		r.check(err)
		c, got := newCollector(), new(Result)
		g.runToEnd(r.ctx, func(s sample) { c.add(Local, s) })
		c.result(got, time.Second, nil, nil)
		near(r, "the first call's longest", got.Activities["hit"].Latency.Max, 500)
		equal(r, "the second call's longest", got.Activities["target.hit"].Latency.Max, 0)
		near(r, "the longest lag", got.StartLag.Max, 500)
	})
}

func TestASlowFirstStepHoldsUpFewArrivals(t *testing.T) {
	with(t, func(r *rig) {
		r.functions = map[tree.Name]syntax.Function{{Space: "urn:test", Local: "slow"}: {Compile: func(syntax.Call) (xpath.Code, error) {
			return xpath.Code{Type: xpath.AnyType, Value: func(*xpath.Context) (xpath.Value, error) {
				time.Sleep(15 * time.Millisecond)
				return xpath.BoolValue(true), nil
			}}, nil
		}}}
		r.body = `<if><condition>t:slow()</condition>` + scope(hit) + `</if>`
		if got := r.run(rate(100, 10*time.Second)); got.StartLag.P99 > 1 || got.Calls.Calls != 1000 {
			r.Errorf("%d calls, and the p99 of the lag is %v ms", got.Calls.Calls, got.StartLag.P99)
		}
	})
}

// A slowBench is slow the first time.
type slowBench struct {
	workbench.Service
	once *sync.Once
}

func (b slowBench) Do(ctx context.Context, r workbench.Request) (workbench.Response, error) {
	b.once.Do(func() { time.Sleep(500 * time.Millisecond) })
	return b.Service.Do(ctx, r)
}

func TestT10ALostHostEndsTheRunAsIncomplete(t *testing.T) {
	for _, p := range []Plan{users(10, 1, Endless), once()} {
		with(t, func(r *rig) {
			if r.on("h1,h2"); p.Model == Once {
				r.body = forEach(10, hit)
			}
			r.takes(time.Minute)
			time.AfterFunc(time.Second, func() { r.kill["h2"]() })
			got := r.run(p)
			equal(r, "lost", fmt.Sprint(got.LostHosts, got.Complete, got.Failure()), "[h2] falsea host was lost")
			equal(r, "calls that reached the target", len(r.calls()), 10)
			if got.Seconds > 11 {
				r.Errorf("the run took %v s", got.Seconds)
			}
		})
	}
}

func TestUsersThinkBetweenInstances(t *testing.T) {
	with(t, func(r *rig) {
		r.takes(100 * time.Millisecond)
		p := users(5, 0, 10*time.Second-time.Millisecond)
		p.Think = Think{900 * time.Millisecond, 900 * time.Millisecond}
		equal(r, "instances", r.run(p).Instances, Instances{Started: 50, Completed: 50})
	})
}

func TestStagesRaiseAndLowerTheUsers(t *testing.T) {
	with(t, func(r *rig) {
		r.on("h1=3,h2=1")
		r.takes(50 * time.Millisecond)
		r.input("${user}")
		p := users(0, 0, 0)
		p.Stages = []Stage{{4 * time.Second, 8}, {2 * time.Second, 8}, {0, 2}, {2 * time.Second, 2}, {0, 4}, {time.Second, 4}}
		r.run(p)
		for at, want := range map[int]int{1200: 3, 2700: 6, 5000: 8, 7000: 3, 8500: 4} {
			active := map[string]bool{}
			for _, c := range r.calls() {
				if since := c.at - time.Duration(at)*time.Millisecond; since >= 0 && since < 60*time.Millisecond {
					active[c.text] = true
				}
			}
			if len(active) < want-1 || len(active) > want { // Each host rounds for itself.
				r.Errorf("at %d ms there were %d users, want %d", at, len(active), want)
			}
		}
	})
}

func TestUserNumbersAndRowsAreUniqueAcrossHosts(t *testing.T) {
	rows := "n\n"
	for i := range 300 {
		rows += strconv.Itoa(i) + "\n"
	}
	nextRow := `<invoke partnerLink="wb" operation="nextRow" outputVariable="row"/>` +
		`<assign><copy><from>string($row.row/wb:field[@name='n'])</from><to variable="out"/></copy></assign>` +
		strings.Replace(hit, `"in"`, `"out"`, 1)
	for name, c := range map[string]struct {
		plan        Plan
		input, body string
	}{
		"numbers of users":    {users(100, 3, Endless), "${user}/${iteration}", scope(hit)},
		"numbers of arrivals": {rate(100, 3*time.Second), "${user}", scope(hit)},
		"rows of users":       {users(100, 3, Endless), "${row.n}", scope(hit)},
		"rows of arrivals":    {rate(100, 3*time.Second), "${row.n}", scope(hit)},
		"nextRow of users":    {users(100, 3, Endless), "", scope(nextRow)},
		"nextRow of branches": {once(), "", forEach(300, nextRow)},
	} {
		t.Run(name, func(t *testing.T) {
			with(t, func(r *rig) {
				r.on("h1=3,h2=1,h3=1")
				r.input(c.input)
				r.rows, r.body = rows, c.body
				got := r.run(c.plan)
				equal(r, "calls, and different texts", [2]int{len(r.calls()), len(r.texts())}, [2]int{300, 300})
				equal(r, "calls by host", [3]int64{got.Hosts["h1"].Calls, got.Hosts["h2"].Calls, got.Hosts["h3"].Calls}, [3]int64{180, 60, 60})
				// A busy machine may rightly be called the bottleneck.
				equal(r, "other warnings", len(slices.DeleteFunc(got.Warnings, func(w string) bool { return strings.Contains(w, "bottleneck") })), 0)
			})
		})
	}
}

func TestTheRunEndsWithTheRowsUnlessTheyAreReused(t *testing.T) {
	for _, p := range []Plan{users(2, 5, time.Minute), rate(1, 10*time.Second)} {
		for reuse, want := range map[bool]string{false: "map[<a>&:1 b:1]", true: "map[<a>&:5 b:5]"} {
			with(t, func(r *rig) {
				r.rows, r.reuse = "x\n<a>&\nb\n", reuse
				r.input("${row.x}")
				got := r.run(p)
				equal(r, "texts", fmt.Sprint(r.texts()), want)
				equal(r, "a warning", strings.Contains(fmt.Sprint(got.Warnings), "ran out"), !reuse)
			})
		}
	}
}

func TestTheRunEndsWhenNextRowHasNoMore(t *testing.T) {
	with(t, func(r *rig) {
		r.takes(time.Second)
		r.rows, r.body = "x\n1\n2\n3\n", scope(`<invoke partnerLink="wb" operation="nextRow" outputVariable="row"/>`+hit)
		got := r.run(users(1, 0, time.Hour))
		equal(r, "calls and seconds", fmt.Sprint(got.Calls.Calls, got.Seconds), "3 3")
		equal(r, "a warning", strings.Contains(fmt.Sprint(got.Warnings), "ran out"), true)
	})
}

func TestNoHostHoardsRows(t *testing.T) {
	with(t, func(r *rig) {
		r.on("h1=95,h2=5")
		r.input("${row.x}")
		r.rows = "x\n" + strings.Repeat("1\n", 1000)
		if got := r.run(rate(200, 20*time.Second)); got.Calls.Calls != 1000 || got.Hosts["h2"].Calls > 53 || got.Seconds > 5.5 {
			r.Errorf("%d calls, %d of them on h2, in %v s", got.Calls.Calls, got.Hosts["h2"].Calls, got.Seconds)
		}
	})
}

func TestABarrierAndVerdictsSpanHosts(t *testing.T) {
	with(t, func(r *rig) {
		r.on("h1,h2")
		r.limits.PartnerConcurrency = 2
		r.input("${user}")
		r.body = scope(`<assign><copy><from>'all'</from><to>$barrier.name</to></copy><copy><from>20</from><to>$barrier.parties</to></copy>` +
			`<copy><from>$in != 7</from><to>$verdict.pass</to></copy><copy><from>'not seven'</from><to>$verdict.reason</to></copy></assign>` +
			`<invoke partnerLink="wb" operation="barrier" inputVariable="barrier"/>` + hit +
			`<invoke partnerLink="wb" operation="verdict" inputVariable="verdict"/>`)
		p := users(0, 1, 0)
		p.Stages = Steady(20, 200*time.Second, Endless)
		got := r.run(p)
		equal(r, "calls", got.Calls.Calls, 20)
		if first, last := r.calls()[0].at, r.calls()[len(r.calls())-1].at; first != last || first < 189*time.Second {
			r.Errorf("the users passed the barrier from %v to %v", first, last)
		}
		equal(r, "verdict", got.Verdicts[0], workbench.Verdict{Reason: "not seven", Passed: 19, Failed: 1})
		equal(r, "failure", got.Failure(), "a verdict failed")
	})
}

func TestATargetThatNeverAnswersGivesErrors(t *testing.T) {
	with(t, func(r *rig) {
		r.takes(Endless)
		p := rate(10, 5*time.Second)
		p.MaxActive = 20
		got := r.run(p, "errors<1%", "dropped<=30")
		equal(r, "instances", got.Instances, Instances{Started: 20, Unfinished: 20, Dropped: 30})
		equal(r, "error", got.Problems[0], Problem{"hit", errCutOff.Error(), 20, ""})
		equal(r, "thresholds", [2]Judgement(got.Thresholds), [2]Judgement{{"errors<1%", false, "100%"}, {"dropped<=30", true, "30"}})
		near(r, "seconds", got.Seconds, 35)
	})
}

func TestTheGracefulStopFailsNoHealthyCall(t *testing.T) {
	with(t, func(r *rig) {
		r.takes(7 * time.Millisecond)
		r.body = `<while><condition>$in = $in</condition>` + scope(hit) + `</while>`
		p := users(3, 0, time.Second)
		p.GracefulStop = time.Second
		got := r.run(p)
		equal(r, "calls and errors", [2]int64{got.Calls.Calls, got.Errors}, [2]int64{3 * 285, 0})
		equal(r, "instances", got.Instances, Instances{Started: 3, Unfinished: 3})
	})
}

func TestAnInterruptGivesTheResultSoFar(t *testing.T) {
	for _, members := range []string{"", "h1,h2"} {
		with(t, func(r *rig) {
			if members != "" {
				r.on(members)
			}
			r.takes(time.Second)
			var stop func()
			r.ctx, stop = context.WithTimeout(r.ctx, 3100*time.Millisecond)
			defer stop()
			got := r.run(users(4, 0, time.Hour))
			equal(r, "result", fmt.Sprint(got.Calls.Calls, got.Errors, got.Interrupted, got.Complete, got.Seconds), "12 0 true false 3.1")
		})
	}
}

func TestErrorsAreGroupedInBoundedMemory(t *testing.T) {
	with(t, func(r *rig) {
		r.input("${user}")
		r.target = func(_ context.Context, _, text string) error {
			switch n, _ := strconv.Atoi(text); {
			case n <= 10:
				return &value.Fault{Name: value.Name{Space: "urn:test", Local: "soldOut"}, Reason: text}
			case n <= 30:
				return fmt.Errorf("read tcp 127.0.0.1:%d->127.0.0.1:80: reset", n)
			}
			return errors.New("order " + text)
		}
		got := r.run(rate(1000, time.Second))
		equal(r, "kinds", len(got.Problems), config.MaxLabels)
		equal(r, "the most frequent", [3]Problem(got.Problems[:3]), [3]Problem{
			{"", workbench.Others, 1000 - 30 - (config.MaxLabels - 3), ""}, {"hit", "read tcp 127.0.0.1:80: reset", 20, ""},
			{"hit", "fault {urn:test}soldOut", 10, "1"},
		})
		equal(r, "faults", [2]int64{got.Faults[0].Count, got.Faults[1].Count}, [2]int64{990, 10})
		equal(r, "a fault", got.Faults[1], Problem{"", "fault {urn:test}soldOut", 10, "1"})
	})
}

func TestBadScriptsAreRefusedBeforeTheRun(t *testing.T) {
	for _, c := range []struct{ input, rows, threshold, want string }{
		{"\n  ${usr}", "", "p50<1s", "input.xml:2:3: ${usr}: a placeholder is ${user},"},
		{"${user", "", "p50<1s", "input.xml:1:24: ${user: it has no closing brace"},
		{"${row.a}", "", "p50<1s", "give a CSV file with --data-rows"},
		{"${row.emial}", "email\nx\n", "p50<1s", `no such column (did you mean "email"?)`},
		{"", "", "hitt:p50<1s", `no invoke is named "hitt" (did you mean "hit"?); choose one of hit`},
		{"", "", "target.hit:errors<1", `no invoke is named "target.hit"; choose one of hit`},
	} {
		with(t, func(r *rig) {
			r.input(c.input)
			r.rows = c.rows
			if _, err := r.try(once(), c.threshold); err == nil || !strings.Contains(err.Error(), c.want) || len(r.calls()) > 0 {
				r.Errorf("got %v after %d calls, want %s", err, len(r.calls()), c.want)
			}
		})
	}
}

func TestPlaceholders(t *testing.T) {
	with(t, func(r *rig) {
		r.rows = "a;b c\n;${user}\n"
		r.input("$${user} $$ ${user}-${iteration}${row.a} ${row.b c}")
		r.run(once())
		equal(r, "text", r.calls()[0].text, "${user} $$ 1-1 ${user}")
	})
}

func TestALongRunHasABoundedTimeline(t *testing.T) {
	c := newCollector()
	const length = 3 * time.Hour
	for at := time.Duration(0); at < length; at += sampleInterval {
		var times tally
		times.add(time.Duration(1+int(at.Hours())) * time.Millisecond)
		c.add(Local, sample{From: at, To: at + sampleInterval, Active: 7, Calls: []*callTally{{Times: times}}})
	}
	points := c.timeline.points(length, c.all.times.count)
	if len(c.timeline.stretches) > maxPoints || len(points) > maxPoints {
		t.Errorf("%d stretches and %d points", len(c.timeline.stretches), len(points))
	}
	last := points[len(points)-1]
	equal(t, "the first point", points[0], Point{Seconds: 256, Rate: 4, Active: 7, P50: 1, P95: 1, P99: 1})
	equal(t, "the last point", last, Point{Seconds: 10752, Rate: 4, Active: 7, P50: 3, P95: 3, P99: 3})
}

// Here the starters wait for rows. The users queue in the same way when CPU is short,
// and the calls that do start may then be as quick as ever.
func TestUsersWhoWaitToStartAreWarnedOf(t *testing.T) {
	for delay, want := range map[time.Duration]bool{0: false, 50 * time.Millisecond: true} {
		with(t, func(r *rig) {
			r.rows, r.reuse = "a\n1\n", true
			r.input("${row.a}")
			r.takes(100 * time.Millisecond)
			r.prepare()
			g, err := newGenerator(r.App, r.Definitions[0], distantBench{r.App.Workbench(), delay}, Local, order{r.Script, users(100, 0, 2*time.Second), share{1, 100, 100, 0}})
			r.check(err)
			c, got := newCollector(), new(Result)
			g.runToEnd(r.ctx, func(s sample) {
				s.Queued = 0 // It is read from the real clock.
				c.add(Local, s)
			})
			c.result(got, 2*time.Second, nil, nil)
			near(r, "the longest call", got.Latency.Max, 100)
			equal(r, "bottleneck", got.Bottleneck, want)
			equal(r, "a warning", strings.Contains(fmt.Sprint(got.Warnings), "users waited"), want)
		})
	}
}

// A distantBench is always slow.
type distantBench struct {
	workbench.Service
	delay time.Duration
}

func (b distantBench) Do(ctx context.Context, r workbench.Request) (workbench.Response, error) {
	time.Sleep(b.delay)
	return b.Service.Do(ctx, r)
}

func TestAStrainedGeneratorIsNamed(t *testing.T) {
	one := func(d time.Duration) (t tally) {
		t.add(d)
		return t
	}
	for want, s := range map[string]sample{
		"":               {Queued: time.Millisecond, Calls: []*callTally{{Times: one(time.Second)}}, Lag: one(time.Millisecond)},
		"short of CPU":   {Queued: time.Millisecond, Calls: []*callTally{{Times: one(5 * time.Millisecond)}}},
		"own queueing":   {Overdue: 20 * time.Millisecond, Calls: []*callTally{{Times: one(50 * time.Millisecond)}}},
		"instances late": {Lag: one(time.Second)},
		"out of sockets": {Errors: []Problem{{"hit", "dial tcp: socket: too many open files", 1, ""}}},
	} {
		c, r := newCollector(), new(Result)
		for range 4 {
			c.add("h1", s)
		}
		c.result(r, time.Second, nil, nil)
		named := slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, want) })
		if r.Bottleneck != (want != "") || named != r.Bottleneck {
			t.Errorf("for %q: %v, %q", want, r.Bottleneck, r.Warnings)
		}
	}
}
