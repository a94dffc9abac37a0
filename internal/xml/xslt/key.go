package xslt

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// key is all the xsl:key elements of one name (XSLT 1.0 §12.2).
type key struct{ definitions []keyDefinition }

type keyDefinition struct {
	at    place
	match pattern
	use   xpath.Func
}

type keyInDocument struct {
	key      *key
	document int
}

// keyIndex gives the node-set for each value. It is nil while it is being built.
type keyIndex map[string][]tree.Cursor

func (c *compiler) key(e *element) (define func()) {
	name := c.name(e, "name")
	if c.keys[name] == nil {
		c.keys[name] = &key{}
	}
	k := c.keys[name]
	return func() {
		k.definitions = append(k.definitions, keyDefinition{e.place, c.pattern(e, "match"), c.expression(e, "use").Value})
	}
}

// keyFunction is key().
func (s site) keyFunction(args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	keys, levels, value := s.keys, s.levels(), args[1].Value
	named, err := byName(s, args[0], call.Args[0], func(name tree.Name) (*key, error) {
		if keys[name] == nil {
			return nil, fmt.Errorf("key %q is not declared", name)
		}
		return keys[name], nil
	})
	return xpath.Code{Type: xpath.NodesType, Nodes: func(c *xpath.Context) ([]tree.Cursor, error) {
		k, err := named(c)
		if err != nil {
			return nil, err
		}
		v, err := value(c)
		if err != nil {
			return nil, err
		}
		index, err := runOf(c).keyIndex(k, levels)
		if err != nil {
			return nil, err
		}
		return index.lookup(v), nil
	}}, err
}

func (index keyIndex) lookup(v xpath.Value) []tree.Cursor {
	if v.Type() != xpath.NodesType || len(v.Nodes()) == 1 {
		return index[v.String()]
	}
	var nodes []tree.Cursor
	seen := map[string]bool{}
	for s := range v.Strings() {
		if !seen[s] {
			nodes, seen[s] = append(nodes, index[s]...), true
		}
	}
	return xpath.SortNodes(nodes)
}

// keyIndex returns the index of the context node's tree, built at its first use.
func (r *run) keyIndex(k *key, levels int) (keyIndex, error) {
	id := keyInDocument{k, r.Node.Document()}
	if index, started := r.keys[id]; index != nil {
		return index, nil
	} else if started {
		return nil, errors.New("a key depends on itself")
	}
	if err := r.enter(levels, 1); err != nil {
		return nil, err
	}
	if r.keys == nil {
		r.keys = map[keyInDocument]keyIndex{}
	}
	r.keys[id] = nil
	index := keyIndex{}
	err := walk(new(r.Node.Root()), func(n tree.Cursor) error {
		for _, d := range k.definitions {
			if err := index.add(r, d, n); err != nil {
				return d.at.locate(err)
			}
		}
		return nil
	})
	r.keys[id], r.depth = index, r.depth-levels
	return index, err
}

func (index keyIndex) add(r *run, d keyDefinition, n tree.Cursor) error {
	if ok, err := d.match.matches(r, n); err != nil || !ok {
		return err
	}
	v, err := evalAt(r, n, d.use)
	if err != nil {
		return err
	}
	for s := range v.Strings() {
		if nodes := index[s]; len(nodes) == 0 || tree.Compare(nodes[len(nodes)-1], n) != 0 {
			index[s] = append(nodes, n)
		}
	}
	return r.spend(bytesPerNode * max(1, len(v.Nodes()))) // an entry lasts, so it costs more than a visit
}
