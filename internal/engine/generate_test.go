package engine_test

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// A generator makes random activities, and knows which calls each will make. A
// call has the text of the variable in, and a key that says where it was made.
type generator struct {
	*rand.Rand
	// local allows calls to the process Callee.
	local bool
	names int
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// activity returns one whose keys begin with the XPath expression at, and what
// follows that in each.
func (g *generator) activity(depth int, at string) (text string, keys []string) {
	if depth == 0 {
		return g.leaf(at)
	}
	kind, counter := g.IntN(7), g.name("i")
	if kind == 0 {
		body, inner := g.activity(depth-1, fmt.Sprintf("concat(%s, '/', $%s)", at, counter))
		for _, key := range inner {
			keys = append(keys, "/1"+key, "/2"+key)
		}
		return fmt.Sprintf(`<forEach parallel="%s" counterName="%s"><startCounterValue>1</startCounterValue>
			<finalCounterValue>2</finalCounterValue><scope>%s</scope></forEach>`, []string{"yes", "no"}[g.IntN(2)], counter, body), keys
	}
	a, keys := g.activity(depth-1, at)
	b, more := g.activity(g.IntN(depth), at)
	switch kind {
	case 1:
		return `<if><condition>not($more)</condition>` + b + `<else>` + a + `</else></if>`, keys
	case 2:
		text = `<scope><faultHandlers><catch faultName="t:planned">` + b + `</catch></faultHandlers>
			<sequence>` + a + `<throw faultName="t:planned"/></sequence></scope>`
	case 3:
		text = `<scope><faultHandlers><catch faultName="t:planned"><compensate/></catch></faultHandlers><sequence>
			<scope><compensationHandler>` + b + `</compensationHandler>` + a + `</scope><throw faultName="t:planned"/></sequence></scope>`
	case 4:
		text = fmt.Sprintf(`<flow><links><link name="%[1]s"/></links>
			<sequence><targets><target linkName="%[1]s"/></targets>%[2]s</sequence>
			<sequence><sources><source linkName="%[1]s"/></sources>%[3]s</sequence></flow>`, g.name("link"), b, a)
	case 5:
		text = `<flow>` + a + b + `</flow>`
	default:
		text = `<sequence>` + a + b + `</sequence>`
	}
	return text, append(keys, more...)
}

func (g *generator) leaf(at string) (text string, keys []string) {
	link := "partner"
	switch g.IntN(5) {
	case 0:
		return waits(10 * time.Millisecond), nil
	case 1, 2:
		if g.local {
			link = "local"
		}
	}
	key := g.name("/" + link)
	return fmt.Sprintf(`<scope><variables><variable name="out" messageType="t:note"/></variables><sequence>
		<assign><copy><from variable="in"/><to variable="out"/></copy>
			<copy><from>concat(%s, '%s')</from><to variable="out" part="key"/></copy></assign>
		<invoke partnerLink="%s" operation="ask" inputVariable="out" outputVariable="out"/>
	</sequence></scope>`, at, key, link), []string{key}
}
