package tree

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Go code may name an element anything, and has no way to hear of an error while it
// builds. So a name is mended as text is, with U+FFFD, which keeps every tree
// well-formed. The element and those around it then end in a comment that says what
// was wrong, by which [Node.Flaw] refuses them without a walk.
//
// These are the tags of such a comment. No parsed one has them.
var (
	flawOfName    = &tag{} // which another name puts right
	flawOfContent = &tag{}
)

// Flaw returns what XML could not hold of all that n was built from, or nil. An
// element from Go code must pass this before a process gets it.
func (n *Node) Flaw() error {
	if mark := n.flaw(); mark != nil {
		return errors.New(mark.value())
	}
	return nil
}

func (n *Node) flaw() *Node {
	if n == nil || n.far() != nil {
		return nil
	}
	if list := n.list(); len(list) > 0 {
		if last := list[len(list)-1]; last.tag == flawOfName || last.tag == flawOfContent {
			return last
		}
	}
	return nil
}

// Rename is [Node.WithName] for an element and a name from Go code.
func Rename(n *Node, name Name) *Node {
	mark, err := n.flaw(), name.Check()
	if mark == nil && err == nil {
		return n.WithName(name, "")
	}
	return Build(name, func(b *Builder) {
		b.top().scope = n.scope
		for _, a := range n.Attrs() {
			b.pending = append(b.pending, a)
			b.top().attrs++
		}
		for child := range n.Children() {
			if child != mark {
				b.pending = append(b.pending, child)
			}
		}
		if mark != nil && mark.tag == flawOfContent {
			b.spoil(flawOfContent, mark.value())
		}
	})
}

// Check returns why XML cannot hold n, or nil.
func (n Name) Check() error {
	switch {
	case !IsNCName(n.Local):
		return fmt.Errorf("%.80q is not an XML name", n.Local)
	case n.Space == XMLNSNamespace:
		return fmt.Errorf("%.80q is in the namespace that XML keeps for declarations", n.Local)
	case !utf8.ValidString(n.Space) || strings.ContainsFunc(n.Space, func(r rune) bool { return !IsChar(r) }):
		return fmt.Errorf("XML cannot hold the namespace %.80q", n.Space)
	}
	return nil
}

// mended returns a name like n that passes Check.
func (n Name) mended() Name {
	only := func(allowed func(rune) bool, s string) string {
		return strings.Map(func(r rune) rune {
			if allowed(r) {
				return r
			}
			return utf8.RuneError
		}, s)
	}
	n = Name{only(IsChar, n.Space), only(isNameChar, n.Local)}
	if n.Space == XMLNSNamespace {
		n.Space += string(utf8.RuneError)
	}
	if !IsNCName(n.Local) {
		n.Local = string(utf8.RuneError) + n.Local
	}
	return n
}

// spoil marks the open element. The first flaw of its content is the one that stays.
func (b *Builder) spoil(kind *tag, why string) {
	if top := b.top(); top.flaw == nil || top.flaw.tag == flawOfName {
		top.flaw = newLeaf(CommentNode, kind, why)
	}
}
