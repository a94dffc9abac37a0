package flow

import (
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Parse implements [vm.Parser]. The part of a record or a list is a dotted path.
func (f *field) Parse(old value.Value, part, text string) (value.Value, error) {
	if f.shape.kind == fieldShape && part == "" {
		return value.Text(text), nil
	}
	if part != "" {
		p := splitPath(part)
		if !p.valid() || len(p) > maxDataDepth || !f.shape.declares(p) {
			return old, fmt.Errorf("%s has no field %.200q", f.shape.name, part)
		}
		changed, err := f.shape.write(nodeOf(f.shape.name, old), p, leaf("value", text))
		return value.Element(changed), err
	}
	d, err := tree.Parse("value", []byte(text), tree.Options{Charset: "utf-8", MaxDepth: maxDataDepth})
	if err != nil {
		return old, err
	}
	if err := f.shape.admit(f.shape.name+".", []*tree.Node{d.Root()}); err != nil {
		return old, err
	}
	changed, err := f.shape.merge(f.shape.initial, d.Root())
	return value.Element(changed), err
}

func (s *shape) declares(p fieldPath) bool {
	for _, step := range p {
		s = s.step(step)
	}
	return s != nil
}
