// Package check applies the static rules of WS-BPEL 2.0 to a process, and
// warns of mistakes that the rules allow. docs/checks.md lists every code.
//
// Rules are small functions, in a file for each subject. They read a resolved
// tree and never change it. A rule says nothing about a name that did not
// resolve, since that has its own error. A warning of our own stays silent
// where it cannot be sure.
//
// The work is about linear in the size of the process, and recursion follows
// only the nesting of the XML, never a chain of links or of types.
//
// Nothing that runs a process may depend on this package: a stored deployment
// is compiled again, but not checked again.
package check

import (
	"fmt"
	"iter"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The codes of the errors for which the standard has no rule.
const (
	CodeXPathSyntax          = "xpath-syntax"
	CodeUnknownFunction      = "unknown-function"
	CodeWrongArity           = "wrong-arity"
	CodeDuplicateExchange    = "duplicate-exchange"
	CodeUnsupportedExtension = "unsupported-extension"
	CodeBrokenImport         = "broken-import" // a warning if the process does not use what is broken
)

// The codes of our own warnings.
const (
	CodeImpossiblePath    = "impossible-path"
	CodeUnsetVariable     = "unset-variable"
	CodeBooleanNode       = "boolean-node"
	CodeUnansweredRequest = "unanswered-request"
	CodeUnreachable       = "unreachable"
	CodeUnmatchedReply    = "unmatched-reply"
	CodeWholeMessage      = "whole-message"
	CodeBadStylesheet     = "bad-stylesheet"
	CodeIgnoredExtension  = "ignored-extension"
)

// Resolved checks a process that package resolve has been through.
func Resolved(p *syntax.Process, loader tree.Loader) diag.List {
	c := newChecker(p, loader)
	c.imports()
	c.definitions()
	c.extensions()
	c.scopes()
	c.interactions()
	c.assigns()
	c.expressions()
	c.links()
	c.joins()
	c.placements()
	c.starts()
	c.exchanges()
	c.unsetVariables()
	c.unreachable()
	return c.List()
}

type checker struct {
	*diag.Reporter
	process *syntax.Process
	defs    *wsdl.Definitions
	loader  tree.Loader

	order       graph
	started     numbers         // the start activities
	mandatory   map[string]bool // the extensions that must be understood
	stylesheets map[string]error
	children    map[childKey]shape
}

func newChecker(p *syntax.Process, loader tree.Loader) *checker {
	return &checker{
		Reporter:    diag.NewReporter(p.Document),
		process:     p,
		defs:        p.Definitions,
		loader:      loader,
		order:       orderOf(p),
		started:     numbersOf(p, syntax.IsStart),
		mandatory:   map[string]bool{},
		stylesheets: map[string]error{},
		children:    map[childKey]shape{},
	}
}

func (c *checker) at(n *tree.Node) tree.Position { return c.process.Document.Position(n) }

// repeats yields each item whose key an earlier one has, with the first that has it.
func repeats[T any, K comparable](list []T, key func(T) K) iter.Seq2[T, T] {
	return func(yield func(again, first T) bool) {
		if len(list) < 2 {
			return
		}
		seen := make(map[K]T, len(list))
		for _, item := range list {
			first, ok := seen[key(item)]
			if !ok {
				seen[key(item)] = item
			} else if !yield(item, first) {
				return
			}
		}
	}
}

// written returns those of the named attributes that n has, joined by spaces.
func written(n *tree.Node, attrs ...string) string {
	var found []string
	for _, a := range attrs {
		if syntax.Attr(n, a) != nil {
			found = append(found, a)
		}
	}
	return strings.Join(found, " ")
}

// describe names an activity in a message.
func describe(a syntax.Activity) string {
	if name := a.Base().Name; name != "" {
		return fmt.Sprintf("<%s> %q", syntax.Kind(a), name)
	}
	return "<" + syntax.Kind(a) + ">"
}
