package httpbinding

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// An answer is a response that has been read whole.
type answer struct {
	Client
	op     *operation
	status int
	header http.Header
	body   []byte
}

func (a answer) read() (*value.Message, error) {
	if a.status/100 != 2 {
		if f := a.fault(); f != nil {
			return nil, f
		}
		return nil, errors.New(a.describe())
	}
	if a.op.Output == nil {
		return nil, nil
	}
	m, err := a.message(a.op.Output, a.op.output)
	if err == nil && a.Validate {
		err = m.Validate(a.Port.defs, a.op.Output)
	}
	if err != nil {
		return nil, fmt.Errorf("the reply: %w", err)
	}
	return m, nil
}

func (a answer) describe() string {
	return fmt.Sprintf("the partner answered with HTTP status %d (%s)", a.status, http.StatusText(a.status))
}

// fault returns the declared fault that has the answer's status or else, unless
// that says to try again, the first that the body is.
func (a answer) fault() *value.Fault {
	passing := a.status < http.StatusBadRequest || slices.Contains([]int{
		http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, a.status)
	var found *value.Fault
	for _, f := range a.op.faults {
		byStatus := slices.Contains(f.statuses, a.status)
		if !byStatus && (found != nil || passing || len(f.statuses) > 0 || len(f.Message.Parts) != 1) {
			continue
		}
		l := layout{rest: f.Message.Parts}
		if len(l.rest) == 1 {
			l.body = l.rest[0]
		}
		m, err := a.message(f.Message, l)
		if err != nil && byStatus && l.body != nil && isString(l.body) {
			// The fault is certain, and its handler needs data to be chosen.
			l.named = true
			m, err = a.message(f.Message, l)
		}
		raised := &value.Fault{Name: f.Name, Reason: a.describe()}
		if err == nil {
			raised.Data, raised.Type = value.Of(m), f.Message.Name
		}
		if byStatus {
			return raised
		}
		if err == nil && a.identifies(m, f.Message) {
			found = raised
		}
	}
	return found
}

// identifies reports whether the body, which was read as m, is surely one. XML has
// the name of its element for that. JSON has only its fields.
func (a answer) identifies(m *value.Message, t *wsdl.Message) bool {
	n := m.Parts[0].Element()
	switch {
	case len(a.body) == 0 || !t.Parts[0].IsElement():
		return false
	case a.isJSON(layout{}):
		return n.Len()+len(n.Attrs()) > 0 && m.Validate(a.Port.defs, t) == nil
	}
	return isXML(a.header.Get("Content-Type")) || t.Parts[0].Type == nil || t.Parts[0].Type.Content != xsd.SimpleContent
}

// isJSON believes the response if it names JSON or XML, and else the binding.
func (a answer) isJSON(l layout) bool {
	stated := a.header.Get("Content-Type")
	return jsonmap.IsMediaType(stated) || !isXML(stated) && jsonmap.IsMediaType(l.contentType)
}

func (a answer) message(t *wsdl.Message, l layout) (m *value.Message, err error) {
	m = &value.Message{Parts: make([]value.Value, len(t.Parts))}
	switch {
	case l.body != nil:
		m.Parts[l.body.Index], err = a.part(l.body, l)
	case len(l.rest) > 0 && !a.isJSON(l):
		err = fmt.Errorf("it is not JSON, and the binding does not say which part of %s it is", t.Name.Local)
	case len(l.rest) > 0:
		var v *jsonmap.Value
		if v, err = a.json(); err == nil {
			m, err = a.Port.codec.Message(v, t, jsonmap.Foreign, t.Parts...)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, h := range l.headers {
		if h.part != nil {
			m.Parts[h.part.Index] = textPart(h.part, a.header.Get(h.name))
		}
	}
	return m, nil
}

func textPart(p *wsdl.Part, text string) value.Value {
	return value.OfPart(p, value.Text(strings.ToValidUTF8(text, "\uFFFD")).Carrier(p))
}

func (a answer) json() (*jsonmap.Value, error) {
	return jsonmap.Parse("body", a.body, cmp.Or(a.Limits.MaxDepth, config.MaxDepth))
}

func (a answer) part(p *wsdl.Part, l layout) (value.Value, error) {
	stated := a.header.Get("Content-Type")
	simple := p.Type != nil && p.Type.Content == xsd.SimpleContent
	switch {
	case len(a.body) == 0 && (simple || a.status != http.StatusOK || a.op.verb == http.MethodHead):
		return textPart(p, ""), nil
	case len(a.body) == 0:
		return value.Value{}, errors.New("it is empty")
	case a.isJSON(l) && !l.isRaw(false):
		return a.jsonPart(p, l)
	case simple && !isXML(stated):
		return a.text(p)
	}
	doc, err := tree.Parse("body", a.body, tree.Options{MaxSize: a.Limits.MaxSize, MaxDepth: a.Limits.MaxDepth, Charset: a.charset()})
	switch {
	case l.isRaw(true) && (err != nil || doc.Root().Depth() > 1):
		return a.text(p)
	case err != nil:
		return value.Value{}, err
	case p.IsSimple() && doc.Root().Depth() > 1:
		return value.Value{}, fmt.Errorf("it has elements in it, and part %q is only text", p.Name)
	}
	n := doc.Root()
	if member := a.Port.defs.Schemas.Element(n.Name()); p.IsElement() && n.Name() != p.ElementName &&
		(member == nil || p.Element == nil || !member.Substitutes(p.Element)) {
		return value.Value{}, fmt.Errorf("expected element %s, found %s", p.ElementName, n.Name())
	}
	return value.OfPart(p, n), nil
}

// jsonPart reads a part that the binding does not name as a message of that part
// alone, so a simple one may come bare or under its name.
func (a answer) jsonPart(p *wsdl.Part, l layout) (value.Value, error) {
	v, err := a.json()
	if err != nil {
		return value.Value{}, err
	}
	if l.named || v.Kind != jsonmap.Object {
		return a.Port.codec.Part(v, p, jsonmap.Foreign)
	}
	m, err := a.Port.codec.Message(v, alone(p), jsonmap.Foreign)
	if err != nil {
		return value.Value{}, err
	}
	return m.Parts[0], nil
}

func (a answer) charset() string {
	_, parameters, _ := mime.ParseMediaType(a.header.Get("Content-Type"))
	return parameters["charset"]
}

func (a answer) text(p *wsdl.Part) (value.Value, error) {
	r, err := charset.NewReaderLabel(cmp.Or(a.charset(), "utf-8"), bytes.NewReader(a.body))
	if err != nil {
		return value.Value{}, err
	}
	text, err := io.ReadAll(r)
	return textPart(p, string(text)), err
}
