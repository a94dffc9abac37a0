package dialect

import (
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/xpath"
)

func oracleLibrary(add func(space, names string, f syntax.Function)) {
	add(oracleFunctions, "countNodes", defined(1, "count($a)"))
	add(oracleFunctions, "getInstanceId getCompositeInstanceId getComponentInstanceId getConversationId getECID getFlowId", instanceID())
	add(oracleFunctions, "getProcessId getComponentName", syntax.Function{Compile: func(call syntax.Call) (xpath.Code, error) {
		return xpath.Compile(&xpath.Literal{Value: call.In.Process.Name}, xpath.Static{})
	}})
	// A title is only for Oracle's console.
	add(oracleFunctions, "getNodeValue setCompositeInstanceTitle setFlowInstanceTitle", defined(1, "string($a)"))
	add(oracleFunctions, "addQuotes", defined(1, `concat("'", $a, "'")`))
	add(oracleFunctions, "getContentAsString", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: marshal})
	add(oracleFunctions, "parseEscapedXML parseXML", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: unmarshal})
	add(oracleFunctions, "generateGUID", guid("%x%x%x%x%x"))

	add(oracleExtra, "generate-guid", guid("%x%x%x%x%x"))
	add(oracleExtra, "get-content-as-string", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: marshal})
	add(oracleExtra, "parseXML parseEscapedXML", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: unmarshal})
	add(oracleExtra, "left-trim", defined(1, `replace(string($a), '^\s+', '')`))
	add(oracleExtra, "right-trim", defined(1, `replace(string($a), '\s+$', '')`))
	add(oracleExtra, "compare-ignore-case", defined(2, "compare(lower-case(string($a)), lower-case(string($b)))"))
	add(oracleExtra, "create-delimited-string", defined(2, "string-join(for $n in $a return string($n), string($b))"))
	add(oracleExtra, "index-within-string", index(strings.Index))
	add(oracleExtra, "last-index-within-string", index(strings.LastIndex))

	for _, name := range [...]string{"upper-case", "lower-case", "abs"} {
		add(oracleXPath2, name, defined(1, name+"($a)"))
	}
	for _, name := range [...]string{"ends-with", "matches", "compare"} {
		add(oracleXPath2, name, defined(2, name+"(string($a), string($b))"))
	}
	const moment = "(if (string($a) castable as xs:date) then xs:dateTime(xs:date(string($a))) else xs:dateTime(string($a)))"
	for _, part := range [...]string{"year", "month", "day", "hours", "minutes", "seconds", "timezone"} {
		add(oracleXPath2, part+"-from-dateTime", defined(1, part+"-from-dateTime("+moment+")"))
	}
	add(oracleXPath2, "format-dateTime", defined(2, "format-dateTime("+moment+", string($b))"))
	add(oracleXPath2, "add-dayTimeDuration-to-dateTime", defined(2, "string("+moment+" + xs:duration(string($b)))"))
	add(oracleXPath2, "subtract-dayTimeDuration-from-dateTime", defined(2, "string("+moment+" - xs:duration(string($b)))"))
}

// index returns a function that counts characters from 0, and gives -1 for none.
func index(find func(text, part string) int) syntax.Function {
	return syntax.Function{MinArgs: 2, MaxArgs: 2, Compile: func(call syntax.Call) (xpath.Code, error) {
		return xpath.Code{Type: xpath.NumberType, Number: func(c *xpath.Context) (float64, error) {
			args, err := strs(call.Args, c)
			if err != nil {
				return 0, err
			}
			if i := find(args[0], args[1]); i >= 0 {
				return float64(len([]rune(args[0][:i]))), nil
			}
			return -1, nil
		}}, nil
	}}
}
