package tree_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/xml/tree"
)

func TestEditsLeaveTheOriginal(t *testing.T) {
	const src = `<a k="v">x<b>y</b>z</a>`
	a, text := root(t, src), tree.NewText
	for want, got := range map[string]*tree.Node{
		`<a k="v">new</a>`:                a.WithText("new"),
		`<a k="v"/>`:                      a.WithText(""),
		`<a k="v">xz</a>`:                 a.Splice(1, 2),
		`<a k="v">x1v2z</a>`:              a.Splice(1, 2, text("1"), a.Attrs()[0], tree.NewDocument(text("2"))),
		`<c k="v">x<b>y</b>z</c>`:         a.WithName(tree.Name{Local: "c"}, ""),
		`<a k="w">x<b>y</b>z</a>`:         a.WithAttrs([]*tree.Node{a.Attrs()[0].WithText("w")}),
		`<a>12<b/></a>`:                   element("a", text("1"), text(""), text("2"), element("b"), text("")),
		`<b xmlns:p="P">y</b>`:            a.Child(1).WithScope(scope("p", "P")),
		`<a k="v">x<b>y</b>z<b>y</b></a>`: a.Splice(3, 3, a.Child(1)),
	} {
		if got.String() != want || !tree.Equal(got, root(t, want)) {
			t.Errorf("got %s with %d children, want %s", got, got.Len(), want)
		}
	}
	if a.String() != src || a.Text() != "xyz" {
		t.Errorf("the original became %s", a)
	}
}

func TestEqual(t *testing.T) {
	a := root(t, `<a xmlns="U" x="1" y="2">t</a>`)
	for src, want := range map[string]bool{
		`<p:a xmlns:p="U" y="2" x="1">t</p:a>`:  true,
		`<a xmlns="V" x="1" y="2">t</a>`:        false,
		`<a xmlns="U" y="1" x="2">t</a>`:        false,
		`<a xmlns="U" x="1">t</a>`:              false,
		`<a xmlns="U" x="1" y="2">u</a>`:        false,
		`<a xmlns="U" x="1" y="2"><!--t--></a>`: false,
		`<a xmlns="U" x="1" y="2">t<b></b></a>`: false,
	} {
		if got := tree.Equal(a, root(t, src)); got != want {
			t.Errorf("Equal(%s, %s) = %v", a, src, got)
		}
	}
}

func TestWeightOfSharedSubtreesDoesNotOverflow(t *testing.T) {
	n := element("a")
	for depth := 2; depth < 100; depth++ {
		doubled := element("a", n, n)
		if doubled.Weight() < n.Weight() || doubled.Depth() != depth {
			t.Fatalf("at depth %d: weight %d, depth %d", depth, doubled.Weight(), doubled.Depth())
		}
		n = doubled
	}
}

func TestRopeAgreesWithSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := 0
		fresh := func(n int) (nodes []*tree.Node) {
			for range n {
				if made++; made%3 == 0 {
					nodes = append(nodes, tree.NewText(fmt.Sprint(made)))
				} else {
					nodes = append(nodes, element(fmt.Sprint("e", made)))
				}
			}
			return nodes
		}
		attrs := []*tree.Node{tree.NewAttr(tree.Name{Local: "k"}, "", "v")}
		want := element("list", fresh(pick(t, 0, 60, 70, 1100))...).WithAttrs(attrs)
		got := want
		for range 10 {
			i := pick(t, rapid.IntRange(0, got.Len()).Draw(t, ""), got.Len()/2, got.Len())
			j := min(i+pick(t, 0, 1, 2, 40, 700, 5000), got.Len())
			with := fresh(pick(t, 0, 1, 2, 50, 400))
			got = got.Splice(i, j, with...)
			want = element("list", slices.Replace(slices.Collect(want.Children()), i, j, with...)...).WithAttrs(attrs)
			if !tree.Equal(got, want) || got.Weight() != want.Weight() || got.Depth() != want.Depth() {
				t.Fatalf("after Splice(%d, %d): got %s, want %s", i, j, got, want)
			}
		}
		if s := stored(t, got).String(); s != want.String() {
			t.Fatalf("stored as %s, want %s", s, want)
		}
	})
}

// walk returns the cursors at and under c, in document order.
func walk(c tree.Cursor) []tree.Cursor {
	all := append([]tree.Cursor{c}, c.Namespaces()...)
	for i := range c.Node().Attrs() {
		all = append(all, c.Attr(i))
	}
	for i := range c.Node().Len() {
		all = append(all, walk(c.Child(i))...)
	}
	return all
}

func TestDocumentOrder(t *testing.T) {
	shared := root(t, `<a xmlns:p="P" x="1" y="2"><b z="3">t<c/></b><!--d--></a>`)
	n := element("top", shared, shared)
	cursors := func() []tree.Cursor { return append(walk(tree.NewCursor(n, -1)), walk(tree.NewCursor(n, 4))...) }
	first := cursors()
	for _, second := range [][]tree.Cursor{first, cursors()} {
		for i, a := range first {
			for j, b := range second {
				if got := tree.Compare(a, b); got != cmp.Compare(i, j) {
					t.Fatalf("Compare(cursor %d, cursor %d) = %d", i, j, got)
				}
			}
		}
	}
}

func TestReplaceRebuildsOnePath(t *testing.T) {
	top := tree.NewCursor(root(t, `<a><b k="v">x<c/>y</b><d/></a>`), 7)
	b := top.Child(0)
	c := b.Child(1)
	if parent, ok := c.Parent(); !ok || parent != b || c.Root() != top || c.Document() != 7 || c.Index() != 1 {
		t.Error("the path to c is wrong")
	}
	for want, got := range map[string]*tree.Node{
		`<a><b k="v">x-y</b><d/></a>`:    c.Replace(tree.NewText("-")),
		`<a><b k="w">x<c/>y</b><d/></a>`: b.Attr(0).Replace(b.Attr(0).Node().WithText("w")),
	} {
		if !tree.Equal(got, root(t, want)) || got.Child(1) != top.Node().Child(1) {
			t.Errorf("got %s, want %s with d shared", got, want)
		}
	}
}

func TestScope(t *testing.T) {
	s := scope("p", "old", "q", "Q", "", "D", "p", "P", "gone", "G", "gone", "", "xml", "X")
	if got, want := maps.Collect(s.All()), (map[string]string{"p": "P", "q": "Q", "": "D"}); !maps.Equal(got, want) {
		t.Errorf("All gave %v", got)
	}
	for uri, want := range map[string]string{"P": "p true", "D": " true", "old": " false", tree.XMLNamespace: "xml true"} {
		if prefix, ok := s.PrefixOf(uri); fmt.Sprintf("%s %v", prefix, ok) != want {
			t.Errorf("PrefixOf(%q) = %q, %v", uri, prefix, ok)
		}
	}
	for qname, want := range map[string]string{
		"\tp:a\n": "{P}a", "a": "{D}a", "xml:lang": "{" + tree.XMLNamespace + "}lang",
		"gone:a": "", ":a": "", "p:": "", "p:a:b": "", "1a": "", "": "", "a\xff": "",
	} {
		if name, err := s.Resolve(qname); name.String() != want || (err != nil) != (want == "") {
			t.Errorf("Resolve(%q) = %v, %v", qname, name, err)
		}
	}
	for i := range 2000 {
		s = s.Bind("p", fmt.Sprint(i))
	}
	if got := maps.Collect(s.All()); len(got) != 3 || got["p"] != "1999" || got["q"] != "Q" {
		t.Errorf("after many bindings: %v", got)
	}
}
