// Package activity is the node kinds of WS-BPEL 2.0, a file for each. Section
// numbers are those of the standard.
//
// A node is filled in by the compiler and never changed after that. What one
// run needs to remember is in its execution's Phase and Words, and so is part
// of the stored format. Nodes are pure, as the machine is.
package activity
