package sample_test

import (
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/sample"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func TestSamplesAreValid(t *testing.T) {
	content := func(particles string) string {
		return `<xs:element name="e"><xs:complexType><xs:sequence>` + particles + `</xs:sequence></xs:complexType></xs:element>`
	}
	for name, test := range map[string]struct{ schema, want string }{
		"a minimum": {content(`<xs:element name="a" type="xs:int" minOccurs="2" maxOccurs="9"/>`), `<e><a>1</a><a>1</a></e>`},
		"recursion": {content(`<xs:element ref="e" minOccurs="0"/><xs:element name="a" type="xs:boolean"/>`), `<e><a>true</a></e>`},
		"repeats of nothing": {
			content(strings.Repeat(`<xs:sequence minOccurs="1000" maxOccurs="1000">`, 6) + `<xs:any minOccurs="0"/>` + strings.Repeat(`</xs:sequence>`, 6)),
			`<e/>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := tree.Parse("test.xsd", []byte(`<xs:schema xmlns:xs="`+xsd.Namespace+`">`+test.schema+`</xs:schema>`), tree.Options{})
			if err != nil {
				t.Fatal(err)
			}
			set, errs := xsd.Load([]xsd.Source{{Document: doc, Schema: doc.Root()}}, nil)
			if len(errs) > 0 {
				t.Fatal(errs)
			}
			n := sample.Element(set.Element(tree.Name{Local: "e"}))
			if err := set.Validate(n); err != nil || n.String() != test.want {
				t.Errorf("got %s, %v; want %s", n, err, test.want)
			}
		})
	}
}
