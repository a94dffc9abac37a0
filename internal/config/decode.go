package config

import (
	"encoding"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// maxErrors is the most that are reported of one file.
const maxErrors = 50

// A decoder fills Go values from nodes, and collects all that is wrong.
type decoder struct {
	errs   Errors
	failed int
}

func (d *decoder) failf(n *node, format string, args ...any) {
	if d.failed++; d.failed <= maxErrors {
		d.errs = append(d.errs, n.errorf(format, args...))
	}
}

// value reads n into v, which is f or an item of it. Errors call it name.
func (d *decoder) value(n *node, f field, name string, from source, v reflect.Value) {
	t := v.Type()
	want, shape := scalar, "a single value"
	switch {
	case isText(t):
	case isSection(t), t.Kind() == reflect.Map:
		want, shape = mapping, "keys with values"
	case t.Kind() == reflect.Slice:
		want, shape = list, "a list, such as [a, b]"
	}
	switch {
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(n, f, name, from, v.Elem())
	case n.kind == null && want == scalar:
		d.failf(n, "%s has no value", name)
	case n.kind != null && n.kind != want:
		d.failf(n, "%s takes %s", name, shape)
	case t == reflect.TypeFor[Listener]():
		d.listener(n, "a listener", v.Addr().Interface().(*Listener))
	case isSection(t):
		d.section(n, name, v)
	case want == mapping:
		d.entries(n, f, from, v)
	case want == list:
		v.Set(reflect.MakeSlice(t, len(n.items), len(n.items)))
		for i, item := range n.items {
			d.value(item, f, "an item of "+name, from, v.Index(i))
		}
	default:
		if err := setScalar(n, f, from, v); err != nil {
			d.failf(n, "%s: %v", name, err)
		}
	}
}

func (d *decoder) entries(n *node, f field, from source, v reflect.Value) {
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, e := range n.entries {
		name, item := e.key.text, reflect.New(v.Type().Elem()).Elem()
		d.value(e.value, f, name, from, item)
		if v.Type() == reflect.TypeFor[Headers]() {
			name = http.CanonicalHeaderKey(name)
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(item.Interface().(Secret).Reveal()) {
				d.failf(e.key, "the name or value of header %q has a character that HTTP does not allow", name)
			}
		}
		key := reflect.ValueOf(name).Convert(v.Type().Key())
		if v.Type() == reflect.TypeFor[Headers]() && v.MapIndex(key).IsValid() {
			d.failf(e.key, "header %q is given twice", name)
		}
		v.SetMapIndex(key, item)
	}
}

// section reads the keys of n into structs, which share them out.
func (d *decoder) section(n *node, name string, structs ...reflect.Value) {
	before := d.failed
	var fields []field
	var values []reflect.Value
	for _, s := range structs {
		for _, f := range fieldsOf(s.Type()) {
			fields, values = append(fields, f), append(values, s.FieldByIndex(f.Index))
		}
	}
	given := map[int]string{}
	for _, e := range n.entries {
		key := e.key.text
		i, from := lookUp(fields, key)
		switch {
		case i >= 0 && given[i] != "" && fields[i].Type.Kind() != reflect.Map:
			d.failf(e.key, "%s and %s say the same thing; keep one", given[i], key)
		case i >= 0:
			given[i] = key
			d.value(e.value, fields[i], key, from, values[i])
		case slices.ContainsFunc(fields, func(f field) bool { return f.key == key }):
			d.failf(e.key, "a secret does not go in this file: name an environment variable with %s_env, or a file with %[1]s_file", key)
		default:
			d.failf(e.key, "unknown key %q in %s%s", Redact(key), name, hint(key, keysOf(fields)))
		}
	}
	if d.failed > before {
		return
	}
	for i, f := range fields {
		if f.required && given[i] == "" {
			d.failf(n, "%s needs %s", name, strings.Join(keysOf(fields[i:i+1]), " or "))
		}
	}
	for _, s := range structs {
		if c, ok := s.Addr().Interface().(interface{ Check() error }); ok && d.failed == before {
			d.place(n, name, c.Check())
		}
	}
}

// place reports an error at n, unless it has places of its own.
func (d *decoder) place(n *node, name string, err error) {
	if placed, ok := errors.AsType[Errors](err); ok {
		d.errs, d.failed = append(d.errs, placed...), d.failed+len(placed)
	} else if err != nil {
		d.failf(n, "%s: %s", name, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
}

func lookUp(fields []field, key string) (int, source) {
	for i, f := range fields {
		for _, from := range f.sources() {
			if key == f.key+string(from) {
				return i, from
			}
		}
	}
	return -1, literal
}

func setScalar(n *node, f field, from source, v reflect.Value) error {
	text, err := fetch(n, from)
	if err != nil {
		return err
	}
	switch target := v.Addr().Interface().(type) {
	case *Secret:
		*target = NewSecret(text)
	case *URL:
		*target = NewURL(text)
	case *Path:
		*target = Path(beside(n.file, text))
	case *time.Duration:
		if *target, err = ParseDuration(text); err == nil && *target == 0 && f.Tag.Get("min") != "0" {
			err = errors.New("it must be above zero")
		}
		return err
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	default:
		err = setPlain(text, f, v)
	}
	if err != nil {
		return err
	}
	return checkRange(f, v)
}

func setPlain(text string, f field, v reflect.Value) error {
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case v.Kind() == reflect.String:
		if words := f.enum(); words != nil && !slices.Contains(words, text) {
			return fmt.Errorf("unknown value %q%s", Redact(text), Offer(text, words))
		}
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return fmt.Errorf("%q is neither true nor false", Redact(text))
		}
		v.SetBool(strings.EqualFold(text, "true"))
	case v.CanInt():
		n, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		if v.SetInt(n); err != nil {
			return fmt.Errorf("%q is not a whole number, or is too large", Redact(text))
		}
	case v.CanUint():
		n, err := strconv.ParseUint(digits, 10, v.Type().Bits())
		if v.SetUint(n); err != nil {
			return fmt.Errorf("%q is not a whole number from 0 up, or is too large", Redact(text))
		}
	case v.CanFloat():
		n, err := strconv.ParseFloat(digits, v.Type().Bits())
		if v.SetFloat(n); err != nil || n-n != 0 {
			return fmt.Errorf("%q is not a number", Redact(text))
		}
	default:
		return fmt.Errorf("a Go %s cannot be read from a configuration", v.Type())
	}
	return nil
}

func checkRange(f field, v reflect.Value) error {
	if !v.CanInt() && !v.CanUint() && !v.CanFloat() {
		return nil
	}
	n := v.Convert(reflect.TypeFor[float64]()).Float()
	if least, err := strconv.ParseFloat(f.Tag.Get("min"), 64); err == nil && n < least {
		return fmt.Errorf("it must be at least %s", f.Tag.Get("min"))
	}
	if most, err := strconv.ParseFloat(f.Tag.Get("max"), 64); err == nil && n > most {
		return fmt.Errorf("it must be at most %s", f.Tag.Get("max"))
	}
	return nil
}

// fetch returns the text of n, or what it names. An error does not repeat the
// name, in case the secret itself was put in its place.
func fetch(n *node, from source) (string, error) {
	switch from {
	case fromEnv:
		if text := strings.TrimRight(os.Getenv(n.text), "\r\n"); text != "" {
			return text, nil
		}
		if strings.Trim(n.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
			return "", errors.New("no environment variable of that name is set; give its bare name, such as API_TOKEN")
		}
		return "", fmt.Errorf("the environment variable %s is not set, or is empty", n.text)
	case fromFile:
		name := beside(n.file, n.text)
		content, err := ReadText(name)
		text := strings.TrimRight(string(content), "\r\n")
		if err == nil && text == "" {
			err = fmt.Errorf("%s is empty", name)
		}
		return text, err
	}
	return n.text, nil
}

// beside returns a path as seen from the folder of a file.
func beside(file, path string) string {
	if path == "" || path == "-" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
