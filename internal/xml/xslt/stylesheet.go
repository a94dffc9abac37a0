package xslt

import (
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Namespace is that of XSLT's own elements.
const Namespace = "http://www.w3.org/1999/XSL/Transform"

// Stylesheet is a compiled stylesheet. It is safe between goroutines if its
// loader is.
type Stylesheet struct {
	document *tree.Document
	loader   tree.Loader
	initial  *mode
	globals  []*global
	space    spaceRules
	output   output
	limits   limits
}

// Result is the outcome of a transformation.
type Result struct {
	// Method is the output method that the stylesheet names or implies.
	Method Method
	// Document is a document node. With the XML method it holds the result tree,
	// which may have text or several elements at its top. With the others it
	// holds the output as one text node, or nothing if that is empty.
	Document *tree.Node
}

// Compile compiles a stylesheet. The loader, which may be nil, is asked now for
// imports, includes and each document() of a literal location, and during a
// transformation for any other document(). The error is a [*tree.Error].
func Compile(doc *tree.Document, loader tree.Loader) (*Stylesheet, error) {
	c := newCompiler(&Stylesheet{document: doc, loader: loader, limits: defaultLimits()})
	c.stylesheet(doc)
	if c.err != nil {
		return nil, c.err
	}
	return c.sheet, nil
}

// Run transforms source, which is a document node or else stands for the
// content of one. The params set the stylesheet's top-level parameters; one that
// it does not declare is ignored. A stylesheet of version 2.0 sees now as
// current-dateTime.
//
// The work is taken from the budget of the calling expression, unless that is
// zero. If it runs out before the stylesheet's own, the error is
// [xpath.ErrBudget]; any other is a [*tree.Error].
func (s *Stylesheet) Run(budget *xpath.Budget, now time.Time, source *tree.Node, params map[tree.Name]xpath.Value) (Result, error) {
	if source.Kind() != tree.DocumentNode {
		source = tree.NewDocument(source)
	}
	r := newRun(s, source, params)
	r.now = now
	var result Result
	if *budget != 0 {
		r.Budget = min(r.Budget, *budget)
	}
	allowed := r.Budget
	err := r.apply(s.initial, nil)
	if !budget.Spend(int(allowed - r.Budget)) {
		return Result{}, xpath.ErrBudget
	}
	if err == nil {
		result, err = s.output.finish(r.out.close(), r.out.unescaped)
	}
	if err != nil {
		return Result{}, place{s.document, s.document.Root()}.locate(err)
	}
	return result, nil
}
