package tree

import "strings"

// simpleElement is a fast path for the commonest element in data, such as
// <sku>42</sku>, whose bare start tag has just been read. If plain text and the
// end tag come next, it reads them without going through the parser's stacks.
// It reports whether it did.
func (p *parser) simpleElement(space string, name qname, start int) bool {
	if p.peek(0) == '<' || len(p.open)+1 == p.lazyDepth {
		return false
	}
	text := p.plainText()
	rest, isEndTag := strings.CutPrefix(p.src[p.pos+len(text):], "</")
	if !isEndTag || len(rest) <= len(name.text) || rest[len(name.text)] != '>' || !strings.HasPrefix(rest, name.text) {
		return false
	}
	p.deepest = max(p.deepest, len(p.open)+1)
	if !p.skimming {
		n := p.newNode(ElementNode, p.names.tag(space, name), start)
		child := p.newNode(TextNode, nameless, p.pos)
		child.setLeaf(text)
		list := p.newList(1)
		list[0] = child
		n.setList(list)
		n.scope, n.weight, n.depth = p.scope(), int32(min(tagsWeight(n.tag)+int64(child.weight), maxWeight)), 1
		p.pending = append(p.pending, n)
	}
	p.pos += len(text) + len("</>") + len(name.text)
	return true
}
