package xsd

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// production is what the schema for schemas, and the constraints on XML
// representations, allow of an element in one context. Its attributes are
// words of the form name=type, or name!type if required. Its children are a
// regular expression of tags, each of which may be followed by :production if
// that is not the tag itself.
type production struct{ attributes, children string }

func productions() map[string]production {
	const (
		occurs      = " minOccurs=nonNegativeInteger maxOccurs=allNNI"
		value       = " default=string fixed=string"
		element     = "name!NCName type=QName nillable=boolean block=blockSet" + value
		form        = " form=qualified|unqualified"
		use         = " use=optional|prohibited|required"
		zeroOrOne   = " minOccurs=zeroOrOne maxOccurs=zeroOrOne"
		wildcard    = "namespace=namespaceList processContents=skip|lax|strict"
		facet       = "value!string fixed=boolean"
		note        = "annotation? "
		typed       = note + "(simpleType | complexType)? (unique | key:unique | keyref)*"
		model       = "(group | all | choice:sequence | sequence)? "
		particles   = note + "(element | group | choice:sequence | sequence | any)*"
		attributes  = "(attribute | attributeGroup)* anyAttribute?"
		complexBody = note + "(simpleContent | complexContent | " + model + attributes + ")"
		simpleBody  = note + "(restriction | list | union)"
		redefined   = "simpleType:topSimpleType | complexType:topComplexType | group:topGroup | " +
			"attributeGroup:topAttributeGroup | annotation"
		facets = "simpleType? (minExclusive:facet | minInclusive:facet | maxExclusive:facet | maxInclusive:facet | " +
			"totalDigits:facet | fractionDigits:facet | length:facet | minLength:facet | maxLength:facet | " +
			"whiteSpace:facet | enumeration | pattern:enumeration)* "
	)
	return map[string]production{
		"schema": {
			"targetNamespace=namespace version=token finalDefault=fullDerivationSet blockDefault=blockSet " +
				"attributeFormDefault=qualified|unqualified elementFormDefault=qualified|unqualified",
			"(include | import | redefine | annotation)* (" + redefined +
				" | element:topElement | attribute:topAttribute | notation)*",
		},
		"annotation":    {"", "(appinfo:documentation | documentation)*"},
		"documentation": {"source=anyURI", ""},
		"include":       {"schemaLocation!anyURI", note},
		"import":        {"schemaLocation=anyURI namespace=namespace", note},
		"redefine":      {"schemaLocation!anyURI", "(" + redefined + ")*"},
		"notation":      {"name!NCName public=token system=anyURI", note},

		"topElement":    {element + " substitutionGroup=QName abstract=boolean final=derivationSet", typed},
		"element":       {element + form + occurs, typed},
		"elementRef":    {"ref!QName" + occurs, note},
		"allElement":    {element + form + zeroOrOne, typed},
		"allElementRef": {"ref!QName" + zeroOrOne, note},
		"unique":        {"name!NCName", note + "selector field:selector+"},
		"keyref":        {"name!NCName refer!QName", note + "selector field:selector+"},
		"selector":      {"xpath!token", note},

		"topAttribute":      {"name!NCName type=QName" + value, note + "simpleType?"},
		"attribute":         {"name!NCName type=QName" + value + form + use, note + "simpleType?"},
		"attributeRef":      {"ref!QName" + value + use, note},
		"topAttributeGroup": {"name!NCName", note + attributes},
		"attributeGroup":    {"ref!QName", note},
		"anyAttribute":      {wildcard, note},

		"topGroup":    {"name!NCName", note + "(all:topAll | choice:topSequence | sequence:topSequence)"},
		"topAll":      {"", note + "element:allElement*"},
		"topSequence": {"", particles},
		"group":       {"ref!QName" + occurs, note},
		"all":         {"minOccurs=zeroOrOne maxOccurs=one", note + "element:allElement*"},
		"sequence":    {occurs, particles},
		"any":         {wildcard + occurs, note},

		"topComplexType":    {"name!NCName mixed=boolean abstract=boolean final=derivationSet block=derivationSet", complexBody},
		"complexType":       {"mixed=boolean", complexBody},
		"complexContent":    {"mixed=boolean", note + "(restriction:complexDerivation | extension:complexDerivation)"},
		"complexDerivation": {"base!QName", note + model + attributes},
		"simpleContent":     {"", note + "(restriction:simpleRestriction | extension)"},
		"simpleRestriction": {"base!QName", note + facets + attributes},
		"extension":         {"base!QName", note + attributes},

		"topSimpleType": {"name!NCName final=simpleDerivationSet", simpleBody},
		"simpleType":    {"", simpleBody},
		"restriction":   {"base=QName", note + facets},
		"list":          {"itemType=QName", note + "simpleType?"},
		"union":         {"memberTypes=string", note + "simpleType*"},
		"facet":         {facet, note},
		"enumeration":   {"value!string", note},
	}
}

// rule is a compiled production.
type rule struct {
	attributes map[string]*attributeType
	required   []string
	order      *regexp.Regexp    // matches the children's tags, each followed by a space
	shape      string            // order, for a message
	children   map[string]string // the production of each tag
}

var grammar = sync.OnceValue(func() map[string]*rule {
	rules := map[string]*rule{}
	child := regexp.MustCompile(`(\w+)(?::(\w+))?`)
	for name, p := range productions() {
		r := &rule{attributes: map[string]*attributeType{}, children: map[string]string{}}
		if name != "documentation" {
			p.attributes += " id=ID"
		}
		for word := range strings.FieldsSeq(p.attributes) {
			i := strings.IndexAny(word, "=!")
			r.attributes[word[:i]] = attributeTypeNamed(word[i+1:])
			if word[i] == '!' {
				r.required = append(r.required, word[:i])
			}
		}
		for _, m := range child.FindAllStringSubmatch(p.children, -1) {
			r.children[m[1]] = m[0][strings.IndexByte(m[0], ':')+1:]
		}
		r.shape = strings.TrimSpace(child.ReplaceAllString(p.children, "$1"))
		expr := strings.ReplaceAll(child.ReplaceAllString(p.children, "(?:${1},)"), " ", "")
		r.order = regexp.MustCompile("^(?:" + strings.ReplaceAll(expr, ",", " ") + ")$")
		rules[name] = r
	}
	return rules
})

// attributeType is the type of an attribute of the schema language.
type attributeType struct {
	*datatype.Type
	expected string
}

func attributeTypeNamed(name string) *attributeType {
	restrict := func(base string, kind datatype.FacetKind, value string) *datatype.Type {
		return datatype.Restrict(datatype.Builtin(base), datatype.Facet{Kind: kind, Value: value})
	}
	words := func(pattern string) *datatype.Type { return restrict("token", datatype.Pattern, pattern) }
	set := func(members string) *attributeType {
		return &attributeType{
			datatype.UnionOf(words("#all"), datatype.ListOf(words(members))),
			"#all or a list of " + oneOf(strings.Split(members, "|")),
		}
	}
	switch name {
	case "derivationSet":
		return set("extension|restriction")
	case "blockSet":
		return set("extension|restriction|substitution")
	case "simpleDerivationSet":
		return set("list|union|restriction")
	case "fullDerivationSet":
		return set("extension|restriction|list|union")
	case "allNNI":
		return &attributeType{datatype.UnionOf(datatype.Builtin("nonNegativeInteger"), words("unbounded")), "a count or unbounded"}
	case "zeroOrOne":
		return &attributeType{restrict("nonNegativeInteger", datatype.MaxInclusive, "1"), "0 or 1"}
	case "one":
		return &attributeType{restrict("positiveInteger", datatype.MaxInclusive, "1"), "1"}
	case "namespace":
		return &attributeType{restrict("anyURI", datatype.MinLength, "1"), "a URI that is not empty"}
	case "namespaceList":
		item := datatype.UnionOf(words("##targetNamespace|##local"), datatype.Builtin("anyURI"))
		return &attributeType{
			datatype.UnionOf(words("##any|##other"), datatype.ListOf(item)),
			"##any, ##other, or a list of URIs, ##targetNamespace and ##local",
		}
	}
	if t := datatype.Builtin(name); t != nil {
		return &attributeType{t, "an xsd:" + name}
	}
	return &attributeType{words(name), oneOf(strings.Split(name, "|"))}
}

// checkMarkup checks an element of a schema, and all under it, against the
// named production. ids holds those seen in the schema so far.
func (c *checker) checkMarkup(at Origin, name string, ids map[string]bool) {
	n, r := at.Node, grammar()[name]
	if ref := grammar()[name+"Ref"]; ref != nil && has(n, "ref") {
		r = ref
	}
	c.checkMarkupAttributes(at, r)
	if id := token(n, "id"); ids[id] {
		c.fail(at, "id %q is used twice", id)
	} else if id != "" {
		ids[id] = true
	}
	if name == "documentation" {
		return
	}
	c.checkAlternatives(at, name)
	var tags strings.Builder
	for child := range n.Children() {
		next := r.children[tag(child)]
		switch {
		case next != "":
			tags.WriteString(tag(child) + " ")
			c.checkMarkup(Origin{at.Document, child}, next, ids)
		case child.Kind() == tree.ElementNode:
			c.fail(Origin{at.Document, child}, "element %s is not allowed in this %s", child.WrittenName(), tag(n))
		case child.Kind() == tree.TextNode && !tree.IsSpace(child.Text()):
			c.fail(at, "text is not allowed in %s", tag(n))
		}
	}
	if !r.order.MatchString(tags.String()) {
		c.fail(at, "the children of this %s must be: %s", tag(n), r.shape)
	}
}

func (c *checker) checkMarkupAttributes(at Origin, r *rule) {
	n := at.Node
	for _, a := range n.Attrs() {
		name, here := a.Name(), Origin{at.Document, a}
		switch t := r.attributes[name.Local]; {
		case name.Space == "" && t != nil:
			if _, err := t.Parse(a.Text(), n.Scope()); err != nil {
				c.fail(here, "attribute %s: %v", name, &datatype.Error{Text: a.Text(), Expected: t.expected})
			}
		case name.Space == "" || name.Space == Namespace:
			c.fail(here, "attribute %s is not allowed on this %s", a.WrittenName(), tag(n))
		case name.Space == tree.XMLNamespace && c.attributes[name] != nil:
			if err := c.attributes[name].Type.ValidateText(a.Text(), nil); err != nil {
				c.fail(here, "attribute %s: %v", a.WrittenName(), err)
			}
		}
	}
	for _, name := range r.required {
		if !has(n, name) {
			c.fail(at, "this %s needs the attribute %s", tag(n), name)
		}
	}
}

// checkAlternatives checks what depends on more than one attribute or child.
func (c *checker) checkAlternatives(at Origin, name string) {
	n := at.Node
	if has(n, "default") && has(n, "fixed") {
		c.fail(at, "default and fixed exclude each other")
	}
	if has(n, "default") && has(n, "use") && token(n, "use") != "optional" {
		c.fail(at, "an attribute with a default must be optional")
	}
	namesType := has(n, "type") || has(n, "itemType") || name == "restriction" && has(n, "base")
	if namesType && firstOf(n, "simpleType", "complexType") != nil {
		c.fail(at, "this %s both names a type and holds one", tag(n))
	}
	if name == "notation" && !has(n, "public") && !has(n, "system") {
		c.fail(at, "a notation needs a public or a system identifier")
	}
}
