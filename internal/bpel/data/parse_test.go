package data_test

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/tree"
)

// variables returns one of each kind, as an operator finds it.
func variables(tb testing.TB) []vm.Content {
	in := vmtest.New(tb, bpeltest.Compile(tb, `<variables>
		<variable name="number" type="xs:int"/><variable name="note" element="t:note"/><variable name="typed" type="t:Note"/>
		<variable name="texts" messageType="t:text"/><variable name="notes" messageType="t:note"/>
	</variables><wait><for>'PT1S'</for></wait>`), vmtest.Options{})
	in.Start()
	var all []vm.Content
	for _, name := range []string{"number", "note", "typed", "texts", "notes"} {
		c, _, err := in.State().Variable(name, 0)
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

func TestEditMustBeTextThatXMLCanHold(t *testing.T) {
	texts := variables(t)[3]
	for text, valid := range map[string]bool{"caf\xe9": false, "a\x00": false, "caf\u00e9\uFFFD": true} {
		if _, err := texts.Parser.Parse(texts.Value, "text", text); (err == nil) != valid {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// FuzzEdit holds that what an operator is shown of an edit can be handed back,
// and is the very same value.
func FuzzEdit(f *testing.F) {
	const note = `<t:note xmlns:t="urn:test" by="me"><id>1</id><tag>a&#13;</tag></t:note>`
	f.Add("", " 7")
	f.Add("", note)
	f.Add("body", `<t:memo xmlns:t="urn:test"><id>1</id></t:memo>`)
	f.Add("text", "a <b>\r\n")
	f.Add("text", "caf\xe9")
	f.Add("", `<message><key>1</key><text>a</text></message>`)
	f.Add("", `<message><body>`+note+`</body></message>`)
	all := variables(f)
	f.Fuzz(func(t *testing.T, part, text string) {
		for _, c := range all {
			v, err := c.Parser.Parse(c.Value, part, text)
			if err != nil {
				continue
			}
			shown := vm.Content{Slot: c.Slot, Value: v}.Variable().Value
			again, err := c.Parser.Parse(c.Value, "", shown)
			if err != nil {
				t.Fatalf("$%s is shown as %q, which is refused: %v", c.Name, shown, err)
			}
			if !same(v, again) {
				t.Errorf("$%s is shown as %q, which is another value", c.Name, shown)
			}
		}
	})
}

func same(a, b value.Value) bool {
	if a.Message() != nil && b.Message() != nil {
		return slices.EqualFunc(a.Message().Parts, b.Message().Parts, same)
	}
	return a.Kind() == b.Kind() && a.Text() == b.Text() && tree.Equal(a.Element(), b.Element())
}
