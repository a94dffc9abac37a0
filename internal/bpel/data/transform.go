package data

import (
	"errors"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xslt"
)

// Transform is a call of bpel:doXslTransform (§8.4).
type Transform struct {
	// Stylesheet is nil if it is missing or broken; Err is then the fault.
	Stylesheet *xslt.Stylesheet
	Err        error
	Source     xpath.Func
	Parameters []Parameter
	// Document tells the result from every other tree in the expression.
	Document int
}

// Parameter is a global parameter of a stylesheet.
type Parameter struct {
	Name  tree.Name
	Value xpath.Func
}

// Evaluate runs the stylesheet. The result is one element, or a string.
func (t *Transform) Evaluate(c *xpath.Context) (xpath.Value, error) {
	source, err := t.Source(c)
	if err != nil {
		return source, err
	}
	nodes := source.Nodes()
	if len(nodes) != 1 || nodes[0].Node().Kind() != tree.ElementNode {
		return source, fault.XSLTInvalidSource.Errorf("the source of doXslTransform must be one element")
	}
	if t.Stylesheet == nil {
		return source, t.Err
	}
	parameters := make(map[tree.Name]xpath.Value, len(t.Parameters))
	for _, p := range t.Parameters {
		if parameters[p.Name], err = p.Value(c); err != nil {
			return source, err
		}
	}
	result, err := t.Stylesheet.Run(&c.Budget, execution(c).Now(), nodes[0].Node(), parameters)
	if err != nil {
		return source, err
	}
	if result.Method == xslt.Text || !hasElements(result.Document) {
		return xpath.StringValue(result.Document.Text()), nil
	}
	root, err := soleElement(result.Document)
	return xpath.NodesValue([]tree.Cursor{tree.NewCursor(root, t.Document)}), err
}

func soleElement(document *tree.Node) (*tree.Node, error) {
	var root *tree.Node
	for n := range document.Children() {
		switch {
		case n.Kind() == tree.ElementNode && root == nil:
			root = n
		case n.Kind() == tree.ElementNode, n.Kind() == tree.TextNode && !tree.IsSpace(n.Text()):
			return n, errors.New("the stylesheet must give one element or only text")
		}
	}
	return root, nil
}
