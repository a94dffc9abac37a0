package compile

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xslt"
)

// expr compiles an expression, or returns nil if there is none.
func (c *compiler) expr(e *syntax.Expr) *data.Expr {
	if e == nil {
		return nil
	}
	return &data.Expr{Code: c.code(e), Origin: c.origin(e.Node)}
}

// code compiles an expression or a query. One that is not valid XPath raises
// subLanguageExecutionFault when it is reached.
func (c *compiler) code(e *syntax.Expr) xpath.Code {
	return compileXPath(e.Tree, e.Err, xpath.Static{
		Namespaces: e.Namespaces,
		Variable:   func(name tree.Name) (xpath.Code, error) { return c.bind(e, name) },
		Function: func(name tree.Name, args []xpath.Code, call *xpath.Call) (xpath.Code, bool, error) {
			return c.function(e, name, args, call)
		},
	})
}

func compileXPath(e xpath.Expr, err error, static xpath.Static) xpath.Code {
	if err != nil {
		return data.Failing(err)
	}
	code, err := xpath.Compile(e, static)
	if err != nil {
		return data.Failing(err)
	}
	return code
}

func (c *compiler) bind(e *syntax.Expr, name tree.Name) (xpath.Code, error) {
	if f, added := c.process.Options.Variables[name]; added {
		return f.Compile(syntax.Call{In: e, Document: c.newDocuments(1)})
	}
	if link := e.Links[name.String()]; link != nil {
		return data.BindLink(c.slots[link]), nil
	}
	switch use := e.Variables[name.String()]; {
	case use.Variable == nil:
		return xpath.Code{}, fmt.Errorf("variable %q is not declared", name)
	case use.Variable.Message.Decl != nil && use.Part == nil:
		return xpath.Code{}, fmt.Errorf("$%s is a message; name one of its parts", name)
	default:
		return c.read(use.Variable).Place(use.Part).Bind(), nil
	}
}

func (c *compiler) function(e *syntax.Expr, name tree.Name, args []xpath.Code, call *xpath.Call) (code xpath.Code, known bool, err error) {
	switch name {
	case tree.Name{Space: syntax.Namespace, Local: "getVariableProperty"}:
		use, ok := e.Properties[call]
		if !ok || use.Alias == nil {
			return code, true, errors.New("getVariableProperty takes the names of a variable and of a property, in quotes")
		}
		alias := c.alias(use.Alias)
		return alias.Bind(c.read(use.Variable).Place(alias.Part)), true, nil
	case tree.Name{Space: syntax.Namespace, Local: "doXslTransform"}:
		code, err = c.transform(e, args, call)
		return code, true, err
	case syntax.HostFunction():
		return xpath.Code{Type: xpath.StringType, String: hostName}, true, call.CheckArity(0, 0)
	}
	f, added := c.process.Options.Functions[name]
	if !added {
		return code, false, nil
	}
	if err := call.CheckArity(f.MinArgs, f.MaxArgs); err != nil {
		return code, true, err
	}
	code, err = f.Compile(syntax.Call{Args: args, In: e, Document: c.newDocuments(1)})
	return code, true, err
}

func (c *compiler) transform(e *syntax.Expr, args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	errUsage := errors.New("doXslTransform takes a stylesheet in quotes, a source, and pairs of a quoted name and a value")
	if len(args) < 2 || len(args)%2 != 0 {
		return xpath.Code{}, errUsage
	}
	var t data.Transform
	for i := 0; i < len(args); i += 2 {
		quoted, ok := call.Args[i].(*xpath.Literal)
		if !ok {
			return xpath.Code{}, errUsage
		}
		if i == 0 {
			t = c.stylesheet(quoted.Value)
			continue
		}
		// As in XSLT, a parameter's name takes no default namespace.
		name, err := e.Namespaces.Bind("", "").Resolve(quoted.Value)
		if err != nil {
			return xpath.Code{}, err
		}
		t.Parameters = append(t.Parameters, data.Parameter{Name: name, Value: args[i+1].Value})
	}
	t.Source, t.Document = args[1].Value, c.newDocuments(1)
	return xpath.Code{Value: t.Evaluate}, nil
}

func (c *compiler) stylesheet(location string) data.Transform {
	t, ok := c.stylesheets[location]
	if ok {
		return t
	}
	doc, err := c.loader.Load(c.process.Document, location)
	if _, illFormed := errors.AsType[*tree.Error](err); err != nil && !illFormed {
		err = fault.XSLTStylesheetNotFound.Errorf("the deployment has no stylesheet %q", location)
	}
	if t.Err = err; err == nil {
		t.Stylesheet, t.Err = xslt.Compile(doc, c.loader)
	}
	c.stylesheets[location] = t
	return t
}

// query compiles a query on a place, or returns nil if there is none.
func (c *compiler) query(e *syntax.Expr, on *data.Place) *data.Query {
	if e == nil {
		return nil
	}
	return &data.Query{Code: c.code(e), Rooted: on.Element != nil && hasAbsolutePath(e.Tree)}
}

func hasAbsolutePath(e xpath.Expr) (found bool) {
	if e == nil {
		return false
	}
	xpath.Inspect(e, func(e xpath.Expr) bool {
		if path, ok := e.(*xpath.Path); ok && path.Absolute {
			found = true
		}
		return !found
	})
	return found
}

func (c *compiler) alias(a *wsdl.Alias) *data.Alias {
	if n := c.aliases[a]; n != nil {
		return n
	}
	n := &data.Alias{Property: a.Property, Part: a.Part, Header: a.Header}
	if q := a.Query; q != nil {
		e, err := c.process.Options.ParseXPath(q.Language, q.Text)
		onElement := a.Element != nil || a.Header != "" || a.Part != nil && a.Part.IsElement()
		n.Query = &data.Query{
			Code:   compileXPath(e, err, xpath.Static{Namespaces: q.Namespaces}),
			Rooted: err == nil && onElement && hasAbsolutePath(e),
		}
	}
	c.aliases[a] = n
	return n
}
