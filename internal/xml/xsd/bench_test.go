//go:build unix

package xsd_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func cpuTime(b *testing.B, who int) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(who, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkValidate reads, parses and validates a document of 1 MB, and gives
// the CPU time as a multiple of xmllint's. One run of xmllint takes the file
// many times, so that its start hardly counts.
func BenchmarkValidate(b *testing.B) {
	xmllint := testenv.Program(b, "xmllint")
	set := mustLoad(b, readFile(b, orderSchema))
	path, text := filepath.Join(b.TempDir(), "order.xml"), orders{Rand: rand.New(rand.NewPCG(5, 6))}.order(7100)
	writeFile(b, path, text)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	start := cpuTime(b, syscall.RUSAGE_SELF)
	for b.Loop() {
		if err := set.Validate(parse(b, path, readFile(b, path)).Root()); err != nil {
			b.Fatal(err)
		}
	}
	ours := cpuTime(b, syscall.RUSAGE_SELF) - start

	start = cpuTime(b, syscall.RUSAGE_CHILDREN)
	args := append([]string{"--noout", "--schema", orderSchema}, slices.Repeat([]string{path}, b.N)...)
	if output, err := exec.CommandContext(b.Context(), xmllint, args...).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	b.ReportMetric(float64(ours)/float64(cpuTime(b, syscall.RUSAGE_CHILDREN)-start), "x-xmllint")
	b.ReportMetric(float64(len(text))/1e6, "MB")
}

// BenchmarkLoad loads a parsed schema of 2.6 MB.
func BenchmarkLoad(b *testing.B) {
	var body strings.Builder
	for i := 0; body.Len() < 2_600_000; i++ {
		fmt.Fprintf(&body, `<element name="e%d" type="t:C%[1]d"/>
			<simpleType name="S%[1]d"><restriction base="string"><pattern value="\w{1,%[1]d}"/></restriction></simpleType>
			<complexType name="C%[1]d"><sequence><element name="a" type="t:S%[1]d"/><element name="b" type="int" minOccurs="0"/>
			<element ref="t:e%d" maxOccurs="5000"/></sequence><attribute name="x" type="date"/></complexType>`, i, i/2)
	}
	doc := parse(b, "large.xsd", schema(body.String()))
	b.ReportAllocs()
	for b.Loop() {
		if _, errs := xsd.Load([]xsd.Source{{Document: doc, Schema: doc.Root()}}, nil); errs != nil {
			b.Fatal(errs[0])
		}
	}
}

func BenchmarkCanonical(b *testing.B) {
	set := mustLoad(b, schema(""))
	for _, name := range []string{"string", "int"} {
		b.Run(name, func(b *testing.B) {
			t := set.Type(tree.Name{Space: xsd.Namespace, Local: name})
			b.ReportAllocs()
			for b.Loop() {
				if _, err := t.Canonical("1234567", nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
