package flow_test

import (
	"testing"

	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// editable returns a record, a list, and the fields that writes have created.
func editable(tb testing.TB) []vm.Content {
	source := file(order, `<state id="s" type="initial">
		<entryActions><set field="lines.0.sku" value="'a'"/><set field="made.by" value="'me'"/></entryActions>
		<transitions><transition id="u.go" targetState="end"/></transitions></state>`+end)
	in := vmtest.New(tb, compile(tb, flow.NewTable(), source).Program, vmtest.Options{})
	in.Start()
	var all []vm.Content
	for _, name := range []string{"customer", "lines", "c"} {
		c, _, err := in.State().Variable(name, 0)
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

func TestListIsEditedByIndex(t *testing.T) {
	lines := editable(t)[1]
	for part, want := range map[string]string{"0.qty": "a7", "1.sku": "a171", "2.sku": "", "sku": "", "0.price": ""} {
		v, err := lines.Parser.Parse(lines.Value, part, "7")
		if (err != nil) != (want == "") || err == nil && v.Text() != want {
			t.Errorf("%s: got %q, %v; want %q", part, v.Text(), err, want)
		}
	}
}

// FuzzEdit holds that an edit changes nothing that was read before it, and that
// what an operator is shown of it can be handed back to no effect.
func FuzzEdit(f *testing.F) {
	for _, c := range [][2]string{
		{"name", "Ada"}, {"0.qty", "2"}, {"1.sku", "b"}, {"made.tags.0", "x"}, {"made", `<made a="1"><b>2</b></made>`},
		{"caf\xe9", "\x00"}, {"made", `<x list="1" a="1"><b/>c</x>`}, {"", `<data a="1"><b c="2"><!-- d --></b></data>`},
		{"", `<customer><name>Ada</name></customer>`},
		{"", `<lines><line><sku>a</sku></line><line><qty>2</qty></line></lines>`},
		{"", `<data><made>***</made><other><a>1</a></other></data>`},
	} {
		f.Add(c[0], c[1])
	}
	all := editable(f)
	f.Fuzz(func(t *testing.T, part, text string) {
		for _, c := range all {
			before := c.Variable().Value
			v, err := c.Parser.Parse(c.Value, part, text)
			if after := c.Variable().Value; after != before {
				t.Fatalf("the old %s turned from %s into %s", c.Name, before, after)
			}
			// A long path can make a value deeper than the 100 levels that a text may have.
			if err != nil || v.Element().Depth() > 100 {
				continue
			}
			shown := vm.Content{Slot: c.Slot, Value: v}.Variable().Value
			again, err := c.Parser.Parse(v, "", shown)
			if err != nil {
				t.Fatalf("%s is shown as %s, which is refused: %v", c.Name, shown, err)
			}
			if got := (vm.Content{Slot: c.Slot, Value: again}).Variable().Value; got != shown {
				t.Errorf("%s is shown as %s, which is read as %s", c.Name, shown, got)
			}
		}
	})
}
