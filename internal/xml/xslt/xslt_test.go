package xslt

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

const library = `<lib><book id="1" year="2001"><title>beta</title></book><book id="2" year="1999"><title>Alpha</title></book>` +
	`<shelf><book id="3" year="2001"><title>alpha</title></book></shelf><!--end--></lib>`

func stylesheet(declarations string) string {
	return `<xsl:stylesheet version="1.0" xmlns:xsl="` + Namespace + `">` + "\n" + declarations + `</xsl:stylesheet>`
}

func atRoot(body string) string { return `<xsl:template match="/">` + body + `</xsl:template>` }

func valueOf(expression string) string { return `<xsl:value-of select="` + expression + `"/>` }

func parse(tb testing.TB, name, text string) *tree.Document {
	tb.Helper()
	doc, err := tree.Parse(name, []byte(text), tree.Options{Doctype: true})
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

// folder is some files, of which main.xsl is the stylesheet.
type folder map[string]string

func (f folder) compile(read *[]string) (*Stylesheet, error) {
	files := tree.NewFiles(func(name string) ([]byte, error) {
		text, ok := f[name]
		if !ok {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		*read = append(*read, name)
		return []byte(text), nil
	})
	doc, err := files.Load(nil, "main.xsl")
	if err != nil {
		return nil, err
	}
	return Compile(doc, files)
}

// runAlone runs a stylesheet with no caller's budget and no clock.
func runAlone(s *Stylesheet, source *tree.Node, params map[tree.Name]xpath.Value) (Result, error) {
	return s.Run(new(xpath.Budget), time.Time{}, source, params)
}

func resultOf(s *Stylesheet, source *tree.Node, params map[tree.Name]xpath.Value) (*tree.Node, error) {
	result, err := runAlone(s, source, params)
	return result.Document, err
}

// transform returns the output as text. The limits are low, so that a runaway ends soon.
func (f folder) transform(t *testing.T, source string) (string, error) {
	t.Helper()
	sheet, err := f.compile(new([]string))
	if err != nil {
		return "", err
	}
	sheet.limits.work, sheet.limits.output, sheet.limits.held = 1<<22, 4<<20, 16<<20
	result, err := runAlone(sheet, parse(t, "source.xml", source).Node, nil)
	if err != nil {
		return "", err
	}
	if result.Method != XML {
		return result.Document.Text(), nil
	}
	return result.Document.String(), nil
}

func (f folder) expect(t *testing.T, source, want string) {
	t.Helper()
	if got, err := f.transform(t, source); err != nil || got != want {
		t.Errorf("got %.500s, %v\nwant %.500s", got, err, want)
	}
}

func TestInstructions(t *testing.T) {
	books := func(body string) string { return atRoot(`<xsl:for-each select="//book">` + body + `</xsl:for-each>`) }
	for _, c := range []struct{ name, declarations, want string }{
		{"built-in rules", ``, "betaAlphaalpha"},
		{"value template", atRoot(`<a b="{{{count(//book)}}} {'}'}"/>`), `<a b="{3} }"/>`},
		{"priority", `<xsl:template match="shelf/book">S</xsl:template><xsl:template match="book">B</xsl:template>`, "BBS"},
		{"last rule wins", `<xsl:template match="book">1</xsl:template><xsl:template match="book">2</xsl:template>`, "222"},
		{"positional pattern", `<xsl:template match="book[last()]">L</xsl:template>`, "betaLL"},
		{"ancestor pattern", `<xsl:template match="/lib//shelf//text()">T</xsl:template>`, "betaAlphaT"},
		{"mode", atRoot(`<xsl:apply-templates mode="m"/>`) + `<xsl:template match="title" mode="m">t</xsl:template>`, "ttt"},
		{"choose", books(`<xsl:choose><xsl:when test="@id=1">a</xsl:when><xsl:when test="@id&lt;3">b</xsl:when>` +
			`<xsl:otherwise>c</xsl:otherwise></xsl:choose><xsl:if test="position()!=last()">,</xsl:if>`), "a,b,c"},
		{"sort text", books(`<xsl:sort select="title"/>` + valueOf("@id")), "321"},
		{"sort upper first", books(`<xsl:sort select="title" case-order="upper-first"/>` + valueOf("@id")), "231"},
		{"sort is stable", books(`<xsl:sort select="@year" data-type="number" order="descending"/>` + valueOf("@id")), "132"},
		{"current", books(valueOf("count(//book[@year = current()/@year])")), "212"},
		{"key", `<xsl:key name="y" match="book" use="@year"/>` + books(valueOf("key('y', @year)[last()]/@id")), "323"},
		{"key pattern", `<xsl:key name="y" match="book" use="@year"/><xsl:template match="key('y', '1999')/title">K</xsl:template>`,
			"betaKalpha"},
		{"generate-id", books(valueOf("count(//node()[generate-id() = generate-id(current())])")), "111"},
		{"number single", books(`<xsl:number format="(a)"/>`), "(a)(b)(a)"},
		{"number any", books(`<xsl:number level="any" format="I "/>`), "I II III "},
		{"number any from", books(`<xsl:number level="any" from="shelf"/>`), "121"},
		{"number multiple", books(`<xsl:number level="multiple" count="book|shelf" format="A-01;"/>`), "A;B;C-01;"},
		{"number by variable", books(`<xsl:variable name="y" select="@year"/><xsl:number level="any" count="*[@year=$y]"/>`), "112"},
		{"number value", atRoot(`<xsl:number value="1234566.5" grouping-separator="." grouping-size="3"/>`), "1.234.567"},
		{"number in Thai", atRoot(`<xsl:number value="20" format="๑"/>`), "๒๐"},
		{"parameters", atRoot(`<xsl:call-template name="t"><xsl:with-param name="b" select="5"/></xsl:call-template>`) +
			`<xsl:template name="t"><xsl:param name="a" select="1"/><xsl:param name="b"/>` + valueOf("$a + $b") + `</xsl:template>`, "6"},
		{"globals in any order", `<xsl:variable name="a" select="$b + 1"/><xsl:variable name="b">` + valueOf("count(*)") +
			`</xsl:variable>` + books(valueOf("$a")), "222"},
		{"node-set", atRoot(`<xsl:variable name="v"><i>1</i><i>2</i></xsl:variable>` +
			`<xsl:value-of xmlns:e="http://exslt.org/common" select="sum(e:node-set($v)/i) + e:node-set(4)"/>`), "7"},
		{"computed names", atRoot(`<xsl:element name="p:{name(*)}" namespace="urn:e">` +
			`<xsl:attribute name="p:a" namespace="urn:a">1</xsl:attribute></xsl:element>`),
			`<p:lib xmlns:p="urn:e" xmlns:ns1="urn:a" ns1:a="1"/>`},
		{"invalid names", atRoot(`<a><xsl:attribute name="1">x</xsl:attribute>` +
			`<xsl:element name="?"><xsl:attribute name="b"/>t</xsl:element></a>`), `<a>t</a>`},
		{"late attribute", atRoot(`<a>t<xsl:attribute name="b"/></a>`), `<a>t</a>`},
		{"attribute sets", `<xsl:attribute-set name="s" use-attribute-sets="t"><xsl:attribute name="x">s</xsl:attribute></xsl:attribute-set>` +
			`<xsl:attribute-set name="t"><xsl:attribute name="x"/><xsl:attribute name="y"/></xsl:attribute-set>` +
			atRoot(`<a xsl:use-attribute-sets="s" y="own"/>`), `<a x="s" y="own"/>`},
		{"copy", `<xsl:template match="book"><xsl:copy><xsl:copy-of select="@id"/></xsl:copy></xsl:template>`,
			`<book id="1"/><book id="2"/><book id="3"/>`},
		{"comment and instruction", atRoot(`<xsl:comment>a--b</xsl:comment>` +
			`<xsl:processing-instruction name="p">?></xsl:processing-instruction>`), `<!--a- -b--><?p ? >?>`},
		{"excluded namespace", atRoot(`<a xmlns:p="urn:p" xmlns:q="urn:q" xsl:exclude-result-prefixes="p"/>`), `<a xmlns:q="urn:q"/>`},
		{"namespace alias", `<xsl:namespace-alias xmlns:a="urn:a" xmlns:b="urn:b" stylesheet-prefix="a" result-prefix="b"/>` +
			atRoot(`<a:x xmlns:a="urn:a"/>`), `<b:x xmlns:b="urn:b"/>`},
		{"forwards-compatible", atRoot(`<a xsl:version="3.0"><xsl:try><xsl:fallback>f</xsl:fallback></xsl:try>` +
			`<xsl:if test="false()" new="1">` + valueOf("1 to 3") + `</xsl:if></a>`), `<a>f</a>`},
		{"availability", atRoot(valueOf("concat(function-available('key'), function-available('f'), element-available('xsl:if'))")),
			"truefalsetrue"},
		{"quiet message", atRoot(`<xsl:message>m</xsl:message>`), ""},
		{"unescaped", atRoot(`<xsl:variable name="v"><xsl:text disable-output-escaping="yes">&lt;b/></xsl:text></xsl:variable>` +
			`<a x="{$v}"><xsl:copy-of select="$v"/>` + valueOf("$v") + `</a>`), `<a x="&lt;b/>"><b/>&lt;b/&gt;</a>`},
		{"text method", `<xsl:output method="text"/>` + atRoot(`<a>&lt;</a>`), "<"},
		{"html method", atRoot(`<html><br/><input checked="checked" src="é"/><script>a&lt;b</script>&lt;</html>`),
			`<html><br><input checked src="%C3%A9"><script>a<b</script>&lt;</html>`},
	} {
		t.Run(c.name, func(t *testing.T) { folder{"main.xsl": stylesheet(c.declarations)}.expect(t, library, c.want) })
	}
}

func TestFormatNumber(t *testing.T) {
	const european = `<xsl:decimal-format name="eu" decimal-separator="," grouping-separator="." NaN="?"/>`
	for args, want := range map[string]string{
		"1234567.891, '#,##0.00'":   "1,234,567.89",
		"0.125, '0.00'":             "0.12",
		"0.5, '#.##'":               "0.5",
		"0, '#'":                    "0",
		"7, '000'":                  "007",
		"-3, '$0.0'":                "-$3.0",
		"-3, '0;(0)'":               "(3)",
		"0.256, '0.#%'":             "25.6%",
		"-1 div 0, '0'":             "-Infinity",
		"1234.5, '#.##0,00', 'eu'":  "1.234,50",
		"'x', '0', concat('e','u')": "?",
	} {
		folder{"main.xsl": stylesheet(european + atRoot(valueOf("format-number("+args+")")))}.expect(t, library, want)
	}
}

func TestSimplifiedStylesheet(t *testing.T) {
	main := `<n xsl:version="1.0" xmlns:xsl="` + Namespace + `">` + valueOf("count(//book)") + `</n>`
	folder{"main.xsl": main}.expect(t, library, "<n>3</n>")
}

func TestStripSpace(t *testing.T) {
	main := stylesheet(`<xsl:preserve-space elements="pre"/><xsl:strip-space elements="*"/>` + atRoot(`<xsl:copy-of select="."/>`))
	folder{"main.xsl": main}.expect(t, `<a> <pre> </pre> <b xml:space="preserve"><c> </c></b> x </a>`,
		`<a><pre> </pre><b xml:space="preserve"><c> </c></b> x </a>`)
}

func TestImportsAndIncludes(t *testing.T) {
	folder{
		"main.xsl": stylesheet(`<xsl:import href="lib/a.xsl"/><xsl:import href="lib/b.xsl"/><xsl:include href="lib/c.xsl"/>`),
		"lib/a.xsl": stylesheet(`<xsl:variable name="v" select="'a'"/>` +
			`<xsl:template match="title" priority="9">a</xsl:template>`),
		"lib/b.xsl": stylesheet(`<xsl:variable name="v" select="'b'"/>` +
			`<xsl:template match="title">b(<xsl:apply-imports/>)</xsl:template>`),
		"lib/c.xsl": stylesheet(`<xsl:template match="title">` + valueOf("$v") + `[<xsl:apply-imports/>]</xsl:template>`),
	}.expect(t, "<title>t</title>", "b[b(t)]")
}

func TestDocument(t *testing.T) {
	f := folder{
		"main.xsl": stylesheet(atRoot(valueOf("document(document('data/index.xml')/*/@href)") +
			valueOf("count(document('data/index.xml') | document(concat('data/', 'index.xml')))") +
			valueOf("name(document('')/*)"))),
		"data/index.xml": `<index href="rate.xml"/>`,
		"data/rate.xml":  `<rate>7</rate>`,
	}
	f.expect(t, library, "71xsl:stylesheet")
	var read []string
	if _, err := f.compile(&read); err != nil || !slices.Equal(read, []string{"main.xsl", "data/index.xml"}) {
		t.Errorf("compiling read %v, %v", read, err)
	}
}

func TestParameters(t *testing.T) {
	sheet, err := Compile(parse(t, "main.xsl", stylesheet(
		`<xsl:param name="n"/><xsl:param name="nodes"/><xsl:param name="unset" select="'u'"/><xsl:variable name="v" select="'v'"/>`+
			atRoot(valueOf("concat($n + 1, $unset, $v, count($nodes | / | *), $nodes/@a)")))), nil)
	if err != nil {
		t.Fatal(err)
	}
	params := map[tree.Name]xpath.Value{
		{Local: "n"}:     xpath.NumberValue(1),
		{Local: "v"}:     xpath.StringValue("is no parameter"),
		{Local: "nodes"}: xpath.NodesValue([]tree.Cursor{tree.NewCursor(parse(t, "p", `<p a="A"/>`).Root(), 1)}),
	}
	source := parse(t, "source.xml", library).Root()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if got, err := resultOf(sheet, source, params); err != nil || got.Text() != "2uv3A" {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	wg.Wait()
}

func TestErrors(t *testing.T) {
	for declarations, want := range map[string]string{
		atRoot(valueOf("1 +")):                                                             `2:39: in select="1 +": expected an expression`,
		atRoot(valueOf("$v")):                                                              `2:39: in select="$v": variable $v is not declared`,
		atRoot(valueOf("key('k', 1)")):                                                     `key "k" is not declared`,
		atRoot(valueOf("document('gone.xml')")):                                            `gone.xml: file does not exist`,
		atRoot(valueOf("format-number(1, '0#')")):                                          `not a valid pattern`,
		atRoot(`<xsl:value-of/>`):                                                          `2:25: xsl:value-of needs the attribute select`,
		atRoot(`<xsl:copy selct="."/>`):                                                    `2:35: xsl:copy has no attribute selct`,
		atRoot(`<xsl:when test="1"/>`):                                                     `2:25: xsl:when is not allowed here`,
		atRoot(`<xsl:for-each select="1"/>`):                                               `expected a node-set, found a number`,
		atRoot(`<xsl:call-template name="t"/>`):                                            `template "t" is not declared`,
		atRoot(`<a b="{1"/>`):                                                              `a "{" is not closed`,
		atRoot(`<xsl:value-of xmlns:x="urn:x" select="x:f()"/>`):                           `2:25: function x:f() is not supported`,
		atRoot(`<xsl:message terminate="yes">No <b>way</b></xsl:message>`):                 `2:25: the stylesheet stopped with the message: No way`,
		atRoot(`<xsl:text disable-output-escaping="yes">&lt;</xsl:text>`):                  `not well-formed`,
		`<xsl:template match="../a"/>`:                                                     `2:15: in match="../a": a pattern has only`,
		`<xsl:template name="t"/><xsl:template name="t"/>`:                                 `2:25: xsl:template "t" is already declared at main.xsl:2:1`,
		`<xsl:include href="main.xsl"/>`:                                                   `2:1: "main.xsl" imports or includes itself`,
		`<xsl:attribute-set name="s" use-attribute-sets="s"/>`:                             `uses itself`,
		`<xsl:variable name="v" select="$v"/>` + atRoot(valueOf("$v")):                     `2:1: the value of $v depends on itself`,
		`<xsl:key name="k" match="*" use="key('k', 1)"/>` + atRoot(valueOf("key('k', 1)")): `2:1: a key depends on itself`,
	} {
		_, err := folder{"main.xsl": stylesheet(declarations)}.transform(t, library)
		located, ok := errors.AsType[*tree.Error](err)
		if !ok || located.File != "main.xsl" || located.Line == 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", declarations, err, want)
		}
	}
}
