package config

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema and the manual's tables")

const schemaFile = "../../schemas/tutti.schema.json"

func TestSchemaIsCurrent(t *testing.T) {
	g := generator{defs: map[string]*jsonschema.Schema{}}
	s := g.section(reflect.TypeFor[Config]())
	s.Schema, s.Title, s.Defs = "https://json-schema.org/draft/2020-12/schema", "tutti.yaml", g.defs
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	holdCurrent(t, schemaFile, string(text)+"\n")
}

func holdCurrent(t *testing.T, file, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(file); err != nil || string(have) != want {
		t.Errorf("%s is out of date (%v); run: go test ./internal/config -update", file, err)
	}
}

type generator struct{ defs map[string]*jsonschema.Schema }

func (g generator) section(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{}}
	if t != reflect.TypeFor[Listener]() {
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, f := range fieldsOf(t) {
		for _, from := range f.sources() {
			p := g.value(f, f.Type)
			p.Description = f.Tag.Get("doc") + map[source]string{
				fromEnv: " Name the environment variable that holds it.", fromFile: " Name the file that holds it.",
			}[from]
			s.Properties[f.key+string(from)] = p
		}
		if f.required && len(f.sources()) == 1 {
			s.Required = append(s.Required, f.key)
		}
	}
	return s
}

func (g generator) value(f field, t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return g.value(f, t.Elem())
	case t == reflect.TypeFor[time.Duration]():
		s.Type, s.Pattern = "string", `^(0|([0-9.]+(d|h|m|s|ms|us|µs|ns))+)$`
	case t == reflect.TypeFor[Size]():
		s.Types, s.Pattern = []string{"integer", "string"}, `^[0-9.]+ *([KMGkmg][Ii]?)?[Bb]?$`
	case isSection(t):
		if g.defs[t.Name()] == nil {
			g.defs[t.Name()] = g.section(t)
		}
		s.Ref = "#/$defs/" + t.Name()
	case f.enum() != nil && kind == reflect.String:
		for _, word := range f.enum() {
			s.Enum = append(s.Enum, word)
		}
	case isText(t), kind == reflect.String, kind == reflect.Struct:
		s.Types = []string{"string", "number", "boolean"} // any scalar is read as its text
	case kind == reflect.Map:
		s.Types, s.AdditionalProperties = []string{"object", "null"}, g.value(f, t.Elem())
	case kind == reflect.Slice:
		s.Types, s.Items = []string{"array", "null"}, g.value(f, t.Elem())
	case kind == reflect.Bool:
		s.Type = "boolean"
	default:
		s.Type, s.Minimum, s.Maximum = "integer", bound(f, "min"), bound(f, "max")
		if reflect.Zero(t).CanFloat() {
			s.Type = "number"
		}
	}
	return s
}

func bound(f field, tag string) *float64 {
	if n, err := strconv.ParseFloat(f.Tag.Get(tag), 64); err == nil {
		return &n
	}
	return nil
}
