package xpath

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

func position(c *Context) (float64, error) { return float64(c.Position), nil }

func size(c *Context) (float64, error) { return float64(c.Size), nil }

func count(args []operand) Code {
	if direct := args[0].direct; direct != nil {
		return numberCode(direct.count)
	}
	nodes := args[0].Nodes
	return numberCode(func(c *Context) (float64, error) {
		list, err := nodes(c)
		return float64(len(list)), err
	})
}

func sum(args []operand) Code {
	if direct := args[0].direct; direct != nil {
		return numberCode(direct.sum)
	}
	nodes := args[0].Nodes
	return numberCode(func(c *Context) (total float64, err error) {
		list, err := nodes(c)
		for i := 0; i < len(list) && err == nil; i++ {
			var text string
			text, err = c.text(list[i].Node())
			total += ParseNumber(text)
		}
		return total, err
	})
}

// naming compiles a function that gives part of the name of a set's first node.
func naming(part func(*tree.Node) string) func([]operand) Code {
	return func(args []operand) Code {
		first := args[0].firstNode()
		return stringCode(func(c *Context) (string, error) {
			n, err := first(c)
			if err != nil || n == nil {
				return "", err
			}
			return part(n), nil
		})
	}
}

// firstNode returns a closure that gives the first node of x, or nil.
func (x operand) firstNode() func(*Context) (*tree.Node, error) {
	switch {
	case x.direct != nil:
		return x.direct.first
	case x.Node != nil:
		return func(c *Context) (*tree.Node, error) {
			n, err := x.Node(c)
			return n.Node(), err
		}
	}
	return func(c *Context) (*tree.Node, error) {
		nodes, err := x.Nodes(c)
		if len(nodes) == 0 {
			return nil, err
		}
		return nodes[0].Node(), err
	}
}

func lang(args []operand) Code {
	arg := args[0].String
	return boolCode(func(c *Context) (bool, error) {
		want, err := arg(c)
		if err != nil {
			return false, err
		}
		n, err := contextNode(c)
		for ok := err == nil; ok; n, ok = n.Parent() {
			if have, found := n.Node().Attr(tree.Name{Space: tree.XMLNamespace, Local: "lang"}); found {
				if len(have) > len(want) && have[len(want)] == '-' {
					have = have[:len(want)]
				}
				return strings.EqualFold(have, want), nil
			}
		}
		return false, err
	})
}

func id(args []operand) Code {
	arg := args[0].Value
	return nodesCode(func(c *Context) ([]tree.Cursor, error) {
		v, err := arg(c)
		if err != nil {
			return nil, err
		}
		index, err := c.ids()
		if err != nil {
			return nil, err
		}
		var found []tree.Cursor
		for text := range v.Strings() {
			for token := range strings.FieldsFuncSeq(text, isSpaceRune) {
				if n, ok := index[token]; ok {
					found = append(found, n)
				}
			}
		}
		return SortNodes(found), nil
	})
}

// idIndex finds the elements of one tree by their unique IDs (§5.2.1).
type idIndex struct {
	root     tree.Cursor
	elements map[string]tree.Cursor
}

// ids returns the index of the context node's tree. The context keeps it,
// so that a call for each node does not cost a walk for each.
func (c *Context) ids() (map[string]tree.Cursor, error) {
	root, err := contextRoot(c)
	if err != nil {
		return nil, err
	}
	if index := c.idIndexes[root.Document()]; index != nil && same(index.root, root) {
		return index.elements, nil
	}
	index := &idIndex{root, map[string]tree.Cursor{}}
	w := walker{&Matcher{form: WildcardTest, kind: tree.ElementNode}, &c.Budget}
	finished := w.walk(DescendantOrSelfAxis, &index.root, func(n tree.Cursor) bool {
		for _, a := range n.Node().Attrs() {
			if key := tree.TrimSpace(a.Text()); a.IsID() && index.elements[key].IsZero() {
				index.elements[key] = n
			}
		}
		return true
	})
	if !finished {
		return nil, ErrBudget
	}
	if c.idIndexes == nil {
		c.idIndexes = map[int]*idIndex{}
	}
	c.idIndexes[root.Document()] = index
	return index.elements, nil
}
