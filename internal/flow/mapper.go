package flow

import (
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A mapper copies fields from one record to another. A field that the first
// lacks is passed over.
type mapper []mapEntry

type mapEntry struct{ from, to fieldPath }

// mapping has the mappers of an action. Each is nil if it names none.
type mapping struct{ input, output mapper }

func (c *compiler) mapping(a *action, s source) mapping {
	c.spelling(s, "inputMapFmt", "outputMapFmt")
	m := mapping{c.mapper(s, "inputMapFmt"), c.mapper(s, "outputMapFmt")}
	m.output.aim(a.machine.data)
	return m
}

// aim notes, while compiling, that the mapper writes into the data of a processor.
func (m mapper) aim(d *store) {
	for _, entry := range m {
		d.expect(entry.to)
	}
}

func (c *compiler) mapper(user source, attribute string) mapper {
	s, ok := c.find(formatSpace, user, attribute, user.attr(attribute))
	if !ok || c.mappers[s.Node] != nil {
		return c.mappers[s.Node]
	}
	m := mapper{}
	for converter := range s.children() {
		if converter.tag() != "mapperConverter" {
			c.misplaced(converter, "mapperConverter")
			continue
		}
		for entry := range converter.children() {
			if entry.tag() == "map" {
				m = append(m, mapEntry{c.path(entry, "from"), c.path(entry, "to")})
			} else {
				c.misplaced(entry, "map")
			}
		}
	}
	c.mappers[s.Node] = m
	return m
}

// into maps a record into the data of a processor, whole or not at all.
func (m mapper) into(x *vm.Execution, d *store, record *tree.Node) error {
	for _, entry := range m {
		if v := entry.from.find(record); v != nil {
			if err := d.write(x, entry.to, v); err != nil {
				return settle(x, err)
			}
		}
	}
	return settle(x, nil)
}

// arguments returns what an action sends: the mapped fields, or without a mapper
// all of them.
func (m mapping) arguments(x *vm.Execution, d *store) (*tree.Node, error) {
	if m.input == nil {
		return d.record(x), nil
	}
	var undeclared *shape
	record := element("data")
	for _, entry := range m.input {
		if v := d.read(x, entry.from); v != nil {
			var err error
			if record, err = undeclared.write(record, entry.to, v); err != nil {
				return nil, err
			}
		}
	}
	return record, nil
}

// results stores what an action got back: the mapped fields, or without a mapper
// those that are declared.
func (m mapping) results(x *vm.Execution, d *store, record *tree.Node) error {
	if m.output == nil {
		return d.update(x, record)
	}
	return m.output.into(x, d, record)
}
