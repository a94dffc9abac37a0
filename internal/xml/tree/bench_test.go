package tree_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

// order returns a message of about 100 bytes and 110 more for each item.
func order(items int) []byte {
	const item = "    <item><sku>SKU-000#</sku><label>Stainless steel hinge, #0 mm, box of twelve</label><price>#0.5</price></item>\n"
	return []byte("<order xmlns=\"urn:tutti:workloads\">\n    <id>ORDER-ID</id>\n    <customer>Example Hardware Ltd</customer>\n" +
		repeat(items, item) + "</order>\n")
}

func benchParse(data []byte, o tree.Options) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			if _, err := tree.Parse("", data, o); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, items := range []int{6, 8500} {
		data := order(items)
		b.Run(fmt.Sprint(len(data), "B/tree"), benchParse(data, tree.Options{}))
		b.Run(fmt.Sprint(len(data), "B/lazy"), benchParse(data, tree.Options{LazyDepth: 1}))
		b.Run(fmt.Sprint(len(data), "B/encoding-xml"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				d := xml.NewDecoder(bytes.NewReader(data))
				for _, err := d.Token(); !errors.Is(err, io.EOF); _, err = d.Token() {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// BenchmarkWide shows that the bytes per second hold as awkward inputs grow.
func BenchmarkWide(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for _, c := range []struct{ name, src string }{
			{"attributes", "<a xmlns:p='u'" + repeat(n, " p:a#=''") + "/>"},
			{"namespaces", "<a" + repeat(n, " xmlns:p#='u#'") + ">" + repeat(n, "<p#:b xmlns:q='v#'/>") + "</a>"},
			{"references", "<a>" + repeat(n, "x&amp;<![CDATA[]]>") + "</a>"},
		} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(c.src)))
				for b.Loop() {
					tree.Append(nil, root(b, c.src), nil)
				}
			})
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	n := root(b, string(order(6)))
	b.Run("xml", func(b *testing.B) {
		b.ReportAllocs()
		var buf []byte
		for b.Loop() {
			buf = tree.Append(buf[:0], n, nil)
		}
	})
	b.Run("encode", func(b *testing.B) {
		b.ReportAllocs()
		var e tree.Encoder
		for b.Loop() {
			e.Reset()
			e.Node(n)
		}
	})
	b.Run("decode", func(b *testing.B) {
		b.ReportAllocs()
		data := encode(n)
		for b.Loop() {
			(&tree.Decoder{Reader: pack.NewReader(data)}).Node()
		}
	})
}

func BenchmarkSplice(b *testing.B) {
	for _, n := range []int{10, 1000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			list, last := root(b, "<l>"+repeat(n, "<i/>")+"</l>").Splice(0, 0), element("i")
			for b.Loop() {
				list.Splice(n, n, last)
			}
		})
	}
}
