package wsdl

import (
	"errors"
	"iter"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Load reads WSDL and schema documents, and all that they import. The result
// is usable even if there are errors, which include those of the schemas and
// one for each of [Definitions.Unresolved].
func Load(docs []*tree.Document, loader tree.Loader) (*Definitions, []*tree.Error) {
	r := &reader{loader: loader, Definitions: &Definitions{
		files:            map[*tree.Document]*File{},
		imported:         map[link]*tree.Document{},
		messages:         map[tree.Name]*Message{},
		portTypes:        map[tree.Name]*PortType{},
		bindings:         map[tree.Name]*Binding{},
		services:         map[tree.Name]*Service{},
		partnerLinkTypes: map[tree.Name]*PartnerLinkType{},
		properties:       map[tree.Name]*Property{},
		aliases:          map[aliasKey]*Alias{},
		bindingsOf:       map[*PortType][]*Binding{},
		portsOf:          map[*PortType][]*Port{},
	}}
	for _, doc := range docs {
		r.addFile(doc, true)
	}
	// Files is also the queue: imports join its end, so that the documents given
	// outright come first and win over rivals.
	for i := 0; i < len(r.Files); i++ { //nolint:intrange // The queue grows.
		r.followImports(r.Files[i])
	}
	schemas, errs := xsd.Load(r.SchemaSources, r)
	r.Schemas, r.errs = schemas, append(r.errs, errs...)

	// Each kind of component refers only to the kinds above it.
	r.each(Namespace, "message", r.message)
	r.each(Namespace, "portType", r.portType)
	r.each(Namespace, "binding", r.binding)
	r.each(Namespace, "service", r.service)
	r.each(PartnerLinkNamespace, "partnerLinkType", r.partnerLinkType)
	r.each(PropertyNamespace, "property", r.property)
	r.each(PropertyNamespace, "propertyAlias", r.alias)
	return r.Definitions, r.errs
}

// reader builds Definitions and gathers errors.
type reader struct {
	*Definitions
	loader tree.Loader
	errs   []*tree.Error
}

// Load is the given loader's, and remembers where each location led.
func (r *reader) Load(from *tree.Document, location string) (*tree.Document, error) {
	doc, err := r.loader.Load(from, location)
	if err == nil {
		r.imported[link{from, tree.TrimSpace(location)}] = doc
	}
	return doc, err
}

func (r *reader) addFile(doc *tree.Document, direct bool) {
	if r.files[doc] != nil {
		return
	}
	root := Source{doc, doc.Root()}
	f := &File{Document: doc, TargetNamespace: root.get("targetNamespace"), Direct: direct}
	switch name := root.Node.Name(); name {
	case tree.Name{Space: SchemaNamespace, Local: "schema"}:
		f.IsSchema = true
	case tree.Name{Space: Namespace, Local: "definitions"}:
	default:
		r.errorf(root, "expected a WSDL 1.1 or XML Schema document, found %s", name)
		return
	}
	r.files[doc] = f
	r.Files = append(r.Files, f)
}

func (r *reader) followImports(f *File) {
	root := Source{f.Document, f.Document.Root()}
	if f.IsSchema {
		r.SchemaSources = append(r.SchemaSources, xsd.Source{Document: f.Document, Schema: root.Node})
		return
	}
	for types := range root.children(Namespace, "types") {
		for schema := range types.children(SchemaNamespace, "schema") {
			r.SchemaSources = append(r.SchemaSources, xsd.Source{Document: f.Document, Schema: schema.Node})
		}
	}
	for s := range root.children(Namespace, "import") {
		location := s.get("location")
		if location == "" {
			continue // Another of the documents may declare that namespace.
		}
		doc, err := r.Load(f.Document, location)
		if inside, ok := errors.AsType[*tree.Error](err); ok && inside.Line > 0 {
			r.errs = append(r.errs, inside)
		} else if err != nil {
			r.errorf(s, "cannot import %q: %v", location, err)
		} else {
			r.addFile(doc, false)
		}
	}
}

// each reads the top-level components of one kind, in every WSDL document.
func (r *reader) each(namespace, local string, read func(Source)) {
	for _, f := range r.Files {
		for s := range (Source{f.Document, f.Document.Root()}).children(namespace, local) {
			read(s)
		}
	}
}

func (r *reader) errorf(s Source, format string, args ...any) {
	r.errs = append(r.errs, s.Errorf(format, args...))
}

func (r *reader) duplicate(kind Kind, name tree.Name, first, second Source) {
	r.Duplicates = append(r.Duplicates, Duplicate{Kind: kind, Name: name, First: first, Second: second})
}

// unresolved records the last error as being about a missing component.
func (r *reader) unresolved(s Source, kind Kind, name tree.Name) {
	r.Unresolved = append(r.Unresolved, Unresolved{Source: s, Kind: kind, Name: name, Err: r.errs[len(r.errs)-1]})
}

// required returns an attribute that must not be missing or blank.
func (r *reader) required(s Source, attribute string) string {
	v := s.get(attribute)
	if v == "" {
		r.errorf(s, "<%s> needs a %s attribute", s.Node.Name().Local, attribute)
	}
	return v
}

func (r *reader) declaredName(s Source) tree.Name {
	return tree.Name{Space: r.files[s.Document].TargetNamespace, Local: r.required(s, "name")}
}

// declare indexes a component, and reports whether it is the first of its name.
func declare[C interface{ source() Source }](r *reader, index map[tree.Name]C, kind Kind, name tree.Name, c C) bool {
	if first, ok := index[name]; ok {
		r.duplicate(kind, name, first.source(), c.source())
		return false
	}
	index[name] = c
	return true
}

// refer resolves the QName in an attribute, if it is there, and looks it up.
func refer[C any](r *reader, s Source, attribute string, kind Kind, lookup func(tree.Name) *C) (tree.Name, *C) {
	qname := s.get(attribute)
	if qname == "" {
		return tree.Name{}, nil
	}
	name, err := s.Node.Scope().Resolve(qname)
	if err != nil {
		r.errorf(s, "%s=%q: %v", attribute, qname, err)
		return tree.Name{}, nil
	}
	c := lookup(name)
	if c == nil {
		r.errorf(s, "%s %s is not defined", kind, name)
		r.unresolved(s, kind, name)
	}
	return name, c
}

func (r *reader) element(s Source) (tree.Name, *xsd.Element) {
	return refer(r, s, "element", ElementKind, r.Schemas.Element)
}

func (r *reader) schemaType(s Source) (tree.Name, *xsd.Type) {
	return refer(r, s, "type", TypeKind, r.Schemas.Type)
}

// partOf resolves a part's name, unless it or its message is already missing.
func (r *reader) partOf(s Source, m *Message, name string) *Part {
	if m == nil || name == "" {
		return nil
	}
	p := m.Part(name)
	if p == nil {
		r.errorf(s, "message %s has no part %q", m.Name, name)
		r.unresolved(s, PartKind, tree.Name{Local: name})
	}
	return p
}

func (s Source) source() Source { return s }

// get returns an attribute without the white space around it.
func (s Source) get(attribute string) string { return tree.TrimSpace(s.Node.Get(attribute)) }

func (s Source) elements(namespace string) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		for n := range s.Node.Elements() {
			if n.Name().Space == namespace && !yield(Source{s.Document, n}) {
				return
			}
		}
	}
}

func (s Source) children(namespace, local string) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		for child := range s.elements(namespace) {
			if child.Node.Name().Local == local && !yield(child) {
				return
			}
		}
	}
}

func (s Source) child(namespace, local string) (Source, bool) {
	for child := range s.children(namespace, local) {
		return child, true
	}
	return Source{}, false
}
