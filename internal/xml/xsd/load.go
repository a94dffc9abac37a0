package xsd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxNesting bounds every chain of includes, of derivations and of groups.
const maxNesting = 1000

// Source is a schema: the root of a schema file, or an element inside a WSDL.
type Source struct {
	Document *tree.Document
	Schema   *tree.Node
}

// Load reads schemas and all that they include, import and redefine. It always
// returns a usable set, with the errors that leave a component incomplete.
//
// As the standard says, a schemaLocation that cannot be read is no error by
// itself: a reference that then fails is, and its message gives the cause.
// A nil loader reads nothing.
func Load(sources []Source, loader tree.Loader) (*Set, []*tree.Error) {
	size := 0
	for _, source := range sources {
		size += source.Schema.Len()
	}
	l := &loading{
		set:         newSet(),
		loader:      loader,
		schemas:     map[schemaKey]*schema{},
		definitions: make(map[symbol]*definition, size),
		unread:      map[string]string{},
		identities:  map[tree.Name]*Identity{},
	}
	for _, source := range sources {
		if at := (Origin{source.Document, source.Schema}); l.isSchema(at) {
			l.read(at, token(at.Node, "targetNamespace"))
		}
	}
	l.build()
	return l.set, sortErrors(l.errs)
}

// loading is the state of one call of Load.
type loading struct {
	set    *Set
	loader tree.Loader
	errs   []*tree.Error
	depth  int // of includes, and later of definitions that need one another

	schemas     map[schemaKey]*schema
	definitions map[symbol]*definition
	ordered     []*definition
	unread      map[string]string // by namespace: why a document of it is missing

	queue        []*Type
	identities   map[tree.Name]*Identity
	keyrefs      []keyref
	specialAttrs *attributeSet
}

// schemaKey tells readings of a schema apart: one without a target namespace
// is read again for each namespace that includes it.
type schemaKey struct {
	node   *tree.Node
	target string
}

// schema is one reading of an xsd:schema element.
type schema struct {
	Origin
	target    string
	chameleon bool
	imports   map[string]bool
	includes  []*schema // and those that it redefines

	qualifiedElements, qualifiedAttributes bool
	block, final                           Derivation
}

// kind is a symbol space.
type kind string

const (
	elementKind        kind = "element"
	typeKind           kind = "type"
	attributeKind      kind = "attribute"
	groupKind          kind = "group"
	attributeGroupKind kind = "attributeGroup"
	notationKind       kind = "notation"
)

func kindOf(n *tree.Node) (kind, bool) {
	switch k := kind(tag(n)); k {
	case "simpleType", "complexType":
		return typeKind, true
	case elementKind, attributeKind, groupKind, attributeGroupKind, notationKind:
		return k, true
	default:
		return "", false
	}
}

type symbol struct {
	kind kind
	name tree.Name
}

// definition is a top-level component, before and after it is built.
type definition struct {
	symbol
	Origin
	schema    *schema
	redefines *definition
	selfRefs  int // how often a redefinition refers to what it redefines
	building  bool

	element    *Element
	typ        *Type
	attribute  *Attribute
	group      *Group
	attributes *attributeSet
}

// fail reports an error of Load.
func (l *loading) fail(at Origin, format string, args ...any) {
	l.errs = append(l.errs, at.errorf(format, args...))
}

// object notes a broken constraint that only Check reports.
func (l *loading) object(at Origin, format string, args ...any) {
	l.set.inventory.objections = append(l.set.inventory.objections, at.errorf(format, args...))
}

func (o Origin) errorf(format string, args ...any) *tree.Error {
	return &tree.Error{Position: o.Position(), Message: fmt.Sprintf(format, args...)}
}

// descend enters one more level of nesting, which the caller leaves by ascend.
func (l *loading) descend(at Origin) bool {
	if l.depth >= maxNesting {
		l.fail(at, "schemas or definitions depend on one another past the limit of %d levels", maxNesting)
		return false
	}
	l.depth++
	return true
}

func (l *loading) ascend() { l.depth-- }

func (l *loading) isSchema(at Origin) bool {
	if tag(at.Node) != "schema" {
		l.fail(at, "expected the element %s, not %s", xsdName("schema"), at.Node.Name())
		return false
	}
	return true
}

// read records the definitions of a schema, and of all that it refers to.
func (l *loading) read(at Origin, target string) *schema {
	key := schemaKey{at.Node, target}
	if s := l.schemas[key]; s != nil {
		return s
	}
	n := at.Node
	s := &schema{
		Origin: at, target: target, chameleon: token(n, "targetNamespace") != target,
		imports:             map[string]bool{},
		qualifiedElements:   token(n, "elementFormDefault") == "qualified",
		qualifiedAttributes: token(n, "attributeFormDefault") == "qualified",
		block:               derivations(n, "blockDefault", 0),
		final:               derivations(n, "finalDefault", 0),
	}
	l.schemas[key] = s
	l.set.inventory.schemas = append(l.set.inventory.schemas, at)
	for child := range n.Elements() {
		if d := l.definition(s, child); d != nil {
			l.define(d)
		}
	}
	if l.descend(at) {
		l.compose(s)
		l.ascend()
	}
	return s
}

// definition returns what n defines, if anything.
func (l *loading) definition(s *schema, n *tree.Node) *definition {
	k, ok := kindOf(n)
	if !ok {
		return nil
	}
	name := tree.Name{Space: s.target, Local: token(n, "name")}
	if name.Local == "" {
		l.fail(s.at(n), "a top-level %s needs a name", tag(n))
		return nil
	}
	return &definition{symbol: symbol{k, name}, Origin: s.at(n), schema: s}
}

func (s *schema) at(n *tree.Node) Origin { return Origin{s.Document, n} }

func (l *loading) define(d *definition) {
	switch first := l.definitions[d.symbol]; {
	case first != nil:
		l.rival(first, d)
	case d.kind != typeKind || l.set.builtinNamed(d.name) == nil: // a built-in type stays
		l.definitions[d.symbol] = d
		l.ordered = append(l.ordered, d)
	}
}

func (l *loading) rival(first, second *definition) {
	l.set.Rivals = append(l.set.Rivals, Rival{string(first.kind), first.name, first.Origin, second.Origin})
}

func (l *loading) compose(s *schema) {
	for n := range s.Node.Elements() {
		switch tag(n) {
		case "import":
			l.importSchema(s, n)
		case "include":
			l.include(s, n)
		case "redefine":
			l.set.Redefines = append(l.set.Redefines, s.at(n))
			l.redefine(s, n, l.include(s, n))
		}
	}
}

// fetch loads the schema that an include, import or redefine points at.
func (l *loading) fetch(from Origin, space string) (at Origin, ok bool) {
	location := token(from.Node, "schemaLocation")
	if location == "" || l.loader == nil {
		return Origin{}, false
	}
	doc, err := l.loader.Load(from.Document, location)
	if illFormed, ok := errors.AsType[*tree.Error](err); ok {
		l.errs = append(l.errs, illFormed)
	}
	if err != nil {
		why := fmt.Sprintf("the %s of %q at %s was not read: %v", tag(from.Node), location, from.Position(), err)
		l.unread[space] = cmp.Or(l.unread[space], why)
		return Origin{}, false
	}
	at = Origin{doc, doc.Root()}
	return at, l.isSchema(at)
}

func (l *loading) importSchema(s *schema, n *tree.Node) {
	space := token(n, "namespace")
	s.imports[space] = true
	if space == token(s.Node, "targetNamespace") {
		l.object(s.at(n), "a schema cannot import its own namespace %q", space)
	}
	at, ok := l.fetch(s.at(n), space)
	if !ok {
		return
	}
	target := token(at.Node, "targetNamespace")
	if target != space {
		l.fail(s.at(n), "the import is of namespace %q, but %s defines %q", space, at.Document.Name, target)
	}
	l.read(at, target)
}

func (l *loading) include(s *schema, n *tree.Node) *schema {
	at, ok := l.fetch(s.at(n), s.target)
	if !ok {
		return nil
	}
	target := cmp.Or(token(at.Node, "targetNamespace"), s.target)
	if target != s.target {
		l.fail(s.at(n), "cannot %s %s: its namespace is %q, not %q", tag(n), at.Document.Name, target, s.target)
	}
	included := l.read(at, target)
	s.includes = append(s.includes, included)
	return included
}

// redefine puts the children of n in the place of definitions in original (§4.2.2).
func (l *loading) redefine(s *schema, n *tree.Node, original *schema) {
	within := map[*schema]bool{s: true}
	original.collect(within)
	delete(within, s)
	for child := range n.Elements() {
		d := l.definition(s, child)
		if d == nil {
			continue
		}
		switch old := l.definitions[d.symbol]; {
		case old == nil:
			l.fail(d.Origin, "there is no %s %s to redefine%s", d.kind, d.name, l.whyUnread(s, s.target))
		case !within[old.schema]:
			l.rival(old, d)
		default:
			d.redefines = old
			l.definitions[d.symbol] = d
			l.ordered = append(l.ordered, d)
		}
	}
}

// collect adds s and all that it includes to a set.
func (s *schema) collect(set map[*schema]bool) {
	if s == nil || set[s] {
		return
	}
	set[s] = true
	for _, included := range s.includes {
		included.collect(set)
	}
}

// whyUnread ends a message about a missing component with a likely cause.
func (l *loading) whyUnread(s *schema, space string) string {
	if why := l.unread[space]; why != "" {
		return " (" + why + ")"
	}
	for key := range l.schemas {
		if key.target == space {
			return ""
		}
	}
	if s.imports[space] {
		return " (the import of its namespace has no schemaLocation, and no other schema defines it)"
	}
	return ""
}

// tag returns the local name of an element of the schema language, or "".
func tag(n *tree.Node) string {
	if name := n.Name(); name.Space == Namespace {
		return name.Local
	}
	return ""
}

// firstOf returns the first child of n that has one of some tags, or nil.
func firstOf(n *tree.Node, tags ...string) *tree.Node {
	for i := range n.Len() {
		child := n.Child(i)
		for _, t := range tags {
			if tag(child) == t {
				return child
			}
		}
	}
	return nil
}

func token(n *tree.Node, attr string) string { return tree.TrimSpace(n.Get(attr)) }

func has(n *tree.Node, attr string) bool { return n.AttrNode(tree.Name{Local: attr}) != nil }

func isTrue(s string) bool {
	s = tree.TrimSpace(s)
	return s == "true" || s == "1"
}

// derivations reads a block or final attribute.
func derivations(n *tree.Node, attr string, absent Derivation) Derivation {
	if !has(n, attr) {
		return absent
	}
	var d Derivation
	for word := range strings.FieldsSeq(n.Get(attr)) {
		d |= map[string]Derivation{
			"extension": Extension, "restriction": Restriction, "substitution": Substitution,
			"list": List, "union": Union, "#all": Extension | Restriction | Substitution | List | Union,
		}[word]
	}
	return d
}
