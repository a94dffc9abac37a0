// Package xpath compiles XPath 1.0 expressions to Go closures.
//
// [Parse] turns source text into a syntax tree, which static analysis may also
// read. [Compile] resolves every name in it, through the host's [Static], and
// returns a [Code]: one closure for each type that the result can be used as,
// so that a number is never boxed on its way through an expression.
//
// Compiled code is immutable and may run on many goroutines at once, each with
// its own [Context]. A node-set is a slice of cursors in document order with no
// duplicates; slices may be shared, so nobody changes one that they were given.
// The root of a tree may be an element, and "/" then selects that element.
//
// Nesting is limited, and chains of operators, steps and predicates are flat
// lists, so no expression can exhaust the stack. A [Budget] bounds the work.
//
// [Parse2] reads the part of XPath 2.0 that processes use. Its trees go through
// the same Compile, to an evaluator of sequences in the files whose names end in 2.
//
// The package does no I/O and knows nothing of processes or stylesheets.
package xpath
