package gen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// names are the identifiers that are taken in one scope.
type names map[string]bool

// claim takes the first of some names that is free, or else numbers the first.
func (n names) claim(choices ...string) string {
	name := choices[0]
	if i := slices.IndexFunc(choices, func(c string) bool { return !n[c] }); i >= 0 {
		name = choices[i]
	}
	for i := 2; n[name]; i++ {
		name = choices[0] + strconv.Itoa(i)
	}
	n[name] = true
	return name
}

// initialisms are written in one case, as Go's linters ask.
const initialisms = " ACL AMQP API ASCII CPU CSS DB DNS EOF GID GUID HTML HTTP HTTPS ID IDS IP JSON LHS QPS RAM RHS RPC RTP SIP SKU SLA SMTP" +
	" SOAP SQL SSH TCP TLS TS TTL UDP UI UID URI URL UTF8 UUID VM WSDL XML XMPP XSRF XSS "

// exported returns an XML name as an exported Go one: order-id is OrderID.
func exported(name string) string {
	id := camel(name)
	if first, _ := utf8.DecodeRuneInString(id); !unicode.IsUpper(first) {
		return "X" + id
	}
	return id
}

func camel(name string) string {
	var id strings.Builder
	for _, word := range words(name) {
		first, size := utf8.DecodeRuneInString(word)
		switch upper := strings.ToUpper(word); {
		case upper == "IDS":
			id.WriteString("IDs")
		case strings.Contains(initialisms, " "+upper+" "):
			id.WriteString(upper)
		case name == strings.ToUpper(name): // as in SHIP_TO
			id.WriteString(string(first) + strings.ToLower(word[size:]))
		default:
			id.WriteString(string(unicode.ToUpper(first)) + word[size:])
		}
	}
	return id.String()
}

// words splits a name at all but letters and digits, and where lower case ends.
func words(name string) []string {
	var all []string
	for _, run := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, lower := 0, false
		for i, r := range run {
			if lower && !unicode.IsLower(r) {
				all, start = append(all, run[start:i]), i
			}
			lower = unicode.IsLower(r)
		}
		all = append(all, run[start:])
	}
	return all
}

// spaceName names the function for a namespace after its last word.
func spaceName(space string) string {
	if space == "" {
		return "unqualified"
	}
	for _, word := range slices.Backward(strings.FieldsFunc(space, func(r rune) bool { return !unicode.IsLetter(r) })) {
		if !slices.Contains([]string{"wsdl", "xsd", "com", "org", "v"}, word) {
			return "ns" + exported(word)
		}
	}
	return "ns"
}

// suffixed returns name with a suffix, unless it has that already.
func suffixed(name, suffix string) string { return strings.TrimSuffix(name, suffix) + suffix }
