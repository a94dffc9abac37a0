//go:build unix

package xslt

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
)

// orders returns a document of at least size bytes.
func orders(size int) []byte {
	var b bytes.Buffer
	b.WriteString("<orders>\n")
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, " <order id=\"o%d\" region=\"r%d\">\n  <customer>Customer %d</customer>\n", i, i%12, i*7919%1000)
		for j := range 1 + i%4 {
			fmt.Fprintf(&b, "  <line sku=\"s%d\"><count>%d</count><price>%d.25</price></line>\n", (i+j)%300, 1+j, i%90)
		}
		b.WriteString(" </order>\n")
	}
	b.WriteString("</orders>")
	return b.Bytes()
}

// workloads are kinds of stylesheet for orders.
func workloads() []struct{ name, stylesheet string } {
	return []struct{ name, stylesheet string }{
		{"identity", stylesheet(`
			<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>`)},
		{"mapping", stylesheet(`
			<xsl:template match="orders"><invoices><xsl:apply-templates select="order"/></invoices></xsl:template>
			<xsl:template match="order">
				<invoice ref="{@id}" lines="{count(line)}">
					<to><xsl:value-of select="normalize-space(customer)"/></to>
					<xsl:apply-templates select="line"/>
				</invoice>
			</xsl:template>
			<xsl:template match="line[count > 3]"><bulk sku="{@sku}"/></xsl:template>
			<xsl:template match="line">
				<xsl:variable name="total" select="count * price"/>
				<item n="{position()}" sku="{@sku}"><xsl:value-of select="format-number($total, '#,##0.00')"/></item>
			</xsl:template>`)},
		{"grouping", stylesheet(`
			<xsl:key name="by" match="order" use="customer"/>
			<xsl:template match="/"><report>
				<xsl:for-each select="//order[generate-id() = generate-id(key('by', customer)[1])]">
					<xsl:sort select="customer"/>
					<customer name="{customer}" total="{sum(key('by', customer)/line/price)}">
						<xsl:for-each select="key('by', customer)">
							<xsl:sort select="count(line)" data-type="number" order="descending"/>
							<xsl:copy-of select="line[1]"/>
						</xsl:for-each>
					</customer>
				</xsl:for-each>
			</report></xsl:template>`)},
	}
}

// BenchmarkBesideXsltproc parses a stylesheet and a 1 MB document, transforms it
// and writes the result, as xsltproc does. The metric x-xsltproc is our CPU time,
// with that of the garbage collector, over xsltproc's, less what it takes to start.
func BenchmarkBesideXsltproc(b *testing.B) {
	xsltproc, source := testenv.Program(b, "xsltproc"), orders(1<<20)
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			sheetFile := writeFile(b, "sheet.xsl", []byte(w.stylesheet))
			large, empty := writeFile(b, "large.xml", source), writeFile(b, "empty.xml", orders(0))
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			start := cpuTime(b)
			for b.Loop() {
				convert(b, w.stylesheet, source)
			}
			ours := (cpuTime(b) - start) / time.Duration(b.N)
			theirs := programTime(b, xsltproc, sheetFile, large) - programTime(b, xsltproc, sheetFile, empty)
			b.ReportMetric(float64(ours)/float64(theirs), "x-xsltproc")
		})
	}
}

// TestWorkloadsAgreeWithXsltproc shows that the benchmark compares equal work.
func TestWorkloadsAgreeWithXsltproc(t *testing.T) {
	xsltproc, source := testenv.Program(t, "xsltproc"), orders(1<<16)
	for _, w := range workloads() {
		files := []string{writeFile(t, "sheet.xsl", []byte(w.stylesheet)), writeFile(t, "source.xml", source)}
		want, err := exec.CommandContext(t.Context(), xsltproc, files...).Output()
		if err != nil {
			t.Fatal(err)
		}
		if err := compareXML(string(convert(t, w.stylesheet, source)), string(want), false); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
	}
}

func convert(tb testing.TB, stylesheet string, source []byte) []byte {
	tb.Helper()
	sheet, err := Compile(parse(tb, "sheet.xsl", stylesheet), nil)
	if err != nil {
		tb.Fatal(err)
	}
	doc, err := tree.Parse("source.xml", source, tree.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	result, err := resultOf(sheet, doc.Node, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return tree.Append(nil, result, nil)
}

func writeFile(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// programTime returns the mean CPU time of some runs of a program.
func programTime(b *testing.B, program string, args ...string) time.Duration {
	b.Helper()
	const runs = 10
	var total time.Duration
	for range runs {
		cmd := exec.CommandContext(b.Context(), program, args...)
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
		total += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return total / runs
}
