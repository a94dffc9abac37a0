package xsd

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Validate validates an element against the global declaration of its name,
// or, if there is none, against its xsi:type. The error is an [*Invalid].
func (s *Set) Validate(n *tree.Node) error {
	v := s.validator(n)
	return v.finish(v.wild(n, Strict))
}

// ValidateElement validates an element against a declaration, or against that
// of a member of its substitution group. The error is an [*Invalid].
func (s *Set) ValidateElement(n *tree.Node, e *Element) error {
	v := s.validator(n)
	if n.Name() != e.Name {
		member := s.elements[n.Name()]
		if !member.Substitutes(e) || e.Block&Substitution != 0 || !e.admits(member.Type) {
			return v.invalid("unexpected element %s: expected %s", n.Name(), e.Name)
		}
		e = member
	}
	return v.finish(v.element(n, e, e.Type))
}

// ValidateType validates the attributes and content of an element, whatever
// its name, or the text of any other node. The error is an [*Invalid].
func (s *Set) ValidateType(n *tree.Node, t *Type) error {
	v := s.validator(n)
	if n.Kind() == tree.ElementNode {
		return v.finish(v.element(n, nil, t))
	}
	if err := t.ValidateText(n.Text(), n.Scope()); err != nil {
		return &Invalid{Path: ".", Node: n, Message: err.Error()}
	}
	return nil
}

// ValidateText reports whether a text is valid as the whole content of an
// element of type t. The scope resolves a QName.
func (t *Type) ValidateText(s string, scope *tree.Scope) error {
	switch {
	case t.Datatype != nil:
		_, err := t.Datatype.Parse(s, scope)
		return err
	case !t.Particle.emptiable() || t.Content == ElementContent && !tree.IsSpace(s):
		return &datatype.Error{Text: s, Expected: "the child elements of " + t.String()}
	case t.Content == EmptyContent && s != "":
		return &datatype.Error{Text: s, Expected: "no content"}
	}
	return nil
}

// Canonical returns a text that is the same for all lexical forms of a value:
// 007 and 7, 1.0 and 1, or one instant in two zones. It fails if ValidateText
// does. For a type without simple content it is the text itself.
func (t *Type) Canonical(lexical string, scope *tree.Scope) (string, error) {
	if t.Datatype == nil {
		return lexical, t.ValidateText(lexical, scope)
	}
	value, err := t.Datatype.Parse(lexical, scope)
	return value.Canonical(), err
}

// compiledType is what validation needs of a type.
type compiledType struct {
	model    *model // nil if no child is allowed
	all      bool   // whether allMatch runs the model
	uses     map[string][]*AttributeUse
	demanded []*AttributeUse // those that are required or have a default
}

func (t *Type) compile() *compiledType {
	t.once.Do(func() {
		c := &compiledType{uses: map[string][]*AttributeUse{}}
		for _, use := range t.Attributes {
			c.uses[use.Name.Local] = append(c.uses[use.Name.Local], use)
			if use.Required || use.Default != nil {
				c.demanded = append(c.demanded, use)
			}
		}
		if p := t.Particle; p != nil {
			c.model = compileModel(p)
			c.all = p.isAll() && p.Max == 1 && !slices.ContainsFunc(p.Group.Particles, func(p *Particle) bool {
				return p.Element == nil || p.Max > 1
			})
		}
		t.compiled = c
	})
	return t.compiled
}

func (c *compiledType) use(name tree.Name) *AttributeUse {
	for _, use := range c.uses[name.Local] {
		if use.Name.Space == name.Space {
			return use
		}
	}
	return nil
}

// validator is the state of one validation, which ends at the first fault.
type validator struct {
	recorder
	set    *Set
	root   *tree.Node
	path   []int    // child indexes from the root to the current element
	levels []*level // by depth, to be reused by siblings
	ids    map[string]bool
	refs   []reference
}

type level struct {
	ordered   match
	unordered allMatch
}

// matcher follows a content model over the children of one element.
type matcher interface {
	start(*model)
	step(tree.Name) (candidate, bool)
	done() bool
	expected() []*Particle
}

// reference is an IDREF whose ID had not been seen when it was.
type reference struct {
	id   string
	path []int
}

func (s *Set) validator(root *tree.Node) *validator { return &validator{set: s, root: root} }

func (v *validator) finish(fault *Invalid) error {
	if fault != nil {
		return fault
	}
	for _, ref := range v.refs {
		if !v.ids[ref.id] {
			v.path = ref.path
			return v.invalid("invalid reference %s: expected an ID of this document", datatype.Quote(ref.id))
		}
	}
	return nil
}

// wild validates an element that a wildcard matches.
func (v *validator) wild(n *tree.Node, process Process) *Invalid {
	if process == Skip {
		v.skip(n, v.path)
		return nil
	}
	if e := v.set.elements[n.Name()]; e != nil {
		return v.element(n, e, e.Type)
	}
	if process == Strict && n.AttrNode(xsiName("type")) == nil {
		return v.invalid("unknown element %s: expected one that a schema declares", n.Name())
	}
	return v.element(n, nil, v.set.anyType)
}

// element is Element Locally Valid (§3.3.4). The declaration may be nil.
func (v *validator) element(n *tree.Node, e *Element, t *Type) *Invalid {
	var constraints []*Identity
	if e != nil {
		constraints = e.Identities
	}
	if v.record == nil && constraints == nil {
		return v.assess(n, e, t)
	}
	v.open(n, v.path, constraints)
	v.record.nillable = e != nil && e.Nillable
	if fault := v.assess(n, e, t); fault != nil {
		return fault
	}
	fault := v.checkIdentities(constraints)
	v.close()
	return fault
}

func (v *validator) assess(n *tree.Node, e *Element, t *Type) *Invalid {
	if e != nil && e.Abstract {
		return v.invalid("element %s is abstract: expected a member of its substitution group", e.Name)
	}
	t, fault := v.actualType(n, e, t)
	if fault != nil {
		return fault
	}
	if fault := v.attributes(n, t); fault != nil {
		return fault
	}
	var preset *Default
	if e != nil {
		preset = e.Default
		if text, ok := n.Attr(xsiName("nil")); ok && (!e.Nillable || isTrue(text)) {
			return v.nilled(n, e, t)
		}
	}
	if t.Content == SimpleContent {
		return v.simpleContent(n, t, preset)
	}
	if fault := v.children(n, t); fault != nil || preset == nil {
		return fault
	}
	return v.mixedDefault(n, t, preset)
}

func (v *validator) actualType(n *tree.Node, e *Element, declared *Type) (*Type, *Invalid) {
	t := declared
	if text, ok := n.Attr(xsiName("type")); ok {
		name, err := n.Scope().Resolve(text)
		if err != nil {
			return nil, v.invalid("invalid xsi:type %s: %v", datatype.Quote(text), err)
		}
		if t = v.set.types[name]; t == nil {
			return nil, v.invalid("invalid xsi:type %s: expected a type that a schema defines", name)
		}
		blocked := declared.Block
		if e != nil {
			blocked |= e.Block
		}
		if !t.derives(declared, blocked) {
			return nil, v.invalid("invalid xsi:type %s: expected a type that may stand for %s", t, declared)
		}
	}
	if t.Abstract {
		return nil, v.invalid("type %s is abstract: expected an xsi:type that is derived from it", t)
	}
	return t, nil
}

func (v *validator) nilled(n *tree.Node, e *Element, t *Type) *Invalid {
	switch {
	case !e.Nillable:
		return v.invalid("unexpected xsi:nil: element %s is not nillable", e.Name)
	case e.Default != nil && e.Default.Fixed:
		return v.invalid("unexpected xsi:nil: expected the fixed value %s", datatype.Quote(e.Default.Text))
	case firstElement(n) >= 0 || n.Text() != "":
		return v.invalid("unexpected content %s: expected none, as the element is nil", datatype.Quote(n.Text()))
	}
	if v.record != nil {
		v.record.nilled = t.Content == SimpleContent
	}
	return nil
}

func firstElement(n *tree.Node) int {
	for i := range n.Len() {
		if n.Child(i).Kind() == tree.ElementNode {
			return i
		}
	}
	return -1
}

func (v *validator) simpleContent(n *tree.Node, t *Type, preset *Default) *Invalid {
	if i := firstElement(n); i >= 0 {
		v.path = append(v.path, i)
		return v.invalid("unexpected element %s: expected only text", n.Child(i).Name())
	}
	text, scope := n.Text(), n.Scope()
	if text == "" && preset != nil {
		text, scope = preset.Text, preset.Scope
	}
	value, err := v.value(t.Datatype, text, scope, preset)
	if err != nil {
		return v.invalid("%v", err)
	}
	if v.watching() {
		v.record.typed = typed{value.Key(), true}
	}
	return nil
}

// value validates a simple value.
func (v *validator) value(t *datatype.Type, text string, scope *tree.Scope, preset *Default) (datatype.Value, error) {
	value, err := t.Parse(text, scope)
	if err != nil {
		return value, err
	}
	if preset != nil && preset.Fixed {
		if fixed, err := t.Parse(preset.Text, preset.Scope); err != nil || fixed.Key() != value.Key() {
			return value, &datatype.Error{Text: text, Expected: "the fixed value " + datatype.Quote(preset.Text)}
		}
	}
	if value.Role() != datatype.NoRole {
		err = v.noteIDs(value)
	}
	return value, err
}

func (v *validator) noteIDs(value datatype.Value) error {
	if v.ids == nil {
		v.ids = map[string]bool{}
	}
	path := slices.Clone(v.path)
	for atom := range value.Atoms() {
		switch id := atom.Canonical(); {
		case atom.Role() == datatype.ID && v.ids[id]:
			return &datatype.Error{Text: id, Expected: "an ID that no other element has"}
		case atom.Role() == datatype.ID:
			v.ids[id] = true
		case atom.Role() == datatype.IDRef && !v.ids[id]:
			v.refs = append(v.refs, reference{id, path})
		}
	}
	return nil
}

// mixedDefault applies a default or fixed value to complex content.
func (v *validator) mixedDefault(n *tree.Node, t *Type, preset *Default) *Invalid {
	text, hasElements := n.Text(), firstElement(n) >= 0
	if text == "" && !hasElements {
		if err := t.ValidateText(preset.Text, preset.Scope); err != nil {
			return v.invalid("the default does not fit the xsi:type: %v", err)
		}
		return nil
	}
	if preset.Fixed && (hasElements || text != preset.Text) {
		return v.invalid("invalid content %s: expected just the fixed value %s",
			datatype.Quote(text), datatype.Quote(preset.Text))
	}
	return nil
}
