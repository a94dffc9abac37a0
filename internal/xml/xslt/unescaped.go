package xslt

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/xml/tree"
)

// markTarget is the target of a processing instruction that stands in a result
// for text whose escaping is disabled (XSLT 1.0 §16.4). No XML has this character.
const markTarget = "\x00"

// unescaped holds such texts. The data of a mark is an index into it.
type unescaped []string

func isMark(n *tree.Node) bool {
	return n.Kind() == tree.InstructionNode && n.Name().Local == markTarget
}

// mark returns a new mark for s.
func (u *unescaped) mark(s string) *tree.Node {
	*u = append(*u, s)
	return tree.NewInstruction(markTarget, strconv.Itoa(len(*u)-1))
}

func (u unescaped) text(index string) string {
	i, _ := strconv.Atoi(index) // mark wrote it
	return u[i]
}

// asText returns n with plain text in the place of each mark.
func (u unescaped) asText(n *tree.Node) *tree.Node {
	if isMark(n) {
		return tree.NewText(u.text(n.Text()))
	}
	children, changed := slices.Collect(n.Children()), false
	for i, child := range children {
		children[i] = u.asText(child)
		changed = changed || children[i] != child
	}
	if !changed {
		return n
	}
	return withChildren(n, children)
}

// fillIn returns serialised markup with each text in the place of its mark.
func (u unescaped) fillIn(markup []byte) []byte {
	var filled []byte
	for {
		before, rest, found := bytes.Cut(markup, []byte("<?"+markTarget+" "))
		if filled = append(filled, before...); !found {
			return filled
		}
		index, after, _ := bytes.Cut(rest, []byte("?>"))
		filled, markup = append(filled, u.text(string(index))...), after
	}
}

// asMarkup returns the tree that a reader of the XML output would see.
func (u unescaped) asMarkup(root *tree.Node) (*tree.Node, error) {
	wrapped := tree.NewElement(tree.Name{Local: "result"}, "", nil, nil, root)
	markup := u.fillIn(tree.Append(nil, wrapped, nil))
	doc, err := tree.Parse("", markup, tree.Options{MaxSize: len(markup), MaxDepth: maxResultDepth})
	if problem, ok := errors.AsType[*tree.Error](err); ok {
		return nil, fmt.Errorf("with disable-output-escaping, the result is not well-formed: %s", problem.Message)
	}
	return tree.NewDocument(slices.Collect(doc.Root().Children())...), err
}
