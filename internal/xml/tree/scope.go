package tree

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// shortList is the length up to which a search is quicker than a map.
const shortList = 16

// Scope is an immutable set of in-scope namespaces. A nil *Scope is the empty
// one. The prefix xml is bound in every scope.
//
// A scope holds the declarations of one element and points at those around it.
type Scope struct {
	parent   *Scope
	bindings []binding         // with distinct prefixes
	index    map[string]string // of a long list of bindings
	level    int               // the length of the chain, with this scope
}

// A binding with an empty uri undeclares its prefix.
type binding struct{ prefix, uri string }

// extend returns s with more bindings, and keeps the slice.
func (s *Scope) extend(bindings []binding) *Scope {
	inner := &Scope{parent: s, bindings: bindings, level: s.chain() + 1}
	if len(bindings) > shortList {
		inner.index = make(map[string]string, len(bindings))
		for _, b := range bindings {
			inner.index[b.prefix] = b.uri
		}
	}
	return inner
}

func (s *Scope) chain() int {
	if s == nil {
		return 0
	}
	return s.level
}

// Bind returns s with prefix bound to uri. The empty prefix is the default
// namespace, and an empty uri unbinds. What XML reserves cannot be bound.
func (s *Scope) Bind(prefix, uri string) *Scope {
	if s.uri(prefix) == uri || isReserved(prefix, uri) {
		return s
	}
	if s.chain() >= 2*DefaultMaxDepth {
		// A loop that keeps binding must not make lookups ever slower.
		var all []binding
		for prefix, uri := range s.All() {
			all = append(all, binding{prefix, uri})
		}
		s = (*Scope)(nil).extend(all)
	}
	return s.extend([]binding{{prefix, uri}})
}

func isReserved(prefix, uri string) bool {
	return prefix == "xml" || prefix == "xmlns" || uri == XMLNamespace || uri == XMLNSNamespace
}

// Lookup returns the namespace of prefix, and whether it is bound. Without a
// default namespace, the empty prefix is not bound.
func (s *Scope) Lookup(prefix string) (string, bool) {
	uri := s.uri(prefix)
	return uri, uri != ""
}

func (s *Scope) uri(prefix string) string {
	for ; s != nil; s = s.parent {
		if s.index != nil {
			if uri, ok := s.index[prefix]; ok {
				return uri
			}
			continue
		}
		for _, b := range s.bindings {
			if b.prefix == prefix {
				return b.uri
			}
		}
	}
	if prefix == "xml" {
		return XMLNamespace
	}
	return ""
}

// PrefixOf returns a prefix that is bound to uri. It is the empty prefix only
// if uri is the default namespace and has no other.
func (s *Scope) PrefixOf(uri string) (string, bool) {
	switch uri {
	case "":
		return "", false
	case XMLNamespace:
		return "xml", true
	}
	for at := s; at != nil; at = at.parent {
		for _, b := range at.bindings {
			if b.uri == uri && b.prefix != "" && s.uri(b.prefix) == uri {
				return b.prefix, true
			}
		}
	}
	return "", s.uri("") == uri
}

// All yields each bound prefix but xml with its namespace, innermost first.
func (s *Scope) All() iter.Seq2[string, string] {
	return func(yield func(prefix, uri string) bool) {
		seen := map[string]bool{}
		for at := s; at != nil; at = at.parent {
			for _, b := range at.bindings {
				if !seen[b.prefix] && b.uri != "" && !yield(b.prefix, b.uri) {
					return
				}
				seen[b.prefix] = true
			}
		}
	}
}

// Resolve expands a QName, ignoring white space around it. A name without a
// prefix takes the default namespace.
func (s *Scope) Resolve(qname string) (Name, error) {
	qname = TrimSpace(qname)
	prefix, local, prefixed := strings.Cut(qname, ":")
	if !prefixed {
		prefix, local = "", qname
	}
	if !IsNCName(local) || prefixed && !IsNCName(prefix) {
		return Name{}, fmt.Errorf("%q is not a QName", qname)
	}
	uri, bound := s.Lookup(prefix)
	if prefixed && !bound {
		return Name{}, fmt.Errorf("prefix %q of %q is not declared", prefix, qname)
	}
	return Name{uri, local}, nil
}

// declarations are the namespaces in force at one point of a document that is
// being read or written. Unlike a Scope, they change in place.
type declarations struct {
	outer *Scope
	stack []declaration
	index map[string]int // the last place of each prefix, once the stack is long
}

type declaration struct {
	binding
	shadows int // the previous place of the prefix, or -1
}

// place returns where in the stack prefix was last declared, or -1.
func (d *declarations) place(prefix string) int {
	if d.index != nil {
		if i, ok := d.index[prefix]; ok {
			return i
		}
		return -1
	}
	for i := len(d.stack) - 1; i >= 0; i-- {
		if d.stack[i].prefix == prefix {
			return i
		}
	}
	return -1
}

func (d *declarations) uri(prefix string) string {
	if i := d.place(prefix); i >= 0 {
		return d.stack[i].uri
	}
	return d.outer.uri(prefix)
}

func (d *declarations) push(prefix, uri string) {
	d.stack = append(d.stack, declaration{binding{prefix, uri}, d.place(prefix)})
	if d.index != nil {
		d.index[prefix] = len(d.stack) - 1
	} else if len(d.stack) > shortList {
		d.index = map[string]int{}
		for i, decl := range d.stack {
			d.index[decl.prefix] = i
		}
	}
}

// popTo drops all but the first n declarations.
func (d *declarations) popTo(n int) {
	if d.index != nil {
		for _, decl := range slices.Backward(d.stack[n:]) {
			if decl.shadows < 0 {
				delete(d.index, decl.prefix)
			} else {
				d.index[decl.prefix] = decl.shadows
			}
		}
	}
	d.stack = d.stack[:n]
}
