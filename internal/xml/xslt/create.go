package xslt

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

func adding(n *tree.Node) action {
	return func(r *run) error {
		r.out.add(n)
		return nil
	}
}

// nodeName is the name of a computed element or attribute. It is zero if the
// stylesheet gave one that XML does not allow.
type nodeName struct {
	tree.Name
	prefix string
}

// computedName compiles the name and namespace of xsl:element or xsl:attribute.
func (c *compiler) computedName(e *element) func(*run) (nodeName, error) {
	scope, stated, isAttribute := e.node.Scope(), e.has("namespace"), e.kind() == "attribute"
	return derive(c, e, func(values []string) (nodeName, error) {
		qname, space := tree.TrimSpace(values[0]), values[1]
		prefix, local, prefixed := strings.Cut(qname, ":")
		if !prefixed {
			prefix, local = "", qname
		}
		valid := tree.IsNCName(local) && (!prefixed || tree.IsNCName(prefix))
		if !stated && (prefixed || !isAttribute) {
			space, _ = scope.Lookup(prefix)
			valid = valid && (!prefixed || space != "")
		}
		if !valid || space == tree.XMLNSNamespace || (isAttribute && qname == "xmlns") {
			return nodeName{}, nil
		}
		return nodeName{tree.Name{Space: space, Local: local}, usablePrefix(prefix, space)}, nil
	}, c.valueTemplate(e, "name", ""), c.valueTemplate(e, "namespace", ""))
}

// usablePrefix returns prefix, unless XML forbids it for that namespace.
func usablePrefix(prefix, space string) string {
	switch {
	case space == tree.XMLNamespace:
		return "xml"
	case space == "" || prefix == "xml" || prefix == "xmlns":
		return ""
	}
	return prefix
}

// element is XSLT 1.0 §7.1.2.
func (c *compiler) element(e *element) action {
	computed := c.computedName(e)
	content := append(c.useAttributeSets(e, ""), c.body(e)...)
	return func(r *run) error {
		name, err := computed(r)
		if err != nil {
			return err
		}
		if name.Local == "" { // the recovery: the content, without its attributes
			r.out.endStartTag()
			return content.run(r)
		}
		return r.element(name.Name, name.prefix, nil, content)
	}
}

// attribute is §7.1.3.
func (c *compiler) attribute(e *element) action {
	computed, content := c.computedName(e), c.textContent(e)
	return func(r *run) error {
		name, err := computed(r)
		if err != nil || name.Local == "" {
			return err
		}
		value, err := content.eval(r)
		r.out.attribute(tree.NewAttr(name.Name, name.prefix, value))
		return err
	}
}

// textContent compiles content of which only the text nodes count.
func (c *compiler) textContent(e *element) text {
	if parts, ok := c.plainText(e); ok {
		return join(parts)
	}
	body := c.body(e)
	return text{compute: func(ctx *xpath.Context) (string, error) {
		root, err := runOf(ctx).fragment(body)
		if err != nil {
			return "", err
		}
		var b strings.Builder
		for n := range root.Children() {
			if n.Kind() == tree.TextNode {
				b.WriteString(n.Text())
			}
		}
		return b.String(), nil
	}}
}

// plainText compiles content that has only text and xsl:value-of, and so needs
// no tree to be built.
func (c *compiler) plainText(e *element) (parts []text, ok bool) {
	content := e.content()
	for _, n := range content {
		if n.Kind() != tree.TextNode && kind(n) != "value-of" {
			return nil, false
		}
	}
	for _, n := range content {
		if n.Kind() == tree.TextNode {
			parts = append(parts, text{fixed: n.Text()})
			continue
		}
		child := c.checked(c.child(e, n))
		c.only(child)
		parts = append(parts, text{compute: c.expression(child, "select").String})
	}
	return parts, true
}

// text is §7.2.
func (c *compiler) text(e *element) action {
	for n := range e.node.Elements() {
		c.fail(place{e.document, n}, "%s is not allowed in %s", n.WrittenName(), e)
	}
	s := e.node.Text()
	switch unescaped := c.unescaped(e); {
	case s == "":
		return nil
	case unescaped:
		return func(r *run) error {
			r.out.unescapedText(s)
			return nil
		}
	}
	return adding(tree.NewText(s))
}

// unescaped reports whether e disables output escaping, which the text method
// has none of (§16.4).
func (c *compiler) unescaped(e *element) bool {
	return c.flag(e, "disable-output-escaping") && c.sheet.output.method != Text
}

// valueOf is §7.6.1.
func (c *compiler) valueOf(e *element) action {
	c.only(e)
	value, add := c.expression(e, "select").String, (*builder).text
	if c.unescaped(e) {
		add = (*builder).unescapedText
	}
	return func(r *run) error {
		s, err := value(&r.Context)
		add(&r.out, s)
		return err
	}
}

// processingInstruction is §7.3.
func (c *compiler) processingInstruction(e *element) action {
	content := c.textContent(e)
	computed := derive(c, e, func(values []string) (string, error) {
		target := tree.TrimSpace(values[0])
		if !tree.IsNCName(target) || strings.EqualFold(target, "xml") {
			return "", nil // the recovery is to make none
		}
		return target, nil
	}, c.valueTemplate(e, "name", ""))
	return func(r *run) error {
		target, err := computed(r)
		if err != nil || target == "" {
			return err
		}
		data, err := content.eval(r)
		r.out.add(tree.NewInstruction(target, strings.ReplaceAll(strings.TrimLeft(data, " \t\r\n"), "?>", "? >")))
		return err
	}
}

// comment is §7.4. Hyphens that would end it are spaced out when it is written.
func (c *compiler) comment(e *element) action {
	content := c.textContent(e)
	return func(r *run) error {
		s, err := content.eval(r)
		r.out.add(tree.NewComment(s))
		return err
	}
}

// copy is §7.5.
func (c *compiler) copy(e *element) action {
	body := c.body(e)
	content := append(c.useAttributeSets(e, ""), body...)
	return func(r *run) error {
		switch n := r.Node.Node(); n.Kind() {
		case tree.DocumentNode:
			return body.run(r)
		case tree.ElementNode:
			return r.element(n.Name(), usablePrefix(n.Prefix(), n.Name().Space), n.Scope(), content)
		default:
			r.out.copy(n)
			return nil
		}
	}
}

// copyOf is §11.3. The result shares the nodes with the source.
func (c *compiler) copyOf(e *element) action {
	c.only(e)
	value := c.expression(e, "select").Value
	return func(r *run) error {
		v, err := value(&r.Context)
		if err != nil {
			return err
		}
		if v.Type() != xpath.NodesType {
			r.out.text(v.String())
		}
		for _, n := range v.Nodes() {
			r.out.copy(n.Node())
		}
		return nil
	}
}
