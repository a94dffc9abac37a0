package flow

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A store is where a processor keeps the data of its chain of contexts: in a
// variable for each declared field, and one more for those that writes create.
// Its methods take any execution inside the processor's.
type store struct {
	// shape is a record of the fields that no nearer context hides.
	shape    *shape
	fields   []*field
	visible  map[string]*field
	declared map[fieldID]*field
	created  *vm.Slot
	services map[string]Notifier // by alias
}

type fieldID struct {
	context *tree.Node
	name    string
}

// A field is a member at the top of a context.
type field struct {
	id      fieldID
	shape   *shape
	slot    *vm.Slot
	initial value.Value
	// inherited says that it belongs to an ancestor of the processor's context.
	inherited bool
}

func (f *field) node(x *vm.Execution) *tree.Node { return nodeOf(f.shape.name, *x.Get(f.slot)) }

func (d *store) initialise(x *vm.Execution) {
	for _, f := range d.fields {
		x.Set(f.slot, f.initial)
	}
}

// simple returns the declared field of a name if it holds text, and else nil.
func (d *store) simple(name string) *field {
	if f := d.visible[name]; f != nil && f.shape.kind == fieldShape {
		return f
	}
	return nil
}

// expect notes, while compiling, that a write at a path may create a field.
func (d *store) expect(p fieldPath) {
	if f := d.created.Fields; d.visible[p[0]] == nil && !slices.Contains(f.Names, p[0]) {
		f.Names = append(f.Names, p[0])
	}
}

// record returns all the data as one element.
func (d *store) record(x *vm.Execution) *tree.Node {
	members := make([]*tree.Node, 0, len(d.shape.members))
	for _, s := range d.shape.members {
		members = append(members, d.visible[s.name].node(x))
	}
	if created := x.Get(d.created).Element(); created != nil {
		members = slices.AppendSeq(members, created.Elements())
	}
	return element("data", members...)
}

// read returns the element at a path, or nil.
func (d *store) read(x *vm.Execution, p fieldPath) *tree.Node {
	if f := d.visible[p[0]]; f != nil {
		return p[1:].find(f.node(x))
	}
	return p.find(x.Get(d.created).Element())
}

func (d *store) text(x *vm.Execution, p fieldPath) string {
	if n := d.read(x, p); n != nil {
		return n.Text()
	}
	return ""
}

// write stages a change at a path. The caller must settle it.
func (d *store) write(x *vm.Execution, p fieldPath, v *tree.Node) error {
	if f := d.visible[p[0]]; f != nil {
		changed, err := f.shape.write(f.node(x), p[1:], v)
		if err != nil {
			return err
		}
		return f.stage(x, changed)
	}
	var undeclared *shape
	changed, err := undeclared.write(nodeOf("data", *x.Get(d.created)), p, v)
	if err != nil {
		return err
	}
	return stage(x, d.created, value.Element(changed))
}

// update writes those members of a record that are declared, all or none.
func (d *store) update(x *vm.Execution, record *tree.Node) error {
	for _, group := range byName(record) {
		f := d.visible[group[0].Name().Local]
		if f == nil {
			continue
		}
		changed, err := f.shape.merge(f.node(x), group...)
		if err == nil {
			err = f.stage(x, changed)
		}
		if err != nil {
			return settle(x, err)
		}
	}
	return settle(x, nil)
}

// admit checks a record from a client.
func (d *store) admit(record *tree.Node) error { return d.shape.admit("", []*tree.Node{record}) }

func (f *field) stage(x *vm.Execution, n *tree.Node) error {
	if f.shape.kind == fieldShape {
		return stage(x, f.slot, value.Text(n.Text()))
	}
	return stage(x, f.slot, value.Element(n))
}

func stage(x *vm.Execution, slot *vm.Slot, v value.Value) error {
	if v.Kind() != value.NumberKind {
		if err := checkSize(x, slot.Name, v); err != nil {
			return err
		}
	}
	x.Stage(slot, v)
	return nil
}

// settle keeps what was staged if err is nil, and else undoes it. It returns err.
func settle(x *vm.Execution, err error) error {
	if err != nil {
		x.Rollback()
	} else {
		x.Commit()
	}
	return err
}

func checkSize(x *vm.Execution, what string, v value.Value) error {
	var size, depth int
	if n := v.Element(); n != nil {
		size, depth = n.Weight(), n.Depth()
	} else {
		size = len(v.Text())
	}
	switch env := x.Env(); {
	case env.MaxValueSize > 0 && size > env.MaxValueSize:
		return fmt.Errorf("%s would be larger than the limit of %d bytes (limits.variable_size)", what, env.MaxValueSize)
	case env.MaxValueDepth > 0 && depth > env.MaxValueDepth:
		return fmt.Errorf("%s would nest deeper than the limit of %d (limits.variable_depth)", what, env.MaxValueDepth)
	}
	return nil
}

// framesAround yields the executions of the processors around x, innermost first.
func framesAround(x *vm.Execution) iter.Seq2[*vm.Execution, *machine] {
	return func(yield func(*vm.Execution, *machine) bool) {
		for x := x.Parent(); x != nil; x = x.Parent() {
			if m, ok := x.Node().(*machine); ok && !yield(x, m) {
				return
			}
		}
	}
}

// shared calls visit for each field that a sub-flow inherits from a context that
// one of its callers has too. The caller stands still meanwhile, so to copy the
// field in and back out is to share it.
func (d *store) shared(frame *vm.Execution, visit func(own *field, caller *vm.Execution, theirs *field)) {
	for _, f := range d.fields {
		if !f.inherited {
			continue
		}
		for caller, m := range framesAround(frame) {
			if theirs := m.data.declared[f.id]; theirs != nil {
				visit(f, caller, theirs)
				break
			}
		}
	}
}

func (d *store) borrow(frame *vm.Execution) {
	d.shared(frame, func(own *field, caller *vm.Execution, theirs *field) { frame.Set(own.slot, *caller.Get(theirs.slot)) })
}

func (d *store) giveBack(frame *vm.Execution) {
	d.shared(frame, func(own *field, caller *vm.Execution, theirs *field) { caller.Set(theirs.slot, *frame.Get(own.slot)) })
}
