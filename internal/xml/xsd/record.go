package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// record is what validation found out about an element in the scope of an
// identity constraint. Nodes cannot carry that: one may be at many places.
type record struct {
	typed
	name             tree.Name
	parent           *record
	index            int  // among the parent's child nodes
	outer            int  // how many constraints are in scope at the parent
	watched          bool // whether a constraint may select it
	nillable, nilled bool
	attributes       []attributeRecord
	children         []*record
	tables           map[*Identity]table
}

// typed is the value of an element or attribute, if it has a simple type.
type typed struct {
	key    datatype.Key
	simple bool
}

type attributeRecord struct {
	typed
	name tree.Name
}

// table maps a key sequence to the element that has it; to nil if several do.
type table map[datatype.Key]*record

// recorder keeps the records that the constraints in scope can select, and
// the ancestors of those.
type recorder struct {
	record *record     // of the current element; nil outside every scope
	active []*Identity // the constraints in scope
	spare  *record     // one that was not kept
}

// open starts the record of an element, which has some constraints of its own.
func (r *recorder) open(n *tree.Node, path []int, constraints []*Identity) {
	if r.spare == nil {
		r.spare = new(record)
	}
	*r.spare = record{name: n.Name(), parent: r.record, outer: len(r.active), watched: constraints != nil}
	r.record, r.spare = r.spare, nil
	if len(path) > 0 {
		r.record.index = path[len(path)-1]
	}
	for _, c := range r.active {
		r.record.watched = r.record.watched || anyMatches(c.elementTests, n.Name())
	}
	for _, c := range constraints {
		if !slices.Contains(r.active, c) {
			r.active = append(r.active, c)
		}
	}
}

func (r *recorder) close() {
	c := r.record
	r.record, r.active = c.parent, r.active[:c.outer]
	if c.parent != nil && (c.watched || c.children != nil) {
		c.parent.children = append(c.parent.children, c)
	} else {
		r.spare = c
	}
}

func anyMatches(tests []nameTest, name tree.Name) bool {
	return slices.ContainsFunc(tests, func(t nameTest) bool { return t.matches(name) })
}

func (r *recorder) watching() bool { return r.record != nil && r.record.watched }

func (r *recorder) watches(attribute tree.Name) bool {
	return r.watching() && slices.ContainsFunc(r.active, func(c *Identity) bool {
		return anyMatches(c.attributeTests, attribute)
	})
}

func (r *recorder) noteAttribute(name tree.Name, key datatype.Key) {
	r.record.attributes = append(r.record.attributes, attributeRecord{typed{key, true}, name})
}

// noteUntyped records an attribute that no declaration governs, as a string.
func (r *recorder) noteUntyped(a *tree.Node) {
	if r.watches(a.Name()) {
		r.noteAttribute(a.Name(), datatype.StringKey(a.Text()))
	}
}

// skip records an element that is not validated, which a path may still select.
func (r *recorder) skip(n *tree.Node, path []int) {
	if r.record == nil {
		return
	}
	r.open(n, path, nil)
	for _, a := range n.Attrs() {
		r.noteUntyped(a)
	}
	for i := range n.Len() {
		if n.Child(i).Kind() == tree.ElementNode {
			r.skip(n.Child(i), []int{i})
		}
	}
	r.close()
}
