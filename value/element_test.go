package value_test

import (
	"testing"

	"github.com/tutti/tutti/value"
)

func TestAbsentElementReadsAsEmpty(t *testing.T) {
	name := value.Name{Local: "n"}
	e := value.Leaf(name, "text").Child(name)
	_, hasAttr := e.Attr(name)
	derived, err := e.Type()
	if e.Text()+e.String()+e.Name().String()+derived.String() != "" || err != nil || hasAttr || e.IsNil() ||
		e.Count(name)+len(e.OtherAttrs()) != 0 || e.Child(name) != nil || e.WithDefault("d") != nil || e.WithName(name) != nil {
		t.Error("it has something")
	}
	if _, err := e.ParseName("p:n"); err == nil {
		t.Error("it binds a prefix")
	}
}
