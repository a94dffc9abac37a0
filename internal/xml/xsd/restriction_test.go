package xsd_test

import (
	"strings"
	"testing"
)

func TestRestriction(t *testing.T) {
	const (
		a, b, c  = `<element name="a"/>`, `<element name="b"/>`, `<element name="c"/>`
		optional = `<element name="b" minOccurs="0"/>`
	)
	seq := func(s string) string { return "<sequence>" + s + "</sequence>" }
	choice := func(s string) string { return "<choice>" + s + "</choice>" }
	for _, tc := range []struct{ base, derived, want string }{
		{seq(a + optional + c), seq(a + c), ""},
		{seq(a + b + c), seq(seq(a+b) + choice(c)), ""},
		{seq(a + b), seq(a), "leaves out element b"},
		{seq(a + b), seq(b + a), "the names differ"},
		{seq(b), seq(optional), "more or less often"},
		{seq(optional), "", ""},
		{seq(a), "", "cannot be empty"},
		{"", seq(a), "allows no elements"},
		{choice(a + b + c), choice(a + c), ""},
		{choice(a + b), choice(b + a), "no particle"},
		{choice(a + b), seq(a + b), "more or less often"},
		{`<choice maxOccurs="2">` + a + b + `</choice>`, seq(b + a), ""},
		{seq(a + b), choice(a + b), "another kind"},
		{"<all>" + a + optional + c + "</all>", seq(c + a), ""},
		{"<all>" + a + optional + c + "</all>", seq(c + b), "leaves out element a"},
		{seq(`<any maxOccurs="2"/>`), seq(a + b), ""},
		{seq(`<any maxOccurs="2"/>`), seq(a + b + c), "more or less often"},
		{seq(`<any namespace="##other"/>`), seq(a), "other namespaces"},
		{seq(`<any/>`), seq(`<any processContents="lax"/>`), "weaker"},
		{seq(`<element ref="t:head"/>`), seq(`<element ref="t:member"/>`), ""},
		{seq(`<element name="a" type="long"/>`), seq(`<element name="a" type="int"/>`), ""},
		{seq(`<element name="a" type="int"/>`), seq(`<element name="a" type="long"/>`), "no restriction of xsd:int"},
		{seq(a), seq(`<element name="a" nillable="true"/>`), "nillable"},
		{seq(`<element name="a" fixed="x"/>`), seq(a), "fixed value"},
		{seq(`<element name="a" block="#all"/>`), seq(a), "blocks less"},
		{`<attribute name="x"/>`, `<attribute name="x" use="prohibited"/>`, ""},
		{`<attribute name="x" use="required"/>`, `<attribute name="x"/>`, "stay required"},
		{`<attribute name="x" type="int"/>`, `<attribute name="x" type="string"/>`, "not derived"},
		{`<anyAttribute/>`, `<attribute name="x"/><anyAttribute namespace="urn:x"/>`, ""},
		{`<anyAttribute namespace="urn:x"/>`, `<anyAttribute/>`, "allows more"},
		{"", `<attribute name="x"/>`, "does not allow attribute x"},
	} {
		set := mustLoad(t, schema(`<element name="head"/><element name="member" substitutionGroup="t:head"/>
			<complexType name="B">`+tc.base+`</complexType>
			<complexType name="R"><complexContent><restriction base="t:B">`+tc.derived+`</restriction></complexContent></complexType>`))
		if got := joined(set.Check()); (got == "") != (tc.want == "") || !strings.Contains(got, tc.want) {
			t.Errorf("%s restricted to %s gave %q, want %q", tc.base, tc.derived, got, tc.want)
		}
	}
}
