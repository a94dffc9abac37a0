package jsonmap

import (
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// inOrder returns a draft's children as a value of orderKey has them: each key in
// that stands for the next child of the key.
func (d *decoder) inOrder(e *draft, s *shape, order *Value) (children []*tree.Node, err error) {
	items := []*Value{order}
	if order.Kind == Array {
		items = order.Items
	} else if d.mode == Strict {
		return nil, d.errorf(order, "expected an array of keys, found %s", order.describe())
	}
	for _, item := range items {
		key := item.Text
		if f := s.byKey[key]; f != nil {
			key = f.key
		}
		left := e.byKey[key]
		if item.Kind != String || len(left) == 0 {
			return nil, d.errorf(item, "%s is not the key of an element that has no place yet", item.describe())
		}
		children, e.byKey[key] = append(children, left[0]), left[1:]
	}
	for _, key := range slices.Sorted(maps.Keys(e.byKey)) {
		if len(e.byKey[key]) > 0 {
			return nil, d.errorf(order, "it must name %.200q once for each item", key)
		}
	}
	return children, nil
}

// appendOrder adds orderKey unless the children of n, which e has as a reader
// would find them, come back in their order without it.
func (s *shape) appendOrder(dst []byte, n *tree.Node, e *draft, space string) []byte {
	children := slices.Collect(n.Elements())
	if arranged, guess := s.arrange(e); !guess && sameNames(arranged, children) {
		return dst
	}
	dst = append(appendKey(dst, orderKey), '[')
	for _, child := range children {
		dst = appendString(separate(dst), s.childKey(child.Name(), space))
	}
	return append(dst, ']')
}
