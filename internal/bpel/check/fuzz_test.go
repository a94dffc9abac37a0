package check_test

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

// survive checks a process and wants nothing but sound findings.
func survive(t *testing.T, doc *tree.Document, loader tree.Loader) {
	t.Helper()
	p, found := checkDocument(doc, loader)
	if p == nil && !found.HasErrors() {
		t.Error("no process and no error")
	}
	for _, d := range found {
		if d.File == "" || d.Line < 1 || d.Column < 1 || d.Code == "" || d.Message == "" {
			t.Errorf("incomplete finding: %v", d)
		}
	}
	if err := found.WriteText(&bytes.Buffer{}); err != nil {
		t.Error(err)
	}
}

func testdataLoader() tree.Loader {
	return tree.NewFiles(func(name string) ([]byte, error) { return fs.ReadFile(os.DirFS("testdata"), name) })
}

func FuzzProcess(f *testing.F) {
	for _, name := range processes(f) {
		f.Add([]byte(mustRead(f, "testdata", name)))
	}
	loader := testdataLoader()
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := tree.Parse("fuzz.bpel", data, tree.Options{}); err == nil {
			survive(t, doc, loader)
		}
	})
}

// without yields n with each of its attributes and elements, at any depth, left out in turn.
func without(n *tree.Node, yield func(*tree.Node)) {
	for i := range n.Attrs() {
		yield(n.WithAttrs(slices.Delete(slices.Clone(n.Attrs()), i, i+1)))
	}
	for i := range n.Len() {
		if child := n.Child(i); child.Kind() == tree.ElementNode {
			if n.Kind() == tree.ElementNode {
				yield(n.Splice(i, i+1))
			}
			without(child, func(rest *tree.Node) { yield(n.Splice(i, i+1, rest)) })
		}
	}
}

// TestHoles makes every hole that the parser can leave in a tree or the
// resolver in an import, which mutating bytes seldom does.
func TestHoles(t *testing.T) {
	parse := func(name, text string) *tree.Document {
		doc, err := tree.Parse(name, []byte(text), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	loader := testdataLoader()
	var docs []*tree.Document
	for _, name := range processes(t) {
		doc := parse(name, mustRead(t, "testdata", name))
		docs = append(docs, doc)
		without(doc.Node, func(n *tree.Node) { survive(t, parse(name, n.String()), loader) })
	}
	without(parse("shop.wsdl", mustRead(t, "testdata", "shop.wsdl")).Node, func(n *tree.Node) {
		loader := tree.NewFiles(func(name string) ([]byte, error) {
			if name == "shop.wsdl" {
				return []byte(n.String()), nil
			}
			return readTestdata(name)
		})
		for _, doc := range docs {
			survive(t, doc, loader)
		}
	})
}
