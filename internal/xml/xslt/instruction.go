package xslt

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// instructionCompiler returns the compiler of an XSLT instruction, or nil if
// there is none of that name. A compiler returns nil if there is nothing to do.
func instructionCompiler(kind string) func(*compiler, *element) action {
	switch kind {
	case "apply-imports":
		return (*compiler).applyImports
	case "apply-templates":
		return (*compiler).applyTemplates
	case "attribute":
		return (*compiler).attribute
	case "call-template":
		return (*compiler).callTemplate
	case "choose":
		return (*compiler).choose
	case "comment":
		return (*compiler).comment
	case "copy":
		return (*compiler).copy
	case "copy-of":
		return (*compiler).copyOf
	case "element":
		return (*compiler).element
	case "fallback":
		return func(*compiler, *element) action { return nil }
	case "for-each":
		return (*compiler).forEach
	case "if":
		return func(c *compiler, e *element) action { return c.branches([]*element{e}) }
	case "message":
		return (*compiler).message
	case "number":
		return (*compiler).number
	case "processing-instruction":
		return (*compiler).processingInstruction
	case "text":
		return (*compiler).text
	case "value-of":
		return (*compiler).valueOf
	case "variable":
		return (*compiler).variable
	}
	return nil
}

func (c *compiler) body(e *element) block { return c.block(e, e.content()) }

// block compiles some of the content of parent.
func (c *compiler) block(parent *element, content []*tree.Node) block {
	defer c.frame.popTo(len(c.frame.stack))
	var b block
	for _, n := range content {
		if n.Kind() == tree.TextNode {
			b = append(b, instruction{adding(n), parent.place})
		} else if do := c.instruction(c.child(parent, n)); do != nil {
			b = append(b, instruction{do, place{parent.document, n}})
		}
	}
	return b
}

func (c *compiler) instruction(e *element) action {
	switch compile := instructionCompiler(e.kind()); {
	case compile != nil:
		return compile(c, c.checked(e))
	case e.kind() != "" && !e.forwards:
		c.fail(e.place, "%s is not allowed here", e)
		return nil
	case e.kind() != "" || slices.Contains(e.extensions, e.node.Name().Space):
		return c.fallback(e)
	}
	return c.literal(e)
}

// fallback compiles an instruction that this processor lacks (XSLT 1.0 §15).
func (c *compiler) fallback(e *element) action {
	var b block
	for n := range e.node.Elements() {
		if kind(n) == "fallback" {
			child := c.child(e, n)
			b = append(b, instruction{c.body(child).run, child.place})
		}
	}
	if b == nil {
		return func(*run) error { return fmt.Errorf("%s is not supported, and has no xsl:fallback", e) }
	}
	return b.run
}

// forEach is §8.
func (c *compiler) forEach(e *element) action {
	sorts, rest := c.leading(e, "sort")
	selection, body := c.sortKeys(sorts).sorted(c.nodes(e, "select")), c.block(e, rest).run
	return func(r *run) error {
		nodes, err := selection(r)
		if err != nil {
			return err
		}
		outer := r.rule
		r.rule = nil
		err = r.each(nodes, body)
		r.rule = outer
		return err
	}
}

// choose is §9.2.
func (c *compiler) choose(e *element) action {
	children := c.only(e, "when", "otherwise")
	if len(children) == 0 || children[0].kind() != "when" {
		c.fail(e.place, "%s must start with an xsl:when", e)
	}
	for i, child := range children {
		if child.kind() == "otherwise" && i < len(children)-1 {
			c.fail(child.place, "%s must come last", child)
		}
	}
	return c.branches(children)
}

// branches runs the first of some elements whose test holds, or that has none.
func (c *compiler) branches(elements []*element) action {
	type branch struct {
		at   place
		test xpath.Bool
		body block
	}
	branches := make([]branch, len(elements))
	for i, e := range elements {
		branches[i].at = e.place
		if e.kind() != "otherwise" {
			branches[i].test = c.expression(e, "test").Bool
		}
		branches[i].body = c.body(e)
	}
	return func(r *run) error {
		for _, b := range branches {
			if b.test != nil {
				if ok, err := b.test(&r.Context); err != nil {
					return b.at.locate(err)
				} else if !ok {
					continue
				}
			}
			return b.body.run(r)
		}
		return nil
	}
}

// message is §13. One that does not terminate has nowhere to go.
func (c *compiler) message(e *element) action {
	body := c.body(e)
	if !c.flag(e, "terminate") {
		return nil
	}
	return func(r *run) error {
		content, err := r.fragment(body)
		if err != nil {
			return err
		}
		return fmt.Errorf("the stylesheet stopped with the message: %.2000s", tree.TrimSpace(content.Text()))
	}
}
