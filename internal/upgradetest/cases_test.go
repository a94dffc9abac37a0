package upgradetest

import (
	"fmt"
	"slices"
	"strings"
)

// A waiter is an instance of the process Waiter, whose key is its name.
type waiter struct {
	name string
	// activity is what it does. It matters only when a folder is written.
	activity string
	// before and after are the one-way operations that it is sent on each side of the upgrade.
	before, after string
	// log is what it must have logged in the end.
	log string
}

// Pieces of activities. No alarm is due within half an hour.
const (
	byKey  = `<correlations><correlation set="key"/></correlations>`
	goes   = `<receive partnerLink="client" operation="go" variable="in">` + byKey + `</receive>`
	sleeps = `<wait><for>'PT1H'</for></wait>`
	throws = `<throw faultName="t:planned" faultVariable="in"/>`
)

func seq(activities ...string) string {
	return `<sequence>` + strings.Join(activities, "") + `</sequence>`
}

func set(variable, expression string) string {
	return `<assign><copy><from>` + expression + `</from><to variable="` + variable + `"/></copy></assign>`
}

func logs(expression string) string { return set("log", `concat($log, ' ', `+expression+`)`) }

func calls(link string) string {
	return seq(`<invoke partnerLink="`+link+`" operation="ask" inputVariable="in" outputVariable="in"/>`, logs(`$in.text`))
}

func each(parallel string, last int, completion, scope string) string {
	return fmt.Sprintf(`<forEach parallel="%s" counterName="i"><startCounterValue>1</startCounterValue>
		<finalCounterValue>%d</finalCounterValue>%s<scope>%s</scope></forEach>`, parallel, last, completion, scope)
}

func catching(handler, activity string) string {
	return `<scope><faultHandlers><catch faultName="t:planned" faultVariable="f" faultMessageType="t:note">` + handler +
		`</catch></faultHandlers>` + activity + `</scope>`
}

func compensable(handler string) string {
	return each("no", 3, "", `<compensationHandler>`+seq(handler, logs(`$i`))+`</compensationHandler><empty/>`)
}

func picks(alarm string) string {
	return `<pick><onMessage partnerLink="client" operation="go" variable="in">` + byKey + logs(`'message'`) + `</onMessage>
		<onAlarm><for>'` + alarm + `'</for>` + logs(`'alarm'`) + `</onAlarm></pick>`
}

// joins runs an activity after two links: one set at once to a status, and one set
// after another activity. It logs each outcome of the join but completion.
func joins(join, status, later, activity string, outcomes ...string) string {
	var links, sources, logging string
	for _, on := range outcomes {
		links += `<link name="` + on + `"/>`
		sources += `<source linkName="` + on + `" tt:on="` + on + `"/>`
		logging += `<sequence><targets><target linkName="` + on + `"/></targets>` + logs(`'`+on+`'`) + `</sequence>`
	}
	if sources != "" {
		sources = `<sources>` + sources + `</sources>`
	}
	return `<flow suppressJoinFailure="yes"><links><link name="early"/><link name="late"/>` + links + `</links>
		<empty><sources><source linkName="early"><transitionCondition>` + status + `()</transitionCondition></source></sources></empty>
		<sequence><sources><source linkName="late"/></sources>` + later + `</sequence>
		<sequence><targets ` + join + `><target linkName="early"/><target linkName="late"/></targets>` + sources + activity + `</sequence>` +
		logging + `</flow>`
}

// enders have ended before the upgrade, so they have no log.
func enders() []waiter {
	return []waiter{
		{name: "finished", activity: `<empty/>`},
		{name: "faulted", activity: throws},
		{name: "exited", activity: `<exit/>`},
		{name: "terminated", activity: sleeps},
	}
}

// shipped has a branch on a host, if there is one when it starts.
func shipped() waiter {
	branch := `<scope tt:host="'far'">` + seq(logs(`tt:host()`), calls("silent")) + `</scope>`
	return waiter{"shipped", `<flow>` + branch + `<empty/></flow>`, "", "", "far answered"}
}

// waiters are in every folder, so their names, messages and logs must not change.
func waiters() []waiter {
	count, ran := set("n", `$n + 1`), logs(`'ran'`)
	return []waiter{
		{"receive", seq(goes, logs(`$in.text`)), "", "go", "go"},
		{"pick-message", picks("P1D"), "", "go", "message"},
		{"pick-alarm", picks("PT1H"), "", "", "alarm"},
		{"wait-for", seq(sleeps, logs(`'woke'`)), "", "", "woke"},
		{"wait-until", seq(`<wait><until>'2000-01-01T02:00:00Z'</until></wait>`, logs(`'woke'`)), "", "", "woke"},
		{"invoke", calls("silent"), "", "", "answered"},
		{"invoke-one-way", seq(`<invoke partnerLink="silent" operation="tell" inputVariable="in"/>`, logs(`'told'`)), "", "", "told"},
		{"invoke-retried", calls("retried"), "", "", "answered"},
		{"invoke-parked", calls("parked"), "", "", "answered"},
		{"invoke-local", calls("sleeper"), "", "", "slept"},
		{"while", seq(`<while><condition>$n &lt; 3</condition>`+seq(goes, count)+`</while>`, logs(`$n`)), "go", "go go", "3"},
		{"repeat-until", seq(`<repeatUntil>`+seq(goes, count)+`<condition>$n = 2</condition></repeatUntil>`, logs(`$n`)), "go", "go", "2"},
		{"for-each", each("no", 3, "", seq(goes, logs(`$i`))), "go", "go go", "1 2 3"},
		{"for-each-wide", seq(each("yes", 300, "", seq(sleeps, set("n", `$n + $i`))), logs(`$n`)), "", "", "45150"},
		{"for-each-completion", each("yes", 3, `<completionCondition><branches>2</branches></completionCondition>`,
			seq(`<wait><for>concat('PT', $i - 1, 'H')</for></wait>`, logs(`$i`))), "", "", "1 2"},
		{"links", `<flow suppressJoinFailure="yes"><links><link name="yes"/><link name="no"/><link name="open"/><link name="dead"/></links>
			<empty><sources><source linkName="yes"/></sources></empty>
			<empty><sources><source linkName="no"><transitionCondition>false()</transitionCondition></source></sources></empty>
			<sequence><sources><source linkName="open"/><source linkName="dead"><transitionCondition>false()</transitionCondition></source></sources>` + goes + `</sequence>
			<sequence><targets><joinCondition>$yes and not($no) and $open</joinCondition>
				<target linkName="yes"/><target linkName="no"/><target linkName="open"/></targets>` + logs(`'joined'`) + `</sequence>
			<sequence><targets><target linkName="dead"/></targets>` + logs(`'dead'`) + `</sequence></flow>`, "", "go", "joined"},
		{"on-event", `<scope><eventHandlers><onEvent partnerLink="client" operation="poke" variable="e" messageType="t:note">` + byKey +
			`<scope>` + seq(sleeps, logs(`$e.text`)) + `</scope></onEvent></eventHandlers>` + goes + `</scope>`, "poke", "poke go", "poke poke"},
		{"on-alarm", `<scope><eventHandlers><onAlarm><repeatEvery>'PT1H'</repeatEvery><scope>` + logs(`'ring'`) + `</scope></onAlarm></eventHandlers>
			<wait><for>'PT2H30M'</for></wait></scope>`, "", "", "ring ring"},
		{"fault-handler", catching(logs(`$f.text`), catching(seq(goes, logs(`$f.key`), `<rethrow/>`), throws)), "", "go", "fault-handler open"},
		{"compensation-installed", catching(`<compensate/>`, seq(compensable(""), goes, throws)), "", "go", "3 2 1"},
		{"compensation-under-way", catching(`<compensate/>`, seq(compensable(goes), throws)), "go", "go go", "3 2 1"},
		{"termination-handler", catching(logs(`'caught'`), `<flow><scope><terminationHandler>`+seq(sleeps, logs(`'ended'`))+`</terminationHandler>
			<wait><for>'P1D'</for></wait></scope>`+seq(goes, throws)+`</flow>`), "go", "", "ended caught"},
		{"isolated", `<flow>` + strings.Repeat(`<scope isolated="yes">`+seq(logs(`'in'`), sleeps, logs(`'out'`))+`</scope>`, 2) + `</flow>`,
			"", "", "in out in out"},
		{"large-value", seq(set("list", `<literal><t:list>`+strings.Repeat(`<item n="2">some text</item>`, 3000)+`</t:list></literal>`),
			goes, logs(`sum($list/*/@n)`)), "", "go", "6000"},
		{"early-message", seq(sleeps, goes, logs(`$in.text`)), "go", "", "go"},
		{"undelivered", seq(goes, logs(`$in.text`)), "", "", "go"},
		{"join-first", joins(`tt:join="first"`, "true", sleeps, seq(goes, ran)), "", "go", "ran"},
		{"join-each", joins(`tt:join="unsynchronized-or"`, "true", `<empty/>`, seq(goes, ran)), "", "go go", "ran ran"},
		{"join-unsatisfied", joins(`tt:join="and"`, "false", goes, ran, "unsatisfied"), "", "go", "unsatisfied"},
		{"join-fault", joins(`tt:join="and"`, "true", `<empty/>`, seq(goes, throws), "fault"), "", "go", "fault"},
		{"join-in-time", joins(`tt:join="and" tt:timeout="'PT1H'"`, "true", goes, ran, "timeout"), "", "go", "ran"},
		{"join-timeout", joins(`tt:join="and" tt:timeout="'PT30M'"`, "true", sleeps, ran, "timeout"), "", "", "timeout"},
		{"join-timed-out", joins(`tt:join="and" tt:timeout="1000"`, "true", goes, ran, "timeout"), "", "go", "timeout"},
		{"join-deadline", joins(`tt:join="and" tt:deadline="'2000-01-01T02:00:00Z'" tt:ignoreDeadPaths="yes"`, "false", goes, ran, "timeout"),
			"", "go", "timeout"},
		{"suspended", seq(goes, logs(`$in.text`)), "", "go", "go"},
		{"open-request", seq(`<receive partnerLink="client" operation="ask" variable="in">`+byKey+`</receive>`, count, sleeps,
			`<reply partnerLink="client" operation="ask" variable="in"/>`, logs(`$n`)), "", "", "1"},
	}
}

// process does what its key says, and then gives its log to a get.
func process() []byte {
	var branches strings.Builder
	for _, w := range slices.Concat(waiters(), enders(), []waiter{shipped()}) {
		fmt.Fprintf(&branches, "<elseif><condition>$in.key = '%s'</condition>%s</elseif>\n", w.name, w.activity)
	}
	return []byte(`<process name="Waiter" targetNamespace="urn:test" xmlns:t="urn:test" xmlns:tt="urn:tutti:bpel:1"
    xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <extensions><extension namespace="urn:tutti:bpel:1" mustUnderstand="yes"/></extensions>
  <import namespace="urn:test" location="notes.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="client" partnerLinkType="t:Waiter" myRole="server"/>
    <partnerLink name="silent" partnerLinkType="t:Partner" partnerRole="server"/>
    <partnerLink name="retried" partnerLinkType="t:Partner" partnerRole="server"/>
    <partnerLink name="parked" partnerLinkType="t:Partner" partnerRole="server"/>
    <partnerLink name="sleeper" partnerLinkType="t:Sleeper" partnerRole="server"/>
  </partnerLinks>
  <variables>
    <variable name="in" messageType="t:note"/>
    <variable name="list" element="t:list"/>
    <variable name="log" type="xs:string"><from>''</from></variable>
    <variable name="n" type="xs:int"><from>0</from></variable>
  </variables>
  <correlationSets><correlationSet name="key" properties="t:key"/></correlationSets>
  <sequence>
    <receive partnerLink="client" operation="open" variable="in" createInstance="yes">
      <correlations><correlation set="key" initiate="yes"/></correlations>
    </receive>
    <if><condition>false()</condition><empty/>` + branches.String() + `</if>
    <receive partnerLink="client" operation="get" variable="in">` + byKey + `</receive>
    <assign><copy><from>normalize-space($log)</from><to variable="in" part="text"/></copy></assign>
    <reply partnerLink="client" operation="get" variable="in"/>
  </sequence>
</process>`)
}
