package xpath

import "github.com/tutti/tutti/internal/xml/tree"

// WithStandardPrefixes returns a scope in which fn and xs mean what XPath 2.0
// takes them for when they are not declared.
func WithStandardPrefixes(scope *tree.Scope) *tree.Scope {
	if _, ok := scope.Lookup("fn"); !ok {
		scope = scope.Bind("fn", functionsNamespace)
	}
	if _, ok := scope.Lookup("xs"); !ok {
		scope = scope.Bind("xs", schemaNamespace)
	}
	return scope
}
