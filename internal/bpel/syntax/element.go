package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// A step is the last step of an element's path. Steps share their parents, so
// paths cost nothing until one is asked for.
type step struct {
	parent *step
	name   string
	index  int // from 1 among siblings of this name; 0 if it has none
}

// Path returns the activity's place in the source, such as
// /process/sequence/assign[2]. A step has an index only if it needs one.
func (s *Standard) Path() string { return string(s.step.appendTo(nil)) }

func (s *step) appendTo(b []byte) []byte {
	if s == nil {
		return b
	}
	b = append(append(s.parent.appendTo(b), '/'), s.name...)
	if s.index > 0 {
		b = append(strconv.AppendInt(append(b, '['), int64(s.index), 10), ']')
	}
	return b
}

// An element is a BPEL element that its parent's rule admits.
type element struct {
	node *tree.Node
	*step
}

// open checks e against the rule for its name and returns its children.
func (p *parser) open(e element) []element { return p.openAs(e, e.name) }

// openAs checks e against a rule and returns the children that it admits, in
// document order. A child that is only out of order is among them.
func (p *parser) openAs(e element, key string) []element {
	r := grammar[key]
	p.checkAttrs(e.node, r)
	return p.children(e, r)
}

func (p *parser) children(e element, r *rule) []element {
	var children []element
	m := match{rule: r, parent: e.node}
	for n := range e.node.Children() {
		switch {
		case n.Kind() == tree.TextNode && !r.mixed && !tree.IsSpace(n.Text()):
			p.Errorf(n, CodeStrayText, "<%s> cannot hold text", e.name)
		case n.Kind() == tree.ElementNode && !ignored(n) && p.admit(&m, n):
			children = append(children, element{n, &step{parent: e.step, name: n.Name().Local}})
		}
	}
	p.checkComplete(&m)
	indexSiblings(children)
	return children
}

// ignored reports whether an element is documentation or foreign markup.
func ignored(n *tree.Node) bool {
	name := n.Name()
	if name.Space == Namespace {
		return name.Local == "documentation"
	}
	return name.Space != ""
}

// A match is the progress of an element's children through its rule.
type match struct {
	*rule
	parent   *tree.Node
	seen     uint32 // a bit for each slot
	furthest int    // the last slot that is filled
	last     string // the child that filled it
	refused  bool   // some child was not recognised
}

func (p *parser) admit(m *match, n *tree.Node) bool {
	name, parent := n.Name().Local, m.parent.Name().Local
	i := m.slotOf(name)
	if i < 0 || n.Name().Space == "" {
		m.refused = !p.process.Options.SkipStrangers
		p.refuse(m, n)
		return false
	}
	s := m.slots[i]
	if m.seen&(1<<i) != 0 && !s.repeated {
		hint := ""
		if len(s.names) == len(activityNames) {
			hint = "; put them in a <sequence> or a <flow>"
		}
		p.Errorf(n, CodeRepeatedElement, "<%s> takes only one %s%s", parent, s, hint)
		return false
	}
	m.seen |= 1 << i
	if i < m.furthest {
		p.Errorf(n, CodeElementOrder, "<%s> must come before <%s>", name, m.last)
	} else {
		m.furthest, m.last = i, name
	}
	return true
}

func (p *parser) refuse(m *match, n *tree.Node) {
	name, parent := n.Name().Local, m.parent.Name().Local
	switch {
	case n.Name().Space == "":
		p.Errorf(n, CodeUnknownElement, "<%s> is in no namespace, so it is neither BPEL nor an extension", name)
	case grammar[name] != nil:
		p.Errorf(n, CodeMisplacedElement, "<%s> cannot appear in <%s>", name, parent)
	default:
		p.Errorf(n, CodeUnknownElement, "<%s> is not an element of WS-BPEL 2.0%s",
			name, p.Suggest(name, slices.Values(m.childNames())))
	}
}

func (p *parser) checkComplete(m *match) {
	if m.refused {
		return // what is missing is most likely the child that was refused
	}
	for i, s := range m.slots {
		if !s.required || m.seen&(1<<i) != 0 {
			continue
		}
		name := m.parent.Name().Local
		code := CodeMissingElement
		if len(m.slots) == 1 && s.repeated {
			code = CodeEmptyList
		}
		p.Errorf(m.parent, code, "<%s> has no %s", name, s)
	}
}

// indexSiblings gives an index to each element that shares its name. The
// grammar bounds the number of names, so this is linear.
func indexSiblings(siblings []element) {
	latest := make([]*step, 0, 8)
	for _, e := range siblings {
		i := slices.IndexFunc(latest, func(s *step) bool { return s.name == e.name })
		if i < 0 {
			latest = append(latest, e.step)
			continue
		}
		latest[i].index = max(latest[i].index, 1)
		e.index = latest[i].index + 1
		latest[i] = e.step
	}
}

func (p *parser) checkAttrs(n *tree.Node, r *rule) {
	for _, a := range n.Attrs() {
		name := a.Name()
		switch {
		case name.Space == Namespace:
			p.Errorf(a, CodeUnknownAttribute, "attribute %q must be written without a prefix", name.Local)
		case name.Space == "" && !slices.Contains(r.required, name.Local) && !slices.Contains(r.optional, name.Local):
			p.Errorf(a, CodeUnknownAttribute, "<%s> has no attribute %q%s", n.Name().Local, name.Local,
				p.Suggest(name.Local, slices.Values(slices.Concat(r.required, r.optional))))
		}
	}
	for _, name := range r.required {
		if Attr(n, name) == nil {
			p.Errorf(n, CodeMissingAttribute, "<%s> needs the attribute %q", n.Name().Local, name)
		}
	}
}

// Attr returns the unqualified attribute of n with that name, or nil.
func Attr(n *tree.Node, local string) *tree.Node { return n.AttrNode(tree.Name{Local: local}) }

// token returns an attribute's value without the white space around it.
func token(n *tree.Node, local string) string { return tree.TrimSpace(n.Get(local)) }

// name returns the name that an element declares.
func (p *parser) name(n *tree.Node) string {
	value := token(n, "name")
	if a := Attr(n, "name"); a != nil && !tree.IsNCName(value) {
		p.Errorf(a, CodeBadName, "%q is not an XML name without a colon", value)
	}
	return value
}

func (p *parser) yesNo(n *tree.Node, local string, absent bool) bool {
	a := Attr(n, local)
	if a == nil {
		return absent
	}
	value := tree.TrimSpace(a.Text())
	if value != "yes" && value != "no" {
		p.Errorf(a, CodeBadBoolean, `%s is "yes" or "no", not %q`, local, value)
	}
	return isYes(value)
}

// isYes also takes "true", for a caller that forgives [CodeBadBoolean].
func isYes(value string) bool { return value == "yes" || value == "true" }

// keyword returns the index in words of an attribute's value, or -1.
func (p *parser) keyword(n *tree.Node, local, code string, words ...string) int {
	a := Attr(n, local)
	if a == nil {
		return -1
	}
	i := slices.Index(words, tree.TrimSpace(a.Text()))
	if i < 0 {
		p.Errorf(a, code, `%s is "%s", not %q`, local, strings.Join(words, `" or "`), a.Text())
	}
	return i
}

// list returns the items of an attribute that needs at least one.
func (p *parser) list(n *tree.Node, local string) []string {
	items := strings.Fields(n.Get(local))
	if a := Attr(n, local); a != nil && len(items) == 0 {
		p.Errorf(a, CodeEmptyList, "%s needs at least one name", local)
	}
	return items
}

// qname resolves text, which is or lies in the attribute a of n. It returns
// the zero name if there is no attribute, or after an error.
func (p *parser) qname(n, a *tree.Node, text string) tree.Name {
	if a == nil {
		return tree.Name{}
	}
	if !IsQName(text) {
		p.Errorf(a, CodeBadQName, "%s %q is not a qualified name", a.Name().Local, text)
		return tree.Name{}
	}
	name, err := n.Scope().Resolve(text)
	if err != nil {
		prefix, _, _ := strings.Cut(text, ":")
		p.Errorf(a, CodeUndeclaredPrefix, "the prefix of %q is not declared%s", text, p.SuggestPrefix(prefix, n.Scope()))
		return tree.Name{}
	}
	return name
}

// IsQName reports whether s is spelt as a qualified name.
func IsQName(s string) bool {
	prefix, local, found := strings.Cut(s, ":")
	return tree.IsNCName(prefix) && (!found || tree.IsNCName(local))
}

func ref[T any](n *tree.Node, local string) Ref[T] {
	return Ref[T]{Attr: Attr(n, local), Name: token(n, local)}
}

func qref[T any](p *parser, n *tree.Node, local string) QRef[T] {
	a := Attr(n, local)
	return QRef[T]{Attr: a, Name: p.qname(n, a, token(n, local))}
}

// Spell returns a name as it would be written in a scope, or in the form
// {namespace}local if it cannot be written there.
func Spell(name tree.Name, scope *tree.Scope) string {
	if space, _ := scope.Lookup(""); space == name.Space {
		return name.Local
	}
	if prefix, ok := scope.PrefixOf(name.Space); ok && prefix != "" {
		return prefix + ":" + name.Local
	}
	return name.String()
}
