package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The limits on data definitions, which references can make far larger than
// their text.
const (
	maxDataDepth   = 100
	maxInitialData = 16 << 20 // in bytes
	maxContexts    = 100      // in one chain
)

// store compiles the chain of contexts that begins with id, which may be "".
func (c *compiler) store(m *machine, id string) *store {
	d := &store{
		shape:    &shape{kind: recordShape, byName: map[string]*shape{}},
		visible:  map[string]*field{},
		declared: map[fieldID]*field{},
		services: map[string]Notifier{},
	}
	var chain []*tree.Node
	name := cmp.Or(id, "context")
	for from, attribute := m.source, "context"; id != "" && id != "nil"; attribute = "parent" {
		s, ok := c.find(contextSpace, from, attribute, id)
		if !ok {
			break
		}
		if slices.Contains(chain, s.Node) {
			c.errorf(from, attribute, codeCircular, "context %q is its own ancestor", id)
			break
		}
		if chain = append(chain, s.Node); len(chain) > maxContexts {
			c.errorf(from, attribute, codeLimit, "the chain of contexts is longer than the limit of %d", maxContexts)
			break
		}
		c.context(m, d, s, len(chain) > 1)
		from, id = s, s.attr("parent")
	}
	if d.visible[name] != nil {
		name += ".created"
	}
	d.created = m.Layout.Add(vm.VariableSlot, name)
	d.created.Type, d.created.Parser, d.created.Fields = event.Element, d, &vm.Fields{}
	return d
}

func (c *compiler) context(m *machine, d *store, s source, inherited bool) {
	for child := range s.children() {
		switch child.tag() {
		case "refKColl", "kColl":
			record := c.shape(child)
			if record.kind != recordShape {
				c.errorf(child, "refId", codeBadAttribute, "%q is not a kColl", record.name)
			}
			for _, member := range record.members {
				d.declare(m.Layout, fieldID{s.Node, member.name}, member, inherited)
			}
		case "refService":
			c.service(d, child)
		default:
			c.misplaced(child, "kColl", "refKColl", "refService")
		}
	}
}

// declare gives a field its variable. One that a nearer context hides keeps a
// variable too, for a sub-flow that inherits from its context.
func (d *store) declare(layout *vm.Layout, id fieldID, s *shape, inherited bool) {
	if d.declared[id] != nil {
		return
	}
	f := &field{id: id, shape: s, inherited: inherited, initial: value.Element(s.initial)}
	name := s.name
	if d.visible[name] == nil {
		d.visible[name] = f
		d.shape.add(s)
	} else {
		name = id.context.Get("id") + "." + name
	}
	f.slot = layout.Add(vm.VariableSlot, name)
	f.slot.Type, f.slot.Parser, f.slot.Alias = event.ComplexType, f, s.name
	if s.kind == fieldShape {
		f.slot.Type, f.initial = event.String, value.Text(s.initial.Text())
	}
	d.fields, d.declared[id] = append(d.fields, f), f
}

func (c *compiler) service(d *store, s source) {
	id := c.required(s, "refId")
	notifier := c.table.notifiers[id]
	if notifier == nil && id != "" {
		c.errorf(s, "refId", codeUnknownName, "unknown notifier %q%s", id, c.offer(id, keys(c.table.notifiers)))
	}
	if alias := cmp.Or(s.attr("alias"), id); d.services[alias] == nil {
		d.services[alias] = notifier
	}
}

// brokenName names what stands in for a definition with an error.
const brokenName = "?"

// shape compiles a data definition, or a reference to one. After an error it
// returns an empty record.
func (c *compiler) shape(s source) *shape {
	broken := &shape{name: brokenName, kind: recordShape, initial: element(brokenName)}
	at := s
	if strings.HasPrefix(s.tag(), "ref") {
		var ok bool
		if s, ok = c.find(dataSpace, s, "refId", c.required(s, "refId")); !ok {
			return broken
		}
	}
	switch made, seen := c.shapes[s.Node]; {
	case made != nil:
		return made
	case seen:
		c.errorf(at, "refId", codeCircular, "%q contains itself", s.attr("id"))
		return broken
	case c.nesting >= maxDataDepth:
		c.errorf(at, "", codeLimit, "data definitions nest deeper than the limit of %d", maxDataDepth)
		return broken
	}
	c.shapes[s.Node] = nil
	c.nesting++
	made := c.newShape(s)
	c.nesting--
	if made.initial.Weight() > maxInitialData || made.initial.Depth() > maxDataDepth {
		c.errorf(s, "", codeLimit, "%q passes the limit of %d bytes or %d levels", made.name, maxInitialData, maxDataDepth)
		made = broken
	}
	c.shapes[s.Node] = made
	return made
}

func (c *compiler) newShape(s source) *shape {
	made := &shape{name: s.attr("id")}
	switch around := s.parent.tag(); {
	case made.name == "" && (around == "iColl" || around == "context"):
		made.name = defaultItem
	case made.name == "":
		c.required(s, "id")
	case around != "kColl" && s.tag() == "kColl" && around != "iColl": // its id names no member
	case !tree.IsNCName(made.name) || strings.Contains(made.name, "."):
		c.errorf(s, "id", codeBadAttribute, "%q cannot name a field: use an XML name with no dot or colon", made.name)
	}
	switch members := c.members(s); s.tag() {
	case "kColl":
		made.kind, made.byName = recordShape, map[string]*shape{}
		var initial []*tree.Node
		for _, member := range members {
			made.add(member)
			initial = append(initial, member.initial)
		}
		made.initial = element(made.name, initial...)
	case "iColl":
		c.fillList(made, s, members)
	default:
		made.initial = leaf(made.name, s.Get("value"))
	}
	return made
}

func (c *compiler) members(s source) []*shape {
	if s.tag() == "field" || s.tag() == "data" {
		return nil
	}
	var members []*shape
	seen := map[string]bool{}
	for child := range s.children() {
		if spaceOf(child) != dataSpace && child.tag() != "refData" && child.tag() != "refKColl" {
			c.misplaced(child, "data", "field", "iColl", "kColl", "refData")
			continue
		}
		member := c.shape(child)
		if seen[member.name] && member.name != brokenName {
			c.errorf(child, "id", codeDuplicate, "%q has two members named %q", s.attr("id"), member.name)
		}
		if !seen[member.name] {
			seen[member.name], members = true, append(members, member)
		}
	}
	return members
}

// fillList completes a list. Its one member is the pattern of its items, and its
// size is how many it starts with.
func (c *compiler) fillList(made *shape, s source, members []*shape) {
	made.kind, made.item = listShape, &shape{name: defaultItem, initial: element(defaultItem)}
	if len(members) > 1 {
		c.errorf(s, "", codeBadAttribute, "iColl %q must have one member, as the pattern of its items", made.name)
	}
	if len(members) > 0 {
		made.item = members[0]
	}
	size, err := strconv.Atoi(cmp.Or(s.attr("size"), "0"))
	switch {
	case err != nil || size < 0:
		c.errorf(s, "size", codeBadAttribute, "the size %q is not a whole number", s.attr("size"))
		size = 0
	case size > maxInitialData/made.item.initial.Weight():
		c.errorf(s, "size", codeLimit, "%d items pass the limit of %d bytes", size, maxInitialData)
		size = 0
	}
	made.initial = list(made.name, slices.Repeat([]*tree.Node{made.item.initial}, size)...)
}

// path compiles an attribute that is a dotted path.
func (c *compiler) path(s source, attribute string) fieldPath {
	text := c.required(s, attribute)
	p := splitPath(text)
	if text != "" && (!p.valid() || len(p) > maxDataDepth) {
		c.errorf(s, attribute, codeBadAttribute, "%.200q is not a path of fields, such as customer.name or items.0.price", text)
	}
	return p
}
