package config

import (
	"io"
	"iter"
)

// YAML is a value in a file of another kind than the configuration, read by the
// same rules and within the same limits. A scalar is its text. The zero YAML is a
// value that is not there.
type YAML struct{ n *node }

// ReadYAML reads a file's one document. If that is wrong, the error is an [Errors].
func ReadYAML(file string, r io.Reader) (YAML, error) {
	text, err := decodeText(file, r)
	if err != nil {
		return YAML{}, err
	}
	if err := checkUTF8(file, text); err != nil {
		return YAML{}, Errors{err}
	}
	root, errs := parseYAML(file, string(text))
	return YAML{root}, errs.Err()
}

// IsSet reports whether y is there, even as null.
func (y YAML) IsSet() bool { return y.n != nil }

// IsText reports whether y is a scalar other than null.
func (y YAML) IsText() bool { return y.n != nil && y.n.kind == scalar }

// IsList reports whether y is a sequence.
func (y YAML) IsList() bool { return y.n != nil && y.n.kind == list }

// IsMapping reports whether y has keys and values.
func (y YAML) IsMapping() bool { return y.n != nil && y.n.kind == mapping }

// Text returns that of a scalar, or "".
func (y YAML) Text() string {
	if y.n == nil {
		return ""
	}
	return y.n.text
}

// Items returns those of a list. Any other value but null is its own one item.
func (y YAML) Items() []YAML {
	if y.IsText() || y.IsMapping() {
		return []YAML{y}
	}
	var items []YAML
	for i := 0; y.IsList() && i < len(y.n.items); i++ {
		items = append(items, YAML{y.n.items[i]})
	}
	return items
}

// Entries yields the keys and values of a mapping, in order.
func (y YAML) Entries() iter.Seq2[YAML, YAML] {
	return func(yield func(key, value YAML) bool) {
		for i := 0; y.IsMapping() && i < len(y.n.entries); i++ {
			if e := y.n.entries[i]; !yield(YAML{e.key}, YAML{e.value}) {
				return
			}
		}
	}
}

// Get returns the value of a key.
func (y YAML) Get(key string) YAML {
	if !y.IsMapping() || y.n.index(key) < 0 {
		return YAML{}
	}
	return YAML{y.n.entries[y.n.index(key)].value}
}

// Errorf returns an error at the place of y.
func (y YAML) Errorf(format string, args ...any) *Error { return y.n.errorf(format, args...) }
