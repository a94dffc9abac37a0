package diag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

func parse(t *testing.T, source string) *tree.Document {
	t.Helper()
	doc, err := tree.Parse("a.xml", []byte(source), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func text(t *testing.T, l diag.List) string {
	t.Helper()
	var b strings.Builder
	if err := l.WriteText(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	doc := parse(t, "<a>\n\t<注文 x='1'\ty='2'/>\n</a>")
	r := diag.NewReporter(doc)
	y := doc.Root().Child(1).Attrs()[1]
	r.Errorf(y, "E1", "bad %s", "\x1b[2J")
	r.Errorf(y, "E1", "bad %s", "\x1b[2J")
	r.Warnf(doc.Root(), "W1", "odd")
	want := `a.xml:1:1: warning: W1: odd
    <a>
    ^
a.xml:2:12: E1: bad  [2J
    <注文 x='1' y='2'/>
                ^
`
	if got := text(t, r.List().Sorted()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongLine(t *testing.T) {
	padding := strings.Repeat("x", 5000)
	doc := parse(t, "<a>"+padding+"<b/>"+padding+"</a>")
	r := diag.NewReporter(doc)
	r.Errorf(doc.Root().Child(1), "E1", "here")
	lines := strings.Split(text(t, r.List()), "\n")
	if len(lines[1]) > 250 || strings.Index(lines[1], "<b/>") != strings.Index(lines[2], "^") {
		t.Errorf("got\n%s\n%s", lines[1], lines[2])
	}
}

func TestJSON(t *testing.T) {
	for want, l := range map[string]diag.List{
		`[]`: nil,
		`[{"file":"a","line":1,"column":2,"severity":"warning","code":"W","message":"<m>"}]`: {
			{File: "a", Line: 1, Column: 2, Severity: diag.Warning, Code: "W", Message: "<m>"},
		},
	} {
		var b strings.Builder
		if err := l.WriteJSON(&b); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(b.String()), ""); got != want || l.HasErrors() {
			t.Errorf("got %s, want %s and no errors", got, want)
		}
	}
}

func TestLimit(t *testing.T) {
	doc := parse(t, "<a/>")
	r := diag.NewReporter(doc)
	for range 2 * diag.Limit {
		r.Warnf(doc.Root(), "W", "again")
	}
	r.Errorf(doc.Root(), "E", "not lost")
	l := r.List()
	if len(l) != diag.Limit+2 || l[diag.Limit].Code != diag.CodeLimit || !l.HasErrors() || len(l.Errors()) != 1 {
		t.Errorf("got %d findings, the last being %v", len(l), l[len(l)-2:])
	}
}

func TestNearest(t *testing.T) {
	names := []string{"order", "orders", "you", "i", "cart", "card", "invoiceNumber"}
	for name, want := range map[string]string{
		"ordr": "order", "ORDER": "order", "oyu": "you", "carx": "card", "invoice_numbr": "invoiceNumber",
		"j": "", "customer": "", "": "",
	} {
		for range 2 {
			if got := diag.NewReporter(nil).Nearest(name, slices.Values(names)); got != want {
				t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
			}
			slices.Reverse(names)
		}
	}
}

func TestNearestIsBounded(t *testing.T) {
	endless := func(yield func(string) bool) {
		for more := true; more; {
			more = yield("order")
		}
	}
	if got := diag.NewReporter(nil).Nearest("ordr", endless); got != "" {
		t.Errorf("got %q from a search that could not finish", got)
	}
}

func TestTextPosition(t *testing.T) {
	for _, source := range []string{
		"<a>1 + $</a>",
		"<a>é &lt; &#50; $</a>",
		"<a><![CDATA[1 < 2 & ;$]]></a>",
		"<a>1 <![CDATA[<]]>$</a>",
		"<a>\n  1 &gt;\n  &quot;$</a>",
		"<a>1<b>x</b> + <!-- c --> $</a>",
	} {
		doc := parse(t, source)
		var own strings.Builder
		for n := range doc.Root().Children() {
			if n.Kind() == tree.TextNode {
				own.WriteString(n.Text())
			}
		}
		at := diag.TextPosition(doc, doc.Root(), strings.Index(own.String(), "$"))
		if line := []rune(doc.Line(at.Line)); line[at.Column-1] != '$' {
			t.Errorf("%q: got %v", source, at)
		}
	}
}

func TestErrHasALineForEachError(t *testing.T) {
	at := func(line int, s diag.Severity) diag.Diagnostic {
		return diag.Diagnostic{File: "a.xml", Line: line, Column: 1, Severity: s, Code: "c", Message: "m"}
	}
	if err := (diag.List{at(1, diag.Warning)}).Err(); err != nil {
		t.Errorf("a warning alone gave %v", err)
	}
	err := diag.List{at(1, diag.Error), at(2, diag.Warning), at(3, diag.Error)}.Err()
	if err == nil || err.Error() != "a.xml:1:1: c: m\na.xml:3:1: c: m" {
		t.Errorf("got %v", err)
	}
}
