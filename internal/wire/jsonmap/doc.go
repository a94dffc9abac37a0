// Package jsonmap maps between JSON and the values of WSDL messages, by their
// schema.
//
// The schema, never the data, decides the form: an element that may repeat is
// always an array, and a number is a number with all of its digits. No number
// passes through a float. What a process made that does not fit its schema is
// still written, as strings, so that nothing is lost.
//
// A [Codec] is safe between goroutines. The package knows nothing of HTTP.
package jsonmap
