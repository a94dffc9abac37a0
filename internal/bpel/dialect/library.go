package dialect

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xslt"
)

// library returns the vendors' XPath functions.
func library() map[tree.Name]syntax.Function {
	all := map[tree.Name]syntax.Function{{Local: selectFunction}: {MinArgs: 2, MaxArgs: 2, Compile: selectByPath}}
	add := func(space, names string, f syntax.Function) {
		for name := range strings.FieldsSeq(names) {
			all[tree.Name{Space: space, Local: name}] = f
		}
	}
	add("", "upper-case", defined(1, "upper-case($a)")) // Jaxen has these three in XPath 1.0
	add("", "lower-case", defined(1, "lower-case($a)"))
	add("", "ends-with", defined(2, "ends-with($a, $b)"))
	add("", nothingFunction, syntax.Function{Compile: nothing})
	formatNumber := syntax.Function{MinArgs: 2, MaxArgs: 2, Compile: func(call syntax.Call) (xpath.Code, error) {
		return xslt.FormatNumber(call.Args[0], call.Args[1]), nil
	}}
	add("", "format-number", formatNumber)
	add("http://www.w3.org/2005/xpath-functions", "format-number", formatNumber)
	odeLibrary(func(names string, f syntax.Function) { add(odeExtension, names, f) })

	for _, kind := range [...]string{"date", "time", "dateTime"} {
		now := varying(defined(0, "string(current-"+kind+"())"))
		add(sunFunctions, "current-"+kind, now)
		add(oracleXPath2, "current-"+kind, now)
		add(oracleFunctions, "getCurrent"+strings.ToUpper(kind[:1])+kind[1:], now)
		add(sunFunctions, kind+"-less-than", defined(2, fmt.Sprintf("xs:%s(string($a)) lt xs:%[1]s(string($b))", kind)))
	}
	add(sunFunctions, "doMarshal", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: marshal})
	add(sunFunctions, "doUnMarshal", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: unmarshal})
	add(sunFunctions, "getGUID", guid("%x-%x-%x-%x-%x"))
	add(sunFunctions, "getBPId", instanceID())

	oracleLibrary(add)
	return all
}

// variables returns the vendors' XPath variables.
func variables() map[tree.Name]syntax.Function {
	return map[tree.Name]syntax.Function{
		{Space: odeExtension, Local: "pid"}:                  instanceNumber(),
		{Space: odeExtension, Local: "currentEventDateTime"}: typed("dateTime", varying(defined(0, "string(current-dateTime())"))),
		{Space: odeExtension, Local: "processQName"}: {Compile: func(call syntax.Call) (xpath.Code, error) {
			p := call.In.Process
			return xpath.Compile(&xpath.Literal{Value: tree.Name{Space: p.TargetNamespace, Local: p.Name}.String()}, xpath.Static{})
		}},
	}
}

// defined returns a function whose body is XPath 2.0, with the arguments $a and $b.
func defined(args int, body string) syntax.Function {
	return syntax.Function{MinArgs: args, MaxArgs: args, Compile: func(call syntax.Call) (xpath.Code, error) {
		x, err := xpath.Parse2(body)
		if err != nil {
			return xpath.Code{}, err
		}
		return xpath.Compile(x, xpath.Static{Variable: func(name tree.Name) (xpath.Code, error) {
			return call.Args[name.Local[0]-'a'], nil
		}})
	}}
}

func varying(f syntax.Function) syntax.Function {
	f.Varies = true
	return f
}

// typed lets XPath 2.0 take the text that a function gives as a value of a built-in type.
func typed(schemaType string, f syntax.Function) syntax.Function {
	compile := f.Compile
	f.Compile = func(call syntax.Call) (xpath.Code, error) {
		code, err := compile(call)
		code.SchemaType = schemaType
		return code, err
	}
	return f
}

// ofStrings returns a function from strings to a string.
func ofStrings(least, most int, f func(args []string) (string, error)) syntax.Function {
	return syntax.Function{MinArgs: least, MaxArgs: most, Compile: func(call syntax.Call) (xpath.Code, error) {
		return stringCode(func(c *xpath.Context) (string, error) {
			args, err := strs(call.Args, c)
			if err != nil {
				return "", err
			}
			return f(args)
		}), nil
	}}
}

const unbounded = math.MaxInt

func stringCode(eval xpath.String) xpath.Code {
	return xpath.Code{Type: xpath.StringType, String: eval}
}

// elementCode returns the code of a call that makes an element.
func elementCode(call syntax.Call, eval func(*xpath.Context) (*tree.Node, error)) xpath.Code {
	return xpath.Code{Type: xpath.NodesType, Node: func(c *xpath.Context) (tree.Cursor, error) {
		n, err := eval(c)
		return tree.NewCursor(n, call.Document), err
	}}
}

func strs(args []xpath.Code, c *xpath.Context) ([]string, error) {
	texts := make([]string, len(args))
	for i, arg := range args {
		var err error
		if texts[i], err = arg.String(c); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func oneElement(arg xpath.Code, c *xpath.Context) (tree.Cursor, error) {
	nodes, err := arg.Nodes(c)
	if err != nil {
		return tree.Cursor{}, err
	}
	if len(nodes) != 1 || nodes[0].Node().Kind() != tree.ElementNode {
		return tree.Cursor{}, fault.SelectionFailure.Errorf("the function needs one element, and has %d nodes", len(nodes))
	}
	return nodes[0], nil
}

func execution(c *xpath.Context) *vm.Execution { return c.Env.(*vm.Execution) }

func instanceID() syntax.Function {
	return syntax.Function{Varies: true, Compile: func(syntax.Call) (xpath.Code, error) {
		return stringCode(func(c *xpath.Context) (string, error) { return execution(c).Env().Instance, nil }), nil
	}}
}

// instanceNumber gives the number that the id begins with, by which ODE's
// management services know the instance.
func instanceNumber() syntax.Function {
	return typed("long", syntax.Function{Varies: true, Compile: func(syntax.Call) (xpath.Code, error) {
		return stringCode(func(c *xpath.Context) (string, error) {
			number, _, _ := strings.Cut(execution(c).Env().Instance, "-")
			return number, nil
		}), nil
	}})
}

// guid returns a function that gives a UUID of version 8. A step has no
// randomness, so it is a hash of what sets the call apart from every other: the
// instance, whose id has a random part, the execution and the place in the process.
func guid(format string) syntax.Function {
	return syntax.Function{Varies: true, Compile: func(call syntax.Call) (xpath.Code, error) {
		return stringCode(func(c *xpath.Context) (string, error) {
			x := execution(c)
			b := sha256.Sum256([]byte(path.Join(x.Env().Instance, strconv.FormatUint(x.Serial(), 10), strconv.Itoa(call.Document))))
			b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80
			return fmt.Sprintf(format, b[:4], b[4:6], b[6:8], b[8:10], b[10:16]), nil
		}), nil
	}}
}

func marshal(call syntax.Call) (xpath.Code, error) {
	return stringCode(func(c *xpath.Context) (string, error) {
		at, err := oneElement(call.Args[0], c)
		if err != nil {
			return "", err
		}
		if !c.Budget.Spend(1 + at.Node().Weight()/8) {
			return "", xpath.ErrBudget
		}
		return string(tree.Append(nil, at.Node(), nil)), nil
	}), nil
}

func unmarshal(call syntax.Call) (xpath.Code, error) {
	return elementCode(call, func(c *xpath.Context) (*tree.Node, error) {
		text, err := call.Args[0].String(c)
		if err != nil {
			return nil, err
		}
		// The text is decoded already, whatever its declaration says.
		doc, err := tree.Parse("", []byte(tree.TrimSpace(text)), tree.Options{Charset: "utf-8"})
		if err != nil {
			return nil, err
		}
		return doc.Root(), nil
	}), nil
}
