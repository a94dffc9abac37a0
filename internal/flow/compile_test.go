package flow_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

func faulty(tb testing.TB) string {
	data, err := os.ReadFile("testdata/errors.flow.xml")
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Each finding is written beside its line, as: want column: code: some of its text.
func TestFindings(t *testing.T) {
	source := faulty(t)
	flows, findings, err := load(flow.NewTable(), source, "shop.wsdl", shop)
	if err != nil || len(flows) > 0 {
		t.Fatalf("got %d flows and %v", len(flows), err)
	}
	byLine := map[int][]diag.Diagnostic{}
	for _, d := range findings {
		byLine[d.Line] = append(byLine[d.Line], d)
	}
	expectation := regexp.MustCompile(`<!-- want (\d+: (?:warning: )?[a-z-]+: )(.*) -->`)
	for i, line := range strings.Split(source, "\n") {
		got, want := byLine[i+1], expectation.FindStringSubmatch(line)
		switch {
		case want == nil && len(got) > 0:
			t.Errorf("unexpected: %v", got)
		case want == nil:
		case len(got) != 1 || !strings.HasPrefix(got[0].String(), fmt.Sprintf("t.flow.xml:%d:%s", i+1, want[1])) ||
			!strings.Contains(got[0].Message, want[2]):
			t.Errorf("line %d: got %v, want %s%s", i+1, got, want[1], want[2])
		}
	}
}

func TestDefinitionsPastALimit(t *testing.T) {
	chain := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i, i+1)
		}
		return b.String()
	}
	for name, source := range map[string]string{
		"doubling": script(`<refData refId="k0"/>`, "", `<field id="k40"/>`,
			chain(40, `<kColl id="k%d"><kColl id="a"><refData refId="k%[2]d"/></kColl><refData refId="k%[2]d"/></kColl>`)),
		"deep": script(`<refData refId="k0"/>`, "", `<field id="k5000"/>`, chain(5000, `<kColl id="k%d"><refData refId="k%d"/></kColl>`)),
		"contexts": strings.Replace(script("", "", `<context id="c200"/>`, chain(200, `<context id="c%d" parent="c%d"/>`)),
			`context="c"`, `context="c0"`, 1),
	} {
		_, findings, err := load(flow.NewTable(), source)
		if err != nil || len(findings) == 0 || !strings.Contains(findings[0].Message, "limit") {
			t.Errorf("%s: %v, %v", name, err, findings)
		}
	}
}

// Whatever compiles must run, and be saved and loaded, with no panic.
func FuzzFlow(f *testing.F) {
	f.Add(faulty(f), "u.go")
	f.Add(file(`<field id="n" value="3"/>`, waiting), "u.extend")
	f.Add(script(order+`<field id="given"/>`, `<set field="lines.0.sku" value="customer/tier"/>
		<executeSubflowAct id="s" processor="child" inputMapFmt="in" outputMapFmt="out"/>
		<executeSubflowAct processor="ask"/><invoke wsdl="shop.wsdl" operation="place"/>`, doubler, asker), "u.yes")
	f.Add(counter, "")
	f.Fuzz(func(t *testing.T, source, name string) {
		flows, findings, _ := load(flow.NewTable(), source, "shop.wsdl", shop)
		for _, d := range findings {
			if d.Line < 1 || d.Column < 1 {
				t.Errorf("%v has no place", d)
			}
		}
		for _, f := range flows {
			env := vm.Env{Budget: 20, MaxValueSize: 1 << 16, MaxValueDepth: 32, MaxWork: 1 << 16}
			in := vmtest.New(t, f.Program, vmtest.Options{Env: env, Reload: true})
			in.Step(&vm.Start{})
			in.Step(&vm.Delivery{
				To:      []vm.Address{{Route: f.Post, Key: "instance=test"}},
				Message: flow.EventMessage(f.Post, "test", flow.Event{Name: name}),
			})
			in.Step()
			if v := f.Look(in.State(), "test"); v.State == "" {
				t.Errorf("it is in no state: %+v", v)
			}
		}
	})
}
