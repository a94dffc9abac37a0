package jsonmap

import (
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// The keys that stand for no element or attribute.
const (
	textKey  = "#text"
	typeKey  = "@type"
	orderKey = "#order"
)

// Codec maps the values of one set of schemas.
type Codec struct {
	schemas *xsd.Set
	anyType *xsd.Type
	shapes  sync.Map // *xsd.Type to *shape
	// plain leaves orderKey out of what is written.
	plain bool
}

// New returns a codec, which studies a type when it first meets it.
func New(schemas *xsd.Set) *Codec {
	return &Codec{schemas: schemas, anyType: schemas.Type(tree.Name{Space: xsd.Namespace, Local: "anyType"})}
}

// NewPlain is [New] for what is written to partners, who know nothing of "#order".
func NewPlain(schemas *xsd.Set) *Codec {
	c := New(schemas)
	c.plain = true
	return c
}

// A shape is the JSON of a type.
type shape struct {
	// scalar says that it is text alone, and so needs no object.
	scalar bool
	fields []*field
	byKey  map[string]*field
	// children has the fields that are elements, and attributes the others.
	children, attributes map[tree.Name]*field
	// wildcard allows children that no field stands for.
	wildcard *xsd.Wildcard
	model    *xsd.Particle // or nil
	// loose says that the model leaves the order of children of different names open.
	loose bool
	// untyped is the shape of anyType, to which typeKey is an attribute like any other.
	untyped bool
}

// A field is a member of an object: the children of one name, or an attribute.
type field struct {
	key   string
	index int
	// One of these is set.
	element   *xsd.Element
	attribute *xsd.AttributeUse
	occurs
}

// occurs is how often children of one name may come in their parent.
type occurs struct {
	min, max int
	// chosen says that they are one of several alternatives.
	chosen bool
}

func (o occurs) list() bool { return o.max > 1 }

func (c *Codec) shape(t *xsd.Type) *shape {
	if s, ok := c.shapes.Load(t); ok {
		return s.(*shape)
	}
	s := &shape{
		scalar: t.Content == xsd.SimpleContent && len(t.Attributes) == 0 && t.AnyAttribute == nil,
		model:  t.Particle, untyped: t == c.anyType,
		byKey: map[string]*field{}, children: map[tree.Name]*field{}, attributes: map[tree.Name]*field{},
	}
	if t.Particle != nil {
		for name, o := range s.count(t.Particle) {
			s.children[name].occurs = o
		}
	}
	for _, use := range t.Attributes {
		f := &field{attribute: use, occurs: occurs{max: 1}}
		if use.Required {
			f.min = 1
		}
		s.add(f, use.Name.Local, "@"+use.Name.Local, "@"+qualified(use.Name))
		s.attributes[use.Name] = f
	}
	c.shapes.Store(t, s)
	return s
}

// add gives a field the first of the keys that is free. It is read under every
// free one.
func (s *shape) add(f *field, keys ...string) {
	f.index, s.fields = len(s.fields), append(s.fields, f)
	for _, key := range keys {
		if s.byKey[key] == nil && key != typeKey {
			if s.byKey[key] = f; f.key == "" {
				f.key = key
			}
		}
	}
}

// count adds the fields under a particle, and returns how often each occurs.
func (s *shape) count(p *xsd.Particle) map[tree.Name]occurs {
	var counts map[tree.Name]occurs
	switch {
	case p.Group != nil:
		counts = s.countGroup(p.Group)
	case p.Any != nil:
		s.wildcard, s.loose = p.Any, true
	default:
		counts = s.countElement(p.Element)
	}
	s.loose = s.loose || p.Max > 1 && len(counts) > 1
	for name, o := range counts {
		counts[name] = occurs{saturate(o.min) * saturate(p.Min), saturate(o.max) * saturate(p.Max), o.chosen}
	}
	return counts
}

// saturate keeps a count small enough to multiply. Only 0, 1 and more matter.
func saturate(n int) int { return min(n, 2) }

func (s *shape) countElement(head *xsd.Element) map[tree.Name]occurs {
	counts, o := map[tree.Name]occurs{}, occurs{min: 1, max: 1}
	if len(head.Members) > 0 {
		o = occurs{max: 1, chosen: true}
	}
	for e := range head.Alternatives() {
		if e.Abstract {
			continue
		}
		if counts[e.Name] = o; s.children[e.Name] == nil {
			s.children[e.Name] = &field{element: e}
			s.add(s.children[e.Name], e.Name.Local, qualified(e.Name))
		}
	}
	return counts
}

func (s *shape) countGroup(g *xsd.Group) map[tree.Name]occurs {
	counts := map[tree.Name]occurs{}
	for _, p := range g.Particles {
		for name, o := range s.count(p) {
			sum, again := counts[name]
			s.loose = s.loose || again
			if g.Compositor == xsd.Choice && len(g.Particles) > 1 {
				counts[name] = occurs{0, max(sum.max, o.max), true}
			} else {
				counts[name] = occurs{sum.min + o.min, sum.max + o.max, sum.chosen || o.chosen}
			}
		}
	}
	return counts
}

// openNamespace is that of an undeclared child whose key names none.
func (s *shape) openNamespace() string {
	if w := s.wildcard; w != nil && !w.Except && len(w.Namespaces) > 0 {
		return w.Namespaces[0]
	}
	return ""
}

func qualified(name tree.Name) string { return "{" + name.Space + "}" + name.Local }

// keyOf is the key of a name that the schema does not declare, where a plain key
// means the given namespace.
func keyOf(name tree.Name, space string) string {
	if name.Space == space {
		return name.Local
	}
	return qualified(name)
}

// attributeKey is the key of an attribute that the schema does not declare.
func (s *shape) attributeKey(name tree.Name) string {
	if key := "@" + keyOf(name, ""); key != typeKey || s.untyped {
		return key
	}
	return "@" + qualified(name)
}

// nameOf undoes keyOf.
func nameOf(key, space string) (name tree.Name, ok bool) {
	name = tree.Name{Space: space, Local: key}
	if rest, braced := strings.CutPrefix(key, "{"); braced {
		name.Space, name.Local, _ = strings.Cut(rest, "}")
	}
	return name, tree.IsNCName(name.Local) && name.Space != tree.XMLNSNamespace
}

// derived finds the type that a value of "@type" names, among t and those derived from it.
func derived(t *xsd.Type, name string) *xsd.Type {
	if t.Name.Local == name || qualified(t.Name) == name {
		return t
	}
	for _, d := range t.Derived {
		if found := derived(d, name); found != nil {
			return found
		}
	}
	return nil
}

func instanceName(local string) tree.Name {
	return tree.Name{Space: xsd.InstanceNamespace, Local: local}
}
