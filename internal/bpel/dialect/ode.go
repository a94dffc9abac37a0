package dialect

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func odeLibrary(add func(names string, f syntax.Function)) {
	add("combine-url combineUrl", ofStrings(2, 2, combineURL))
	add("compose-url composeUrl", template(false))
	add("expand-template expandTemplate", template(true))
	add("split-to-elements splitToElements", syntax.Function{MinArgs: 3, MaxArgs: 4, Compile: split})
	add("dom-to-string domToString", syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: marshal})
	add("dayTimeDuration day-time-duration", typed("dayTimeDuration", defined(1, "string(xs:dayTimeDuration(string($a)))")))
	add("yearMonthDuration year-month-duration", typed("yearMonthDuration", defined(1, "string(xs:yearMonthDuration(string($a)))")))

	add("insert-as-first-into insertAsFirstInto", treeEdit(2, 2, insertInto(true)))
	add("insert-as-last-into insertAsLastInto", treeEdit(2, 2, insertInto(false)))
	add("insert-before insertBefore", treeEdit(2, 3, insertBeside(false)))
	add("insert-after insertAfter", treeEdit(2, 3, insertBeside(true)))
	add("delete", treeEdit(1, 2, func(call syntax.Call, c *xpath.Context) (*tree.Node, error) {
		targets, err := call.Args[len(call.Args)-1].Nodes(c)
		if err != nil {
			return nil, err
		}
		if len(targets) == 0 && len(call.Args) == 2 {
			at, err := oneElement(call.Args[0], c)
			return at.Node(), err
		}
		_, changed, err := data.Without(targets)
		return changed, err
	}))
	add("rename", treeEdit(2, 3, renamed))
}

func combineURL(args []string) (string, error) {
	base, err := url.Parse(tree.TrimSpace(args[0]))
	if err != nil || !base.IsAbs() {
		return "", fmt.Errorf("%.80q is not an absolute URL", args[0])
	}
	combined, err := base.Parse(tree.TrimSpace(args[1]))
	if err != nil {
		return "", err
	}
	return combined.String(), nil
}

var templateSlot = regexp.MustCompile(`\{([^{}=]*)(?:=([^{}]*))?\}`)

// template returns a function that fills the slots {name} and {name=default} of
// a URI template, from pairs of arguments or from the children of an element.
func template(keepUnknown bool) syntax.Function {
	return syntax.Function{MinArgs: 2, MaxArgs: unbounded, Compile: func(call syntax.Call) (xpath.Code, error) {
		if len(call.Args) > 2 && len(call.Args)%2 == 0 {
			return xpath.Code{}, errors.New("it takes a template, and an element or pairs of a name and a value")
		}
		return stringCode(func(c *xpath.Context) (string, error) {
			text, err := call.Args[0].String(c)
			values, errValues := templateValues(call.Args[1:], c)
			if err := errors.Join(err, errValues); err != nil {
				return "", err
			}
			filled := templateSlot.ReplaceAllStringFunc(text, func(slot string) string {
				m := templateSlot.FindStringSubmatch(slot)
				switch v, known := values[m[1]]; {
				case !c.Budget.Spend(1 + len(v)/8):
					err = xpath.ErrBudget
					return ""
				case known:
					return strings.ReplaceAll(url.QueryEscape(v), "+", "%20")
				case keepUnknown && m[2] == "":
					return slot
				}
				return m[2]
			})
			return filled, err
		}), nil
	}}
}

func templateValues(args []xpath.Code, c *xpath.Context) (map[string]string, error) {
	values := map[string]string{}
	if len(args) == 1 {
		at, err := oneElement(args[0], c)
		if err != nil {
			return nil, err
		}
		for n := range at.Node().Elements() {
			values[n.Name().Local] = n.Text()
		}
		return values, nil
	}
	texts, err := strs(args, c)
	for pair := range slices.Chunk(texts, 2) {
		values[pair[0]] = pair[1]
	}
	return values, err
}

// split follows Java: the separator is a regular expression, and empty tokens at the end are dropped.
func split(call syntax.Call) (xpath.Code, error) {
	return elementCode(call, func(c *xpath.Context) (*tree.Node, error) {
		args, err := strs(call.Args, c)
		if err != nil {
			return nil, err
		}
		separator, err := regexp.Compile(args[1])
		if err != nil {
			return nil, err
		}
		prefix, local := splitQName(args[2])
		if !syntax.IsQName(args[2]) {
			return nil, fmt.Errorf("%.80q is not a name for an element", args[2])
		}
		name := tree.Name{Space: strings.Join(args[3:], ""), Local: local}
		if name.Space == "" {
			prefix = ""
		}
		tokens := separator.Split(args[0], -1)
		for args[0] != "" && len(tokens) > 0 && tokens[len(tokens)-1] == "" {
			tokens = tokens[:len(tokens)-1]
		}
		if !c.Budget.Spend(len(tokens)) {
			return nil, xpath.ErrBudget
		}
		scope, children := (*tree.Scope)(nil).Bind(prefix, name.Space), make([]*tree.Node, len(tokens))
		for i, token := range tokens {
			children[i] = tree.NewElement(name, prefix, scope, nil, tree.NewText(tree.TrimSpace(token)))
		}
		return tree.NewElement(tree.Name{Local: "wrapper"}, "", nil, nil, children...), nil
	}), nil
}

func splitQName(qname string) (prefix, local string) {
	if prefix, local, ok := strings.Cut(qname, ":"); ok {
		return prefix, local
	}
	return "", qname
}

// An edit returns a changed element, to be copied back. It shares all that it
// does not change, so a loop of them does not copy the list each time.
type edit func(syntax.Call, *xpath.Context) (*tree.Node, error)

func treeEdit(least, most int, change edit) syntax.Function {
	return syntax.Function{MinArgs: least, MaxArgs: most, Compile: func(call syntax.Call) (xpath.Code, error) {
		return elementCode(call, func(c *xpath.Context) (*tree.Node, error) { return change(call, c) }), nil
	}}
}

func insertInto(first bool) edit {
	return func(call syntax.Call, c *xpath.Context) (*tree.Node, error) {
		at, err := oneElement(call.Args[0], c)
		if err != nil {
			return nil, err
		}
		nodes, err := call.Args[1].Nodes(c)
		i := at.Node().Len()
		if first {
			i = 0
		}
		return at.Node().Splice(i, i, data.Nodes(nodes)...), err
	}
}

// insertBeside ignores a first argument of three, as ODE does.
func insertBeside(after bool) edit {
	return func(call syntax.Call, c *xpath.Context) (*tree.Node, error) {
		args := call.Args[len(call.Args)-2:]
		targets, err := args[0].Nodes(c)
		if err != nil {
			return nil, err
		}
		nodes, err := args[1].Nodes(c)
		if err != nil {
			return nil, err
		}
		_, changed, err := data.InsertBeside(targets, after, data.Nodes(nodes))
		return changed, err
	}
}

// renamed returns the parent of an element, in which that has a new name and
// perhaps an xsi:type. An element with no parent is returned itself.
func renamed(call syntax.Call, c *xpath.Context) (*tree.Node, error) {
	at, err := oneElement(call.Args[0], c)
	if err != nil {
		return nil, err
	}
	n := at.Node()
	for i, arg := range call.Args[1:] {
		v, err := arg.Value(c)
		if err != nil {
			return nil, err
		}
		prefix, name, err := nameOf(v, call.In.Namespaces, n.Scope())
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			n = n.WithName(name, prefix)
		default:
			if name.Space != "" && (prefix == "" || prefix == n.Prefix() && name.Space != n.Name().Space) {
				prefix = n.Prefix() + "type" // so as not to rebind the element's own
			}
			xsiType := tree.Name{Space: xsd.InstanceNamespace, Local: "type"}
			attr := tree.NewAttr(xsiType, "xsi", xpath.QName{Prefix: prefix, Local: name.Local}.String())
			n = n.WithScope(n.Scope().Bind(prefix, name.Space)).WithAttrs(append(without(n, n.AttrNode(xsiType)).Attrs(), attr))
		}
	}
	if parent, ok := at.Parent(); ok {
		return parent.Node().Splice(at.Index(), at.Index()+1, n), nil
	}
	return n, nil
}

// nameOf returns the name of an element, or the one that a QName spells.
func nameOf(v xpath.Value, inProcess, inData *tree.Scope) (prefix string, name tree.Name, err error) {
	if nodes := v.Nodes(); len(nodes) == 1 && nodes[0].Node().Kind() == tree.ElementNode {
		return nodes[0].Node().Prefix(), nodes[0].Node().Name(), nil
	}
	prefix, _ = splitQName(tree.TrimSpace(v.String()))
	if name, ok := v.QName(); ok {
		return prefix, name, nil
	}
	if name, err = inData.Resolve(v.String()); err != nil {
		name, err = inProcess.Resolve(v.String())
	}
	return prefix, name, err
}

// processProperties adds process-property, which gives the values of the descriptor.
func (r *reading) processProperties(values map[tree.Name]*tree.Node) {
	f := syntax.Function{MinArgs: 1, MaxArgs: 1, Compile: func(call syntax.Call) (xpath.Code, error) {
		namespaces := call.In.Namespaces.Bind("", "")
		return xpath.Code{Value: func(c *xpath.Context) (xpath.Value, error) {
			v, err := call.Args[0].Value(c)
			if err != nil {
				return xpath.Value{}, err
			}
			name, expanded := v.QName()
			if !expanded {
				name, _ = namespaces.Resolve(v.String()) // what is no name has no value
			}
			if values[name] == nil {
				return xpath.Value{}, fault.SelectionFailure.Errorf("deploy.xml gives the process no property %.80q", v.String())
			}
			for n := range values[name].Elements() {
				return xpath.NodesValue([]tree.Cursor{tree.NewCursor(n, call.Document)}), nil
			}
			return xpath.StringValue(values[name].Text()), nil
		}}, nil
	}}
	for _, name := range [...]string{"process-property", "processProperty"} {
		r.process.Options.Functions[tree.Name{Space: odeExtension, Local: name}] = f
	}
}
