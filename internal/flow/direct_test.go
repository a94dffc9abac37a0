package flow

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

func drawExpression(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
		return rapid.SampledFrom([]string{
			"a", "b", "a", "b", "r", "absent", "1", "2.5", "''", "'x'", "true()", ".", "*", "name()", "$event/@name", "a/..", "a[1]",
		}).Draw(t, "operand")
	}
	format := rapid.SampledFrom([]string{
		"(%s + %s)", "(%s div %s)", "(%s = %s)", "(%s != %s)", "(%s < %s)", "(%s and %s)", "concat(%s, %s)", "(-%s * %s)",
		"(not(%s) or %s)", "(count(%s) + sum(%s))", "concat(name(%s), string-length(%s))", "count(%s | %s)",
	}).Draw(t, "form")
	return fmt.Sprintf(format, drawExpression(t, depth-1), drawExpression(t, depth-1))
}

// probe is a processor that calls a function in place of running.
type probe struct {
	vm.Site
	visit func(*vm.Execution)
}

func (p *probe) Enter(x *vm.Execution) vm.Next {
	p.visit(x)
	return x.Complete()
}

func TestDirectReadsAgreeWithTheTree(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // it takes any number
	}
	doc, err := tree.Parse("t", []byte(`<processor id="p" context="c"><state id="s" type="initial"/><state id="e" type="final"/>
		<context id="c"><kColl><field id="a"/><field id="b"/><kColl id="r"><field id="x" value="4"/></kColl></kColl></context>
	</processor>`), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f, _ := NewExternalizer(NewTable(), nil, doc).Flow(doc, "p")
	m, directs := f.root, 0
	values := rapid.SampledFrom([]value.Value{
		value.Text(""), value.Text("x"), value.Text(" 1 "), value.Text("2.50"), value.Number(2.5), value.Number(-1), value.Number(1e21),
	})
	rapid.Check(t, func(t *rapid.T) {
		text := drawExpression(t, 2)
		p := &probe{Site: vm.Site{Layout: m.Layout}, visit: func(x *vm.Execution) {
			m.data.initialise(x)
			x.Set(m.data.visible["a"].slot, values.Draw(t, "a"))
			x.Set(m.data.visible["b"].slot, values.Draw(t, "b"))
			var results [2]string
			for i, direct := range []bool{false, true} {
				e, err := m.compileExpr(text, nil, direct)
				if err != nil {
					results[i] = "refused"
					continue
				}
				if v, err := e.value(x); err == nil {
					results[i] = nodeOf("v", v).String()
				}
				if e.data == nil {
					directs++
				}
			}
			if results[0] != results[1] {
				t.Fatalf("%s is %q by the tree and %q directly", text, results[0], results[1])
			}
		}}
		program := &vm.Program{Root: p}
		program.Add(p)
		vm.New(program).Step(&vm.Env{Budget: 1}, &vm.Start{})
	})
	if directs == 0 {
		t.Error("no expression read directly")
	}
}
