package config

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
)

// Listener is an entry of "listeners". Its other keys belong to its type, which
// reads them with [Listener.Decode].
type Listener struct {
	Type string `yaml:"type,required" doc:"The name that the listener type is registered under. The entry's other keys are that type's."`

	// settings is the entry without the keys above.
	settings, entry *node
}

// Decode reads the entry's other keys into the structs that targets point to,
// by the rules in the package's documentation. A key that none of them has is
// an error. What the entry does not set stays as it is.
func (l Listener) Decode(targets ...any) error {
	var d decoder
	values := make([]reflect.Value, len(targets))
	for i, t := range targets {
		values[i] = reflect.ValueOf(t).Elem()
	}
	settings := l.settings
	if settings == nil {
		settings = &node{kind: mapping}
	}
	d.section(settings, "the "+l.Type+" listener", values...)
	return d.errs.Err()
}

// Errorf returns an error at one of the entry's keys, or at the entry if it has
// no such key.
func (l Listener) Errorf(key, format string, args ...any) error {
	return l.entry.find([]string{key}).errorf(format, args...)
}

// Dir returns the folder of the file that the entry is in, or "".
func (l Listener) Dir() string {
	if l.entry == nil {
		return ""
	}
	return filepath.Dir(l.entry.file)
}

// Placed returns those errors in err that have a place in a configuration.
func Placed(err error) Errors {
	if one, ok := errors.AsType[*Error](err); ok {
		return Errors{one}
	}
	all, _ := errors.AsType[Errors](err)
	return all
}

// listener reads the keys that every entry has, and keeps the rest for its type.
func (d *decoder) listener(n *node, name string, l *Listener) {
	own, rest := *n, *n
	own.entries, rest.entries = nil, nil
	known := keysOf(fieldsOf(reflect.TypeFor[Listener]()))
	for _, e := range n.entries {
		if slices.Contains(known, e.key.text) {
			own.entries = append(own.entries, e)
		} else {
			rest.entries = append(rest.entries, e)
		}
	}
	d.section(&own, name, reflect.ValueOf(l).Elem())
	l.settings, l.entry = &rest, n
}
