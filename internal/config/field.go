package config

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
)

// A field is a setting of a section, as its tags describe it.
type field struct {
	reflect.StructField
	key      string
	required bool
}

// A source says where a value is: in the file, or at a place that the file names.
// It is the end of the key.
type source string

const (
	literal  source = ""
	fromEnv  source = "_env"
	fromFile source = "_file"
)

func (f field) sources() []source {
	switch f.Type {
	case reflect.TypeFor[Secret]():
		return []source{fromEnv, fromFile}
	case reflect.TypeFor[URL](), reflect.TypeFor[Headers]():
		return []source{literal, fromEnv, fromFile}
	}
	return []source{literal}
}

func (f field) enum() []string {
	if words := f.Tag.Get("enum"); words != "" {
		return strings.Split(words, ",")
	}
	return nil
}

// isSection reports whether a type is written as keys that its fields name.
func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[Secret]() && t != reflect.TypeFor[URL]() && !isText(t)
}

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// fieldsOf returns the settings of a section, those of inline ones included. A
// field with no tag has its name, in lower case.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	for f := range t.Fields() {
		words := strings.Split(f.Tag.Get("yaml"), ",")
		switch {
		case words[0] == "-":
		case slices.Contains(words[1:], "inline"):
			for _, inner := range fieldsOf(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		case f.IsExported():
			if words[0] == "" {
				words[0] = strings.ToLower(f.Name)
			}
			fields = append(fields, field{f, words[0], slices.Contains(words[1:], "required")})
		}
	}
	return fields
}

// keysOf returns every key that sets one of the fields.
func keysOf(fields []field) []string {
	var keys []string
	for _, f := range fields {
		for _, s := range f.sources() {
			keys = append(keys, f.key+string(s))
		}
	}
	return keys
}
