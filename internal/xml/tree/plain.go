package tree

import "strings"

// plainContent is a fast path for what data mostly consists of: text without
// references, and tags that hold nothing but an ASCII name. It stops before
// anything else, errors included, and before the end of the element that it began
// in, so the namespaces in scope stay the same throughout.
func (p *parser) plainContent() {
	floor, ceiling := len(p.open), p.maxDepth
	if floor < p.lazyDepth {
		ceiling = min(ceiling, p.lazyDepth-1)
	}
	p.lookAhead()
	// No text in src needs unescaping or checking.
	src := p.src[:min(p.nextReference, p.nextCDATAEnd)]
	var scope *Scope
	if !p.skimming {
		scope = p.scope()
	}
	prefix, space := "", p.namespaces.uri("")
	for pos := p.pos; ; p.pos = pos {
		start := markupAt(src, pos)
		if start+1 >= len(src) || src[start+1] == '!' {
			return // A CDATA section would be part of the text.
		}
		if start > pos && !p.skimming {
			p.addLeaf(TextNode, nameless, src[pos:start], pos)
		}
		if p.pos = start; src[start+1] == '/' {
			if len(p.open) == floor {
				return
			}
			if pos = endTagEnd(src, start, p.open[len(p.open)-1].name); pos < 0 {
				return
			}
			p.close(start)
			continue
		}

		name, content := bareTag(src, start)
		if content < 0 || len(p.open) >= ceiling {
			return
		}
		if name.prefix() != prefix {
			prefix, space = name.prefix(), p.namespaces.uri(name.prefix())
		}
		if space == "" && prefix != "" {
			return
		}
		var n *Node
		if p.deepest = max(p.deepest, len(p.open)+1); !p.skimming {
			n = p.newNode(ElementNode, p.names.tag(space, name), start)
			n.scope = scope
		}
		// One that holds only text, as most do, need not go through the stacks.
		end := markupAt(src, content)
		if pos = endTagEnd(src, end, name.text); pos < 0 {
			p.open = append(p.open, openElement{name.text, n, start, content, len(p.pending), len(p.namespaces.stack)})
			pos = content
		} else if n != nil {
			p.addSimple(n, src[content:end], content)
		}
	}
}

// markupAt returns the offset of the first < from pos on, or the length of src.
func markupAt(src string, pos int) int {
	if pos < len(src) && src[pos] == '<' {
		return pos
	}
	if i := strings.IndexByte(src[pos:], '<'); i >= 0 {
		return pos + i
	}
	return len(src)
}

// bareTag reads a start tag that has only an ASCII name, and returns the offset
// after it, or -1 if there is anything else at start.
func bareTag(src string, start int) (name qname, end int) {
	local := start + 1
	if end = asciiNameEnd(src, local); end > local && end < len(src) && src[end] == ':' {
		local = end + 1
		end = asciiNameEnd(src, local)
	}
	if end == local || end == len(src) || src[end] != '>' {
		return qname{}, -1
	}
	return qname{src[start+1 : end], local - start - 1}, end + 1
}

// endTagEnd returns the offset after the end tag for a name, or -1 if there is
// anything else at start.
func endTagEnd(src string, start int, name string) int {
	end := start + len("</") + len(name)
	if end < len(src) && src[start+1] == '/' && src[end] == '>' && src[start+2:end] == name {
		return end + 1
	}
	return -1
}

// addSimple finishes a new element whose whole content is a text at an offset.
func (p *parser) addSimple(n *Node, text string, start int) {
	weight := tagsWeight(n.tag)
	if text != "" {
		child := p.newNode(TextNode, nameless, start)
		child.setLeaf(text)
		list := p.newList(1)
		list[0] = child
		n.setList(list)
		weight += int64(child.weight)
	}
	n.weight, n.depth = int32(min(weight, maxWeight)), 1
	p.pending = append(p.pending, n)
}
