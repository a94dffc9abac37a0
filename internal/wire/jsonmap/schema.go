package jsonmap

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Schema is a JSON Schema (2020-12), with bounds as exact as those of the XSD.
type Schema struct {
	Ref         string            `json:"$ref,omitempty"`
	Type        string            `json:"type,omitempty"`
	Format      string            `json:"format,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	AnyOf       []*Schema         `json:"anyOf,omitempty"`

	Minimum          json.RawMessage `json:"minimum,omitempty"`
	Maximum          json.RawMessage `json:"maximum,omitempty"`
	ExclusiveMinimum json.RawMessage `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum json.RawMessage `json:"exclusiveMaximum,omitempty"`
	MinLength        json.RawMessage `json:"minLength,omitempty"`
	MaxLength        json.RawMessage `json:"maxLength,omitempty"`

	Items    *Schema `json:"items,omitempty"`
	MinItems int     `json:"minItems,omitempty"`

	Properties           map[string]*Schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
}

// Schemas gathers the JSON Schemas of complex types, for others to refer to.
type Schemas struct {
	// Prefix goes before a name in a reference.
	Prefix string
	ByName map[string]*Schema

	names map[*xsd.Type]string
}

// Describe returns the JSON Schema of a message, and adds the types that it
// refers to to all. It allows whatever [Codec.Message] does, and where JSON
// Schema cannot say what XSD says, a little more.
func (c *Codec) Describe(m *wsdl.Message, all *Schemas, optional ...*wsdl.Part) *Schema {
	d := describer{c, all}
	part := func(p *wsdl.Part) *Schema {
		if p.Element != nil {
			return d.element(p.Element)
		}
		return d.refer(c.typeOf(p), p.Name)
	}
	if p := c.sole(m); p != nil {
		return part(p)
	}
	s := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: new(false)}
	for _, p := range m.Parts {
		if s.Properties[p.Name] = part(p); !slices.Contains(optional, p) {
			s.Required = append(s.Required, p.Name)
		}
	}
	return s
}

type describer struct {
	*Codec
	all *Schemas
}

func (d describer) element(e *xsd.Element) *Schema {
	s := d.refer(e.Type, e.Name.Local)
	if e.Nillable {
		return &Schema{AnyOf: []*Schema{s, {Type: "null"}}}
	}
	return s
}

// refer describes t, or any type that is derived from it. An anonymous type goes
// by the given name.
func (d describer) refer(t *xsd.Type, name string) *Schema {
	switch {
	case t == d.anyType:
		return &Schema{}
	case d.shape(t).scalar:
		return describeSimple(t.Datatype)
	case len(t.Derived) == 0:
		return d.define(t, name)
	}
	family := &Schema{AnyOf: []*Schema{d.define(t, name)}}
	for _, sub := range t.Derived {
		family.AnyOf = append(family.AnyOf, d.refer(sub, name))
	}
	return family
}

// notInName matches what OpenAPI forbids in the name of a component.
var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

func (d describer) define(t *xsd.Type, name string) *Schema {
	all := d.all
	if all.names == nil {
		all.names, all.ByName = map[*xsd.Type]string{}, map[string]*Schema{}
	}
	if all.names[t] == "" {
		base := notInName.ReplaceAllString(cmp.Or(t.Name.Local, name), "_")
		name = base
		for i := 2; all.ByName[name] != nil; i++ {
			name = base + strconv.Itoa(i)
		}
		all.names[t], all.ByName[name] = name, &Schema{}
		*all.ByName[name] = d.object(t)
	}
	return &Schema{Ref: all.Prefix + all.names[t]}
}

func (d describer) object(t *xsd.Type) Schema {
	shape, s := d.shape(t), Schema{Type: "object", Properties: map[string]*Schema{}}
	if shape.wildcard == nil && t.AnyAttribute == nil {
		s.AdditionalProperties = new(false)
	}
	if t.Content == xsd.SimpleContent || t.Content == xsd.MixedContent {
		s.Properties[textKey] = describeSimple(textType(t))
	}
	if t.Name.Local != "" && t.Base != d.anyType && !t.Base.IsSimple() {
		s.Properties[typeKey] = &Schema{Type: "string", Enum: []json.RawMessage{appendString(nil, t.Name.Local), appendString(nil, qualified(t.Name))}}
	}
	if shape.loose {
		s.Properties[orderKey] = &Schema{
			Type: "array", Items: &Schema{Type: "string"},
			Description: "The key of each child element, in order, where that of the schema will not do.",
		}
	}
	for _, f := range shape.fields {
		switch {
		case f.attribute != nil:
			s.Properties[f.key] = describeSimple(f.attribute.Type.Datatype)
		case f.list():
			s.Properties[f.key] = &Schema{Type: "array", Items: d.element(f.element), MinItems: min(f.min, 1)}
		default:
			s.Properties[f.key] = d.element(f.element)
		}
		if f.min > 0 {
			s.Required = append(s.Required, f.key)
		}
	}
	return s
}

func describeSimple(t *datatype.Type) *Schema {
	if t.Variety == datatype.List {
		return &Schema{Type: "array", Items: describeSimple(t.Item)}
	}
	s := &Schema{Type: "string", Format: formatOf(t)}
	facet := func(kinds ...datatype.FacetKind) json.RawMessage {
		for _, kind := range kinds {
			for _, f := range t.Effective(kind) {
				if number, ok := appendNumber(nil, tree.TrimSpace(f.Value)); ok {
					return number
				}
			}
		}
		return nil
	}
	switch {
	case kindOf(t) == Bool:
		s.Type = "boolean"
	case kindOf(t) == Number:
		if s.Type = "number"; isInteger(t) {
			s.Type = "integer"
		}
		s.Minimum, s.ExclusiveMinimum = facet(datatype.MinInclusive), facet(datatype.MinExclusive)
		s.Maximum, s.ExclusiveMaximum = facet(datatype.MaxInclusive), facet(datatype.MaxExclusive)
	case t.Kind == datatype.KindString:
		s.MinLength, s.MaxLength = facet(datatype.Length, datatype.MinLength), facet(datatype.Length, datatype.MaxLength)
	}
	for _, f := range t.Effective(datatype.Enumeration) {
		s.Enum = append(s.Enum, appendScalar(nil, f.Value, t, f.Node.Scope()))
	}
	// The patterns of XSD are not those of JSON Schema.
	for _, f := range t.Effective(datatype.Pattern) {
		if f.Node != nil {
			s.Description += "Matches the XSD pattern " + f.Value + ". "
		}
	}
	s.Description = strings.TrimSpace(s.Description)
	return s
}

func formatOf(t *datatype.Type) string {
	switch t.Builtin {
	case "int":
		return "int32"
	case "long":
		return "int64"
	case "float", "double", "decimal", "date", "duration":
		return t.Builtin
	case "dateTime":
		return "date-time"
	case "base64Binary":
		return "byte"
	case "anyURI":
		return "uri-reference"
	}
	return ""
}
