package xslt

import (
	"fmt"
	"strconv"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

const exsltCommon = "http://exslt.org/common"

// function describes one of the functions that XSLT adds to XPath.
type function struct {
	min, max int
	compile  func(s site, args []xpath.Code, call *xpath.Call) (xpath.Code, error)
}

// additionalFunction returns the zero function for a name that it does not know.
func additionalFunction(name tree.Name) function {
	switch name.String() {
	case "document":
		return function{1, 2, site.documentFunction}
	case "key":
		return function{2, 2, site.keyFunction}
	case "format-number":
		return function{2, 3, site.formatNumber}
	case "current":
		return function{0, 0, site.current}
	case "unparsed-entity-uri":
		return function{1, 1, site.unparsedEntityURI}
	case "generate-id":
		return function{0, 1, site.generateID}
	case "system-property":
		return function{1, 1, site.systemProperty}
	case "element-available":
		return function{1, 1, site.elementAvailable}
	case "function-available":
		return function{1, 1, site.functionAvailable}
	case "{" + exsltCommon + "}node-set":
		return function{1, 1, site.nodeSet}
	}
	return function{}
}

// function resolves a function call. An unknown extension function is an error
// only if it is called (XSLT 1.0 §14.2).
func (s site) function(name tree.Name, args []xpath.Code, call *xpath.Call) (xpath.Code, bool, error) {
	f := additionalFunction(name)
	if f.compile == nil {
		if name.Space == "" && (xpath.IsCoreFunction(name) || !s.e.forwards) {
			return xpath.Code{}, false, nil
		}
		return failing(fmt.Errorf("function %s() is not supported", call.Name)), true, nil
	}
	if err := call.CheckArity(f.min, f.max); err != nil {
		return xpath.Code{}, true, err
	}
	code, err := f.compile(s, args, call)
	return code, true, err
}

// getter works something out when an expression is evaluated.
type getter[T any] = func(*xpath.Context) (T, error)

// byName returns a way to get what an argument that is a QName stands for. A
// literal is looked up now.
func byName[T any](s site, arg xpath.Code, source xpath.Expr, lookup func(tree.Name) (T, error)) (getter[T], error) {
	scope := s.e.node.Scope()
	eval := func(c *xpath.Context) (result T, err error) {
		qname, err := arg.String(c)
		if err != nil {
			return result, err
		}
		name, err := expand(qname, scope)
		if err != nil {
			return result, err
		}
		return lookup(name)
	}
	if _, ok := source.(*xpath.Literal); !ok {
		return eval, nil
	}
	return once(eval)
}

// once evaluates, now, something that needs no context.
func once[T any](eval getter[T]) (getter[T], error) {
	result, err := eval(nil)
	return func(*xpath.Context) (T, error) { return result, err }, err
}

// current is §12.4.
func (s site) current([]xpath.Code, *xpath.Call) (xpath.Code, error) {
	s.varying++
	node := func(c *xpath.Context) (tree.Cursor, error) { return runOf(c).current, nil }
	return xpath.Code{Type: xpath.NodesType, Node: node}, nil
}

// unparsedEntityURI is §12.4. Trees have no entities, so it finds none.
func (site) unparsedEntityURI(args []xpath.Code, _ *xpath.Call) (xpath.Code, error) {
	return xpath.Code{Type: xpath.StringType, String: func(c *xpath.Context) (string, error) {
		_, err := args[0].String(c)
		return "", err
	}}, nil
}

// generateID is §12.4.
func (site) generateID(args []xpath.Code, _ *xpath.Call) (xpath.Code, error) {
	return xpath.Code{Type: xpath.StringType, String: func(c *xpath.Context) (string, error) {
		if len(args) == 0 {
			return idOf(c.Node), nil
		}
		nodes, err := args[0].Nodes(c)
		if err != nil || len(nodes) == 0 {
			return "", err
		}
		return idOf(nodes[0]), nil
	}}, nil
}

// idOf spells out the path from n up to its root.
func idOf(n tree.Cursor) string {
	id := strconv.AppendUint(append(make([]byte, 0, 32), 'd'), uint64(n.Document()), 10)
	for parent, ok := n.Parent(); ok; parent, ok = n.Parent() {
		id = strconv.AppendInt(append(id, 'e'+byte(n.Node().Kind())), int64(n.Index()), 10)
		n = parent
	}
	return string(id)
}

// systemProperty is §12.4.
func (s site) systemProperty(args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	value, err := byName(s, args[0], call.Args[0], func(name tree.Name) (xpath.Value, error) {
		switch name {
		case tree.Name{Space: Namespace, Local: "version"}:
			return xpath.NumberValue(1), nil
		case tree.Name{Space: Namespace, Local: "vendor"}:
			return xpath.StringValue("tutti"), nil
		case tree.Name{Space: Namespace, Local: "vendor-url"}:
			return xpath.StringValue("https://github.com/tutti/tutti"), nil
		}
		return xpath.StringValue(""), nil
	})
	return xpath.Code{Value: value}, err
}

// elementAvailable is §15. As the name of an element, its argument takes the
// default namespace.
func (s site) elementAvailable(args []xpath.Code, _ *xpath.Call) (xpath.Code, error) {
	scope := s.e.node.Scope()
	return xpath.Code{Type: xpath.BoolType, Bool: func(c *xpath.Context) (bool, error) {
		qname, err := args[0].String(c)
		if err != nil {
			return false, err
		}
		name, err := scope.Resolve(qname)
		return name.Space == Namespace && instructionCompiler(name.Local) != nil, err
	}}, nil
}

// functionAvailable is §15.
func (s site) functionAvailable(args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	available, err := byName(s, args[0], call.Args[0], func(name tree.Name) (bool, error) {
		return xpath.IsCoreFunction(name) || additionalFunction(name).compile != nil, nil
	})
	return xpath.Code{Type: xpath.BoolType, Bool: available}, err
}

// nodeSet is EXSLT's node-set. A fragment is a node-set already; any other value
// becomes a text node.
func (site) nodeSet(args []xpath.Code, _ *xpath.Call) (xpath.Code, error) {
	return xpath.Code{Type: xpath.NodesType, Nodes: func(c *xpath.Context) ([]tree.Cursor, error) {
		v, err := args[0].Value(c)
		if err != nil || v.Type() == xpath.NodesType || v.String() == "" {
			return v.Nodes(), err
		}
		root := runOf(c).newTree(tree.NewDocument(tree.NewText(v.String())))
		return []tree.Cursor{root.Child(0)}, nil
	}}, nil
}
