package xsd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
)

// selects appends the elements that the element steps of a path reach from r.
func (r *record) selects(dst []*record, steps []nameTest, descend bool) []*record {
	if len(steps) == 0 {
		dst = append(dst, r)
	}
	for _, c := range r.children {
		if len(steps) > 0 && steps[0].matches(c.name) {
			dst = c.selects(dst, steps[1:], false)
		}
		if descend {
			dst = c.selects(dst, steps, true)
		}
	}
	return dst
}

// field returns the value that a field selects from r, if any, and the record
// that holds it if that is an element's.
func (r *record) field(f selection) (value *typed, element *record, err error) {
	several := false
	var buffer [4]*record
	for _, p := range f.paths {
		for _, e := range r.selects(buffer[:0], p.steps, p.descend) {
			if p.attribute == nil {
				several = several || value != nil && value != &e.typed
				value, element = &e.typed, e
				continue
			}
			for i := range e.attributes {
				if a := &e.attributes[i]; p.attribute.matches(a.name) {
					several = several || value != nil && value != &a.typed
					value = &a.typed
				}
			}
		}
	}
	switch {
	case several:
		return nil, nil, fmt.Errorf("field %q selects several nodes: expected at most one", f.source)
	case element != nil && element.nilled:
		return nil, element, nil
	case value != nil && !value.simple:
		return nil, nil, fmt.Errorf("field %q selects %s: expected an element with a simple value", f.source, element.name)
	}
	return value, element, nil
}

// keySequence returns the values of c's fields as one key; ok is false if one
// is absent.
func (r *record) keySequence(c *Identity) (key datatype.Key, ok bool, err error) {
	ok = true
	for _, f := range c.fields {
		value, element, err := r.field(f)
		switch {
		case err != nil:
			return key, false, err
		case c.Kind == Key && element != nil && element.nillable:
			return key, false, fmt.Errorf("field %q selects %s: expected an element that is not nillable", f.source, element.name)
		case c.Kind == Key && value == nil:
			return key, false, fmt.Errorf("field %q selects nothing: expected a value", f.source)
		case value == nil:
			ok = false
		case len(c.fields) == 1:
			key = value.key
		default:
			key = key.Append(value.key)
		}
	}
	return key, ok, nil
}

func (r *record) describeKey(c *Identity) string {
	var values []string
	for _, f := range c.fields {
		if value, _, _ := r.field(f); value != nil {
			values = append(values, datatype.Quote(value.key.String()))
		}
	}
	return strings.Join(values, ", ")
}

// table returns the keys of c that are known at r: its own, and those of its
// descendants that do not conflict (§3.11.5).
func (r *record) table(c *Identity) table {
	own := r.tables[c]
	var inherited []table
	for _, child := range r.children {
		if t := child.table(c); len(t) > 0 {
			inherited = append(inherited, t)
		}
	}
	if len(inherited) == 0 {
		return own
	}
	if len(inherited) == 1 && len(own) == 0 {
		return inherited[0]
	}
	merged := table{}
	for _, t := range inherited {
		for key, holder := range t {
			if _, conflict := merged[key]; holder != nil && conflict {
				merged[key] = nil
			} else if holder != nil {
				merged[key] = holder
			}
		}
	}
	maps.Copy(merged, own)
	return merged
}

// checkIdentities is Identity-constraint Satisfied (§3.11.4) at the current element.
func (v *validator) checkIdentities(constraints []*Identity) *Invalid {
	for _, refs := range []bool{false, true} { // keys first
		for _, c := range constraints {
			if (c.Kind == KeyRef) != refs || refs && c.Refer == nil {
				continue
			}
			if at, err := v.checkIdentity(c); err != nil {
				v.path = v.pathTo(at)
				return v.invalid("constraint %s: %v", c.Name.Local, err)
			}
		}
	}
	return nil
}

func (v *validator) checkIdentity(c *Identity) (at *record, err error) {
	scope := v.record
	var targets []*record
	for _, p := range c.selector.paths {
		targets = scope.selects(targets, p.steps, p.descend)
	}
	var keys table
	if c.Kind == KeyRef {
		keys = scope.table(c.Refer)
	} else {
		keys = make(table, len(targets))
		if scope.tables == nil {
			scope.tables = map[*Identity]table{}
		}
		scope.tables[c] = keys
	}
	for _, target := range targets {
		key, ok, err := target.keySequence(c)
		switch holder := keys[key]; {
		case err != nil:
			return target, err
		case !ok:
		case c.Kind == KeyRef && holder == nil:
			return target, fmt.Errorf("unknown value %s: expected a value of %s", target.describeKey(c), c.Refer.Name.Local)
		case c.Kind == KeyRef:
		case holder != nil && holder != target:
			first, _ := v.locate(v.pathTo(holder))
			return target, fmt.Errorf("duplicate value %s: expected one that differs from %s", target.describeKey(c), first)
		default:
			keys[key] = target
		}
	}
	return nil, nil
}

// pathTo returns the path of a record at or under the current element.
func (v *validator) pathTo(r *record) []int {
	var down []int
	for ; r != v.record; r = r.parent {
		down = append(down, r.index)
	}
	slices.Reverse(down)
	return slices.Concat(v.path, down)
}
