package flow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Parse implements [vm.Parser]. The part of a record or a list is a dotted path.
func (f *field) Parse(old value.Value, part, text string) (value.Value, error) {
	if f.shape.kind == fieldShape && part == "" {
		return value.Text(text), nil
	}
	if part != "" {
		p := splitPath(part)
		// The path goes on from the variable, so its first step may be an index.
		if !p.validSteps() || len(p) > maxDataDepth || !f.shape.declares(p) {
			return old, fmt.Errorf("%s has no field %.200q", f.shape.name, part)
		}
		changed, err := f.shape.write(nodeOf(f.shape.name, old), p, leaf("value", text))
		return value.Element(changed), err
	}
	n, err := parseData(text)
	if err != nil {
		return old, err
	}
	if err := f.shape.admit(f.shape.name+".", []*tree.Node{n}); err != nil {
		return old, err
	}
	changed, err := f.shape.merge(f.shape.initial, n)
	return value.Element(changed), err
}

func (s *shape) declares(p fieldPath) bool {
	for _, step := range p {
		s = s.step(step)
	}
	return s != nil
}

func parseData(text string) (*tree.Node, error) {
	d, err := tree.Parse("value", []byte(text), tree.Options{Charset: "utf-8", MaxDepth: maxDataDepth})
	if err != nil {
		return nil, err
	}
	return d.Root(), nil
}

// Parse implements [vm.Parser] for the fields that writes create. The part is a
// dotted path, and takes XML if a record or a list is there.
func (d *store) Parse(old value.Value, part, text string) (value.Value, error) {
	all := nodeOf("data", old)
	if part == "" {
		return d.parseCreated(all, text)
	}
	p, v := splitPath(part), leaf("value", text)
	if !p.valid() || len(p) > maxDataDepth || d.visible[p[0]] != nil {
		return old, fmt.Errorf("%s has no field %.200q", d.created.Name, part)
	}
	if there := p.find(all); there != nil && isCompound(there) {
		n, err := parseData(text)
		if err != nil {
			return old, err
		}
		v = plain(n)
	}
	var undeclared *shape
	changed, err := undeclared.write(all, p, v)
	return value.Element(changed), err
}

// parseCreated reads them all at once. One that is given as a mask shows it keeps
// its value, so that what was shown can be edited and handed back.
func (d *store) parseCreated(old *tree.Node, text string) (value.Value, error) {
	n, err := parseData(text)
	if err != nil {
		return value.Value{}, err
	}
	if n = plain(n); isList(n) || !isCompound(n) && !tree.IsSpace(n.Text()) {
		return value.Value{}, errors.New("the value must be an element with a child for each field")
	}
	var fields []*tree.Node
	for _, group := range byName(n) {
		f := group[0]
		switch name := f.Name().Local; {
		case len(group) > 1:
			return value.Value{}, fmt.Errorf("field %.200q is given twice", name)
		case d.visible[name] != nil:
			return value.Value{}, fmt.Errorf("field %q is declared, and is changed by its own name", name)
		case f.Text() == vm.Mask:
			f = cmp.Or(old.Element(f.Name()), f)
		}
		fields = append(fields, f)
	}
	return value.Element(element("data", fields...)), nil
}
