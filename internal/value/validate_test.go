package value_test

import (
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func TestValidateMessage(t *testing.T) {
	parse := func(text string) *tree.Document {
		doc, err := tree.Parse("test", []byte(text), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	element := func(text string) value.Value { return value.Element(parse(text).Root()) }
	defs, errs := wsdl.Load([]*tree.Document{parse(`
		<w:definitions xmlns:w="http://schemas.xmlsoap.org/wsdl/" xmlns:xs="http://www.w3.org/2001/XMLSchema">
			<w:types><xs:schema>
				<xs:element name="id" type="xs:int"/>
				<xs:complexType name="box"><xs:sequence><xs:element ref="id"/></xs:sequence></xs:complexType>
			</xs:schema></w:types>
			<w:message name="m">
				<w:part name="element" element="id"/><w:part name="simple" type="xs:int"/><w:part name="complex" type="box"/>
			</w:message>
		</w:definitions>`)}, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	valid := &value.Message{Parts: []value.Value{element("<id>1</id>"), value.Number(2), element("<any><id>3</id></any>")}}
	if err := valid.Validate(defs, defs.Messages[0]); err != nil {
		t.Error(err)
	}
	for _, c := range []struct {
		message *value.Message
		want    string
	}{
		{nil, `part "element": it has no value`},
		{valid.WithPart(0, 3, element("<id>one</id>")), `part "element"`},
		{valid.WithPart(0, 3, element("<other>1</other>")), `part "element"`},
		{valid.WithPart(0, 3, value.Number(1)), `part "element": it is not an element id`},
		{valid.WithPart(1, 3, value.Number(2.5)), `part "simple"`},
		{valid.WithPart(1, 3, value.Value{}), `part "simple": it has no value`},
		{valid.WithPart(2, 3, element("<any/>")), `part "complex"`},
		{valid.WithPart(2, 3, value.Text("3")), `part "complex"`},
	} {
		if err := c.message.Validate(defs, defs.Messages[0]); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
