// Package compile turns a resolved BPEL process into a program for the vm.
//
// Names become slots, expressions become closures, and links, handlers and
// property aliases become pointers. Nothing is looked up by name at run time.
//
// The compiler checks no rule. It takes any process whose names all resolve,
// and compiles what is wrong with it into the fault that the standard gives,
// so that a stored deployment outlives a stricter checker. Nodes are numbered
// and slots are added in the order of the source, since stored state names
// them that way.
package compile
