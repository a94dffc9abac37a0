package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/rest"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// content is a message as a test gives it: as fields, as XML, or in a file.
type content struct {
	written config.YAML
	// file, unless empty, has the XML or JSON that is in data.
	file string
	data []byte
}

func (c content) isSet() bool { return c.written.IsSet() }

func (c content) isJSON() bool { return strings.HasSuffix(strings.ToLower(c.file), ".json") }

func (c content) isXML() bool {
	if c.file != "" {
		return !c.isJSON()
	}
	return strings.HasPrefix(strings.TrimSpace(c.written.Text()), "<")
}

func (c content) hasExpressions() bool { return c.file == "" && hasExpressions(c.written) }

func hasExpressions(y config.YAML) bool {
	found := strings.Contains(y.Text(), "${")
	for _, v := range y.Entries() {
		found = found || hasExpressions(v)
	}
	if y.IsList() {
		for _, item := range y.Items() {
			found = found || hasExpressions(item)
		}
	}
	return found
}

// xml returns the name and the text of content that is XML.
func (c content) xml(s Scope) (string, []byte, error) {
	if c.file != "" {
		return c.file, c.data, nil
	}
	text, err := s.fill(strings.TrimSpace(c.written.Text()), html.EscapeString)
	return "XML", []byte(text), at(c.written, err)
}

// element returns the root of XML or, if that is an envelope, what its body holds.
func (c content) element(s Scope) (*tree.Node, error) {
	if !c.isXML() {
		return nil, c.written.Errorf("no schema says what these fields are; write them as XML")
	}
	name, data, err := c.xml(s)
	if err != nil {
		return nil, err
	}
	doc, err := tree.Parse(name, data, tree.Options{})
	if err != nil {
		return nil, at(c.written, err)
	}
	root := doc.Root()
	if body := root.Element(tree.Name{Space: root.Name().Space, Local: "Body"}); root.Name().Local == "Envelope" && body != nil {
		for n := range body.Elements() {
			return n, nil
		}
	}
	return root, nil
}

// message returns one of type m. An error has the place of its cause, or else of the owner.
func (c content) message(owner config.YAML, defs *wsdl.Definitions, m *wsdl.Message, s Scope, optional ...*wsdl.Part) (*value.Message, error) {
	if c.isXML() {
		return c.messageOfXML(m, s)
	}
	sources := map[*jsonmap.Value]config.YAML{}
	v, err := &jsonmap.Value{Kind: jsonmap.Object}, error(nil)
	if c.isJSON() {
		v, err = jsonmap.Parse(c.file, c.data, config.MaxDepth)
	} else if c.isSet() {
		v, err = jsonOf(c.written, s, sources)
	}
	if err != nil {
		return nil, at(c.written, err)
	}
	message, err := jsonmap.New(defs.Schemas).Message(v, m, jsonmap.Written, optional...)
	if misfit, ok := errors.AsType[*jsonmap.Error](err); ok {
		return nil, cmp.Or(sources[misfit.Value], c.written, owner).Errorf("in message %s: %v", m.Name.Local, err)
	}
	return message, err
}

// messageOfXML takes the one part, or a wrapper with a child for each, as in RPC.
func (c content) messageOfXML(m *wsdl.Message, s Scope) (*value.Message, error) {
	root, err := c.element(s)
	if err != nil {
		return nil, err
	}
	message := value.NewMessage(len(m.Parts))
	for i, p := range m.Parts {
		n := root.Element(p.Carrier())
		if len(m.Parts) == 1 && (root.Name() == p.Carrier() || n == nil && !p.IsElement()) {
			n = root
		}
		if n == nil {
			return nil, c.written.Errorf("message %s needs element %s, but this is %s", m.Name.Local, p.Carrier(), root.Name())
		}
		message.Parts[i] = value.OfPart(p, n)
	}
	return message, nil
}

// jsonOf leaves each scalar a string, for the schema to say what it is.
func jsonOf(y config.YAML, s Scope, sources map[*jsonmap.Value]config.YAML) (v *jsonmap.Value, err error) {
	v = new(jsonmap.Value)
	sources[v] = y
	add := func(key string, y config.YAML) {
		item, errItem := jsonOf(y, s, sources)
		item.Key, v.Items, err = key, append(v.Items, item), cmp.Or(err, errItem)
	}
	switch {
	case y.IsText():
		v.Kind = jsonmap.String
		v.Text, err = s.fill(y.Text(), func(text string) string { return text })
	case y.IsList():
		v.Kind = jsonmap.Array
		for _, item := range y.Items() {
			add("", item)
		}
	case y.IsMapping():
		v.Kind = jsonmap.Object
		for key, member := range y.Entries() {
			add(key.Text(), member)
		}
	}
	return v, at(y, err)
}

// record returns the data of a flow.
func (c content) record(s Scope) (flow.Record, error) {
	if c.file != "" {
		record, err := rest.ParseData(c.file, c.data)
		return record, at(c.written, err)
	}
	if c.written.IsText() || c.written.IsList() {
		return flow.Record{}, c.written.Errorf("the data of a flow are fields and their values")
	}
	v, err := jsonOf(c.written, s, map[*jsonmap.Value]config.YAML{})
	var top flow.Builder
	if err == nil {
		err = build(&top, v)
	}
	record, errRecord := top.Record()
	return record, at(c.written, cmp.Or(err, errRecord))
}

func build(b *flow.Builder, v *jsonmap.Value) error {
	switch v.Kind {
	case jsonmap.String:
		b.SetText(v.Text)
	case jsonmap.Array:
		b.SetList()
	}
	for i, item := range v.Items {
		place, err := b.At(cmp.Or(item.Key, fmt.Sprint(i)))
		if err == nil {
			err = build(place, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bodyOf returns the context node for a message, whose children are its fields: its
// one part, unless that is simple, or else an element with a child for each part.
func bodyOf(m *value.Message, t *wsdl.Message) *tree.Node {
	var parts []*tree.Node
	for i, v := range cmp.Or(m, &value.Message{}).Parts {
		if n := v.Element(); n != nil && len(t.Parts) == 1 {
			return n
		} else if v.IsSet() && i < len(t.Parts) {
			parts = append(parts, v.Carrier(t.Parts[i]).WithName(tree.Name{Local: t.Parts[i].Name}, ""))
		}
	}
	return tree.NewElement(tree.Name{Local: "message"}, "", nil, nil, parts...)
}

// at gives an error a place in a test's file, unless it has one or is nil.
func at(y config.YAML, err error) error {
	if _, placed := errors.AsType[*config.Error](err); placed || err == nil {
		return err
	}
	return y.Errorf("%v", err)
}
