// Package tree holds XML as immutable trees, with a strict parser, a
// serialiser and a binary encoding.
//
// A [Node] has no parent and never changes, so trees share subtrees and cross
// goroutines freely. A [Cursor] adds the path from a root, and with it
// identity, document order and the means to rebuild that one path.
//
// Every tree keeps these invariants:
//
//   - No text node among children is empty or next to another.
//   - Every element points at all of its in-scope namespaces, so a QName in
//     its content means the same wherever the element is copied to.
//   - How children are held (in a slice, in a rope, or as source text that is
//     parsed at the first look) changes what an operation costs, never what
//     it means.
//
// The parser takes XML 1.0 with namespaces. It must not expand an entity other
// than the five predefined ones, nor read anything but the bytes it is given.
package tree
