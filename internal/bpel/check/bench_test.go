package check_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
)

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "@", strconv.Itoa(i+1)).Replace(format))
	}
	return b.String()
}

const increment = `<assign><copy><from>$n + count($order.body/s:line)</from><to variable="n"/></copy></assign>`

// large holds correct activities with about n others in them. In a format,
// # is the index and @ the one after it.
var large = map[string]func(n int) string{
	"sequence": func(n int) string { return repeat(n, increment) },
	"chain": func(n int) string {
		return `<flow><links>` + repeat(n+1, `<link name="l#"/>`) + `</links>` +
			`<empty><sources><source linkName="l0"/></sources></empty>` +
			repeat(n, `<empty><targets><target linkName="l#"/></targets><sources><source linkName="l@"/></sources></empty>`) +
			fmt.Sprintf(`<empty><targets><target linkName="l%d"/></targets></empty></flow>`, n)
	},
	"scopes": func(n int) string {
		return repeat(n/6, `<scope name="s#"><faultHandlers><catchAll><compensate/></catchAll></faultHandlers>
			<flow><links><link name="l"/></links>
			<scope><empty><sources><source linkName="l"/></sources></empty></scope>
			<empty><targets><target linkName="l"/></targets></empty></flow></scope>`)
	},
	"variables": func(n int) string {
		return `<scope><variables><variable name="v0" type="xs:int"><from>0</from></variable>` +
			repeat(n, `<variable name="v@" type="xs:int"/>`) + `</variables><sequence>` +
			repeat(n, `<assign><copy><from>$v#</from><to variable="v@"/></copy></assign>`) + `</sequence></scope>`
	},
	"requests": func(n int) string {
		return repeat(n/2, `<receive partnerLink="me" operation="ask"/><reply partnerLink="me" operation="ask"/>`)
	},
}

func checkBody(tb testing.TB, source []byte) diag.List {
	tb.Helper()
	_, found := checkFile(tb, "large.bpel", func(name string) ([]byte, error) {
		if name == "large.bpel" {
			return source, nil
		}
		return readTestdata(name)
	})
	return found
}

func wrap(body string) []byte {
	return []byte(`<process name="large" targetNamespace="urn:test" xmlns="` + syntax.Namespace + `"
		xmlns:s="urn:shop" xmlns:xs="http://www.w3.org/2001/XMLSchema">
		<import namespace="urn:shop" location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
		<partnerLinks><partnerLink name="me" partnerLinkType="s:Link" myRole="shop"/></partnerLinks>
		<variables><variable name="order" messageType="s:Order"/><variable name="n" type="xs:int"><from>0</from></variable></variables>
		<sequence><receive partnerLink="me" operation="place" variable="order" createInstance="yes"/>` +
		body + `</sequence></process>`)
}

// misspelt has an error, with many names to suggest, in each of n activities.
func misspelt(n int) string {
	return `<scope><variables>` + repeat(n, `<variable name="value#" type="xs:int"/>`) + `</variables><sequence>` +
		repeat(n, `<wait><for>$valeu#</for></wait>`) + `</sequence></scope>`
}

func TestLarge(t *testing.T) {
	for name, body := range large {
		if found := checkBody(t, wrap(body(3000))); len(found) > 0 {
			t.Errorf("%s: %v", name, found[0])
		}
	}
}

func BenchmarkProcess(b *testing.B) {
	bodies := maps.Clone(large)
	bodies["misspelt"] = misspelt
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				source := wrap(bodies[name](n))
				b.ReportAllocs()
				for b.Loop() {
					checkBody(b, source)
				}
			})
		}
	}
}
