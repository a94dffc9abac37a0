package xpath

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

func qnameOf(prefix string, name tree.Name) item {
	return item{kind: qnameItem, text: QName{Prefix: prefix, Local: name.Local}.String(), name: &name}
}

// prefixOf returns the prefix of a name as it is written, or "".
func prefixOf(written string) string {
	return written[:max(strings.IndexByte(written, ':'), 0)]
}

// qnameIn returns the cast to xs:QName where a scope is in force.
func qnameIn(scope *tree.Scope) caster {
	return func(i item) (item, error) {
		if i.kind == qnameItem {
			return i, nil
		}
		text := tree.TrimSpace(i.String())
		name, err := scope.Resolve(text)
		return qnameOf(prefixOf(text), name), err
	}
}

// qnameFunction is Functions and Operators §2.1, §11.1 and §11.2.1 to §11.2.4.
func qnameFunction(name string) function2 {
	switch name {
	case "QName":
		return function2{2, 2, makeQName}
	case "resolve-QName":
		return function2{2, 2, resolveQName}
	case "node-name":
		return function2{1, 1, nodeName}
	case "local-name-from-QName":
		return qnamePart(func(i item) sequence { return sequence{stringOf(i.name.Local)} })
	case "namespace-uri-from-QName":
		return qnamePart(func(i item) sequence { return sequence{stringOf(i.name.Space)} })
	case "prefix-from-QName":
		return qnamePart(func(i item) sequence {
			if prefix := prefixOf(i.text); prefix != "" {
				return sequence{stringOf(prefix)}
			}
			return nil
		})
	}
	return function2{}
}

func makeQName(_ *Context, a []sequence) (sequence, error) {
	space, text := a[0].text(), tree.TrimSpace(a[1].text())
	prefix := prefixOf(text)
	if prefix != "" && space == "" {
		return nil, fmt.Errorf("%.80q has a prefix, so it needs a namespace", text)
	}
	name, err := (*tree.Scope)(nil).Bind(prefix, space).Resolve(text)
	return sequence{qnameOf(prefix, name)}, err
}

func resolveQName(_ *Context, a []sequence) (sequence, error) {
	if len(a[0]) == 0 {
		return nil, nil
	}
	if len(a[1]) != 1 || a[1][0].kind != nodeItem || a[1][0].node.Node().Kind() != tree.ElementNode {
		return nil, errors.New("the second argument must be one element")
	}
	name, err := qnameIn(a[1][0].node.Node().Scope())(a[0][0])
	return sequence{name}, err
}

func nodeName(_ *Context, a []sequence) (sequence, error) {
	if len(a[0]) == 0 {
		return nil, nil
	}
	if a[0][0].kind != nodeItem {
		return nil, fmt.Errorf("%.80q is not a node", a[0].text())
	}
	if n := a[0][0].node.Node(); n.Name().Local != "" {
		return one(qnameOf(n.Prefix(), n.Name()))
	}
	return nil, nil
}

func qnamePart(part func(item) sequence) function2 {
	return function2{1, 1, func(_ *Context, a []sequence) (sequence, error) {
		switch {
		case len(a[0]) == 0:
			return nil, nil
		case a[0][0].kind != qnameItem:
			return nil, cannotCast(a[0][0], "QName")
		}
		return part(a[0][0]), nil
	}}
}
