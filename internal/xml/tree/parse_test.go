package tree_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
)

var illFormed = []struct{ src, want string }{
	{"", "1:1: expected the root element"},
	{"text", "1:1: expected the root element"},
	{"<a>\n <b>", "2:2: element <b> is not closed"},
	{"<a>é</b>", "1:5: end tag </b> does not match <a>"},
	{"<a> <b>x</bc></a>", "1:9: end tag </bc>"},
	{"<a> <b>x</c></a>", "1:9: end tag </c>"},
	{"<a> <b>]]></b></a>", `1:8: "]]>" in text`},
	{"<a></ab>", "1:4: end tag </ab>"},
	{"<a></a b>", "1:8: expected the end of the tag"},
	{"<a/><b/>", "1:5: expected nothing after"},
	{"<a/>\r\n\rx", "3:1: expected nothing after"},
	{"<a><1/></a>", "1:5: expected an element's name"},
	{"<a><·/></a>", "1:5: expected an element's name"},
	{"<a:/>", "1:4: expected an element's name"},
	{"<a:b:c xmlns:a='u'/>", "1:5: expected the end of the tag"},
	{"<a/ >", "1:4: expected the end of the tag"},
	{"<a b/>", `1:5: expected "="`},
	{"<a b=1/>", "1:6: expected a value in quotes"},
	{"<a b='1/>", "1:6: the attribute's value has no closing quote"},
	{"<a b='1'c='2'/>", "1:9: expected the end of the tag"},
	{"<a><b c='<'/></a>", `1:10: "<" in an attribute`},
	{"<a><b c='1' c='2'/></a>", "1:13: attribute c is repeated"},
	{"<a xmlns:p='u' xmlns:q='u'><b p:c='' q:c=''/></a>", "1:38: attribute q:c is repeated"},
	{"<a" + repeat(40, " a#=''") + "\na7=''/>", "2:1: attribute a7 is repeated"},
	{"<a" + repeat(40, " xmlns:p#='u'") + "\nxmlns:p7='u'/>", "2:1: attribute xmlns:p7 is repeated"},
	{"<a xmlns='' xmlns=''/>", "1:13: attribute xmlns is repeated"},
	{"<a><p:b/></a>", `1:5: prefix "p" of "p:b" is not declared`},
	{"<a><b xmlns:p='u'/><c p:d=''/></a>", `1:23: prefix "p"`},
	{"<a><b" + repeat(40, " xmlns:p#='u'") + "/>\n<p3:c/></a>", `2:2: prefix "p3"`},
	{"<xmlns:a/>", `1:2: prefix "xmlns"`},
	{"<a xmlns:p=''/>", "1:4: prefix \"p\" cannot be bound"},
	{"<a xmlns:xml='u'/>", "1:4: xmlns:xml binds a reserved"},
	{"<a xmlns:xmlns='u'/>", "1:4: xmlns:xmlns binds a reserved"},
	{"<a xmlns='" + tree.XMLNamespace + "'/>", "1:4: xmlns binds a reserved"},
	{"<a xmlns:p='" + tree.XMLNSNamespace + "'/>", "1:4: xmlns:p binds a reserved"},
	{"<a>x & y</a>", `1:6: "&" that starts no reference`},
	{"<a>&lt</a>", `1:4: "&" that starts no reference`},
	{"<a>&nbsp;</a>", "1:4: entity &nbsp; is not supported"},
	{"<a>&#0;</a>", "1:4: character U+0000"},
	{"<\x00a\x00/\x00>\x00", "1:2: the document is not text, or is UTF-16 with no byte order mark"},
	{"<a>&#xD800;</a>", "1:4: character U+D800"},
	{"<a>&#x110000;</a>", "1:4: character U+110000"},
	{"<a>&#4294967361;</a>", "1:4: the character reference is malformed"},
	{"<a>&#X41;</a>", "1:4: the character reference is malformed"},
	{"<a>x<b/>]]></a>", `1:9: "]]>" in text`},
	{"<a><![CDATA[x]]>]]></a>", `1:17: "]]>" in text`},
	{"<a><![CDATA[x</a>", "1:4: the CDATA section is not closed"},
	{"<![CDATA[x]]><a/>", "1:2: expected an element's name"},
	{"<a>0123456789\x1b</a>", "1:14: character U+001B"},
	{"<a>\uFFFF</a>", "1:4: character U+FFFF"},
	{"<a>caf\xe9</a>", "1:7: byte 0xE9 is not valid UTF-8"},
	{"<a>\xed\xa0\x80</a>", "1:4: byte 0xED"},
	{"<a><!-- -- --></a>", `1:9: "--" is not allowed`},
	{"<a><!-- x ---></a>", `1:11: "--" is not allowed`},
	{"<a><!-- x</a>", "1:4: the comment is not closed"},
	{"<a><? x?></a>", "1:6: expected the target"},
	{"<a><?p:q?></a>", "1:7: expected white space"},
	{"<a><?p x</a>", "1:4: the processing instruction is not closed"},
	{" <?xml version='1.0'?><a/>", "1:2: an XML declaration must"},
	{"<?xml encoding='utf-8'?><a/>", "1:7: expected the version"},
	{"<?xml version='2.0'?><a/>", "1:7: version cannot be"},
	{"<?xml version='1.0' standalone='1'?><a/>", "1:21: standalone cannot be"},
	{"<?xml version='1.0'encoding='utf-8'?><a/>", `1:20: expected "?>"`},
	{"<?xml version='1.0' encoding='klingon'?><a/>", `1:1: encoding "klingon" is not supported`},
	{"<?xml version='1.0' encoding='utf-16'?><a/>", "1:1: the document declares utf-16"},
	{"<?xml version='1.0' encoding='utf8'?><a>\xff</a>", "1:41: byte 0xFF"},
	{"<!DOCTYPE a><a/>", "1:1: a DOCTYPE is not allowed"},
	{strings.Repeat("<a>", 257), "1:769: elements nest deeper than the limit of 256"},
	{"<a xmlns='" + strings.Repeat("u", 4097) + "'/>", "1:4: the namespace name is longer than the limit"},
}

func wantError(t *testing.T, src string, o tree.Options, want string) {
	t.Helper()
	_, err := tree.Parse("t.xml", []byte(src), o)
	if e, ok := errors.AsType[*tree.Error](err); !ok || !strings.HasPrefix(e.Error(), "t.xml:"+want) {
		t.Errorf("%.80q with %+v: got %v, want %s", src, o, err, want)
	}
}

func TestIllFormed(t *testing.T) {
	for _, c := range illFormed {
		wantError(t, c.src, tree.Options{}, c.want)
		wantError(t, c.src, tree.Options{LazyDepth: 1}, c.want)
	}
}

func TestLimits(t *testing.T) {
	const src = "<a><b/></a>"
	parse(t, src, tree.Options{MaxSize: len(src), MaxDepth: 2})
	wantError(t, src, tree.Options{MaxSize: len(src) - 1}, "1:1: the document is larger than the limit of 10 bytes")
	wantError(t, src, tree.Options{MaxDepth: 1}, "1:4: elements nest deeper than the limit of 1")
}

func TestNormalisation(t *testing.T) {
	a := root(t, "<a b=' 1\r\n2\t&#10;&quot;'>x\r\ny\r&#13;<![CDATA[&lt;]]>&#x1F600;<!--c--><![CDATA[]]></a>")
	if got, want := a.Get("b"), " 1 2 \n\""; got != want {
		t.Errorf("attribute is %q, want %q", got, want)
	}
	if got, want := a.Child(0).Text(), "x\ny\n\r&lt;😀"; got != want || a.Len() != 2 {
		t.Errorf("%d children, the first %q; want 2, the first %q", a.Len(), got, want)
	}
}

func TestNamespaces(t *testing.T) {
	a := root(t, `<a p:x="" y="" xmlns="not a URI" xmlns:p="P" xmlns:xml="`+tree.XMLNamespace+`"><b xmlns=""/><p:c/></a>`)
	got := fmt.Sprint(a.Name(), a.Attrs()[0].Name(), a.Attrs()[1].Name(), a.Child(0).Name(), a.Child(1).Name())
	if want := "{not a URI}a {P}x y b {P}c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncodings(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("<?xml version='1.0' encoding='UTF-16'?><a>é😀</a>")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	declaring := func(encoding, text string) string {
		return "<?xml version='1.0'\r\nencoding='" + encoding + "'?><a>" + text + "</a>"
	}
	for _, c := range []struct{ src, charset, want string }{
		{"\uFEFF" + declaring("GBK", "é"), "ISO-8859-1", "é"},
		{utf16(unicode.LittleEndian), "utf-8", "é😀"},
		{utf16(unicode.BigEndian), "", "é😀"},
		{declaring("windows-1252", "\x80\xe9"), "", "€é"},
		{declaring("ISO-8859-1", "\xe9"), "", "é"},
		{declaring("GBK", "\xd6\xd0\xce\xc4"), "", "中文"},
		{declaring("GBK", "\xe9"), "latin1", "é"},
		{declaring("UTF-16", "é"), "UTF-8", "é"},
	} {
		if got := parse(t, c.src, tree.Options{Charset: c.charset}).Root().Text(); got != c.want {
			t.Errorf("%q as %q: got %q, want %q", c.src, c.charset, got, c.want)
		}
	}
}

func TestDoctype(t *testing.T) {
	const doctype = `<!DOCTYPE a SYSTEM "never>[read.dtd" [
		<!-- ] ' --> <?pi ]> ?> <!ENTITY e "]>"> <!ELEMENT a ANY>
		<!ATTLIST b key ID #IMPLIED size (s|m) " m " xmlns:p CDATA #FIXED "P" note CDATA #REQUIRED>
		<!ATTLIST b size CDATA "second">
		%unread; <!ATTLIST b late CDATA "ignored">
	]>` + "\n"
	o := tree.Options{Doctype: true, LazyDepth: 1}
	b := parse(t, doctype+`<a><b key=" k " note=" n " xml:id="i"/></a>`, o).Root().Child(0)
	if got, want := b.String(), `<b xmlns:p="P" key="k" note=" n " xml:id="i" size="m"/>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if a := b.Attrs(); !a[0].IsID() || a[1].IsID() || !a[2].IsID() {
		t.Error("key and xml:id should be IDs, and note should not")
	}
	wantError(t, doctype+"<a>&e;</a>", o, "7:4: entity &e; is not supported")
	wantError(t, "<!DOCTYPE a [] <a/>", o, "1:1: the DOCTYPE is not closed")
	wantError(t, "<!DOCTYPE a [<a/>", o, "1:14: expected a declaration")

	_, err := tree.Parse("", []byte("<!DOCTYPE a [<!ATTLIST b"+repeat(99, " a# CDATA ''")+">]><a>"+repeat(99, "<b/>")+"</a>"), o)
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a flood of defaults gave %v", err)
	}
}

func TestPositions(t *testing.T) {
	long := strings.Repeat("é", 1000)
	src := "\uFEFF<a>\r\n" + repeat(200, "<x>#</x>\n") + "<b>" + long + "<c\n  d='1'/>text</b></a>"
	for _, lazy := range []int{0, 2} {
		d := parse(t, src, tree.Options{LazyDepth: lazy})
		b := d.Root().Element(tree.Name{Local: "b"})
		got := fmt.Sprint(d.Position(d.Root()), d.Position(b.Child(1)), d.Position(b.Child(1).Attrs()[0]), d.Errorf(b.Child(2), "no %d", 1))
		if want := "t.xml:1:1 t.xml:202:1004 t.xml:203:3 t.xml:203:10: no 1"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		lines := slices.Concat([]string{""}, strings.Split(strings.ReplaceAll(src[3:], "\r", ""), "\n"), []string{""})
		for n, want := range lines {
			if got := d.Line(n); got != want {
				t.Errorf("line %d is %.40q, want %.40q", n, got, want)
			}
		}
	}
}

// checkSource checks what must hold of any input: a lazy parse agrees with an
// eager one, and a tree survives being written and read.
func checkSource(t rapid.TB, src string, lazyDepth int) {
	eager, err := tree.Parse("", []byte(src), tree.Options{Doctype: true})
	lazy, lazyErr := tree.Parse("", []byte(src), tree.Options{Doctype: true, LazyDepth: lazyDepth})
	if fmt.Sprint(err) != fmt.Sprint(lazyErr) {
		t.Fatalf("%q: eager gave %v, lazy gave %v", src, err, lazyErr)
	}
	if err != nil {
		return
	}
	prebuilt, err := tree.Parse("", []byte(src), tree.Options{Doctype: true, LazyDepth: lazyDepth, Prebuild: true})
	if err != nil || prebuilt.Node.String() != lazy.Node.String() || measures(prebuilt, prebuilt.Node) != measures(lazy, lazy.Node) {
		t.Fatalf("%q: prebuilding changes the result (%v)", src, err)
	}
	want := dump(eager.Node)
	for how, n := range map[string]*tree.Node{
		"lazy":           lazy.Node,
		"prebuilt":       prebuilt.Node,
		"eager, written": parse(t, eager.Node.String(), tree.Options{}).Node,
		"lazy, written":  parse(t, lazy.Node.String(), tree.Options{}).Node,
		"eager, stored":  stored(t, eager.Node),
		"lazy, stored":   stored(t, lazy.Node),
	} {
		if got := dump(n); got != want {
			t.Fatalf("%q, %s:\n got %s\nwant %s", src, how, got, want)
		}
	}
}

func TestEveryFormAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := genSource(t)
		parse(t, src, tree.Options{})
		checkSource(t, src, pick(t, 1, 2, 3))
		checkSource(t, genDamaged(t), pick(t, 1, 2, 3))
	})
}

func TestFastPathAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkFastPath(t, `<r xmlns="D" xmlns:p="P" xmlns:q="Q"> `+genContent(t, 4)+"</r>")
		checkFastPath(t, genDamaged(t))
	})
}

// checkFastPath parses src after two DOCTYPEs of one length. The attribute list in
// the second applies to nothing, but keeps the parser off its fast path.
func checkFastPath(t rapid.TB, src string) {
	describe := func(subset string) string {
		doc, err := tree.Parse("", []byte("<!DOCTYPE r ["+subset+"]>"+src), tree.Options{Doctype: true, MaxDepth: 5})
		if err != nil {
			return err.Error()
		}
		return dump(doc.Node) + measures(doc, doc.Node)
	}
	const list = `<!ATTLIST absent a CDATA "b">`
	if fast, plain := describe(strings.Repeat(" ", len(list))), describe(list); fast != plain {
		t.Fatalf("%q:\n fast %s\nplain %s", src, fast, plain)
	}
}

// measures lists the position, weight and depth of each node.
func measures(doc *tree.Document, n *tree.Node) string {
	all := fmt.Sprintf(" %s/%d/%d", doc.Position(n), n.Weight(), n.Depth())
	for child := range n.Children() {
		all += measures(doc, child)
	}
	return all
}

func FuzzParse(f *testing.F) {
	for i, c := range illFormed {
		f.Add(c.src, uint8(i))
		f.Add(rapid.Custom(genSource).Example(i), uint8(i))
	}
	f.Add(`<!DOCTYPE a [<!ATTLIST a b ID "c" d (e) #IMPLIED>%p;]><a/>`, uint8(1))
	f.Fuzz(func(t *testing.T, src string, lazyDepth uint8) {
		checkSource(t, src, int(lazyDepth%4))
		checkFastPath(t, src)
	})
}

func TestVerdictsAgreeWithXmllint(t *testing.T) {
	xmllint, dir := testenv.Program(t, "xmllint"), t.TempDir()
	var sources, files []string
	for i := range 1500 {
		sources, files = append(sources, rapid.Custom(genDamaged).Example(i)), append(files, fmt.Sprint(i, ".xml"))
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(sources[i]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), xmllint, append([]string{"--noout", "--nonet"}, files...)...)
	cmd.Dir = dir
	// The exit status does not tell of namespace errors, so the messages decide.
	out, _ := cmd.CombinedOutput()
	refused := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^(\d+\.xml):\d+: \w+ error : (.*\n.*)`).FindAllStringSubmatch(string(out), -1) {
		if !strings.Contains(m[2], "is not a valid URI") {
			refused[m[1]] = m[2]
		}
	}
	if n := len(refused); n < len(files)/10 || n > len(files)*9/10 {
		t.Fatalf("xmllint refused %d of %d, which tests little: %.200s", n, len(files), out)
	}
	for i, src := range sources {
		if _, err := tree.Parse("", []byte(src), tree.Options{}); (err == nil) != (refused[files[i]] == "") {
			t.Errorf("%q: we say %v, xmllint says %q", src, err, refused[files[i]])
		}
	}
}

const envelope = `<s:Envelope xmlns:s="S" xmlns:t="T"><s:Body><t:part n='1'><b  type='t:x'><c/>&#65;</b></t:part></s:Body></s:Envelope>`

func lazyPart(t *testing.T) *tree.Node {
	t.Helper()
	return parse(t, envelope, tree.Options{LazyDepth: 3}).Root().Child(0).Child(0)
}

func TestForwardedPartIsNeverBuilt(t *testing.T) {
	part := lazyPart(t)
	if part.Name().Local != "part" || part.Get("n") != "1" || part.Depth() != 3 || part.Weight() < 30 {
		t.Errorf("the part is %s", part)
	}
	sent := stored(t, element("w", part.WithName(tree.Name{Space: "U", Local: "out"}, "").WithAttrs(nil)))
	const want = `<w xmlns=""><ns1:out xmlns:t="T" xmlns:ns1="U"><b  type='t:x'><c/>&#65;</b></ns1:out></w>`
	if got := string(tree.Append(nil, sent, scope("s", "S", "", "D"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if part.WasRead() || sent.Child(0).WasRead() {
		t.Error("the part was built")
	}
	before := part.String()
	if part.Text() != "A" || !part.WasRead() || part.String() != before {
		t.Errorf("after a look, the part is %s", part)
	}
}

func TestLazyPartIsBuiltOnce(t *testing.T) {
	part := lazyPart(t)
	seen := make([]*tree.Node, 8)
	var wg sync.WaitGroup
	for i := range seen {
		wg.Go(func() { seen[i] = part.Child(0) })
	}
	wg.Wait()
	if len(slices.Compact(seen)) != 1 {
		t.Error("goroutines saw different children")
	}
}

func TestLazyContentIsNotAllocated(t *testing.T) {
	data := []byte("<a>" + repeat(1000, `<p:b xmlns:p="u#" c="&lt;">x&amp;<![CDATA[y]]><!--z--></p:b>`) + "</a>")
	allocations := testing.AllocsPerRun(20, func() {
		if _, err := tree.Parse("", data, tree.Options{LazyDepth: 1}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 20 {
		t.Errorf("%v allocations for 1,000 unread elements", allocations)
	}
}
