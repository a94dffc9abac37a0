package xslt

import (
	"slices"
	"strings"
)

// checked returns e, having reported any attribute that it lacks or must not
// have (XSLT 1.0 §2.1).
func (c *compiler) checked(e *element) *element {
	required, optional := attributesOf(e.kind())
	for name := range strings.FieldsSeq(required) {
		if !e.has(name) {
			c.fail(e.place, "%s needs the attribute %s", e, name)
		}
	}
	allowed := strings.Fields(required + " " + optional)
	for _, a := range e.node.Attrs() {
		if name := a.Name(); name.Space == "" && !e.forwards && !slices.Contains(allowed, name.Local) {
			c.fail(place{e.document, a}, "%s has no attribute %s", e, name.Local)
		}
	}
	return e
}

// attributesOf is the summary of the syntax in appendix B.
func attributesOf(kind string) (required, optional string) {
	switch kind {
	case "apply-templates":
		return "", "select mode"
	case "attribute":
		return "name", "namespace"
	case "attribute-set":
		return "name", "use-attribute-sets"
	case "call-template", "processing-instruction":
		return "name", ""
	case "copy":
		return "", "use-attribute-sets"
	case "copy-of", "for-each":
		return "select", ""
	case "decimal-format":
		return "", "name decimal-separator grouping-separator infinity minus-sign NaN percent per-mille " +
			"zero-digit digit pattern-separator"
	case "element":
		return "name", "namespace use-attribute-sets"
	case "if", "when":
		return "test", ""
	case "import", "include":
		return "href", ""
	case "key":
		return "name match use", ""
	case "message":
		return "", "terminate"
	case "namespace-alias":
		return "stylesheet-prefix result-prefix", ""
	case "number":
		return "", "level count from value format lang letter-value grouping-separator grouping-size"
	case "output":
		return "", "method version encoding omit-xml-declaration standalone doctype-public doctype-system " +
			"cdata-section-elements indent media-type"
	case "param", "variable", "with-param":
		return "name", "select"
	case "preserve-space", "strip-space":
		return "elements", ""
	case "sort":
		return "", "select lang data-type order case-order"
	case "stylesheet", "transform":
		return "version", "id extension-element-prefixes exclude-result-prefixes"
	case "template":
		return "", "match name priority mode"
	case "text":
		return "", "disable-output-escaping"
	case "value-of":
		return "select", "disable-output-escaping"
	}
	return "", ""
}
