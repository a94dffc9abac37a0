package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// CodeImportMoved is the code of a warning about an import that is not where it says.
const CodeImportMoved = "import-moved"

// A finder decides which file a location means, for one process.
type finder struct {
	unit *unit
	home *home
	// tolerant looks through the home for a file that is not at its location.
	tolerant bool
	findings diag.List
}

func (f *finder) Load(from *tree.Document, location string) (*tree.Document, error) {
	u := f.unit
	if doc, is, err := f.unitFile(from, location); is {
		return doc, err
	}
	if space, i, ok := dialect.Search(location); ok && f.tolerant {
		if docs := u.inNamespace(f.home, space, from.Name); i < len(docs) {
			return docs[i], nil
		}
		return nil, fs.ErrNotExist
	}
	if prefix, ok := longestPrefix(u.options.Imports, location); ok {
		return u.files.Load(nil, path.Join(filepath.ToSlash(u.options.Imports[prefix]), location[len(prefix):]))
	}
	doc, err := u.files.Load(from, location)
	if _, illFormed := errors.AsType[*tree.Error](err); err == nil || illFormed {
		return doc, err
	}
	catalog := u.catalogOf(f.home)
	if name, ok := catalog.lookup(location); ok && (!f.tolerant || u.holds(name)) {
		return u.files.Load(nil, name)
	}
	if f.tolerant {
		if doc := f.search(from, location); doc != nil {
			return doc, nil
		}
	}
	switch {
	case catalog.err != nil:
		return nil, catalog.err
	case strings.Contains(location, "://") && !errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%w; map it to a file in catalog.xml, or under imports in tutti.yaml", err)
	}
	return nil, err
}

// search looks for a file by its path as Windows reads it, by the namespace of
// its import, and by its name alone.
func (f *finder) search(from *tree.Document, location string) *tree.Document {
	u, slashed := f.unit, strings.ReplaceAll(location, `\`, "/")
	at := importOf(from.Root(), location)
	var doc *tree.Document
	if name, err := tree.Locate(from, slashed); err == nil {
		doc = f.load(u.ignoringCase(name))
	}
	base := slashed[strings.LastIndexAny(slashed, "/:")+1:]
	named := func(name string) bool { return strings.EqualFold(path.Base(name), base) }
	if doc == nil && at != nil && at.Get("namespace") != "" {
		docs := slices.DeleteFunc(u.inNamespace(f.home, tree.TrimSpace(at.Get("namespace")), from.Name), func(d *tree.Document) bool {
			return d.Name == from.Name || !mayImport(at, d)
		})
		if len(docs) > 0 {
			doc = docs[max(0, slices.IndexFunc(docs, func(d *tree.Document) bool { return named(d.Name) }))]
		}
	} else if doc == nil && !isStylesheet(from) {
		names := slices.DeleteFunc(slices.Clone(u.filesOf(f.home)), func(name string) bool { return !named(name) })
		if len(names) > 0 {
			doc = f.load(slices.MinFunc(names, func(a, b string) int { return distance(from.Name, a) - distance(from.Name, b) }))
		}
	}
	if doc != nil && at != nil {
		r := diag.NewReporter(from)
		r.Warnf(at, CodeImportMoved, "there is no %q; %s is taken for it", location, doc.Name)
		f.findings = append(f.findings, r.List()...)
	}
	return doc
}

// load returns nil for a file that is missing or ill-formed.
func (f *finder) load(name string) *tree.Document {
	doc, _ := f.unit.files.Load(nil, name)
	return doc
}

// importOf returns the element at or under n that imports a location, or nil.
func importOf(n *tree.Node, location string) *tree.Node {
	for child := range n.Elements() {
		switch child.Name().Local {
		case "import", "include", "redefine":
			if tree.TrimSpace(child.Get("location")+child.Get("schemaLocation")) == location {
				return child
			}
		case "types", "schema":
			if found := importOf(child, location); found != nil {
				return found
			}
		}
	}
	return nil
}

// mayImport reports whether a document is of the kind that an import asks for.
func mayImport(at *tree.Node, doc *tree.Document) bool {
	kind := tree.TrimSpace(at.Get("importType"))
	if kind == "" {
		kind = at.Name().Space
	}
	if kind == wsdl.Namespace && strings.HasSuffix(strings.ToLower(at.Get("location")), ".xsd") {
		kind = wsdl.SchemaNamespace
	}
	return doc.Root().Name().Space == kind
}

// ignoringCase returns the name of a file that differs from name only in the
// case of its letters, or name itself.
func (u *unit) ignoringCase(name string) string {
	if _, err := fs.Stat(u.fsys, name); err == nil || name == path.Dir(name) {
		return name
	}
	folder := u.ignoringCase(path.Dir(name))
	entries, _ := fs.ReadDir(u.fsys, folder) // a folder that cannot be listed has none
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), path.Base(name)) {
			return path.Join(folder, entry.Name())
		}
	}
	return name
}
