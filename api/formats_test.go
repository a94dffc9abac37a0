package api_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/internal/testenv"
)

// A schema is the part of JSON Schema that says which keys and words there are.
type schema struct {
	Ref        string             `json:"$ref"`
	Defs       map[string]*schema `json:"$defs"`
	Properties map[string]*schema
	Items      *schema
	Additional json.RawMessage `json:"additionalProperties"`
	Enum       []string
}

func (s *schema) features(path string) (features []string) {
	if s == nil {
		return nil
	}
	for _, word := range s.Enum {
		features = append(features, path+" = "+word)
	}
	for name, def := range s.Defs {
		features = append(features, def.features("("+name+")")...)
	}
	for key, value := range s.Properties {
		key = strings.TrimPrefix(path+"."+key, ".")
		features = append(append(features, key), value.features(key)...)
	}
	var entry *schema
	if json.Unmarshal(s.Additional, &entry) == nil { // It may also be true or false.
		features = append(features, entry.features(path+".*")...)
	}
	return append(features, s.Items.features(path+"[]")...)
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestPromiseOfTheSettings(t *testing.T) {
	data, err := os.ReadFile("../schemas/tutti.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Promise(t, "settings.txt", decode[*schema](t, data).features(""))
}

func TestPromiseOfTheRoutes(t *testing.T) {
	const token = "a token for this test"
	engine, err := tutti.Open(t.Context(), admin.WithToken(token))
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close(t.Context())
	request, answer := httptest.NewRequest(http.MethodGet, "/api/v1/openapi.json", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	engine.Handler().ServeHTTP(answer, request)
	document := decode[struct {
		Paths      map[string]map[string]struct{ Parameters []struct{ In, Name string } }
		Components struct{ Schemas map[string]*schema }
	}](t, answer.Body.Bytes())

	features := (&schema{Defs: document.Components.Schemas}).features("")
	for path, methods := range document.Paths {
		for method, operation := range methods {
			route := strings.ToUpper(method) + " " + path
			features = append(features, route)
			for _, p := range operation.Parameters {
				if p.In != "path" {
					features = append(features, route+" "+p.In+" "+p.Name)
				}
			}
		}
	}
	testenv.Promise(t, "routes.txt", features)
}
