package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// An element is a BPEL element that is being rewritten, or any other node,
// which stays as it is.
type element struct {
	// source is the node as written, or the one at whose position this is.
	source *tree.Node
	// name is the local name, and is empty for a node that is not BPEL.
	name     string
	scope    *tree.Scope
	attrs    []*tree.Node
	children []*element
	parent   *element
}

// notes is the namespace of the attributes in which the rewrite tells the later
// passes what the parser has no field for.
const notes = "urn:tutti:dialect"

func note(n *tree.Node, local string) string {
	text, _ := n.Attr(tree.Name{Space: notes, Local: local})
	return text
}

func (e *element) note(local, text string) *element {
	e.attrs = append(e.attrs, tree.NewAttr(tree.Name{Space: notes, Local: local}, "dialect", text).At(e.source))
	return e
}

// make returns a new BPEL element at the position of e.
func (e *element) make(name string, children ...*element) *element {
	return &element{source: e.source, name: name, scope: e.scope, children: children, parent: e}
}

func (e *element) build() *tree.Node {
	if e.name == "" {
		return e.source
	}
	children := make([]*tree.Node, len(e.children))
	for i, c := range e.children {
		children[i] = c.build()
	}
	name := tree.Name{Space: syntax.Namespace, Local: e.name}
	return tree.NewElement(name, e.source.Prefix(), e.scope, e.attrs, children...).At(e.source)
}

func (e *element) attr(local string) *tree.Node {
	if i := slices.IndexFunc(e.attrs, func(a *tree.Node) bool { return a.Name() == tree.Name{Local: local} }); i >= 0 {
		return e.attrs[i]
	}
	return nil
}

func (e *element) get(local string) string {
	if a := e.attr(local); a != nil {
		return tree.TrimSpace(a.Text())
	}
	return ""
}

// take removes an attribute and returns it, or nil.
func (e *element) take(local string) *tree.Node { return e.remove(e.attr(local)) }

// takeVendor is take for an attribute that may also be in a vendor's namespace.
func (e *element) takeVendor(local string) *tree.Node {
	for _, a := range e.attrs {
		if name := a.Name(); name.Local == local && (name.Space == "" || vendorOf(name.Space) != Standard) {
			return e.remove(a)
		}
	}
	return nil
}

func (e *element) remove(attr *tree.Node) *tree.Node {
	e.attrs = slices.DeleteFunc(e.attrs, func(a *tree.Node) bool { return a == attr })
	return attr
}

// set gives an attribute a value. It keeps its position if it was there.
func (e *element) set(local, text string) *element {
	at := e.source
	if old := e.take(local); old != nil {
		at = old
	}
	e.attrs = append(e.attrs, tree.NewAttr(tree.Name{Local: local}, "", text).At(at))
	return e
}

// rename gives an attribute another name, if it is there.
func (e *element) rename(from, to string) {
	if a := e.take(from); a != nil {
		e.take(to)
		e.attrs = append(e.attrs, a.WithName(tree.Name{Local: to}, ""))
	}
}

func (e *element) child(name string) *element {
	if i := slices.IndexFunc(e.children, func(c *element) bool { return c.name == name }); i >= 0 {
		return e.children[i]
	}
	return nil
}

// extract removes the children of those names, and returns them.
func (e *element) extract(names ...string) []*element {
	var found []*element
	e.children = slices.DeleteFunc(e.children, func(c *element) bool {
		if slices.Contains(names, c.name) {
			found = append(found, c)
		}
		return slices.Contains(names, c.name)
	})
	return found
}

// unwrap puts in place of each child of a name what that holds.
func (e *element) unwrap(name string) {
	if e.child(name) == nil {
		return
	}
	var children []*element
	for _, c := range e.children {
		if c.name == name {
			children = append(children, c.children...)
		} else {
			children = append(children, c)
		}
	}
	e.children = children
}

// gather moves the children of a name into a list, which comes last.
func (e *element) gather(name, list string) {
	if found := e.extract(name); found != nil {
		e.children = append(e.children, found[0].make(list, found...))
	}
}

func (e *element) prepend(children ...*element) { e.children = slices.Concat(children, e.children) }

// body returns the index of the first child that is an activity, or -1.
func (e *element) body() int { return slices.IndexFunc(e.children, (*element).isActivity) }

func (e *element) isActivity() bool { return syntax.IsActivityName(e.name) }

// holdsActivity reports whether e needs an activity directly inside it.
func (e *element) holdsActivity() bool {
	return e.is("process scope sequence flow if elseif else while repeatUntil forEach catch catchAll " +
		"compensationHandler terminationHandler onMessage onEvent onAlarm case otherwise then")
}

// is reports whether e has one of some names, which are separated by spaces.
func (e *element) is(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if e.name == name {
			return true
		}
	}
	return false
}

// around returns a structured activity that holds children in place of e, and
// takes over the links of e.
func (e *element) around(name string, children ...*element) *element {
	outer := e.make(name, slices.Concat(e.extract("targets", "sources"), children)...)
	if a := e.attr("suppressJoinFailure"); a != nil {
		outer.attrs = append(outer.attrs, a)
	}
	return outer
}

func yes(attr *tree.Node) bool {
	return attr != nil && slices.Contains([]string{"yes", "true"}, tree.TrimSpace(attr.Text()))
}
