package gen

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A fault is the error type for a declared fault. Operations that declare the same
// name and message share one.
type fault struct {
	name string
	xml  tree.Name
	data *message
}

func (g *generator) fault(source *wsdl.Fault) *fault {
	data := g.message(source.Message)
	for _, f := range g.faults {
		if f.xml == source.Name && f.data == data {
			return f
		}
	}
	name := exported(source.Name.Local)
	f := &fault{g.names.claim(suffixed(name, "Fault"), suffixed(name, "Error")), source.Name, data}
	g.faults = append(g.faults, f)
	return f
}

// returnTyped returns from a client's method if err is the fault.
func (g *generator) returnTyped(f *fault, zero string) {
	g.line("if f, ok := errors.AsType[*value.Fault](err); ok && f.Name == %s {", g.name(f.xml))
	defer g.line("}")
	if f.data.holder == nil {
		g.line("return %s&%s{}", zero, f.name)
		return
	}
	detail := "detail"
	if f.data.byAddress() {
		detail = "*detail"
	}
	g.line("if detail, err := %s; err == nil {\nreturn %s&%s{Detail: %s}\n}", g.decoded(f.data, "f.Data"), zero, f.name, detail)
}

func (g *generator) faultType(f *fault) {
	g.comment("%s is fault %s.", f.name, f.xml)
	detail := "f.Detail"
	if f.data.holder == nil {
		g.line("type %s struct{}\n", f.name)
	} else if g.line("type %s struct {\nDetail %s\n}\n", f.name, f.data.valueName()); f.data.byAddress() {
		detail = "&f.Detail"
	}
	g.line("func (f *%s) Error() string { return %q }\n", f.name, "fault "+f.xml.Local)
	g.comment("Unwrap returns the fault as a process sees it.")
	g.line("func (f *%s) Unwrap() error {\nreturn &value.Fault{Name: %s, Data: %s}\n}\n", f.name, g.name(f.xml), g.encoded(f.data, detail))
}
