package xslt

import (
	"testing"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

func TestVersion2TakesXPath2(t *testing.T) {
	parse := func(text string) *tree.Document {
		doc, err := tree.Parse("test.xml", []byte(text), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	s, err := Compile(parse(`<a xsl:version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" on="{current-date()}">
		<xsl:variable name="words" select="reverse(tokenize(in, ','))"/>
		<xsl:for-each select="$words"><w n="{position()}"><xsl:value-of select="upper-case(.)"/></w></xsl:for-each>
		<xsl:value-of select="if (count($words) eq 2) then $words else ()"/>
	</a>`), nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := s.Run(new(xpath.Budget), time.Date(2030, time.May, 4, 0, 0, 0, 0, time.UTC), parse("<in>x,y</in>").Root(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Document.String(), `<a on="2030-05-04Z"><w n="1">Y</w><w n="2">X</w>y x</a>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
