package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// A shape is what a data definition declares: a field, a record or a list. The
// nil shape is that of data that nothing declares, and takes any form.
type shape struct {
	name    string
	kind    shapeKind
	initial *tree.Node

	members []*shape // of a record
	byName  map[string]*shape
	item    *shape // of a list
}

type shapeKind uint8

const (
	fieldShape shapeKind = iota
	recordShape
	listShape
)

// defaultItem names the items of a list that does not name them.
const defaultItem = "item"

func (s *shape) is(kind shapeKind) bool { return s != nil && s.kind == kind }

func (s *shape) add(member *shape) {
	s.members, s.byName[member.name] = append(s.members, member), member
}

// step returns the shape that a step leads to.
func (s *shape) step(step string) *shape {
	switch {
	case s == nil:
		return nil
	case s.kind == listShape:
		return s.item
	}
	return s.byName[step]
}

// blank returns the first value of something of this shape, under a name.
func (s *shape) blank(name string) *tree.Node {
	if s == nil {
		return element(name)
	}
	return s.initial
}

// items returns the items that some elements of one name stand for: those inside
// one that is a list or a wrapper, and otherwise the elements themselves.
func (s *shape) items(given []*tree.Node) []*tree.Node {
	n := given[0]
	if len(given) > 1 {
		return given
	}
	inner := slices.Collect(n.Elements())
	other := func(child *tree.Node) bool {
		return child.Name() != inner[0].Name() || s.item.step(child.Name().Local) != nil
	}
	if isList(n) || n.Len() == 0 || len(inner) > 0 && !slices.ContainsFunc(inner, other) {
		return inner
	}
	return given
}

// admit checks that data from a client, some elements of one name, set only what
// is declared. The prefix is the path so far, with its last dot.
func (s *shape) admit(prefix string, given []*tree.Node) error {
	n, path := given[0], strings.TrimSuffix(prefix, ".")
	switch {
	case s.kind == listShape:
		for i, item := range s.items(given) {
			if err := s.item.admit(prefix+strconv.Itoa(i)+".", []*tree.Node{item}); err != nil {
				return err
			}
		}
		return nil
	case len(given) > 1:
		return fmt.Errorf("field %q is given twice", path)
	case s.kind == fieldShape && isCompound(n):
		return fmt.Errorf("field %q holds text, not a record or a list", path)
	case s.kind == fieldShape:
		return nil
	case isList(n) || !isCompound(n) && !tree.IsSpace(n.Text()):
		return fmt.Errorf("%q is a record, with %s", cmp.Or(path, "the data"), s.declared())
	}
	for _, group := range byName(n) {
		name := group[0].Name().Local
		if len(s.members) == 0 {
			return fmt.Errorf("field %.200q is not declared, nor is any other", prefix+name)
		}
		if s.byName[name] == nil {
			return fmt.Errorf("field %.200q is not declared: choose among %s", prefix+name, s.declared())
		}
		if err := s.byName[name].admit(prefix+name+".", group); err != nil {
			return err
		}
	}
	return nil
}

// declared lists the members of a record, for a message.
func (s *shape) declared() string {
	if len(s.members) == 0 {
		return "no field"
	}
	var names []string
	for _, m := range s.members[:min(len(s.members), maxChoices)] {
		names = append(names, m.name)
	}
	return strings.Join(names, ", ")
}

// merge returns old with the given elements, all of one name, written over it.
// A field or a list is replaced; a record keeps the members that are not given.
func (s *shape) merge(old *tree.Node, given ...*tree.Node) (*tree.Node, error) {
	name, n := old.Name().Local, given[len(given)-1]
	switch {
	case s == nil && len(given) > 1:
		return list(name, given...), nil
	case s == nil:
		return renamed(n, name), nil
	case s.kind == listShape:
		return s.mergeList(name, s.items(given))
	case s.kind == fieldShape && isCompound(n):
		return nil, fmt.Errorf("field %q holds text, not a record or a list", name)
	case s.kind == fieldShape:
		return leaf(name, n.Text()), nil
	case isList(n) || !isCompound(n) && !tree.IsSpace(n.Text()):
		return nil, fmt.Errorf("%q is a record, with %s", name, s.declared())
	}
	members := slices.Collect(old.Elements())
	places := make(map[string]int, len(members))
	for i, m := range members {
		places[m.Name().Local] = i
	}
	for _, group := range byName(n) {
		member := group[0].Name().Local
		i, present := places[member]
		if !present {
			i, members = len(members), append(members, s.byName[member].blank(member))
		}
		var err error
		if members[i], err = s.byName[member].merge(members[i], group...); err != nil {
			return nil, err
		}
	}
	return element(name, members...), nil
}

func (s *shape) mergeList(name string, given []*tree.Node) (*tree.Node, error) {
	if weight := len(given) * s.item.initial.Weight(); weight > maxList {
		return nil, fmt.Errorf("list %q would pass the limit of %d bytes", name, maxList)
	}
	items := make([]*tree.Node, len(given))
	for i, item := range given {
		var err error
		if items[i], err = s.item.merge(s.item.initial, item); err != nil {
			return nil, err
		}
	}
	return list(name, items...), nil
}

// maxList bounds, in bytes, what many short items can make of a wide declaration.
const maxList = 256 << 20

// write returns old with v written at a path under it. What is missing on the
// way is made; the index after a list's last item adds one.
func (s *shape) write(old *tree.Node, p fieldPath, v *tree.Node) (*tree.Node, error) {
	if len(p) == 0 {
		return s.merge(old, v)
	}
	name, inner := old.Name().Local, s.step(p[0])
	n, isIndex := index(p[0])
	if s == nil && old.Len() == 0 && isIndex {
		old = list(name)
	}
	from, to := locate(old, p[0]), old.Len()
	var child *tree.Node
	switch {
	case s.is(fieldShape) || old.Len() > 0 && !isCompound(old):
		return nil, fmt.Errorf("field %q holds text, and has no member %q", name, p[0])
	case from >= 0 && (isIndex || !isList(old)):
		child, to = old.Child(from), from+1
	case isIndex != isList(old) || isIndex && n != old.Len():
		return nil, fmt.Errorf("%q has no place %q: it has %d members", name, p[0], old.Len())
	case isIndex:
		child, from = inner.blank(defaultItem), to
	default:
		child, from = inner.blank(p[0]), to
	}
	child, err := inner.write(child, p[1:], v)
	if err != nil {
		return nil, err
	}
	return old.Splice(from, to, child), nil
}
