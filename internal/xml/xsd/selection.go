package xsd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// selection is a selector or a field, in the subset of XPath of §3.11.6.
type selection struct {
	source string
	paths  []path
}

type path struct {
	descend   bool // it starts with .//
	steps     []nameTest
	attribute *nameTest // the last step of some fields
}

// nameTest matches a name; an empty Local is a star.
type nameTest struct {
	tree.Name
	anySpace bool
}

func (t nameTest) matches(name tree.Name) bool {
	return (t.Local == "" || t.Local == name.Local) && (t.anySpace || t.Space == name.Space)
}

func (c *Identity) noteTests(s selection) {
	for _, p := range s.paths {
		c.elementTests = append(c.elementTests, p.steps...)
		if p.descend && p.steps == nil {
			c.elementTests = append(c.elementTests, nameTest{anySpace: true})
		}
		if p.attribute != nil {
			c.attributeTests = append(c.attributeTests, *p.attribute)
		}
	}
}

func parseSelection(source string, scope *tree.Scope, isField bool) (selection, error) {
	s := selection{source: source}
	for text := range strings.SplitSeq(source, "|") {
		p, err := parsePath(text, scope)
		if err != nil {
			return selection{}, err
		}
		if p.attribute != nil && !isField {
			return selection{}, errors.New("only a field may select an attribute")
		}
		s.paths = append(s.paths, p)
	}
	return s, nil
}

func parsePath(text string, scope *tree.Scope) (path, error) {
	var p path
	if before, after, ok := strings.Cut(text, "//"); ok && tree.TrimSpace(before) == "." {
		p.descend, text = true, after
	}
	for step := range strings.SplitSeq(text, "/") {
		if p.attribute != nil {
			return path{}, errors.New("an attribute must be the last step")
		}
		if step = tree.TrimSpace(step); step == "." {
			continue
		}
		step, isAttribute := strings.CutPrefix(step, "@")
		if axis, rest, ok := strings.Cut(step, "::"); ok && !isAttribute {
			axis = tree.TrimSpace(axis)
			if isAttribute = axis == "attribute"; isAttribute || axis == "child" {
				step = rest
			}
		}
		test, err := parseNameTest(tree.TrimSpace(step), scope)
		switch {
		case err != nil:
			return path{}, err
		case isAttribute:
			p.attribute = &test
		default:
			p.steps = append(p.steps, test)
		}
	}
	return p, nil
}

func parseNameTest(text string, scope *tree.Scope) (nameTest, error) {
	if text == "*" {
		return nameTest{anySpace: true}, nil
	}
	if tree.IsNCName(text) {
		return nameTest{Name: tree.Name{Local: text}}, nil
	}
	prefix, local, _ := strings.Cut(text, ":")
	if !tree.IsNCName(prefix) || local != "*" && !tree.IsNCName(local) {
		return nameTest{}, fmt.Errorf("expected a name, not %q", text)
	}
	space, ok := scope.Lookup(prefix)
	if !ok {
		return nameTest{}, fmt.Errorf("prefix %q is not declared", prefix)
	}
	return nameTest{Name: tree.Name{Space: space, Local: strings.TrimSuffix(local, "*")}}, nil
}
