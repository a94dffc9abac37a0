package bpeltest

import (
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"
)

// FS returns a folder in which test.bpel is the process with that content.
func FS(content string) fs.FS {
	return fstest.MapFS{"test.bpel": {Data: []byte(header + content + "</process>")}, "test.wsdl": {Data: definitions}}
}

// Script returns the content of a process that takes "ask" into $k and $s, runs the
// body, and replies with both. It declares an empty string for each of the variables.
func Script(variables []string, body ...string) string {
	var declared strings.Builder
	for _, v := range variables {
		fmt.Fprintf(&declared, `<variable name="%s" type="xs:string"><from>''</from></variable>`, v)
	}
	return `<variables><variable name="k" type="xs:int"/><variable name="s" type="xs:string"/>` + declared.String() + `</variables>
<sequence><receive partnerLink="client" operation="ask" createInstance="yes">
<fromParts><fromPart part="key" toVariable="k"/><fromPart part="text" toVariable="s"/></fromParts></receive>
` + strings.Join(body, "\n") + `
<reply partnerLink="client" operation="ask"><toParts><toPart part="key" fromVariable="k"/><toPart part="text" fromVariable="s"/></toParts></reply>
</sequence>`
}

// Request returns the body of the message that starts a [Script].
func Request(key int, text string) string {
	return fmt.Sprintf(`<t:ask xmlns:t="urn:test"><key>%d</key><text>%s</text></t:ask>`, key, text)
}

// Set returns an activity that gives a variable the value of an expression.
func Set(variable, expression string) string {
	return fmt.Sprintf(`<assign><copy><from>%s</from><to variable="%s"/></copy></assign>`, expression, variable)
}

// Ask returns an activity that sends the partner the value of an expression. The
// text of the answer goes to a variable, unless that is "".
func Ask(expression, variable string) string {
	keep := ""
	if variable != "" {
		keep = Set(variable, "$call.text")
	}
	return `<scope><variables><variable name="call" messageType="t:text"/></variables><sequence><assign>` +
		`<copy><from>7</from><to variable="call" part="key"/></copy>` +
		`<copy><from>` + expression + `</from><to variable="call" part="text"/></copy></assign>` +
		`<invoke partnerLink="partner" operation="ask" inputVariable="call" outputVariable="call"/>` + keep + `</sequence></scope>`
}

// In returns an element, whose start tag may have attributes, around its content.
func In(tag string, content ...string) string {
	name, _, _ := strings.Cut(tag, " ")
	return "<" + tag + ">" + strings.Join(content, "\n") + "</" + name + ">"
}

// Each returns a parallel forEach whose counter goes from 1 to the value of an expression.
func Each(counter, final, scope string, extensions ...string) string {
	return In(`forEach parallel="yes" counterName="`+counter+`"`, strings.Join(extensions, ""),
		In("startCounterValue", "1"), In("finalCounterValue", final), scope)
}
