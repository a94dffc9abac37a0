// Package data is how a running BPEL process reads and writes its variables
// (WS-BPEL 2.0 §8): their binding to XPath, expressions, properties, and the
// from and to sides of a copy.
//
// Everything here is built once by the compiler and then only read. Values are
// immutable, so a write replaces a slot's value and can be undone. Every error
// is a fault, or becomes one through package fault.
package data
