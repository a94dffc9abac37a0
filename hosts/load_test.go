package hosts_test

import (
	"os"
	"slices"
	"testing"
)

const oneCall = `<variables><variable name="in" messageType="t:text"/></variables><sequence>
	<receive partnerLink="client" operation="tell" variable="in" createInstance="yes"/>
	<invoke name="ask" partnerLink="partner" operation="ask" inputVariable="in" outputVariable="in"/></sequence>`

const fourBranches = `<variables><variable name="in" messageType="t:text"/></variables><sequence>
	<receive partnerLink="client" operation="tell" variable="in" createInstance="yes"/>
	<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>4</finalCounterValue>
	<scope><variables><variable name="out" messageType="t:text"/></variables>
	<invoke name="ask" partnerLink="partner" operation="ask" inputVariable="in" outputVariable="out"/></scope></forEach></sequence>`

func startLoad(t *testing.T, p *partner, process string, args ...string) *program {
	input := write(t, t.TempDir(), "input.xml", `<t:tell xmlns:t="urn:test"><key>1</key><text>user ${user}</text></t:tell>`)
	own := flags("load", "--input", input, "--json", "-", "--hosts-listen", loopback, "--hosts-wait", "2m")
	return launch(t, command(slices.Concat(own, p.deployment(t, process, ""), args)...))
}

func TestALoadRunIsSharedAmongDaemons(t *testing.T) {
	t.Parallel()
	p := newPartner(t, loopback, nil)
	run := startLoad(t, p, oneCall, "--hosts", "h1=75,h2=25", "--users", "4", "--threshold", "calls<4")
	startDaemon(t, "h1", run.natsURL())
	startDaemon(t, "h2", run.natsURL())
	run.wantEnd(99, "\"h1\": {\n      \"calls\": 3,", "\"h2\": {\n      \"calls\": 1,", `"complete": true`)
	p.wantCalls(t, "h1:user 1", "h1:user 2", "h1:user 3", "h2:user 4")
}

func TestTheBranchesOfOneInstanceAreTimedOnTheirHosts(t *testing.T) {
	t.Parallel()
	run := startLoad(t, newPartner(t, loopback, nil), fourBranches, "--hosts", "h1=75,h2=25")
	startDaemon(t, "h1", run.natsURL())
	startDaemon(t, "h2", run.natsURL())
	run.wantEnd(0, "\"h1\": {\n      \"calls\": 3,", "\"h2\": {\n      \"calls\": 1,", `"complete": true`)
}

func TestT10ALoadRunThatLosesAHostIsIncomplete(t *testing.T) {
	t.Parallel()
	p := newPartner(t, loopback, never("h2:user 2"))
	run := startLoad(t, p, oneCall, "--hosts", "h1,h2", "--users", "2")
	startDaemon(t, "h1", run.natsURL())
	h2 := startDaemon(t, "h2", run.natsURL())
	p.awaitCall(t, "h1:user 1")
	p.awaitCall(t, "h2:user 2")
	h2.signal(os.Kill)
	run.wantEnd(1, "Incomplete (lost h2)", `"complete": false`)
	p.wantCalls(t, "h1:user 1", "h2:user 2")
}
