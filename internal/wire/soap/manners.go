package soap

import (
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// WithManners returns a port like p that has the given manners.
func (p *Port) WithManners(m config.Manners) (*Port, error) {
	if reflect.ValueOf(m).IsZero() {
		return p, nil
	}
	return compile(&Port{defs: p.defs, portType: p.portType, binding: p.binding, declared: p.declared, manners: m})
}

// IsBound reports whether a WSDL port is bound to SOAP over HTTP.
func IsBound(at *wsdl.Port) bool { return at.Binding != nil && overHTTP(at.Binding) }

// style returns that of an operation. A part with a type cannot lie in a document.
func (p *Port) style(o *wsdl.Operation, b *wsdl.BoundOperation) wsdl.Style {
	if p.manners.BindingStyle && p.binding != nil && (p.binding.Style == wsdl.RPCStyle || !hasTypedPart(o)) {
		return p.binding.Style
	}
	return b.Style
}

func hasTypedPart(o *wsdl.Operation) bool {
	typed := func(part *wsdl.Part) bool { return !part.IsElement() }
	return slices.ContainsFunc(o.Input.Parts, typed) || o.Output != nil && slices.ContainsFunc(o.Output.Parts, typed)
}

// appendPassed writes the headers of m for which no part stands, if the port passes those on.
func (p *Port) appendPassed(dst []byte, v version, l *layout, m *value.Message, a addressing) []byte {
	if !p.manners.PassHeaders || m == nil {
		return dst
	}
	for _, n := range m.Headers {
		name := n.Name()
		ours := isAddressing(name) && (name.Local != "ReplyTo" || a.to != "")
		if s := l.headerSlot(name); s != nil && s.of(m).IsSet() || ours || slices.Contains(p.manners.Withheld, name.Space) {
			continue
		}
		dst = tree.Append(dst, n, p.scope[v])
	}
	return dst
}

func (l *layout) isForeign(name tree.Name) bool {
	return slices.ContainsFunc(l.foreign, func(s slot) bool { return l.accepts(s, name) })
}

// requestAddressing returns the headers of a call that has an id.
func (p *Port) requestAddressing(op *operation, to *url.URL, id string) addressing {
	if id == "" || p.manners.NoAddressing {
		return addressing{}
	}
	a := addressing{namespace: addressingNamespace, messageID: id, action: op.inputAction}
	if p.manners.FullAddressing {
		public := *to
		public.User = nil
		a.to = public.String()
	}
	return a
}

// A Diversion is a [Handler]'s error that has another handler answer the request,
// as it came. Only an [Endpoint] that has KeepBody can be diverted.
type Diversion struct{ To http.Handler }

func (*Diversion) Error() string { return "the request is for another server" }

// appendBare writes an answer with no envelope, for a request that had none.
func (x *exchange) appendBare(dst []byte, reply *value.Message) ([]byte, error) {
	return x.operation.output.appendBody(dst, reply, nil)
}

func (f *fault) appendBare(dst []byte, v version) []byte {
	dst = appendAll(dst, `<soapenv:Fault xmlns:soapenv="`, v.namespace(), `">`)
	return append(f.appendContent(dst, v), "</soapenv:Fault>"...)
}

// timedOut makes f the fault that the port's callers know for that.
func (p *Port) timedOut(f *fault) {
	if m := &p.manners; m.TimeoutCode != "" {
		f.ownCode, f.reason = tree.Name{Space: m.TimeoutSpace, Local: m.TimeoutCode}, m.TimeoutText+f.reason
	}
}

// has reports whether an operation has a name.
func (r *router) has(name string) bool {
	return slices.ContainsFunc(r.operations, func(op *operation) bool { return op.Name == name })
}

// Reject answers a request with a Client fault that gives the reason, and with status
// 500 whatever is wrong, as Axis2 does.
func Reject(w http.ResponseWriter, r *http.Request, reason string) {
	writeUnread(w, r, http.StatusInternalServerError, fault{code: sender, reason: reason})
}

// IsLenient reports whether the port takes XML at the path of an operation, too.
func (p *Port) IsLenient() bool { return p.manners.Lenient }
