package xpath

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

func list(tb testing.TB, n int) *tree.Document {
	tb.Helper()
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `<item a="%d" b="%d"><size>%d</size></item>`, i, n+i, i%10)
	}
	return parse(tb, "<list>"+b.String()+"</list>")
}

func TestLongChains(t *testing.T) {
	const n = 20_000
	doc := parse(t, order)
	for src, want := range map[string]string{
		"0" + strings.Repeat(" + 1", n):      fmt.Sprint(n),
		"0" + strings.Repeat(" or 0", n):     "false",
		"1" + strings.Repeat(" = 1", n):      "true",
		"div" + strings.Repeat(" | div", n):  "6",
		"div" + strings.Repeat("[1]", n):     "6",
		"div" + strings.Repeat("/../div", n): "6",
	} {
		if got, err := mustCompile(t, src, Static{}).String(atRoot(doc)); err != nil || got != want {
			t.Errorf("%.20s: got %s, %v; want %s", src, got, err, want)
		}
	}
}

// TestWork counts visits, so it shows early stops and linear growth without a clock.
func TestWork(t *testing.T) {
	const n = 5000
	doc := list(t, n)
	for budget, sources := range map[Budget][]string{
		20: {
			"item[2]", "item[$i]/size = 1", "item[$any]/@a", "boolean(//size)", "string(//size)", "item[@a > 1][1]",
			"count(item[position() < 4])", "item[1]/following::size[1]", "not(item[size = 1]/@a)",
		},
		20 * n: {
			"item/@a = item/@b", "//@a > //@b", "//@a != //@a", "count(//@a | //size | //@b)",
			"count(item/following-sibling::*)", "count(item/preceding-sibling::*)", "count(//size/following::*)",
			"count(//size/preceding::*)", "count(item/following-sibling::*[1])", "count(//*//*)", "count(item[id(@a)])",
		},
	} {
		for _, src := range sources {
			c := atRoot(doc)
			c.Budget = budget
			if _, err := mustCompile(t, src, host(doc.Root())).Value(c); err != nil {
				t.Errorf("%s: %v", src, err)
			}
		}
	}
}

func TestBudget(t *testing.T) {
	doc := list(t, 1000)
	for _, src := range []string{"count(item)", "//size", "item[last()]", "boolean(//none)", "string(/)", "//*[//*[//*[. = 'x']]]"} {
		c := atRoot(doc)
		c.Budget = 100
		_, err := mustCompile(t, src, Static{}).Value(c)
		if !errors.Is(err, ErrBudget) || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: got %v", src, err)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	s, c := host(parse(t, order).Root()), &Context{}
	for _, src := range []string{
		"$i + $i mod 7", "$i < $e/w:n", "$e/w:n * 2", "$e/item[$i]/@price", "string($e/item) = 'pen'", "not($e/item/none)",
		"count($e/item)", "sum($e/item/@price)", "$e/item/@price = 4", "$e/@no = $e/div", "$s = 'a' or $b",
	} {
		code := mustCompile(t, src, s)
		allocations := testing.AllocsPerRun(10, func() {
			_, _ = code.Number(c)
			_, _ = code.Bool(c)
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", src, allocations)
		}
	}
}

func BenchmarkScalar(b *testing.B) {
	benchmark(b, parse(b, order), "$i + $i mod 7", "$i < $e/w:n", "sum($e/item/@price)", "$e/item[@price = 4]/size")
}

func BenchmarkTenThousandItems(b *testing.B) {
	benchmark(b, list(b, 10_000), "sum(item/size)", "count(//size)", "count(item[size = 3])", "//@a = //@b", "count(//@a | //size)")
}

func benchmark(b *testing.B, doc *tree.Document, sources ...string) {
	b.Helper()
	for _, src := range sources {
		b.Run(src, func(b *testing.B) {
			code, c := mustCompile(b, src, host(doc.Root())), atRoot(doc)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := code.Number(c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	s := host(nil)
	b.ReportAllocs()
	for b.Loop() {
		mustCompile(b, "$e/item[@price > $i]/size * 2 < 100 and starts-with($s, 'ink')", s)
	}
}
