package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti/tutti/internal/spell"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A template is the message that starts each instance, with ${...} in its text and
// attributes. It is filled in as a tree, so a value can never become markup.
type template struct {
	message  *value.Message
	parts    []func(*blanks) value.Value // nil where a part has no placeholder
	headers  []func(*blanks) *tree.Node
	columns  []string
	varies   bool
	usesRows bool
	err      error
}

// blanks are what placeholders stand for.
type blanks struct {
	user, iteration int64
	row             []string
}

// A placeholderError is about a ${...} that stands for nothing.
type placeholderError struct{ placeholder, why string }

func (e *placeholderError) Error() string { return fmt.Sprintf("%.100s: %s", e.placeholder, e.why) }

// in adds where the placeholder is in a file, since a message keeps no positions.
func (e *placeholderError) in(file string, content []byte) error {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	before, _, _ := strings.Cut(string(text), e.placeholder)
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Errorf("%s:%d:%d: %w", file, strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1, e)
}

func newTemplate(m *value.Message, columns []string) (*template, error) {
	t := &template{message: &value.Message{Headers: m.Headers}, columns: columns}
	for _, v := range m.Parts {
		t.parts = append(t.parts, t.part(v))
		if e := v.Element(); e != nil {
			v = value.Element(e.Packed())
		}
		t.message.Parts = append(t.message.Parts, v)
	}
	for _, h := range m.Headers {
		t.headers = append(t.headers, t.node(h))
	}
	return t, t.err
}

func (t *template) fill(b *blanks) *value.Message {
	if !t.varies {
		return t.message
	}
	return &value.Message{Parts: filled(t.message.Parts, t.parts, b), Headers: filled(t.message.Headers, t.headers, b)}
}

func filled[T any](items []T, fillers []func(*blanks) T, b *blanks) []T {
	items = slices.Clone(items)
	for i, fill := range fillers {
		if fill != nil {
			items[i] = fill(b)
		}
	}
	return items
}

func (t *template) part(v value.Value) func(*blanks) value.Value {
	if e := v.Element(); e != nil {
		if fill := t.node(e); fill != nil {
			return func(b *blanks) value.Value { return value.Element(fill(b)) }
		}
	} else if fill := t.text(v.Text()); fill != nil {
		return func(b *blanks) value.Value { return value.Text(fill(b)) }
	}
	return nil
}

// node returns nil if n has no placeholder.
func (t *template) node(n *tree.Node) func(*blanks) *tree.Node {
	switch n.Kind() {
	case tree.TextNode, tree.AttributeNode:
		if fill := t.text(n.Text()); fill != nil {
			return func(b *blanks) *tree.Node { return n.WithText(fill(b)) }
		}
	case tree.ElementNode:
		children := slices.Collect(n.Children())
		attrFillers, childFillers := t.nodes(n.Attrs()), t.nodes(children)
		if attrFillers != nil || childFillers != nil {
			for i, child := range children {
				if childFillers == nil || childFillers[i] == nil {
					children[i] = child.Packed()
				}
			}
			return func(b *blanks) *tree.Node {
				content := slices.DeleteFunc(filled(children, childFillers, b), isEmptyText)
				return tree.NewElement(n.Name(), n.Prefix(), n.Scope(), filled(n.Attrs(), attrFillers, b), content...)
			}
		}
	}
	return nil
}

func isEmptyText(n *tree.Node) bool { return n.Kind() == tree.TextNode && n.Text() == "" }

func (t *template) nodes(nodes []*tree.Node) (fillers []func(*blanks) *tree.Node) {
	for i, n := range nodes {
		if fill := t.node(n); fill != nil {
			if fillers == nil {
				fillers = make([]func(*blanks) *tree.Node, len(nodes))
			}
			fillers[i] = fill
		}
	}
	return fillers
}

// text returns nil if s has no placeholder. $${ stands for ${.
func (t *template) text(s string) func(*blanks) string {
	if !strings.Contains(s, "${") {
		return nil
	}
	t.varies = true
	var pieces []func(*blanks) string
	literal := func(text string) { pieces = append(pieces, func(*blanks) string { return text }) }
	for s != "" {
		before, rest, found := strings.Cut(s, "${")
		if before, escaped := strings.CutSuffix(before, "$"); found && escaped {
			literal(before + "${")
			s = rest
			continue
		}
		if literal(before); !found {
			break
		}
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			t.refuse("${"+name, "it has no closing brace; write $${ for a plain ${")
			break
		}
		pieces, s = append(pieces, t.placeholder(name)), after
	}
	return func(b *blanks) string {
		var out strings.Builder
		for _, piece := range pieces {
			out.WriteString(piece(b))
		}
		return out.String()
	}
}

func (t *template) placeholder(name string) func(*blanks) string {
	column, isColumn := strings.CutPrefix(name, "row.")
	switch i := slices.Index(t.columns, column); {
	case name == "user":
		return func(b *blanks) string { return strconv.FormatInt(b.user, 10) }
	case name == "iteration":
		return func(b *blanks) string { return strconv.FormatInt(b.iteration, 10) }
	case !isColumn:
		t.refuse("${"+name+"}", "a placeholder is ${user}, ${iteration} or ${row.COLUMN}; write $${ for a plain ${")
	case t.columns == nil:
		t.refuse("${"+name+"}", "there are no data rows: give a CSV file with --data-rows")
	case i < 0:
		t.refuse("${"+name+"}", fmt.Sprintf("the data rows have no such column%s; they have %s",
			spell.DidYouMean(spell.Nearest(column, slices.Values(t.columns))), strings.Join(t.columns, ", ")))
	default:
		t.usesRows = true
		return func(b *blanks) string { return b.row[i] }
	}
	return nil
}

func (t *template) refuse(placeholder, why string) {
	if t.err == nil {
		t.err = &placeholderError{placeholder, why}
	}
}
