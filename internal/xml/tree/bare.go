package tree

// IsBareLeaf reports whether n is nil, or an element with no attribute and no child element.
func (n *Node) IsBareLeaf() bool { return n == nil || int32(n.depth)+n.attrs <= 1 }

// IsBareBranch reports whether n is seen at once to hold elements and nothing else.
// It is false for content that is unparsed or in a rope.
func (n *Node) IsBareBranch() bool {
	if n.far() != nil {
		return false
	}
	for _, child := range n.list() {
		if child.kind != ElementNode {
			return false
		}
	}
	return true
}
