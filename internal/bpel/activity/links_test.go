package activity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/fault"
)

func TestL1LinksOrderBranches(t *testing.T) {
	expectStarts(t, complete(t, flow("four_to_one one_to_two",
		sequence(targets("four_to_one"), sources("one_to_two"), empty("one")),
		sequence(targets("one_to_two"), empty("two")),
		sequence(sources("four_to_one"), empty("four")),
	)), "four@0s one@0s two@0s")
}

func TestL2BranchesWaitSideBySide(t *testing.T) {
	in := complete(t, sequence(flow("", sequence(wait("", 10)), sequence(wait("", 10)), sequence(wait("", 10))), empty("after")))
	expectStarts(t, in, "after@10s")
}

func TestL3ControlDoesNotLeaveThroughALink(t *testing.T) {
	in := complete(t, flow("ac", sequence(empty("A", sources("ac")), empty("B")), wait("C", 5, targets("ac"))))
	expect(t, in, event.ActivityEnded, "A@0s B@0s C@5s")
}

func TestL4DefaultJoinWaitsForAllLinks(t *testing.T) {
	expectStarts(t, complete(t, flow("ac bc", wait("", 1, sources("ac")), wait("", 5, sources("bc")), empty("C", targets("ac bc")))), "C@5s")
}

func deadChain() string {
	return flow("ab bc cd",
		empty("A", sources("ab?false()")),
		empty("B", targets("ab"), sources("bc")),
		empty("C", targets("bc"), sources("cd")),
		empty("D", join("", "not($cd)", "cd")))
}

func TestL5DeadPathReachesTheJoin(t *testing.T) {
	in := complete(t, deadChain())
	expectStarts(t, in, "A@0s D@0s")
	expect(t, in, event.ActivitySkipped, "B@0s C@0s")
}

func TestL6JoinFailure(t *testing.T) {
	in := start(t, strings.Replace(deadChain(), `suppressJoinFailure="yes"`, "", 1))
	expectStarts(t, in, "A@0s")
	expect(t, in, event.JoinUnsatisfied, "B@0s")
	if f := in.State().Fault(); f == nil || f.Name != fault.JoinFailure.Name() {
		t.Errorf("the fault is %v", f)
	}
}

func TestL7SourceThatNeverRuns(t *testing.T) {
	source := empty("source", sources("l"))
	for name, around := range map[string]string{
		"if": element("if", "", "<condition>false()</condition>", source),
		"pick": element("pick", "", element("onMessage", `partnerLink="client" operation="tell"`, source),
			element("onAlarm", "", "<for>'PT0S'</for>", empty(""))),
		"scope": element("scope", "", "<faultHandlers><catchAll><empty/></catchAll></faultHandlers>", sequence(throw(""), source)),
	} {
		t.Run(name, func(t *testing.T) {
			in := complete(t, flow("l", around, empty("target", targets("l"))))
			expectStarts(t, in, "")
			expect(t, in, event.LinkResolved, "!l@0s")
		})
	}
}

func threePasses(body string) string {
	return integer("pass", "0") + element("while", "", "<condition>3 > $pass</condition>", sequence(set("pass", "$pass + 1"), body))
}

func TestL8LinksAreFreshInEachPass(t *testing.T) {
	in := complete(t, threePasses(flow("ab", empty("A", sources("ab?$pass=2")), empty("B", targets("ab")))))
	expectStarts(t, in, "A@0s A@0s B@0s A@0s")
}

func TestL9LongDeadChain(t *testing.T) {
	const n = 10_000
	names, chain := []string{"x"}, []string{empty("", sources("x?false()"))}
	for i := 1; i < n; i++ {
		names = append(names, fmt.Sprint("l", i))
		chain = append(chain, empty("", targets(names[i-1]), sources(names[i])))
	}
	chain = append(chain, empty("last", targets(names[n-1])))
	in := complete(t, integer("x", "7"), sequence(flow(strings.Join(names, " "), chain...),
		element("if", "", "<condition>$x = 7</condition>", empty("untouched"))))
	expectStarts(t, in, "untouched@0s")
	expect(t, in, event.ActivitySkipped, "last@0s")
}
