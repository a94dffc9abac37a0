// Package syntax holds the syntax tree of an executable WS-BPEL 2.0 process,
// and its parser.
//
// [Parse] enforces what the OASIS schema does and goes on after an error, so a
// tree may have holes: a missing expression is nil, and a missing activity is
// an empty one. A tree that came with no error has none.
//
// Fields marked "resolved", and the Decl of every [Ref] and [QRef], are nil
// until package resolve has filled them in. Nothing changes a tree after that.
//
// Activity numbers and declaration indexes follow the source as written.
// Stored instances depend on them, so their meaning must never change.
//
// The package opens no file and applies none of the numbered static rules
// that the schema does not also state.
package syntax

// Namespaces and language names.
const (
	// Namespace is that of executable processes, their functions and faults.
	Namespace = "http://docs.oasis-open.org/wsbpel/2.0/process/executable"
	// ExtensionNamespace is that of tutti's own extensions.
	ExtensionNamespace = "urn:tutti:bpel:1"
	// XPath1 names the default expression and query language.
	XPath1 = "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath1.0"
	// XPath2 names a language that [Options] may admit.
	XPath2 = "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0"
)
