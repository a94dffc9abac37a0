package soap

import (
	"cmp"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The namespaces of WS-Addressing 1.0 and of the submission before it.
const (
	addressingNamespace     = "http://www.w3.org/2005/08/addressing"
	addressingNamespace2004 = "http://schemas.xmlsoap.org/ws/2004/08/addressing"
)

func isAddressing(name tree.Name) bool {
	return name.Space == addressingNamespace || name.Space == addressingNamespace2004
}

// addressing is what the WS-Addressing headers of a message say.
type addressing struct {
	namespace string
	messageID string
	relatesTo string
	action    string
	// to, unless empty, goes out with an anonymous ReplyTo.
	to string
}

func readAddressing(headers []*tree.Node) addressing {
	var a addressing
	for _, block := range headers {
		switch name := block.Name(); {
		case !isAddressing(name):
		case name.Local == "MessageID":
			// The id outlives the message, whose bytes it must not keep alive.
			a.namespace, a.messageID = name.Space, strings.Clone(tree.TrimSpace(block.Text()))
		case name.Local == "Action":
			a.action = tree.TrimSpace(block.Text())
		}
	}
	return a
}

// reply returns the headers of the answer to a message, which has none unless
// the message had an id.
func (a addressing) reply(action string) addressing {
	if a.messageID == "" {
		return addressing{}
	}
	return addressing{namespace: a.namespace, relatesTo: a.messageID, action: action}
}

func (a addressing) faultReply() addressing { return a.reply(a.namespace + "/fault") }

// appendTo writes the header blocks, but for those that a part of the message
// stands for. It gives an action beside any id, as WS-Addressing 1.0 Core §3.2
// demands and some partners enforce.
func (a addressing) appendTo(dst []byte, l *layout) []byte {
	for _, block := range [...]struct{ local, text string }{
		{"To", a.to}, {"Action", a.action}, {"MessageID", a.messageID}, {"RelatesTo", a.relatesTo},
	} {
		if block.text == "" || l.headerSlot(tree.Name{Space: a.namespace, Local: block.local}) != nil {
			continue
		}
		dst = appendAll(dst, "<wsa:", block.local, ` xmlns:wsa="`, a.namespace, `">`)
		dst = appendText(dst, block.text)
		dst = appendAll(dst, "</wsa:", block.local, ">")
	}
	if a.to != "" && l.headerSlot(tree.Name{Space: a.namespace, Local: "ReplyTo"}) == nil {
		dst = appendAll(dst, `<wsa:ReplyTo xmlns:wsa="`, a.namespace, `"><wsa:Address>`, a.namespace, "/anonymous</wsa:Address></wsa:ReplyTo>")
	}
	return dst
}

// defaultActions returns the actions of an operation that states none
// (WS-Addressing 1.0 Metadata §4.4.4).
func defaultActions(t *wsdl.PortType, o *wsdl.Operation) (input, output string) {
	delimiter := "/"
	if strings.HasPrefix(strings.ToLower(t.Name.Space), "urn:") {
		delimiter = ":"
	}
	base := strings.TrimSuffix(t.Name.Space, "/") + delimiter + t.Name.Local + delimiter
	if o.Output == nil {
		return base + cmp.Or(o.InputName, o.Name), ""
	}
	return base + cmp.Or(o.InputName, o.Name+"Request"), base + cmp.Or(o.OutputName, o.Name+"Response")
}
