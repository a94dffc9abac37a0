package check

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

const coreFunctions = `boolean ceiling concat contains count false floor id lang last local-name name
	namespace-uri normalize-space not number position round starts-with string string-length substring
	substring-after substring-before sum translate true`

func isCore(call *xpath.Call) bool {
	return call.Name.Prefix == "" && xpath.IsCoreFunction(tree.Name{Local: call.Name.Local})
}

func isBPELFunction(name tree.Name) bool {
	return name.Space == syntax.Namespace && (name.Local == "getVariableProperty" || name.Local == "doXslTransform")
}

// added returns the functions that the options add. An alias has none.
func (s snippet) added() map[tree.Name]syntax.Function {
	if s.expr == nil {
		return nil
	}
	return s.expr.Process.Options.Functions
}

func (s snippet) function(call *xpath.Call, name tree.Name, version2 bool) {
	f, isAdded := s.added()[name]
	switch {
	case version2 && xpath.IsFunction2(name): // the compiler judges it
	case isCore(call):
		s.arity(call)
	case isBPELFunction(name):
	case name == syntax.HostFunction() && s.expr != nil:
		if err := call.CheckArity(0, 0); err != nil {
			s.failed(err, CodeWrongArity)
		}
	case isAdded:
		s.addedCall(call, f)
	case isBPELFunction(tree.Name{Space: syntax.Namespace, Local: name.Local}):
		s.report(call.Offset(), CodeUnknownFunction, "%s() needs a prefix that is bound to %s", name.Local, syntax.Namespace)
	default:
		s.report(call.Offset(), CodeUnknownFunction, "function %s() is not known%s",
			call.Name, s.reporter.Suggest(name.Local, slices.Values(s.known(name.Space))))
	}
}

// known lists the functions that a misspelt one in a namespace might be.
func (s snippet) known(space string) []string {
	names := []string{"getVariableProperty", "doXslTransform"}
	if space == "" {
		names = strings.Fields(coreFunctions)
	}
	for name := range s.added() {
		if name.Space == space {
			names = append(names, name.Local)
		}
	}
	slices.Sort(names)
	return names
}

// arity has the XPath compiler judge a call of a core function, with "." for each argument.
func (s snippet) arity(call *xpath.Call) {
	dot := &xpath.Path{Steps: []xpath.Step{{Axis: xpath.SelfAxis, Test: xpath.NodeTest{Kind: xpath.AnyNodeTest}}}}
	bare := &xpath.Call{Pos: call.Pos, Name: call.Name, Args: slices.Repeat([]xpath.Expr{dot}, len(call.Args))}
	if _, err := xpath.Compile(bare, xpath.Static{}); err != nil {
		s.failed(err, CodeWrongArity)
	}
}

func (s snippet) addedCall(call *xpath.Call, f syntax.Function) {
	if err := call.CheckArity(f.MinArgs, f.MaxArgs); err != nil {
		s.failed(err, CodeWrongArity)
		return
	}
	args := slices.Repeat([]xpath.Code{standIn()}, len(call.Args))
	if _, err := f.Compile(syntax.Call{Args: args, In: s.expr}); err != nil {
		s.report(call.Offset(), CodeUnknownFunction, "%s(): %v", call.Name, err)
	}
}

// standIn is code that is compiled and never run.
func standIn() xpath.Code {
	code, _ := xpath.Compile(&xpath.Literal{}, xpath.Static{}) // a literal always compiles
	return code
}

// version2 has the compiler of XPath 2.0 judge its own casts and functions.
func (s snippet) version2(x xpath.Expr, scope *tree.Scope) {
	_, err := xpath.Compile(x, xpath.Static{
		Namespaces: scope,
		Variable:   func(tree.Name) (xpath.Code, error) { return standIn(), nil },
		Function:   func(tree.Name, []xpath.Code, *xpath.Call) (xpath.Code, bool, error) { return standIn(), true, nil },
	})
	if err != nil {
		s.failed(err, CodeXPathSyntax)
	}
}
