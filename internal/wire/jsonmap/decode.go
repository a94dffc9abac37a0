package jsonmap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/spell"
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Mode says how closely JSON must fit.
type Mode uint8

// The modes.
const (
	// Strict is for callers: each value has its type, and all is valid.
	Strict Mode = iota
	// Written is for what a person types: as Strict, but 7 will do for "7", and
	// one item for a list.
	Written
	// Foreign is for partners, who add fields as they please: what the schema does
	// not know is dropped, and nothing is validated.
	Foreign
)

// Error says where and why JSON does not fit.
type Error struct {
	// Field is a path such as lines[2].price, or "" for the whole.
	Field   string
	Value   *Value
	Message string

	missing string // the key that Value lacks
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return fmt.Sprintf("field %.300q: %s", e.Field, e.Message)
}

type decoder struct {
	*Codec
	mode     Mode
	prefixes int
	// sources, unless nil, is told what each node was made from.
	sources map[*tree.Node]*Value
}

// errorf leaves the path to be worked out by [Error.place], so that JSON that
// fits pays nothing for it.
func (d *decoder) errorf(v *Value, format string, args ...any) *Error {
	return &Error{Value: v, Message: fmt.Sprintf(format, args...)}
}

func (d *decoder) lacks(v *Value, key string) *Error {
	return &Error{Value: v, Message: "it is required", missing: key}
}

func (d *decoder) unknown(v *Value, keys []string) *Error {
	if near := spell.Nearest(v.Key, slices.Values(keys)); near != "" {
		return d.errorf(v, "there is no such field (did you mean %q?)", near)
	}
	return d.errorf(v, "there is no such field; the fields are [%.500s]", strings.Join(keys, ", "))
}

func (e *Error) place(root *Value) *Error {
	path, _ := pathTo(e.Value, root)
	if e.missing != "" {
		path += "." + e.missing
	}
	e.Field = strings.TrimPrefix(path, ".")
	return e
}

func pathTo(v, from *Value) (string, bool) {
	for i, item := range from.Items {
		if rest, found := pathTo(v, item); found && from.Kind == Array {
			return fmt.Sprintf("[%d]%s", i, rest), true
		} else if found {
			return "." + item.Key + rest, true
		}
	}
	return "", v == from
}

// A draft is an element that is being made.
type draft struct {
	scope *tree.Scope
	attrs []*tree.Node
	text  string
	// children goes by field.index, and open has those that no field stands for.
	children [][]*tree.Node
	open     []*tree.Node
	// byKey, unless nil, has all of those again, for an order that is given.
	byKey map[string][]*tree.Node
}

func (d *decoder) note(n *tree.Node, from *Value) *tree.Node {
	if d.sources != nil {
		d.sources[n] = from
	}
	return n
}

// element makes an element of type t, which is nil if no schema declares it.
func (d *decoder) element(v *Value, name tree.Name, t *xsd.Type, nillable bool) (*tree.Node, error) {
	var e draft
	var children []*tree.Node
	var err error
	space := name.Space
	if t != nil {
		space = d.shape(t).openNamespace()
	}
	switch t = cmp.Or(t, d.anyType); {
	case v.Kind == Null && nillable:
		e.attrs = append(e.attrs, tree.NewAttr(instanceName("nil"), "xsi", "true"))
	case v.Kind == Null && t == d.anyType:
	case v.Kind == Object && (!d.shape(t).scalar || v.Member(typeKey) != nil):
		children, err = d.object(&e, v, t, space)
	case t.Content == xsd.SimpleContent || t.Content == xsd.MixedContent:
		e.text, err = d.text(v, textType(t), &e.scope)
	default:
		err = d.errorf(v, "expected an object, found %s", v.describe())
	}
	if err != nil {
		return nil, err
	}
	if e.text != "" {
		children = slices.Insert(children, 0, tree.NewText(e.text))
	}
	return d.note(tree.NewElement(name, "", e.scope, e.attrs, children...), v), nil
}

func textType(t *xsd.Type) *datatype.Type {
	if t.Datatype != nil {
		return t.Datatype
	}
	return datatype.Builtin("anySimpleType")
}

// object fills in e, and returns its child elements. Space is the namespace of
// those that are not declared.
func (d *decoder) object(e *draft, v *Value, t *xsd.Type, space string) ([]*tree.Node, error) {
	named := v.Member(typeKey)
	if named != nil && t != d.anyType {
		sub := derived(t, named.Text)
		if sub == nil {
			return nil, d.errorf(named, "%s names no type that is derived from %s", named.describe(), t)
		}
		t, e.attrs = sub, append(e.attrs, tree.NewAttr(instanceName("type"), "xsi", d.qname(sub.Name, &e.scope)))
	}
	s := d.shape(t)
	e.children = make([][]*tree.Node, len(s.fields))
	seen := make(map[string]bool, len(v.Items))
	var order *Value
	if s.loose {
		if order = v.Member(orderKey); order != nil {
			e.byKey = map[string][]*tree.Node{}
		}
	}
	for _, m := range v.Items {
		var err error
		f, key, opened := s.byKey[m.Key], m.Key, len(e.open)
		if f != nil {
			key = f.key
		}
		switch {
		case seen[key]:
			err = d.errorf(m, "it is given twice")
		case m == named && t != d.anyType, m == order:
		case f != nil:
			err = d.field(e, m, f)
		case key == textKey && (t.Content == xsd.SimpleContent || t.Content == xsd.MixedContent):
			e.text, err = d.text(m, textType(t), &e.scope)
		default:
			err = d.undeclared(e, m, t, space)
		}
		if err != nil {
			return nil, err
		}
		switch seen[key] = true; {
		case order != nil && f != nil:
			e.byKey[key] = e.children[f.index]
		case order != nil:
			e.byKey[key] = e.open[opened:]
		}
	}
	for _, f := range s.fields {
		if f.min > 0 && !seen[f.key] && d.mode != Foreign {
			return nil, d.lacks(v, f.key)
		}
	}
	if order != nil {
		return d.inOrder(e, s, order)
	}
	children, guess := s.arrange(e)
	if guess && d.mode != Foreign {
		return nil, d.errorf(v, "its lists do not tell which of their items go together; give the key of each, in order, as %q", orderKey)
	}
	return children, nil
}

func (d *decoder) field(e *draft, v *Value, f *field) (err error) {
	nillable := f.element != nil && f.element.Nillable
	switch {
	case v.Kind == Null && (f.list() || !nillable) && (f.min == 0 || d.mode == Foreign):
		return nil
	case f.attribute != nil:
		return d.attribute(e, v, f.attribute.Name, f.attribute.Type.Datatype)
	case f.list() && v.Kind != Array && d.mode == Strict:
		return d.errorf(v, "expected an array, found %s", v.describe())
	case f.list() && v.Kind == Array && len(v.Items) == 0 && f.min > 0 && d.mode != Foreign:
		return d.errorf(v, "it cannot be empty")
	}
	e.children[f.index], err = d.elements(nil, v, f.list(), f.element.Name, f.element)
	return err
}

// elements appends one element, or one for each item of a list. The declaration
// may be nil.
func (d *decoder) elements(dst []*tree.Node, v *Value, list bool, name tree.Name, declared *xsd.Element) ([]*tree.Node, error) {
	items := []*Value{v}
	if list && v.Kind == Array {
		items = v.Items
	}
	if declared == nil {
		declared = &xsd.Element{}
	}
	for _, item := range items {
		n, err := d.element(item, name, declared.Type, declared.Nillable)
		if err != nil {
			return nil, err
		}
		dst = append(dst, n)
	}
	return dst, nil
}

func (d *decoder) attribute(e *draft, v *Value, name tree.Name, t *datatype.Type) error {
	text, err := d.text(v, t, &e.scope)
	e.attrs = append(e.attrs, d.note(tree.NewAttr(name, "", text), v))
	return err
}

// undeclared reads a member that only a wildcard can allow.
func (d *decoder) undeclared(e *draft, v *Value, t *xsd.Type, space string) (err error) {
	s := d.shape(t)
	key, isAttribute := strings.CutPrefix(v.Key, "@")
	if isAttribute {
		space = ""
	}
	switch name, ok := nameOf(key, space); {
	case ok && isAttribute && t.AnyAttribute.Allows(name.Space) && name.Local != "xmlns" &&
		name.Space != xsd.InstanceNamespace && v.Key == s.attributeKey(name):
		return d.attribute(e, v, name, textType(d.anyType))
	case ok && !isAttribute && s.wildcard.Allows(name.Space):
		declared := d.schemas.Element(name)
		list := declared == nil || declared.Type.Datatype == nil || kindOf(declared.Type.Datatype) != Array
		e.open, err = d.elements(e.open, v, list, name, declared)
		return err
	case d.mode == Foreign:
		return nil
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.byKey)), func(key string) bool { return s.byKey[key].key != key })
	return d.unknown(v, keys)
}
