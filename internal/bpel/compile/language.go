package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// language evaluates what a person types into the debugger. Names are looked up
// in the frames that are there, so it needs no pass of the resolver.
type language struct {
	process   *syntax.Process
	variables map[*syntax.Variable]*data.Variable
}

// SyntaxOf returns the tree that a program was compiled from, or nil if it is in
// another language.
func SyntaxOf(p *vm.Program) *syntax.Process {
	if l, ok := p.Language.(*language); ok {
		return l.process
	}
	return nil
}

func (l *language) parse(text string) (xpath.Expr, error) {
	return l.process.Options.ParseXPath(l.process.ExpressionLanguage, text)
}

// Check implements [vm.Language].
func (l *language) Check(text string) error {
	_, err := l.parse(text)
	return err
}

// Evaluate implements [vm.Language].
func (l *language) Evaluate(x *vm.Execution, text string) (xpath.Value, error) {
	e, err := l.parse(text)
	if err != nil {
		return xpath.Value{}, err
	}
	namespaces := x.Site().Source.(source).Node.Scope()
	if _, bound := namespaces.Lookup("bpel"); !bound {
		namespaces = namespaces.Bind("bpel", syntax.Namespace)
	}
	code, err := xpath.Compile(e, xpath.Static{
		Namespaces: namespaces,
		Variable:   func(name tree.Name) (xpath.Code, error) { return l.bind(x, name.String()) },
		Function: func(name tree.Name, _ []xpath.Code, call *xpath.Call) (xpath.Code, bool, error) {
			if name != (tree.Name{Space: syntax.Namespace, Local: "getVariableProperty"}) {
				return xpath.Code{}, false, nil
			}
			code, err := l.property(x, namespaces, call)
			return code, true, err
		},
	})
	if err != nil {
		return xpath.Value{}, err
	}
	return code.Value(x.Context())
}

// visible returns the nearest slot of a kind and name around x, or nil.
func visible(x *vm.Execution, kind vm.SlotKind, name string) *vm.Slot {
	for ; x != nil; x = x.Parent() {
		if layout := x.Site().Layout; layout != nil {
			slots := layout.Slots()
			if i := slices.IndexFunc(slots, func(s *vm.Slot) bool { return s.Kind == kind && s.Name == name }); i >= 0 {
				return slots[i]
			}
		}
	}
	return nil
}

func (l *language) variable(x *vm.Execution, name string) (*syntax.Variable, error) {
	if x.Env().Masked[name] {
		return nil, fmt.Errorf("$%s is masked", name)
	}
	slot := visible(x, vm.VariableSlot, name)
	for decl, v := range l.variables {
		if v.Slot == slot {
			return decl, nil
		}
	}
	return nil, fmt.Errorf("no variable or link named %q is in scope here", name)
}

// bind takes a name that is no variable's for that of a link.
func (l *language) bind(x *vm.Execution, written string) (xpath.Code, error) {
	name, part, hasPart := strings.Cut(written, ".")
	if link := visible(x, vm.LinkSlot, written); link != nil && visible(x, vm.VariableSlot, name) == nil {
		if _, set := x.Link(link); !set {
			return xpath.Code{}, fmt.Errorf("link $%s is pending: it is neither true nor false yet", written)
		}
		return data.BindLink(link), nil
	}
	decl, err := l.variable(x, name)
	if err != nil {
		return xpath.Code{}, err
	}
	switch v := l.variables[decl]; {
	case v.Message == nil && hasPart:
		return xpath.Code{}, fmt.Errorf("$%s is not a message, and has no parts", name)
	case v.Message == nil:
		return v.Place(nil).Bind(), nil
	case v.Message.Part(part) == nil:
		return xpath.Code{}, fmt.Errorf("$%s is a message: write $%[1]s.PART with one of %s", name, strings.Join(v.Slot.Parts, ", "))
	default:
		return v.Place(v.Message.Part(part)).Bind(), nil
	}
}

func (l *language) property(x *vm.Execution, namespaces *tree.Scope, call *xpath.Call) (xpath.Code, error) {
	var names []string
	for _, arg := range call.Args {
		if quoted, ok := arg.(*xpath.Literal); ok {
			names = append(names, quoted.Value)
		}
	}
	if len(names) != 2 || len(call.Args) != 2 {
		return xpath.Code{}, errors.New("getVariableProperty takes the names of a variable and of a property, in quotes")
	}
	decl, errVariable := l.variable(x, names[0])
	property, errProperty := namespaces.Resolve(names[1])
	if err := errors.Join(errVariable, errProperty); err != nil {
		return xpath.Code{}, err
	}
	kind, target := wsdl.TypeKind, decl.Type.Name
	if m := decl.Message.Decl; m != nil {
		kind, target = wsdl.MessageKind, m.Name
	} else if e := decl.Element.Decl; e != nil {
		kind, target = wsdl.ElementKind, e.Name
	}
	declared := l.process.Definitions.Alias(property, kind, target)
	if declared == nil {
		return xpath.Code{}, fmt.Errorf("property %s has no alias for $%s", names[1], names[0])
	}
	// A compiler of its own, as instances are debugged side by side.
	alias := (&compiler{process: l.process, aliases: map[*wsdl.Alias]*data.Alias{}}).alias(declared)
	return alias.Bind(l.variables[decl].Place(alias.Part)), nil
}
