package xslt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// TestSuite runs the conformance cases of Apache Xalan. A case is each
// conf/GROUP/NAME.xsl that has a conf-gold/GROUP/NAME.out; none is left out.
func TestSuite(t *testing.T) {
	dir := os.Getenv("XSLT_SUITE")
	if dir == "" {
		dir = testenv.Shared(t, "xml-suites", "xslt")
	}
	golds, err := fs.Glob(os.DirFS(dir), "conf-gold/*/*.out")
	if err != nil {
		t.Fatal(err)
	}
	passed, failed := 0, 0
	for _, gold := range golds {
		name := strings.TrimSuffix(strings.TrimPrefix(gold, "conf-gold/"), ".out")
		stem := filepath.Join(dir, "conf", name)
		if _, err := os.Stat(stem + ".xsl"); err != nil {
			continue
		}
		if err := runCase(stem, filepath.Join(dir, gold)); err != nil {
			failed++
			t.Logf("%s: %.300s", name, err)
		} else {
			passed++
		}
	}
	t.Logf("%d passed, %d failed", passed, failed)
	if passed == 0 || passed*100 < (passed+failed)*98 {
		t.Error("fewer than 98% of the cases pass")
	}
}

func runCase(stem, goldFile string) error {
	files := tree.NewFiles(os.ReadFile)
	doc, err := files.Load(nil, stem+".xsl")
	if err != nil {
		return err
	}
	source, err := files.Load(nil, stem+".xml")
	if err != nil {
		return err
	}
	sheet, err := Compile(doc, files)
	if err != nil {
		return err
	}
	result, err := runAlone(sheet, source.Node, readParams(stem+".param"))
	if err != nil {
		return err
	}
	gold, err := os.ReadFile(goldFile)
	if err != nil {
		return err
	}
	want, err := decodeGold(gold, sheet.output.encoding)
	if err != nil {
		return err
	}
	switch result.Method {
	case Text:
		return differ(result.Document.Text(), want)
	case HTML:
		return differ(canonicalHTML(result.Document.Text()), canonicalHTML(want))
	default:
		return compareXML(result.Document.String(), want, sheet.output.indent)
	}
}

// readParams reads the name=value lines that a few cases come with.
func readParams(file string) map[tree.Name]xpath.Value {
	data, _ := os.ReadFile(file)
	params := map[tree.Name]xpath.Value{}
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !strings.HasPrefix(name, "#") {
			params[tree.Name{Local: name}] = xpath.StringValue(value)
		}
	}
	return params
}

var (
	declaration = regexp.MustCompile(`^<\?xml\s[^>]*\?>\n?`)
	encodingOf  = regexp.MustCompile(`^<\?xml\s[^>]*encoding="([^"]+)"`)
	doctype     = regexp.MustCompile(`<!DOCTYPE[^>]*>\n?`)
)

// decodeGold returns an expected output in UTF-8, with line feeds.
func decodeGold(gold []byte, encoding string) (string, error) {
	if m := encodingOf.FindSubmatch(gold); m != nil {
		encoding = string(m[1])
	}
	decoder, _, _ := charset.DetermineEncoding(gold, "text/plain; charset="+cmp.Or(encoding, "UTF-8"))
	text, err := decoder.NewDecoder().Bytes(gold)
	return strings.ReplaceAll(string(bytes.TrimPrefix(text, []byte("\uFEFF"))), "\r\n", "\n"), err
}

func differ(got, want string) error {
	if got == want {
		return nil
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	i = max(0, i-30)
	return fmt.Errorf("got %.100q, want %.100q", got[i:], want[i:])
}

// compareXML compares what a parser sees in our output and in the expected one:
// names, attributes, where namespaces are first declared, text, comments and
// instructions. Prefixes do not count; nor does white space between tags, where it is outside
// the document element or the stylesheet asks for indentation (§16.1).
func compareXML(got, want string, indented bool) error {
	want = doctype.ReplaceAllString(declaration.ReplaceAllString(want, ""), "")
	gotXML, gotErr := canonicalXML(got, indented)
	wantXML, wantErr := canonicalXML(want, indented)
	return cmp.Or(errors.Join(gotErr, wantErr), differ(gotXML, wantXML))
}

func canonicalXML(content string, indented bool) (string, error) {
	doc, err := tree.Parse("output", []byte("<w>"+content+"</w>"), tree.Options{})
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for n := range doc.Root().Children() {
		if !isBlank(n) {
			writeCanonical(&b, n, nil, indented)
		}
	}
	return b.String(), nil
}

func writeCanonical(b *strings.Builder, n *tree.Node, declared []string, indented bool) {
	if n.Kind() != tree.ElementNode {
		if !indented || !isBlank(n) {
			b.WriteString(n.String())
		}
		return
	}
	var added, attrs []string
	for _, uri := range n.Scope().All() {
		if !slices.Contains(declared, uri) {
			declared, added = append(declared, uri), append(added, uri)
		}
	}
	for _, a := range n.Attrs() {
		attrs = append(attrs, fmt.Sprintf("%s=%q", a.Name(), a.Text()))
	}
	slices.Sort(added)
	slices.Sort(attrs)
	fmt.Fprintf(b, "<%s%v%v>", n.Name(), added, attrs)
	for child := range n.Children() {
		writeCanonical(b, child, declared, indented)
	}
	b.WriteString("</>")
}

// canonicalHTML lists the tokens of some HTML. The html method may indent (§16.2),
// so white space next to a tag does not count.
func canonicalHTML(markup string) string {
	var b strings.Builder
	for z := html.NewTokenizer(strings.NewReader(markup)); z.Next() != html.ErrorToken; {
		token := z.Token()
		switch token.Type {
		case html.TextToken:
			token.Data = tree.TrimSpace(token.Data)
		case html.DoctypeToken:
			name, ids, _ := strings.Cut(token.Data, " ")
			token.Data = strings.ToLower(name) + " " + ids
		default:
			slices.SortFunc(token.Attr, func(a, b html.Attribute) int { return cmp.Compare(a.Key, b.Key) })
		}
		b.WriteString(token.String())
	}
	return b.String()
}
