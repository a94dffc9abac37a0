package syntax

// The codes of the parser's diagnostics. Each kind of finding has its own, so
// that a dialect can forgive some and not others.
const (
	CodeNotAProcess      = "not-a-process"
	CodeAbstractProcess  = "abstract-process"
	CodeOldVersion       = "old-version"
	CodeUnknownElement   = "unknown-element"
	CodeMisplacedElement = "misplaced-element"
	CodeElementOrder     = "element-order"
	CodeRepeatedElement  = "repeated-element"
	CodeMissingElement   = "missing-element"
	CodeEmptyList        = "empty-list"
	CodeStrayText        = "stray-text"
	CodeUnknownAttribute = "unknown-attribute"
	CodeMissingAttribute = "missing-attribute"
	CodeBadBoolean       = "bad-boolean"
	CodeBadKeyword       = "bad-keyword"
	CodeBadPattern       = "bad-pattern"
	CodeBadName          = "bad-name"
	CodeBadQName         = "bad-qname"
	CodeUndeclaredPrefix = "undeclared-prefix"
)
