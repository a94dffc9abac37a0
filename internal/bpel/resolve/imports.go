package resolve

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A recorder is a loader that lists the documents that it has loaded.
type recorder struct {
	tree.Loader
	seen      map[*tree.Document]bool
	documents []*tree.Document
}

func (l *recorder) Load(from *tree.Document, location string) (*tree.Document, error) {
	doc, err := l.Loader.Load(from, location)
	if err == nil && !l.seen[doc] {
		l.seen[doc] = true
		l.documents = append(l.documents, doc)
	}
	return doc, err
}

func (r *resolver) loadImports(loader tree.Loader) {
	p := r.process
	l := &recorder{Loader: loader, seen: map[*tree.Document]bool{}}
	for _, imp := range p.Imports {
		location := imp.Location
		if location == "" && (strings.HasPrefix(imp.Namespace, "urn:tutti:flow:") || strings.HasPrefix(imp.Namespace, "urn:tutti:workbench:")) {
			location = imp.Namespace // the loader has tutti's own WSDL under that name
		}
		if location == "" {
			continue // it says only that another import brings the namespace (§5.4)
		}
		doc, err := l.Load(p.Document, location)
		if err != nil {
			r.importFailed(imp, err)
			continue
		}
		imp.Document = doc
	}
	p.Definitions, p.ImportErrors = wsdl.Load(slices.Clone(l.documents), l)
	p.Documents, r.defs = l.documents, p.Definitions
	if r.illFormedImport {
		undefined := map[*tree.Error]bool{}
		for _, missing := range r.defs.Unresolved {
			undefined[missing.Err] = true
		}
		p.ImportErrors = slices.DeleteFunc(p.ImportErrors, func(err *tree.Error) bool { return undefined[err] })
	}
}

func (r *resolver) importFailed(imp *syntax.Import, err error) {
	var illFormed *tree.Error
	at := syntax.Attr(imp.Node, "location")
	switch {
	case errors.As(err, &illFormed):
		r.illFormedImport = true
		r.Report(diag.Error, illFormed.Position, CodeImportFailed, illFormed.Message)
	case errors.Is(err, fs.ErrNotExist):
		r.Errorf(at, CodeImportFailed, "cannot import %q: there is no such file", imp.Location)
	default:
		r.Errorf(at, CodeImportFailed, "cannot import %q: %v", imp.Location, err)
	}
}

// component resolves a reference in the element n, if it has a name.
func component[T any](r *resolver, ref *syntax.QRef[T], n *tree.Node, kind wsdl.Kind, find func(tree.Name) *T) *T {
	if ref.Name == (tree.Name{}) {
		return nil
	}
	if ref.Decl = find(ref.Name); ref.Decl == nil {
		r.notImported(kind, ref.Name, n.Scope(), r.at(ref.Attr))
	}
	return ref.Decl
}

func (r *resolver) message(ref *syntax.QRef[wsdl.Message], n *tree.Node) {
	component(r, ref, n, wsdl.MessageKind, r.defs.Message)
}

func (r *resolver) element(ref *syntax.QRef[xsd.Element], n *tree.Node) {
	component(r, ref, n, wsdl.ElementKind, r.defs.Schemas.Element)
}

func (r *resolver) property(ref *syntax.QRef[wsdl.Property], n *tree.Node) *wsdl.Property {
	return component(r, ref, n, wsdl.PropertyKind, r.defs.Property)
}

func (r *resolver) notImported(kind wsdl.Kind, name tree.Name, scope *tree.Scope, at tree.Position) {
	if r.illFormedImport {
		return
	}
	r.errorAt(at, "SA00010", "no import defines the %s %q%s", kind, syntax.Spell(name, scope),
		r.suggestName(name, r.known(kind), scope))
}

// suggestName offers a name that is spelt alike, or the same one in another namespace.
func (r *resolver) suggestName(name tree.Name, known iter.Seq[tree.Name], scope *tree.Scope) string {
	var elsewhere tree.Name
	near := r.Nearest(name.Local, func(yield func(string) bool) {
		for k := range known {
			local := k.Local
			if k.Space != name.Space {
				if local == name.Local {
					elsewhere = k
				}
				local = ""
			}
			if !yield(local) {
				return
			}
		}
	})
	switch {
	case elsewhere.Local != "":
		return diag.DidYouMean(syntax.Spell(elsewhere, scope))
	case near != "":
		return diag.DidYouMean(syntax.Spell(tree.Name{Space: name.Space, Local: near}, scope))
	}
	return fmt.Sprintf(" (namespace %q)", name.Space)
}

// known yields the names of the imported components of one kind.
func (r *resolver) known(kind wsdl.Kind) iter.Seq[tree.Name] {
	switch kind {
	case wsdl.MessageKind:
		return each(r.defs.Messages, func(m *wsdl.Message) tree.Name { return m.Name })
	case wsdl.PortTypeKind:
		return each(r.defs.PortTypes, func(t *wsdl.PortType) tree.Name { return t.Name })
	case wsdl.PartnerLinkTypeKind:
		return each(r.defs.PartnerLinkTypes, func(t *wsdl.PartnerLinkType) tree.Name { return t.Name })
	case wsdl.PropertyKind:
		return each(r.defs.Properties, func(p *wsdl.Property) tree.Name { return p.Name })
	}
	if len(r.schemaNames) == 0 {
		r.schemaNames[wsdl.ElementKind] = r.defs.Schemas.ElementNames()
		r.schemaNames[wsdl.TypeKind] = r.defs.Schemas.TypeNames()
	}
	return slices.Values(r.schemaNames[kind])
}

// variableAlias finds where a variable holds a property (§7.3).
func (r *resolver) variableAlias(p *wsdl.Property, v *syntax.Variable, at tree.Position) *wsdl.Alias {
	switch {
	case v.Message.Decl != nil:
		return r.alias(p, wsdl.MessageKind, v.Message.Decl.Name, at, "SA00021")
	case v.Element.Decl != nil:
		return r.alias(p, wsdl.ElementKind, v.Element.Decl.Name, at, "SA00021")
	case v.Type.Decl != nil:
		return r.alias(p, wsdl.TypeKind, v.Type.Decl.Name, at, "SA00021")
	}
	return nil
}

// alias finds an alias. Its lack breaks each of the given rules.
func (r *resolver) alias(p *wsdl.Property, kind wsdl.Kind, target tree.Name, at tree.Position, codes ...string) *wsdl.Alias {
	a := r.defs.Alias(p.Name, kind, target)
	if a == nil {
		for _, code := range codes {
			r.errorAt(at, code, "property %q has no alias for the %s %q", p.Name.Local, kind, target.Local)
		}
	}
	return a
}
