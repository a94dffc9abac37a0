package soap

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// code is a standard fault code, by its name in SOAP 1.2.
type code string

const (
	sender          code = "Sender"
	receiver        code = "Receiver"
	versionMismatch code = "VersionMismatch"
	mustUnderstand  code = "MustUnderstand"
)

func (c code) local(v version) string {
	switch {
	case v == soap11 && c == sender:
		return "Client"
	case v == soap11 && c == receiver:
		return "Server"
	default:
		return string(c)
	}
}

// status follows SOAP 1.1 §6.2 and SOAP 1.2 Part 2 §7.5.2.2.
func (c code) status(v version) int {
	if v == soap12 && c == sender {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// maxReason bounds a fault's text, which may quote the request.
const maxReason = 8 << 10

// fault is a SOAP fault on its way out.
type fault struct {
	code    code
	subcode tree.Name
	reason  string
	// header and detail are XML text, which may rely on the soapenv prefix.
	header string
	detail []byte
	// named gives the subcode in place of the reason, and never leaves out the detail.
	named bool
	// ownCode, unless zero, replaces the code in SOAP 1.1.
	ownCode tree.Name
}

// newFault puts a fault that a process raised into SOAP's terms.
func (op *operation) newFault(v version, f *value.Fault) fault {
	out := fault{code: receiver, subcode: f.Name, reason: f.Error(), named: op.port.manners.NamedFaults}
	values := []value.Value{f.Data}
	var message *wsdl.Message
	if declared := op.Fault(f.Name); declared != nil {
		message = declared.Message
	}
	if m := f.Data.Message(); m != nil {
		values, message = m.Parts, cmp.Or(op.port.defs.Message(f.Type), message)
	}
	for i, data := range values {
		s := slot{Part: &wsdl.Part{}, name: tree.Name{Space: value.Namespace, Local: "value"}}
		if n := data.Element(); n != nil {
			s.name = n.Name()
		}
		if message != nil && len(message.Parts) == len(values) {
			s = newSlot(message.Parts[i], "")
		}
		if data.IsSet() {
			out.detail = s.appendTo(out.detail, data, op.port.scope[v])
		}
	}
	return out
}

func (f *fault) appendEnvelope(dst []byte, v version, a addressing) []byte {
	dst = append(dst, v.envelopeStart()...)
	if a.namespace != "" || f.header != "" {
		dst = appendAll(a.appendTo(append(dst, headerStart...), nil), f.header, headerEnd)
	}
	return append(f.appendContent(appendAll(dst, bodyStart, "<soapenv:Fault>"), v), "</soapenv:Fault>"+envelopeEnd...)
}

// appendContent writes what goes inside the Fault element.
func (f *fault) appendContent(dst []byte, v version) []byte {
	reason, declaration := shorten(f.reason, maxReason), ""
	if f.named {
		declaration, reason = qualify(f.subcode)
	}
	if v == soap11 {
		ownDeclaration, code := "", "soapenv:"+f.code.local(v)
		if f.ownCode.Local != "" {
			ownDeclaration, code = qualify(f.ownCode)
		}
		dst = appendAll(dst, "<faultcode", ownDeclaration, ">", code, "</faultcode><faultstring", declaration, ">")
		dst = append(appendText(dst, reason), "</faultstring>"...)
	} else {
		dst = appendAll(dst, "<soapenv:Code><soapenv:Value>soapenv:", f.code.local(v), "</soapenv:Value>")
		if f.subcode.Local != "" {
			declaration, qname := qualify(f.subcode)
			dst = appendAll(dst, "<soapenv:Subcode><soapenv:Value", declaration, ">", qname, "</soapenv:Value></soapenv:Subcode>")
		}
		dst = appendAll(dst, `</soapenv:Code><soapenv:Reason><soapenv:Text xml:lang="en"`, declaration, ">")
		dst = append(appendText(dst, reason), "</soapenv:Text></soapenv:Reason>"...)
	}
	if len(f.detail) == 0 && !f.named {
		return dst
	}
	tag := pick(v, "detail", "soapenv:Detail")
	return appendAll(append(appendAll(dst, "<", tag, ">"), f.detail...), "</", tag, ">")
}

// qualify returns a QName for name, and the attribute that declares its prefix.
func qualify(name tree.Name) (declaration, qname string) {
	if name.Space == "" {
		return "", attributeText(name.Local)
	}
	return ` xmlns:q="` + attributeText(name.Space) + `"`, "q:" + attributeText(name.Local)
}

// upgradeHeader lists the versions that are understood (SOAP 1.2 Part 1 §5.4.7).
const upgradeHeader = `<u:Upgrade xmlns:u="` + namespace12 + `">` +
	`<u:SupportedEnvelope qname="u:Envelope"/>` +
	`<u:SupportedEnvelope qname="v:Envelope" xmlns:v="` + namespace11 + `"/></u:Upgrade>`

// header names the block that was not understood (SOAP 1.2 Part 1 §5.4.8).
func (e *notUnderstoodError) header(v version) string {
	declaration, qname := qualify(e.name)
	return pick(v, "", `<soapenv:NotUnderstood`+declaration+` qname="`+qname+`"/>`)
}

// partnerFault is a SOAP fault on its way in.
type partnerFault struct {
	// code is the most specific one that the fault gives.
	code   tree.Name
	reason string
	detail []*tree.Node
	// named is what the reason means as a QName, or zero.
	named tree.Name
}

func (e *envelope) isFault() bool { return e.first() == e.version.name("Fault") }

func (e *envelope) readFault() (partnerFault, error) {
	n := e.content[0]
	var codeValue, reason, detail *tree.Node
	if e.version == soap11 {
		codeValue, reason, detail = childNamed(n, "faultcode"), childNamed(n, "faultstring"), childNamed(n, "detail")
	} else {
		for c := childNamed(n, "Code"); c != nil; c = childNamed(c, "Subcode") {
			codeValue = cmp.Or(childNamed(c, "Value"), codeValue)
		}
		reason, detail = childNamed(childNamed(n, "Reason"), "Text"), childNamed(n, "Detail")
	}
	var f partnerFault
	if reason != nil {
		f.reason = shorten(tree.TrimSpace(reason.Text()), maxReason)
		f.named, _ = reason.Scope().Resolve(f.reason)
	}
	if detail != nil {
		f.detail = slices.Collect(detail.Elements())
	}
	if codeValue == nil {
		return f, e.doc.Errorf(n, "the fault %q has no code", f.reason)
	}
	var err error
	// Sloppy codes are common, and do no harm if the detail names the fault.
	if f.code, err = codeValue.Scope().Resolve(codeValue.Text()); err != nil && len(f.detail) == 0 {
		return f, e.doc.Errorf(n, "the code of the fault %q: %v", f.reason, err)
	}
	return f, e.endsAfter(1)
}

// childNamed ignores namespaces, since many peers qualify the children of a
// SOAP 1.1 fault by mistake. A nil parent has no children.
func childNamed(parent *tree.Node, local string) *tree.Node {
	if parent == nil {
		return nil
	}
	for n := range parent.Elements() {
		if n.Name().Local == local {
			return n
		}
	}
	return nil
}

// names reports whether the code or, as this package writes it, the reason
// gives that name.
func (f *partnerFault) names(name tree.Name) bool {
	rest, ok := strings.CutPrefix(f.reason, name.String())
	return f.code == name || f.named == name || ok && (rest == "" || rest[0] == ':')
}

// fits finds the element for each part of a fault's message, among any others.
func (f *partnerFault) fits(l *layout) (parts []*tree.Node, ok bool) {
	rest := f.detail
	for _, s := range l.body {
		i := slices.IndexFunc(rest, func(n *tree.Node) bool { return l.accepts(s, n.Name()) })
		if i < 0 {
			return nil, false
		}
		parts, rest = append(parts, rest[i]), rest[i+1:]
	}
	return parts, true
}

// decodeFault returns the fault in an envelope as a *value.Fault, or another
// error if it is broken.
func (op *operation) decodeFault(e *envelope, validate bool) error {
	f, err := e.readFault()
	if err != nil {
		return err
	}
	declared, l, parts := op.match(&f)
	switch {
	case declared != nil:
	case len(f.detail) > 0:
		name := f.detail[0].Name()
		return &value.Fault{Name: name, Data: value.Element(f.detail[0]), Type: name, Reason: f.reason}
	default:
		return &value.Fault{Name: f.code, Reason: f.reason}
	}
	m, err := l.decode(&envelope{doc: e.doc, version: e.version, body: e.body, content: parts})
	if err == nil && validate {
		err = l.validate(m)
	}
	if err != nil {
		return fmt.Errorf("fault %q: %w", declared.Name.Local, err)
	}
	reason := strings.TrimPrefix(strings.TrimPrefix(f.reason, declared.Name.String()), ": ")
	return &value.Fault{Name: declared.Name, Data: value.Of(m), Type: declared.Message.Name, Reason: reason}
}

// match finds the first declared fault that the detail fits, unless f names
// another that it fits too. A fault with no parts must be named.
func (op *operation) match(f *partnerFault) (match *wsdl.Fault, l *layout, parts []*tree.Node) {
	for _, declared := range op.Faults {
		candidate := faultLayout(op.port.defs, declared.Message)
		switch found, ok := f.fits(candidate); {
		case ok && f.names(declared.Name):
			return declared, candidate, found
		case ok && match == nil && len(found) > 0:
			match, l, parts = declared, candidate, found
		}
	}
	return match, l, parts
}
