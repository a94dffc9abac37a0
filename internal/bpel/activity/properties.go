package activity

import (
	"iter"
	"strings"
)

// Properties yields the name and value of each property in a correlation key.
func Properties(key string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for property := range strings.FieldsFuncSeq(key, func(r rune) bool { return strings.ContainsRune(propertySeparator+setSeparator, r) }) {
			var space int // A namespace may have an equals sign of its own.
			if property[0] == '{' {
				space = strings.IndexByte(property, '}') + 1
			}
			local, value, _ := strings.Cut(property[space:], "=")
			if !yield(property[:space]+local, value) {
				return
			}
		}
	}
}
