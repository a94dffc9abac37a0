package config

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

const (
	tableBegins = "<!-- The table is written by: go test ./internal/config -update -->\n"
	tableEnds   = "<!-- end of table -->\n"
)

func TestManualHasEveryKey(t *testing.T) {
	m := manual{t: t, seen: map[reflect.Type]string{}}
	m.section("", reflect.ValueOf(*Defaults()))
	holdTable(t, "../../docs/configuration.md", m.String())
}

func holdTable(t *testing.T, file, rows string) {
	t.Helper()
	text, err := os.ReadFile(file)
	before, rest, _ := strings.Cut(string(text), tableBegins)
	_, after, ok := strings.Cut(rest, tableEnds)
	if !ok {
		t.Fatalf("%s has no place for its table (%v)", file, err)
	}
	holdCurrent(t, file, before+tableBegins+"\n| key | default | |\n|---|---|---|\n"+rows+"\n"+tableEnds+after)
}

type manual struct {
	strings.Builder
	t *testing.T
	// seen has where each section that can be in several places is described.
	seen map[reflect.Type]string
}

func (m *manual) section(prefix string, v reflect.Value) {
	for sf := range v.Type().Fields() {
		switch where, repeated := m.seen[sf.Type]; {
		case sf.Tag.Get("yaml") != ",inline":
			for _, f := range fieldsOf(v.Type()) {
				if len(f.Index) == 1 && f.Name == sf.Name {
					m.field(prefix, f, v.FieldByIndex(f.Index))
				}
			}
		case repeated:
			var keys []string
			for _, f := range fieldsOf(sf.Type) {
				keys = append(keys, "`"+f.key+"`")
			}
			if where != "" {
				where = "under `" + strings.TrimSuffix(where, ".") + "`"
			} else {
				where = "at the top"
			}
			fmt.Fprintf(m, "| `%s…` | | %s, as %s. |\n", prefix, strings.Join(keys, ", "), where)
		default:
			m.seen[sf.Type] = prefix
			m.section(prefix, v.FieldByIndex(sf.Index))
		}
	}
}

func (m *manual) field(prefix string, f field, v reflect.Value) {
	inner, path := f.Type, prefix+f.key
	for ; inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Map || inner.Kind() == reflect.Slice; inner = inner.Elem() {
		path += map[reflect.Kind]string{reflect.Map: ".NAME", reflect.Slice: "[]"}[inner.Kind()]
	}
	doc := f.Tag.Get("doc")
	if doc == "" && !isSection(inner) {
		m.t.Errorf("%s has no doc tag", path)
	}
	if doc != "" {
		key := "`" + prefix + strings.Join(keysOf([]field{f}), "`, `") + "`"
		if words := f.enum(); words != nil {
			doc += " One of `" + strings.Join(words, "`, `") + "`."
		}
		fmt.Fprintf(m, "| %s | %s | %s |\n", key, written(v), strings.ReplaceAll(doc, "|", `\|`))
	}
	if isSection(inner) {
		if v.Type() != inner {
			v = reflect.Zero(inner)
		}
		m.seen[inner] = path + "."
		m.section(path+".", v)
	}
}

// written returns a default as the file would have it.
func written(v reflect.Value) string {
	if v.IsZero() || isSection(v.Type()) {
		return ""
	}
	if d, ok := v.Interface().(time.Duration); ok {
		return "`" + shortDuration(d) + "`"
	}
	return fmt.Sprintf("`%v`", reflect.Indirect(v).Interface())
}

func shortDuration(d time.Duration) string {
	for i, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
		if d%unit == 0 {
			return fmt.Sprintf("%d%c", d/unit, "dhms"[i])
		}
	}
	return d.String()
}
