package xslt

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// documentFunction is document() (XSLT 1.0 §12.1).
func (s site) documentFunction(args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	here := s.e.document
	if location, ok := call.Args[0].(*xpath.Literal); ok && len(args) == 1 {
		doc, err := s.sheet.load(here, location.Value)
		return xpath.Code{Type: xpath.NodesType, Node: func(c *xpath.Context) (tree.Cursor, error) {
			return runOf(c).openLoaded(doc), nil
		}}, err
	}
	if location, ok := call.Args[0].(*xpath.Literal); ok {
		// The base is not known yet. It is most often this one, and if the file is
		// there the loader gets to know of it now.
		_, _ = s.sheet.load(here, location.Value)
	}
	return xpath.Code{Type: xpath.NodesType, Nodes: func(c *xpath.Context) ([]tree.Cursor, error) {
		r := runOf(c)
		locations, err := args[0].Value(c)
		if err != nil {
			return nil, err
		}
		var base *tree.Document
		if len(args) == 2 {
			nodes, err := args[1].Nodes(c)
			if err != nil {
				return nil, err
			}
			if len(nodes) == 0 {
				return nil, errors.New("the second argument of document() is empty")
			}
			base = r.base(nodes[0])
		} else if locations.Type() != xpath.NodesType {
			base = here
		}
		return r.loadAll(locations, base)
	}}, nil
}

// loadAll loads from base or, if that is nil, from where each location was found.
func (r *run) loadAll(locations xpath.Value, base *tree.Document) ([]tree.Cursor, error) {
	var roots []tree.Cursor
	for location := range locations.Strings() {
		from := base
		if from == nil {
			from = r.base(locations.Nodes()[len(roots)])
		}
		doc, err := r.sheet.load(from, location)
		if err != nil {
			return nil, fmt.Errorf("document(%q): %w", location, err)
		}
		roots = append(roots, r.openLoaded(doc))
	}
	return xpath.SortNodes(roots), nil
}

// base returns the file that n is from. The source, parameters and fragments are
// from none, and count as being beside the stylesheet.
func (r *run) base(n tree.Cursor) *tree.Document {
	if doc := r.origins[n.Document()]; doc != nil {
		return doc
	}
	return r.sheet.document
}

func (r *run) openLoaded(doc *tree.Document) tree.Cursor {
	root := r.open(doc.Node)
	if r.origins == nil {
		r.origins = map[int]*tree.Document{}
	}
	r.origins[root.Document()] = doc
	return root
}

// open returns the root of a source document, which is the same at each call.
func (r *run) open(document *tree.Node) tree.Cursor {
	root, ok := r.documents[document]
	if !ok {
		root = r.newTree(r.sheet.space.strip(document, false))
		r.documents[document] = root
	}
	return root
}
