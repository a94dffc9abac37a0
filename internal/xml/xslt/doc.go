// Package xslt compiles XSLT 1.0 stylesheets to Go closures, on package xpath.
//
// [Compile] reads a stylesheet with all that it imports and includes, and
// resolves every name in it. The [Stylesheet] is immutable: each transformation
// keeps its state to itself, and shares with its source whatever it copies.
//
// A transformation reads other documents only through the stylesheet's
// [tree.Loader], and writes nothing. Its depth, its work and its memory are
// limited, so a runaway stylesheet gives an error. Every error but the end
// of the caller's budget is a [*tree.Error] that points into the stylesheet.
//
// Where the standard lets a processor recover from an error, this one does: the
// last of several matching rules wins, and an attribute that comes too late or
// has no valid name is dropped. The exceptions are a document that cannot be
// read, and unescaped text that leaves an XML result ill-formed. As in later
// versions, a result tree fragment is a node-set, and a local variable may hide
// another. The one extension is EXSLT's node-set.
//
// The package knows nothing of processes.
package xslt
