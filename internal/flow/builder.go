package flow

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// A Builder puts a [Record] together from fields that come in any order. It
// stands for one place in the record; the zero Builder is the top of an empty one.
type Builder struct {
	parent  *Builder
	step    string
	depth   int
	members []*Builder
	byStep  map[string]*Builder

	text            string
	hasText, isList bool
}

// At returns the place that a dotted path leads to, making it if need be.
func (b *Builder) At(path string) (*Builder, error) {
	for step := range strings.SplitSeq(path, ".") {
		i, isIndex := index(step)
		switch {
		case isIndex && b.parent != nil:
			b.isList, step = true, strconv.Itoa(i)
		case !tree.IsNCName(step):
			return nil, fmt.Errorf("field %.200q is not declared, and cannot be: it is not a name", b.prefix()+path)
		}
		if b.depth >= maxDataDepth {
			return nil, fmt.Errorf("the data nest deeper than the limit of %d", maxDataDepth)
		}
		if b.byStep[step] == nil {
			if b.byStep == nil {
				b.byStep = map[string]*Builder{}
			}
			b.byStep[step] = &Builder{parent: b, step: step, depth: b.depth + 1}
			b.members = append(b.members, b.byStep[step])
		}
		b = b.byStep[step]
	}
	return b, nil
}

// SetText makes the place a field that holds text.
func (b *Builder) SetText(text string) { b.text, b.hasText = text, true }

// SetList makes the place a list, even if it gets no item.
func (b *Builder) SetList() { b.isList = true }

// Record returns what has been built.
func (b *Builder) Record() (Record, error) {
	n, err := b.node("data")
	return Record{n}, err
}

func (b *Builder) prefix() string {
	if b.parent == nil {
		return ""
	}
	return b.parent.prefix() + b.step + "."
}

func (b *Builder) node(name string) (*tree.Node, error) {
	if b.hasText && !b.isList && len(b.members) == 0 {
		return leaf(name, b.text), nil
	}
	if b.hasText {
		return nil, fmt.Errorf("field %.200q is given both text and members", b.parent.prefix()+b.step)
	}
	children := make([]*tree.Node, len(b.members))
	for i, member := range b.members {
		memberName := member.step
		if b.isList {
			if member, memberName = b.byStep[strconv.Itoa(i)], defaultItem; member == nil {
				return nil, fmt.Errorf("list %.200q has no item %d", b.parent.prefix()+b.step, i)
			}
		}
		var err error
		if children[i], err = member.node(memberName); err != nil {
			return nil, err
		}
	}
	if b.isList {
		return list(name, children...), nil
	}
	return element(name, children...), nil
}

// NewRecord returns a record of some fields, given by their dotted paths.
func NewRecord(fields map[string]string) (Record, error) {
	var b Builder
	for _, path := range keys(fields) {
		place, err := b.At(path)
		if err != nil {
			return Record{}, err
		}
		place.SetText(fields[path])
	}
	return b.Record()
}
