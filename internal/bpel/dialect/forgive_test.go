package dialect_test

import (
	"testing"

	"github.com/tutti/tutti/internal/bpel/dialect"
)

// A dialect forgives a fault only if what is left can still be compiled and run.
func TestWhatIsNotForgiven(t *testing.T) {
	const (
		unknown  = `<variable name="v" element="t:unknown"/>`
		from     = `<assign><copy><from variable="v" property="t:key"/><to variable="out" part="p"/></copy></assign>`
		to       = `<assign><copy><from>1</from><to variable="v" property="t:key"/></copy></assign>`
		twoWays  = `<vprop:propertyAlias propertyName="t:key" messageType="t:out" part="p" element="t:out"/>`
		announce = `<operation name="announce"><output message="t:out"/></operation></portType>`
	)
	sendsFirst := []string{"</portType>", announce}
	for _, name := range []dialect.Name{dialect.ODE, dialect.OpenESB, dialect.Oracle} {
		try(t, name, map[string]sample{
			"from a property of an unknown element": {vars: unknown, body: from, fails: `SA00021.*"v"`},
			"to a property of an unknown element":   {vars: unknown, body: to, fails: `SA00021.*"v"`},
			"an initial value from such a property": {
				vars: unknown + `<variable name="w" type="xs:string"><from variable="v" property="t:key"/></variable>`, body: echo, fails: `SA00021.*"v"`,
			},
			"such a property in an expression": {vars: unknown, body: gives("bpel:getVariableProperty('v', 't:key')"), fails: `SA00021.*"v"`},
			"such a property in a condition": {
				vars: unknown, body: `<if><condition>1 = bpel:getVariableProperty('v', 't:key')</condition>` + echo + `</if>`, fails: `SA00021.*"v"`,
			},
			"a property of an unknown part": {
				edit: []string{`<message name="out"><part name="p" element="t:out"/>`, `<message name="out"><part name="p" element="t:unknown"/>`},
				body: `<scope><eventHandlers><onEvent partnerLink="client" operation="tell"><fromParts><fromPart part="p" toVariable="v"/></fromParts>` +
					`<scope>` + from + `</scope></onEvent></eventHandlers><empty/></scope>`,
				fails: `SA00021.*"v"`,
			},
			"an ill-formed import": {edit: []string{"</definitions>", ""}, body: echo, fails: `import-failed[^\n]*\n$`},
			"a missing alias":      {vars: `<variable name="v" element="t:out"/>`, body: from, fails: `SA00021[^\n]*\n$`},

			"an alias with a part, for an element": {wsdl: twoWays, vars: `<variable name="v" element="t:out"/>`, body: echo + assign(cp("$out.p", "$v")) + from, fails: "SA00020"},
			"the same alias, for its message":      {wsdl: twoWays, body: gives("1") + gives("bpel:getVariableProperty('out', 't:key') + 1"), want: "2", warns: "SA00020"},

			"receiving what is only sent": {
				edit: sendsFirst, vars: `<variable name="v" element="t:out"/>`, fails: "SA00001",
				body: `<receive partnerLink="client" operation="announce"><fromParts><fromPart part="p" toVariable="v"/></fromParts></receive>`,
			},
			"invoking it":   {edit: sendsFirst, body: `<invoke partnerLink="partner" operation="announce" outputVariable="out"/>`, fails: "SA00001"},
			"leaving it be": {edit: sendsFirst, body: gives("1"), want: "1", warns: "SA00001"},
		})
	}
}

func TestABadPolicyIsReportedAtItsPlace(t *testing.T) {
	try(t, dialect.ODE, map[string]sample{"retryFor": {
		body:  `<scope><failureHandling xmlns="http://ode.apache.org/activityRecovery"><retryFor>often</retryFor></failureHandling>` + echo + `</scope>`,
		fails: `bad-keyword: retryFor is a whole number`,
	}})
}

func TestTrueMakesALoopParallel(t *testing.T) {
	try(t, dialect.ODE, map[string]sample{"with weights": {
		attrs: `xmlns:tt="urn:tutti:bpel:1"`, warns: "bad-boolean", want: "1",
		body: `<forEach counterName="i" parallel="true"><tt:weights><tt:weight host="tt:host()" value="1"/></tt:weights>` +
			`<startCounterValue>1</startCounterValue><finalCounterValue>0</finalCounterValue><scope><empty/></scope></forEach>` + gives("1"),
	}})
}

func TestAJoinConditionInXPath2(t *testing.T) {
	join := func(condition string) sample {
		return sample{dialect: dialect.ODE, attrs: xpath2, body: `<flow><links><link name="l"/></links><empty><sources><source linkName="l"/></sources></empty>` +
			`<empty><targets><joinCondition>` + condition + `</joinCondition><target linkName="l"/></targets></empty></flow>` + gives("1")}
	}
	if _, findings := join("$l or not($l)").read(); len(findings) > 0 {
		t.Errorf("a condition of links and Boolean operators has findings:\n%s", lines(findings))
	}
	_, findings := join("$l + 1").read()
	matches(t, "the findings", "SA00073", lines(findings))
}
