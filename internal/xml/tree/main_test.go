package tree_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/xml/tree"
)

// TestMain seeds the property tests. The command line can give another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func parse(t rapid.TB, src string, o tree.Options) *tree.Document {
	t.Helper()
	d, err := tree.Parse("t.xml", []byte(src), o)
	if err != nil {
		t.Fatalf("%v in %.300q", err, src)
	}
	return d
}

func root(t rapid.TB, src string) *tree.Node {
	t.Helper()
	return parse(t, src, tree.Options{}).Root()
}

func element(local string, children ...*tree.Node) *tree.Node {
	return tree.NewElement(tree.Name{Local: local}, "", nil, nil, children...)
}

func scope(pairs ...string) (s *tree.Scope) {
	for i := 0; i < len(pairs); i += 2 {
		s = s.Bind(pairs[i], pairs[i+1])
	}
	return s
}

// repeat joins n copies of format, with each one's number in place of #.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return b.String()
}

// dump shows all that n means, with its prefixes and scopes.
func dump(n *tree.Node) string {
	if n.Kind() > tree.ElementNode {
		return fmt.Sprintf("(%d %s %s %q)", n.Kind(), n.Prefix(), n.Name(), n.Text())
	}
	s := fmt.Sprintf("(%s %s %v depth %d", n.Prefix(), n.Name(), maps.Collect(n.Scope().All()), n.Depth())
	for _, a := range n.Attrs() {
		s += dump(a)
	}
	for child := range n.Children() {
		s += dump(child)
	}
	return s + ")"
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

// genSource draws a well-formed document.
func genSource(t *rapid.T) string {
	return pick(t, "", `<?xml version="1.0" standalone='yes' ?>`, "<!--c-->\r\n") +
		`<r xmlns:p="urn:a" xmlns:q="urn:b"` + pick(t, "", ` xmlns="urn:a"`) + ">" + genContent(t, 4) + "</r>" +
		pick(t, "", "\n<?end?>")
}

func genContent(t *rapid.T, depth int) (s string) {
	for range rapid.IntRange(0, depth).Draw(t, "") {
		s += pick(t, "", " ", "x", "é😀", "a\r\nb\r", "&lt;&#xD;&#233;", "]] ", "<![CDATA[<&]]]>", "<![CDATA[]]>",
			"<!-- - -->", "<?pi a?b?>", " <s>1</s>", " <p:s>é</p:s><s>2</s>")
		name := pick(t, "a", "p:a", "q:b", "名-1.")
		s += "<" + name + pick(t, "", ` xmlns=""`, ` xmlns='urn:c'`) + pick(t, "", ` xmlns:p="urn:c"`) +
			pick(t, "", ` a="1"`, " a = '\"\t&#9;&amp;>'") + pick(t, "", ` p:a=""`, ` xml:lang="en" q:a="p:x" `)
		if rapid.Bool().Draw(t, "") {
			s += ">" + genContent(t, depth-1) + "</" + name + pick(t, "", " ")
		} else {
			s += "/"
		}
		s += ">"
	}
	return s
}

// genDamaged draws a document with one random edit, which may or may not
// leave it well-formed.
func genDamaged(t *rapid.T) string {
	src := genSource(t)
	// The XML declaration has a table of its own.
	first := strings.Index(src, "<r")
	at := first + int(rapid.Uint64().Draw(t, "")*0x9E3779B97F4A7C15>>33)%(len(src)-first)
	edit := pick(t, "", "<", ">", "&", ";", `"`, "'", "/", ":", " ", "-", "]]>", "=", "?", "!", "1", "\x01", "\xff",
		"\uFFFE", ` a="2"`, ` xmlns:q="urn:a"`, ` xmlns:p=""`, "&#0;", "<a>", "</a>")
	return src[:at] + edit + src[min(at+pick(t, 0, 1, 2), len(src)):]
}

var (
	prefixes = []string{"", "p", "q", "ns1", "xml", "xmlns"}
	spaces   = []string{"", "urn:a", "urn:b", "urn:c", tree.XMLNamespace}
)

func genScope(t *rapid.T, s *tree.Scope) *tree.Scope {
	for range rapid.IntRange(0, 3).Draw(t, "") {
		s = s.Bind(pick(t, prefixes...), pick(t, spaces...))
	}
	return s
}

// genBuilt draws an element whose prefixes and scopes need not agree with its
// names, and in which unparsed parts may be renamed.
func genBuilt(t *rapid.T, around *tree.Scope, depth int) *tree.Node {
	name, prefix := tree.Name{Space: pick(t, spaces...), Local: "e"}, pick(t, prefixes...)
	if pick(t, 0, 1, 2) == 2 {
		part := parse(t, genSource(t), tree.Options{LazyDepth: 1}).Root()
		return part.WithName(name, prefix).WithScope(genScope(t, pick(t, part.Scope(), around)))
	}
	s := genScope(t, pick(t, around, nil))
	text := func() string { return pick(t, "", "x", "<&>\"'", "\r\n\t ", "]]>", "é\uFFFD") }
	var attrs, children []*tree.Node
	for _, local := range []string{"a", "b", "c"}[:pick(t, 0, 1, 3)] {
		attrs = append(attrs, tree.NewAttr(tree.Name{Space: pick(t, spaces...), Local: local}, pick(t, prefixes...), text()))
	}
	for range rapid.IntRange(0, depth).Draw(t, "") {
		children = append(children, tree.NewText(text()), genBuilt(t, s, depth-1))
	}
	return tree.NewElement(name, prefix, s, attrs, children...)
}
