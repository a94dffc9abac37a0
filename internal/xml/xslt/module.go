package xslt

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxModules bounds the imports and includes of a stylesheet, counting repeats:
// a few files that each import the next twice stand for very many.
const maxModules = 1000

// module is a stylesheet together with those that it includes: a node of the
// import tree (XSLT 1.0 §2.6.2).
type module struct {
	// What the module imports has the precedences from lowest up to its own.
	lowest, precedence int

	imports      []reference
	declarations []*element
}

// reference is a document with the chain of those through which it was reached.
type reference []*tree.Document

// importTree reads the modules of a stylesheet.
type importTree struct {
	*compiler
	files, modules int
	// declarations are the top-level elements, by rising import precedence.
	declarations []*element
}

func (t *importTree) add(ref reference) {
	m := &module{lowest: t.modules}
	t.read(m, ref)
	for _, imported := range m.imports {
		t.add(imported)
	}
	m.precedence = t.modules
	t.modules++
	t.declarations = append(t.declarations, m.declarations...)
}

// read adds the content of one file to m.
func (t *importTree) read(m *module, ref reference) {
	doc := ref[len(ref)-1]
	root := t.child(&element{place: place{document: doc}, module: m}, doc.Root())
	if root.kind() != "stylesheet" && root.kind() != "transform" {
		if _, ok := root.node.Attr(tree.Name{Space: Namespace, Local: "version"}); !ok || root.kind() != "" {
			t.fail(root.place, "%s is not a stylesheet: expected xsl:stylesheet in the namespace %s", root, Namespace)
		}
		m.declarations = append(m.declarations, root) // §2.3
		return
	}
	mayImport := true
	for _, n := range t.checked(root).content() {
		switch {
		case isBlank(n):
			continue
		case n.Kind() == tree.TextNode:
			t.fail(root.place, "text is not allowed in %s", root)
		case n.Name().Space == "" && !root.forwards:
			t.fail(place{doc, n}, "the top-level element %s must be in a namespace", n.WrittenName())
		case kind(n) == "import" && !mayImport && !root.forwards:
			t.fail(place{doc, n}, "%s must come before all other elements", n.WrittenName())
		case kind(n) != "":
			t.topLevel(t.child(root, n), ref)
		}
		mayImport = mayImport && kind(n) == "import"
	}
}

func (t *importTree) topLevel(e *element, ref reference) {
	m := e.module
	if e.kind() != "import" && e.kind() != "include" {
		m.declarations = append(m.declarations, e)
		return
	}
	href := t.checked(e).node.Get("href")
	doc, err := t.sheet.load(e.document, href)
	switch t.files++; {
	case err != nil:
		t.report(e.place, err)
	case slices.Contains(ref, doc):
		t.fail(e.place, "%q imports or includes itself", href)
	case t.files > maxModules:
		t.fail(e.place, "the stylesheet has more imports and includes than the limit of %d", maxModules)
	case e.kind() == "import":
		m.imports = append(m.imports, append(slices.Clip(ref), doc))
	default:
		t.read(m, append(slices.Clip(ref), doc))
	}
}

// load returns the document that from refers to.
func (s *Stylesheet) load(from *tree.Document, location string) (*tree.Document, error) {
	switch {
	case location == "":
		return from, nil
	case s.loader == nil:
		return nil, errors.New("this stylesheet cannot read other documents")
	}
	return s.loader.Load(from, location)
}
