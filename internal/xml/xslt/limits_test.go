package xslt

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

// recursion is a stylesheet whose template t, with the parameters n and s, has the given body.
func recursion(n int, body string) folder {
	return folder{"main.xsl": stylesheet(atRoot(`<xsl:call-template name="t"/>`) + fmt.Sprintf(
		`<xsl:template name="t"><xsl:param name="n" select="%d"/><xsl:param name="s" select="'x'"/>%s</xsl:template>`, n, body))}
}

func again(s string) string {
	return `<xsl:call-template name="t"><xsl:with-param name="n" select="$n - 1"/>` + s + `</xsl:call-template>`
}

func TestHonestRecursion(t *testing.T) {
	recursion(10_000, `<xsl:choose><xsl:when test="$n = 0">0</xsl:when><xsl:otherwise>`+
		`<xsl:variable name="rest">`+again("")+`</xsl:variable>`+valueOf("$n + $rest")+
		`</xsl:otherwise></xsl:choose>`).expect(t, library, "50005000")
}

func TestRecursionOverAList(t *testing.T) {
	source := "<a>" + strings.Repeat("<b/>", 10_000) + "</a>"
	recursion(0, `<xsl:param name="list" select="//b"/><xsl:if test="not($list)">`+valueOf("-$n")+`</xsl:if>`+
		`<xsl:if test="$list">`+again(`<xsl:with-param name="list" select="$list[position() > 1]"/>`)+`</xsl:if>`,
	).expect(t, source, "10000")
}

func TestRunaways(t *testing.T) {
	doubling := folder{"main.xsl": stylesheet(`<xsl:import href="0"/>`), "40": stylesheet("")}
	for i := range 40 {
		doubling[fmt.Sprint(i)] = stylesheet(strings.Repeat(fmt.Sprintf(`<xsl:import href="%d"/>`, i+1), 2))
	}
	var chain strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&chain, `<xsl:variable name="v%d" select="%400s"/>`, i, fmt.Sprint("$v", i+1))
	}
	deepSource := strings.Repeat("<a>", 101) + strings.Repeat("<b/>", 1000) + strings.Repeat("</a>", 101)
	for name, f := range map[string]folder{
		"endless calls":    recursion(0, again("")),
		"endless rules":    {"main.xsl": stylesheet(atRoot(`<xsl:apply-templates select="/"/>`))},
		"endless elements": recursion(0, `<a>`+again("")+`</a>`),
		"deep result":      recursion(12_000, `<xsl:if test="$n"><a>`+again("")+`</a></xsl:if>`),
		"2^60 calls":       recursion(60, `<xsl:if test="$n">`+again("")+again("")+`</xsl:if>`),
		"2^60 texts":       recursion(60, `<xsl:if test="$n">`+strings.Repeat("x", 100)+again("")+again("")+`</xsl:if>`),
		"doubling string":  recursion(0, again(`<xsl:with-param name="s" select="concat($s, $s)"/>`)),
		"doubling tree":    recursion(0, again(`<xsl:with-param name="s"><a><xsl:copy-of select="$s"/><xsl:copy-of select="$s"/></a></xsl:with-param>`)),
		"held node-sets":   recursion(0, again(`<xsl:with-param name="s" select="//*"/>`)),
		"cubic expression": recursion(0, valueOf("count(//*[count(//*[count(//*[..])])])")),
		"doubling imports": doubling,
		"chain of globals": {"main.xsl": stylesheet(chain.String() + `<xsl:variable name="v2000"/>` + atRoot(valueOf("$v0")))},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := f.transform(t, deepSource)
			if _, located := errors.AsType[*tree.Error](err); !located || !strings.Contains(err.Error(), "limit") {
				t.Errorf("got %v", err)
			}
		})
	}
}

// TestWorkIsLinear runs, on n siblings, what would pass the limit if it took n² steps.
func TestWorkIsLinear(t *testing.T) {
	const n = 20_000
	source := "<a>" + strings.Repeat("<b/>", n) + "</a>"
	last := func(body string) string {
		return `<xsl:template match="b"><xsl:variable name="v">` + body + `</xsl:variable>` +
			`<xsl:if test="position() = last()">` + valueOf("$v") + `</xsl:if></xsl:template>`
	}
	for _, declarations := range []string{
		last(`<xsl:number/>`),
		last(`<xsl:number level="any" count="b" from="a"/>`),
		`<xsl:key name="k" match="b" use="1"/>` + last(valueOf("count(key('k', 1))")),
		`<xsl:template match="b[last()]">` + valueOf("position()") + `</xsl:template>`,
	} {
		folder{"main.xsl": stylesheet(declarations)}.expect(t, source, fmt.Sprint(n))
	}
}

func FuzzTransform(f *testing.F) {
	f.Add(`<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>`)
	f.Add(`<xsl:key name="k" match="book[1]" use="@id"/>` + atRoot(valueOf("format-number(key('k', 1)/@year, '#,0.0#;(#)')")))
	f.Add(atRoot(`<xsl:for-each select="//*"><xsl:sort/><xsl:number level="multiple" format="a.01-I"/></xsl:for-each>`))
	f.Add(`<xsl:param name="p"><a/></xsl:param>` + atRoot(`<xsl:element name="p:{name(*)}" namespace="u">`+
		`<xsl:attribute name="a">1</xsl:attribute><xsl:copy-of select="$p|//namespace::*"/><xsl:comment>-</xsl:comment></xsl:element>`))
	f.Add(atRoot(`<html><head/><xsl:text disable-output-escaping="yes">&lt;</xsl:text></html>`))
	source := parse(f, "source.xml", library).Node
	f.Fuzz(func(t *testing.T, declarations string) {
		doc, err := tree.Parse("main.xsl", []byte(stylesheet(declarations)), tree.Options{})
		if err != nil {
			return
		}
		var result *tree.Node
		sheet, err := Compile(doc, nil)
		if err == nil {
			sheet.limits = limits{depth: 100, work: 1 << 14, output: 1 << 16, held: 1 << 20}
			result, err = resultOf(sheet, source, nil)
		}
		if err == nil {
			if _, err := canonicalXML(result.String(), false); err != nil {
				t.Fatalf("the result %s is ill-formed: %v", result, err)
			}
		} else if _, located := errors.AsType[*tree.Error](err); !located {
			t.Fatalf("no position in %v", err)
		}
	})
}
