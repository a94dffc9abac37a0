// Package httpbinding calls REST partners, as the HTTP binding of WSDL 1.1 (§4)
// and Apache ODE's extensions of it describe them, with bodies of JSON, XML, forms
// or text.
//
// A [Port] is compiled once, and may be shared between goroutines. A process's
// data is only ever text in a request: it cannot add a segment, a parameter or a
// header, nor choose the host. Nor can it add to the structure of a body, unless
// the binding names a string part as the whole of it.
package httpbinding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

const (
	httpNamespace = "http://schemas.xmlsoap.org/wsdl/http/"
	mimeNamespace = "http://schemas.xmlsoap.org/wsdl/mime/"
	odeNamespace  = "http://www.apache.org/ode/type/extension/http"

	formType = "application/x-www-form-urlencoded"
)

// Port is a port type, compiled with its HTTP binding.
type Port struct {
	defs       *wsdl.Definitions
	codec      *jsonmap.Codec
	operations map[string]*operation
}

type operation struct {
	*wsdl.Operation
	verb, location string
	// replaced and encoded say that the input has urlReplacement and urlEncoded.
	replaced, encoded bool
	input, output     layout
	faults            []fault
}

// A layout says where the parts of a message go, but for those in the URL.
type layout struct {
	headers []header
	// contentType is "" if none is stated.
	contentType string
	// rest are the parts that neither the location nor a header takes.
	rest []*wsdl.Part
	// body is the part that the body holds. If it is nil, a JSON body is an
	// object of the rest.
	body *wsdl.Part
	// named says that the binding names the body's part, which is otherwise just
	// the only one left.
	named bool
}

// isRaw reports whether the body is the text of its part, as it is. That is how a
// process exchanges JSON or XML that it builds or reads itself, so the binding has
// to ask for it: any other string may be a stranger's. In XML an element stands for itself.
func (l layout) isRaw(inXML bool) bool {
	return l.named && isString(l.body) && (!inXML || !l.body.IsElement())
}

func isString(p *wsdl.Part) bool {
	return p.Type != nil && p.Type.IsSimple() && p.Type.DerivesFrom("string")
}

// alone returns the type of a message that has only a copy of p.
func alone(p *wsdl.Part) *wsdl.Message {
	only := *p
	only.Index = 0
	return &wsdl.Message{Parts: []*wsdl.Part{&only}}
}

// A header has a part or a fixed value.
type header struct {
	name, value string
	part        *wsdl.Part
}

type fault struct {
	*wsdl.Fault
	// statuses, unless empty, are those that mean this fault.
	statuses []int
}

// Binds reports whether a binding is an HTTP binding.
func Binds(b *wsdl.Binding) bool {
	_, ok := child(b.Source, httpNamespace, "binding")
	return ok
}

// NewPort compiles a binding for which [Binds] holds. An error is a [*tree.Error].
func NewPort(defs *wsdl.Definitions, b *wsdl.Binding) (*Port, error) {
	p := &Port{defs: defs, codec: jsonmap.NewPlain(defs.Schemas), operations: map[string]*operation{}}
	common, _ := child(b.Source, httpNamespace, "binding")
	for _, bound := range b.Operations {
		o := b.PortType.Operation(bound.Name)
		if o == nil || o.Input == nil {
			continue
		}
		op, err := compile(o, bound.Source, common.Node.Get("verb"))
		if err != nil {
			return nil, err
		}
		p.operations[o.Name] = op
	}
	return p, nil
}

func compile(o *wsdl.Operation, s wsdl.Source, verb string) (op *operation, err error) {
	if own, ok := child(s, odeNamespace, "binding"); ok {
		verb = cmp.Or(own.Node.Get("verb"), verb)
	}
	op = &operation{Operation: o, verb: strings.ToUpper(tree.TrimSpace(verb))}
	if !httpguts.ValidHeaderFieldName(op.verb) { // Both are tokens.
		return nil, s.Errorf("operation %q needs a verb, such as GET or POST", o.Name)
	}
	if at, ok := child(s, httpNamespace, "operation"); ok {
		op.location = tree.TrimSpace(at.Node.Get("location"))
	}
	if in, ok := child(s, wsdl.Namespace, "input"); ok {
		_, op.replaced = child(in, httpNamespace, "urlReplacement")
		_, op.encoded = child(in, httpNamespace, "urlEncoded")
		if op.input, err = newLayout(in, o.Input, op.inLocation); err != nil {
			return nil, err
		}
	}
	if mediaType(op.input.contentType) == formType || !op.replaced && op.input.contentType == "" {
		op.encoded, op.input.contentType, op.input.body, op.input.named = true, "", nil, false
	}
	if out, ok := child(s, wsdl.Namespace, "output"); o.Output != nil {
		if !ok {
			out = wsdl.Source{Document: s.Document, Node: tree.NewElement(tree.Name{}, "", nil, nil)}
		}
		if op.output, err = newLayout(out, o.Output, func(*wsdl.Part) bool { return false }); err != nil {
			return nil, err
		}
	}
	return op, op.compileFaults(s)
}

func (op *operation) inLocation(p *wsdl.Part) bool {
	return strings.Contains(op.location, "{"+p.Name+"}") || op.replaced && strings.Contains(op.location, "("+p.Name+")")
}

func newLayout(s wsdl.Source, m *wsdl.Message, inLocation func(*wsdl.Part) bool) (l layout, err error) {
	if multipart, ok := child(s, mimeNamespace, "multipartRelated"); ok {
		return l, multipart.Errorf("MIME attachments are not supported: put the part in the body")
	}
	rest := slices.DeleteFunc(slices.Clone(m.Parts), inLocation)
	for _, at := range children(s, odeNamespace, "header") {
		h := header{name: at.Node.Get("name"), value: at.Node.Get("value")}
		if h.part, err = partOf(at, m); err != nil {
			return l, err
		}
		if !httpguts.ValidHeaderFieldName(h.name) || h.part == nil && !at.Has("value") {
			return l, at.Errorf("a header needs a name, and a part or a value")
		}
		l.headers, rest = append(l.headers, h), slices.DeleteFunc(rest, func(p *wsdl.Part) bool { return p == h.part })
	}
	content, stated := child(s, mimeNamespace, "content")
	if !stated {
		content, stated = child(s, mimeNamespace, "mimeXml")
	}
	if stated {
		l.contentType = cmp.Or(tree.TrimSpace(content.Node.Get("type")), "text/xml")
		if l.body, err = partOf(content, m); err != nil {
			return l, err
		}
	}
	l.rest, l.named = rest, l.body != nil
	switch media, isInput := mediaType(l.contentType), s.Node.Name().Local == "input"; {
	case l.named, media == formType:
	case len(rest) > 0 && isInput && strings.HasPrefix(media, "multipart/"):
		return l, content.Errorf("a message cannot be encoded as %s: name the part that holds the whole body", media)
	case len(rest) == 1 && (stated || !isInput):
		l.body = rest[0]
	case len(rest) > 1 && stated && !jsonmap.IsMediaType(l.contentType):
		return l, content.Errorf("message %s has several parts: say which is the body", m.Name.Local)
	}
	return l, nil
}

// partOf returns the part that an element names, or nil if it names none. Axis2
// writes the operation's name there for a message of one part.
func partOf(s wsdl.Source, m *wsdl.Message) (*wsdl.Part, error) {
	name := s.Node.Get("part")
	if p := m.Part(name); p != nil || name == "" {
		return p, nil
	}
	if len(m.Parts) <= 1 && s.Node.Name().Space == mimeNamespace {
		return nil, nil
	}
	return nil, s.Errorf("message %s has no part %q", m.Name.Local, name)
}

func (op *operation) compileFaults(s wsdl.Source) error {
	for _, declared := range op.Faults {
		f := fault{Fault: declared}
		for _, bound := range children(s, wsdl.Namespace, "fault") {
			marker, ok := child(bound, odeNamespace, "fault")
			if !ok || bound.Node.Get("name") != declared.Name.Local {
				continue
			}
			statuses, _ := marker.Node.Attr(tree.Name{Space: value.Namespace, Local: "status"})
			for text := range strings.FieldsSeq(statuses) {
				status, err := strconv.Atoi(text)
				if err != nil || status < 300 || status > 599 {
					return marker.Errorf("%q is not an HTTP status from 300 to 599", text)
				}
				f.statuses = append(f.statuses, status)
			}
		}
		op.faults = append(op.faults, f)
	}
	return nil
}

func children(s wsdl.Source, space, local string) []wsdl.Source {
	var found []wsdl.Source
	for n := range s.Node.Elements() {
		if n.Name() == (tree.Name{Space: space, Local: local}) {
			found = append(found, wsdl.Source{Document: s.Document, Node: n})
		}
	}
	return found
}

func child(s wsdl.Source, space, local string) (wsdl.Source, bool) {
	n := s.Node.Element(tree.Name{Space: space, Local: local})
	return wsdl.Source{Document: s.Document, Node: n}, n != nil
}
