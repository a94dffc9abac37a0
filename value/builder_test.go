package value_test

import (
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/value"
)

func flaw(e *value.Element) error { return (*tree.Node)(e).Flaw() }

func TestBadNamesAreFlawsAndStayWellFormed(t *testing.T) {
	good := value.Name{Local: "good"}
	expect := func(want string, content func(*value.Builder)) {
		t.Helper()
		outer := value.Build(good, func(b *value.Builder) { b.Child(good, content); b.Leaf(good, "") })
		for _, e := range []*value.Element{outer, outer.Child(good).WithDefault("d"), outer.WithName(value.Name{Local: "other"})} {
			if err := flaw(e); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v; want %s", e, err, want)
			}
			if back, err := value.Parse([]byte(e.String())); err != nil || back.Child(good).Child(value.Name{Local: "admin"}) != nil {
				t.Errorf("wrote %s: %v", e, err)
			}
		}
	}
	for bad, want := range map[value.Name]string{
		{Local: "first name"}: `"first name" is not an XML name`, {Local: "a/><admin"}: "not an XML name",
		{Local: "--><admin/>"}: "not an XML name", {Local: "p:a"}: "not an XML name", {Local: "1"}: "not an XML name",
		{Local: "a\xff"}: "not an XML name", {}: "not an XML name",
		{Space: tree.XMLNSNamespace, Local: "a"}: "for declarations", {Space: "\x00", Local: "a"}: "cannot hold the namespace",
	} {
		expect(want, func(b *value.Builder) { b.Leaf(bad, "") })
		expect(want, func(b *value.Builder) { b.Nil(bad) })
		expect(want, func(b *value.Builder) { b.Attr(bad, "") })
		expect(want, func(b *value.Builder) { b.Text(b.FormatName(bad)) })
		expect(want, func(b *value.Builder) { b.Add(value.Leaf(bad, "")) })
		expect(want, func(b *value.Builder) { b.Add(value.Nil(good).WithName(bad)) })
		if e := value.Leaf(bad, "x").WithName(good); flaw(e) != nil || e.String() != "<good>x</good>" {
			t.Errorf("another name does not put it right: %s", e)
		}
	}
	expect(`named "xmlns"`, func(b *value.Builder) { b.Attr(value.Name{Local: "xmlns"}, "urn:a") })
	expect("attribute good is given twice", func(b *value.Builder) { b.Attr(good, "1"); b.Attr(good, "2") })
}

func TestChecksAgreeOnBuiltAndParsedElements(t *testing.T) {
	n := value.Name{Local: "n"}
	for _, c := range []struct {
		content        func(*value.Builder)
		text, children bool
	}{
		{func(*value.Builder) {}, true, true},
		{func(b *value.Builder) { b.Text("x") }, true, false},
		{func(b *value.Builder) { b.Leaf(n, "x") }, false, true},
		{func(b *value.Builder) { b.Leaf(n, "x"); b.Text("x") }, false, false},
		{func(b *value.Builder) { b.Attr(n, "x") }, false, false},
	} {
		built := value.Build(n, c.content)
		parsed, _ := value.Parse([]byte(built.String()))
		for _, e := range []*value.Element{built, parsed} {
			text, children := e.CheckText(value.Name{}), e.CheckChildren(value.Name{})
			if (text == nil) != c.text || (children == nil) != c.children {
				t.Errorf("%s: got %v and %v", e, text, children)
			}
		}
	}
}

func TestAttrsKeepTheirNamespacesWherePrefixesClash(t *testing.T) {
	var attrs []value.Attr
	for _, text := range []string{`<e xmlns:p="urn:a" a="p:n"/>`, `<e xmlns:p="urn:b" b="p:n"/>`} {
		e, _ := value.Parse([]byte(text))
		attrs = append(attrs, e.OtherAttrs()...)
	}
	const want = `<e xmlns:p="urn:a" xmlns:q1="urn:b" a="p:n" b="q1:n"/>`
	if got := value.Build(value.Name{Local: "e"}, func(b *value.Builder) { b.Attrs(attrs) }); got.String() != want {
		t.Errorf("got %s", got)
	}
}
