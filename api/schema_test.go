package api_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
)

// A schema is the part of JSON Schema that says which keys, types and words there are.
type schema struct {
	Ref        string             `json:"$ref"`
	Defs       map[string]*schema `json:"$defs"`
	Type       typeNames
	Properties map[string]*schema
	Required   []string
	Items      *schema
	Additional json.RawMessage `json:"additionalProperties"`
	Enum       []string
}

// typeNames are written as a list, or as its one item.
type typeNames []string

func (n *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(n))
}

func (s *schema) features(at string) (features []string) {
	if s == nil {
		return nil
	}
	if at != "" && s.Ref != "" {
		features = append(features, at+": ("+path.Base(s.Ref)+")")
	} else if at != "" && s.Type != nil {
		features = append(features, at+": "+strings.Join(s.Type, " or "))
	}
	for _, word := range s.Enum {
		features = append(features, at+" = "+word)
	}
	for name, def := range s.Defs {
		features = append(features, def.features("("+name+")")...)
	}
	for key, value := range s.Properties {
		member := strings.TrimPrefix(at+"."+key, ".")
		features = append(append(features, member+presence(slices.Contains(s.Required, key))), value.features(member)...)
	}
	var entry *schema
	if json.Unmarshal(s.Additional, &entry) == nil { // It may also be true or false.
		features = append(features, entry.features(at+".*")...)
	}
	return append(features, s.Items.features(at+"[]")...)
}

func presence(required bool) string {
	if required {
		return " required"
	}
	return " optional"
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
