package flow

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Most expressions only name declared fields that hold text. Those read the
// fields' variables directly, and no tree of the data is built for them.

// fieldMark begins the name of the variable for a field. No source can spell it.
const fieldMark = " "

// readsDirectly reports whether all that e needs of its context node is such
// fields, each on its own.
func (d *store) readsDirectly(e xpath.Expr) bool {
	direct := true
	xpath.Inspect(e, func(e xpath.Expr) bool {
		switch e := e.(type) {
		case *xpath.Filter:
			direct = false
		case *xpath.Operation:
			direct = direct && e.Rest[0].Op != xpath.Union
		case *xpath.Call:
			constant := e.Name.Local == "true" || e.Name.Local == "false"
			direct = direct && (len(e.Args) > 0 || constant) && e.Name.Local != "id" && e.Name.Local != "lang"
		case *xpath.Path:
			filtered := slices.ContainsFunc(e.Steps, func(s xpath.Step) bool { return len(s.Predicates) > 0 })
			_, fromVariable := e.Start.(*xpath.Variable)
			direct = direct && !filtered && (fromVariable || d.simple(fieldName(e)) != nil)
		}
		return direct
	})
	return direct
}

// fieldName returns the name that is the whole of a path, or "".
func fieldName(p *xpath.Path) string {
	if p.Start != nil || p.Absolute || len(p.Steps) != 1 {
		return ""
	}
	if s := p.Steps[0]; s.Axis == xpath.ChildAxis && s.Test.Kind == xpath.NameTest && s.Test.Name.Prefix == "" {
		return s.Test.Name.Local
	}
	return ""
}

// fieldsAsVariables rewrites, in place, an expression that reads directly.
func fieldsAsVariables(e xpath.Expr) xpath.Expr {
	switch e := e.(type) {
	case *xpath.Path:
		if name := fieldName(e); name != "" {
			return &xpath.Variable{Pos: e.Pos, Name: xpath.QName{Local: fieldMark + name}}
		}
	case *xpath.Negation:
		e.Operand = fieldsAsVariables(e.Operand)
	case *xpath.Call:
		for i, arg := range e.Args {
			e.Args[i] = fieldsAsVariables(arg)
		}
	case *xpath.Operation:
		e.First = fieldsAsVariables(e.First)
		for i, term := range e.Rest {
			e.Rest[i].Operand = fieldsAsVariables(term.Operand)
		}
	}
	return e
}

func (d *store) fieldVariable(name tree.Name) (xpath.Code, bool) {
	local, ok := strings.CutPrefix(name.Local, fieldMark)
	if !ok {
		return xpath.Code{}, false
	}
	f := d.simple(local)
	return xpath.Code{
		Type: xpath.NodesType,
		Node: func(c *xpath.Context) (tree.Cursor, error) {
			return tree.NewCursor(f.node(execution(c)), fieldDocument), nil
		},
		Bool:   func(*xpath.Context) (bool, error) { return true, nil },
		String: func(c *xpath.Context) (string, error) { return execution(c).Get(f.slot).Text(), nil },
		Number: func(c *xpath.Context) (float64, error) {
			v := execution(c).Get(f.slot)
			if v.Kind() == value.NumberKind {
				return v.Number(), nil
			}
			return xpath.ParseNumber(v.Text()), nil
		},
	}, true
}
