package tree_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/xml/tree"
)

func TestAppend(t *testing.T) {
	name := tree.Name{Space: "U", Local: "e"}
	attrs := []*tree.Node{tree.NewAttr(name, "", "\t\n\r\"<&'>")}
	for _, c := range []struct {
		node  *tree.Node
		outer *tree.Scope
		want  string
	}{
		{root(t, `<a xmlns:p="P" xmlns:q="Q"><b>p:x</b></a>`).Child(0), scope("q", "Q"), `<b xmlns:p="P">p:x</b>`},
		{element("a"), scope("", "D"), `<a xmlns=""/>`},
		{tree.NewElement(name, "", nil, nil, element("b")), nil, `<e xmlns="U"><b xmlns=""/></e>`},
		{tree.NewElement(name, "p", nil, nil), scope("p", "other"), `<p:e xmlns:p="U"/>`},
		{tree.NewElement(name, "p", scope("p", "other"), nil), nil, `<ns1:e xmlns:p="other" xmlns:ns1="U"/>`},
		{tree.NewElement(name, "", scope("", "D", "u", "U"), nil), nil, `<u:e xmlns="D" xmlns:u="U"/>`},
		{element("a").WithAttrs(attrs), nil, `<a xmlns:ns1="U" ns1:e="&#9;&#10;&#13;&quot;&lt;&amp;'>"/>`},
		{element("a").WithText("]]>\r\n\x00\xff\uFFFEé"), nil, "<a>]]&gt;&#13;\n\uFFFD\uFFFD\uFFFDé</a>"},
		{tree.NewComment("a---\x01-"), nil, "<!--a- - -\uFFFD- -->"},
		{tree.NewInstruction("p", "a?>"), nil, "<?p a? >?>"},
	} {
		if got := string(tree.Append(nil, c.node, c.outer)); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestBuiltTreesKeepNamesAndScopes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		outer := genScope(t, nil)
		n := genBuilt(t, outer, 3)
		start, _, _ := strings.Cut(tree.NewElement(tree.Name{Space: "W", Local: "w"}, "w", outer, nil).String(), "/>")
		src := start + ">" + string(tree.Append(nil, n, outer)) + "</w:w>"
		read := root(t, src).Child(0)
		if !tree.Equal(n, read) {
			t.Fatalf("%s was written as %s", dump(n), src)
		}
		checkScopesKept(t, n, read)
		if got := dump(stored(t, n)); got != dump(n) {
			t.Fatalf("%s was stored as %s", dump(n), got)
		}
	})
}

func TestPackedTreesReadTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := genBuilt(t, genScope(t, nil), 3)
		packed := n.Packed()
		read := root(t, packed.String())
		if !tree.Equal(n, read) {
			t.Fatalf("%s was written as %s", dump(n), packed)
		}
		checkScopesKept(t, n, read)
		if !tree.Equal(n, packed) || packed.Depth() != n.Depth() {
			t.Fatalf("%s was packed as %s", dump(n), dump(packed))
		}
	})
}

func checkScopesKept(t *rapid.T, n, read *tree.Node) {
	for prefix, uri := range n.Scope().All() {
		// An element in no namespace cannot be written with a default one.
		if got, _ := read.Scope().Lookup(prefix); got != uri && (prefix != "" || n.Name().Space != "") {
			t.Fatalf("prefix %q was %q and is %q in %s", prefix, uri, got, read)
		}
	}
	for i := range n.Len() {
		checkScopesKept(t, n.Child(i), read.Child(i))
	}
}
