package xslt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// site is the attribute that an expression or pattern is written in.
type site struct {
	*compiler
	e    *element
	attr *tree.Node
}

func (c *compiler) site(e *element, attr string) site {
	return site{c, e, e.attrPlace(attr).node}
}

func (s site) place() place { return place{s.e.document, s.attr} }

// explain says where in the stylesheet err was found.
func (s site) explain(err error) error {
	if _, located := errors.AsType[*tree.Error](err); located {
		return err
	}
	return s.place().locate(fmt.Errorf("in %s=%.80q: %w", s.attr.WrittenName(), s.attr.Text(), err))
}

// levels is how much of the limit on depth the site uses if its expression
// waits for a global variable or a key. The stack that an expression takes is at
// most in proportion to its length.
func (s site) levels() int { return 1 + len(s.attr.Text())/8 }

// expression compiles an attribute that is an expression.
func (c *compiler) expression(e *element, attr string) xpath.Code {
	return c.site(e, attr).expression(e.node.Get(attr))
}

// nodes compiles an attribute whose expression must give a node-set.
func (c *compiler) nodes(e *element, attr string) xpath.Nodes {
	code := c.expression(e, attr)
	if code.Type != xpath.NodesType && code.Type != xpath.AnyType && !e.forwards {
		s := c.site(e, attr)
		c.report(s.place(), s.explain(fmt.Errorf("expected a node-set, found a %s", code.Type)))
	}
	return code.Nodes
}

func (s site) expression(src string) xpath.Code {
	parse := xpath.Parse
	if s.e.xpath2 {
		parse = xpath.Parse2
	}
	e, err := parse(src)
	if err != nil {
		return s.broken(err)
	}
	return s.compile(e)
}

func (s site) compile(e xpath.Expr) xpath.Code {
	code, err := xpath.Compile(e, xpath.Static{Namespaces: s.e.node.Scope(), Variable: s.variable, Function: s.function})
	if err != nil {
		return s.broken(err)
	}
	return code
}

// broken reports err, or in forwards-compatible mode leaves it until the
// expression is evaluated (XSLT 1.0 §2.5).
func (s site) broken(err error) xpath.Code {
	if err = s.explain(err); !s.e.forwards {
		s.report(s.place(), err)
	}
	return failing(err)
}

func failing(err error) xpath.Code {
	return xpath.Code{
		Bool:   func(*xpath.Context) (bool, error) { return false, err },
		Number: func(*xpath.Context) (float64, error) { return 0, err },
		String: func(*xpath.Context) (string, error) { return "", err },
		Nodes:  func(*xpath.Context) ([]tree.Cursor, error) { return nil, err },
		Value:  func(*xpath.Context) (xpath.Value, error) { return xpath.Value{}, err },
	}
}

// text is a string that is either known when compiling or computed when run.
type text struct {
	fixed   string
	compute xpath.String // nil if it is fixed
}

func (t text) eval(r *run) (string, error) {
	if t.compute == nil {
		return t.fixed, nil
	}
	return t.compute(&r.Context)
}

// join returns the concatenation of parts.
func join(parts []text) text {
	switch len(parts) {
	case 0:
		return text{}
	case 1:
		return parts[0]
	}
	return text{compute: func(c *xpath.Context) (string, error) {
		r, pieces, length := runOf(c), make([]string, 0, 8), 0
		for _, part := range parts {
			s, err := part.eval(r)
			if err != nil {
				return "", err
			}
			pieces, length = append(pieces, s), length+len(s)
		}
		if length > r.out.limit {
			return "", r.out.tooLarge()
		}
		return strings.Join(pieces, ""), r.spend(length / bytesPerWork)
	}}
}

// valueTemplate compiles an attribute value template, or stands in for one
// that is absent.
func (c *compiler) valueTemplate(e *element, attr, absent string) text {
	if !e.has(attr) {
		return text{fixed: absent}
	}
	return c.site(e, attr).valueTemplate()
}

// valueTemplate compiles an attribute value template (§7.6.2).
func (s site) valueTemplate() text {
	var parts []text
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, text{fixed: literal.String()})
			literal.Reset()
		}
	}
	for src := s.attr.Text(); src != ""; {
		switch {
		case strings.HasPrefix(src, "{{"), strings.HasPrefix(src, "}}"):
			literal.WriteByte(src[0])
			src = src[2:]
		case src[0] == '}':
			return text{compute: s.broken(errors.New(`a "}" outside an expression must be written "}}"`)).String}
		case src[0] == '{':
			end := closingBrace(src)
			if end < 0 {
				return text{compute: s.broken(errors.New(`a "{" is not closed`)).String}
			}
			flush()
			parts, src = append(parts, text{compute: s.expression(src[1:end]).String}), src[end+1:]
		default:
			literal.WriteByte(src[0])
			src = src[1:]
		}
	}
	flush()
	return join(parts)
}

// closingBrace returns the offset of the first "}" outside quotes, or -1.
func closingBrace(src string) int {
	var quote rune
	for i, r := range src {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '}':
			return i
		}
	}
	return -1
}

// derive returns a way to get what convert makes of some texts. If they are all
// fixed, it converts them once, now, and reports an error at e.
func derive[T any](c *compiler, e *element, convert func([]string) (T, error), texts ...text) func(*run) (T, error) {
	eval := func(r *run) (result T, err error) {
		values := make([]string, len(texts))
		for i, t := range texts {
			if values[i], err = t.eval(r); err != nil {
				return result, err
			}
		}
		return convert(values)
	}
	for _, t := range texts {
		if t.compute != nil {
			return eval
		}
	}
	result, err := eval(nil)
	if err != nil && !e.forwards {
		c.report(e.place, err)
	}
	return func(*run) (T, error) { return result, err }
}
