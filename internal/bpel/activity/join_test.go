package activity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/vm"
)

// input is the source of a link that is set after some seconds.
func input(link string, seconds int, live bool) string {
	return wait("", seconds, sources(fmt.Sprintf("%s?%t()", link, live)))
}

func TestJ1TruthTables(t *testing.T) {
	for kind, want := range map[string][4]int{
		"and": {0, 0, 0, 1}, "or": {0, 1, 1, 1}, "first": {0, 1, 1, 1}, "unsynchronized-or": {0, 1, 1, 2},
	} {
		for i, live := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
			in := complete(t, flow("a b", input("a", 0, live[0]), input("b", 0, live[1]), empty("J", join(`tt:join="`+kind+`"`, "", "a b"))))
			if got := strings.Count(in.Timeline(event.ActivityStarted), "J"); got != want[i] {
				t.Errorf("%s of %v ran %d times, want %d", kind, live, got, want[i])
			}
		}
	}
}

func TestJ2WhenEachKindRuns(t *testing.T) {
	for kind, want := range map[string]string{
		"or": "J@5s after@5s", "unsynchronized-or": "J@1s J@5s after@5s", "first": "J@1s after@1s",
	} {
		t.Run(kind, func(t *testing.T) {
			expectStarts(t, complete(t, flow("a b out", input("a", 1, true), input("b", 5, true),
				empty("J", join(`tt:join="`+kind+`"`, "", "a b"), sources("out")), empty("after", targets("out")))), want)
		})
	}
}

func TestJ3DeadPathFromAFailedStep(t *testing.T) {
	in := complete(t, flow("a failed s1 s2 s3 b", input("a", 0, true),
		throw("step", sources("s1 failed:fault")), empty("repair", targets("failed")),
		empty("one", targets("s1"), sources("s2")), empty("two", targets("s2"), sources("s3")), empty("three", targets("s3"), sources("b")),
		empty("J", join(`tt:join="or"`, "", "a b"))))
	expectStarts(t, in, "step@0s repair@0s J@0s")
	expect(t, in, event.ActivitySkipped, "one@0s two@0s three@0s")
}

func TestJ4UnsatisfiedLink(t *testing.T) {
	in := complete(t, flow("a b stuck done", input("a", 0, true), input("b", 0, false),
		element("empty", `name="J" suppressJoinFailure="no"`, join(`tt:join="and"`, "", "a b"), sources("done stuck:unsatisfied")),
		empty("U", targets("stuck")), empty("below", join("", "not($done)", "done"))))
	expectStarts(t, in, "below@0s U@0s")
	expect(t, in, event.JoinUnsatisfied, "J@0s")
}

func threeInputsInTenSeconds() string {
	return flow("a b c done late", input("a", 100, true), input("b", 108, true), input("c", 500, true),
		empty("J", join(`tt:join="and" tt:timeout="'PT10S'"`, "", "a b c"), sources("done late:timeout")),
		empty("chase", targets("late")), empty("next", targets("done")))
}

func TestJ5TimeoutRunsFromTheFirstLink(t *testing.T) {
	in := complete(t, threeInputsInTenSeconds())
	expect(t, in, event.LinkResolved, "a@100s b@108s !done@110s late@110s c@500s")
	expect(t, in, event.JoinTimedOut, "J@110s")
	expectStarts(t, in, "chase@110s")
}

func TestJ6TimeoutIsEvaluatedOnce(t *testing.T) {
	in := complete(t, integer("t", "60000"), flow("a b c late",
		input("a", 1, true), sequence(sources("b"), wait("", 2), set("t", "1000")), input("c", 500, true),
		empty("J", join(`tt:join="and" tt:timeout="$t"`, "", "a b c"), sources("late:timeout")), empty("chase", targets("late"))))
	expectStarts(t, in, "chase@61s")
}

func TestJ7DowntimeCounts(t *testing.T) {
	in := start(t, threeInputsInTenSeconds())
	in.Advance(105 * time.Second)
	in.Restart(95 * time.Second)
	in.Advance(time.Hour)
	expect(t, in, event.JoinTimedOut, "J@200s")
	expectStarts(t, in, "chase@200s")
	if status := in.State().Status(); status != vm.Completed {
		t.Errorf("the instance is %s", status)
	}
}

func TestJ8IgnoreDeadPaths(t *testing.T) {
	in := complete(t, flow("a b late", input("a", 0, true), input("b", 1, false),
		empty("J", join(`tt:ignoreDeadPaths="yes" tt:timeout="'PT30S'"`, "", "a b"), sources("late:timeout")), empty("chase", targets("late"))))
	expectStarts(t, in, "chase@30s")
}

func TestJ9TwoOfThree(t *testing.T) {
	for second, want := range map[bool]string{true: "J@0s", false: "U@0s"} {
		expectStarts(t, complete(t, flow("a b c stuck", input("a", 0, true), input("b", 0, second), input("c", 0, false),
			empty("J", join("", "$a + $b + $c >= 2", "a b c"), sources("stuck:unsatisfied")), empty("U", targets("stuck")))), want)
	}
}

func TestJ10JoinInALoop(t *testing.T) {
	in := complete(t, threePasses(flow("toA toB a b", empty("", sources("toA?$pass!=2 toB?$pass!=1")),
		wait("A", 1, targets("toA"), sources("a")), wait("B", 1, targets("toB"), sources("b")),
		empty("J", join(`tt:join="or"`, "", "a b")))))
	expectStarts(t, in, "A@0s J@1s B@1s J@2s A@2s B@2s J@3s")
}

func TestTimeoutWaitsForControl(t *testing.T) {
	in := complete(t, flow("a b late", input("a", 1, true), input("b", 500, true),
		sequence(wait("", 20), empty("J", join(`tt:timeout="5000"`, "", "a b"), sources("late:timeout"))), empty("chase", targets("late"))))
	expectStarts(t, in, "chase@25s")
}

func TestTimeoutsOutOfRange(t *testing.T) {
	for timeout, want := range map[string]string{"-1": "J@0s", "0.5": "J@0.0005s", "' 250 '": "J@0.25s", "1000000000 * 1000000000": ""} {
		in := complete(t, flow("a b late", input("a", 0, true), input("b", 500, true),
			empty("J", join(`tt:timeout="`+timeout+`"`, "", "a b"), sources("late:timeout")), empty("", targets("late"))))
		expect(t, in, event.JoinTimedOut, want)
	}
}
