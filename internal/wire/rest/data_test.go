package rest_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/wire/rest"
)

func TestParseData(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\"a\": \"é\"}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]map[string]string{
		"":                     {},
		" null ":               {},
		"\ufeff{\"a\": \"é\"}": {"a": "é"},
		utf16:                  {"a": "é"},
		`{"a": 1.50, "b": 12345678901234567890, "c": 1e3, "d": true, "e": null}`: {
			"a": "1.50", "b": "12345678901234567890", "c": "1000", "d": "true", "e": "",
		},
		`{"r": {"x": "<&"}, "r.y": 2, "l": [{"n": 1}, 2]}`: {"r.x": "<&", "r.y": "2", "l.0.n": "1", "l.1": "2"},
		`{"a": 1.2345678901234567891e19, "b": 1e200, "c": 1e-9223372036854775808}`: {
			"a": "12345678901234567891", "b": "1" + strings.Repeat("0", 200), "c": "0",
		},
		`{"l.1": "b", "l.0": "a"}`: {"l.0": "a", "l.1": "b"},
	} {
		record, err := rest.ParseData("in", []byte(text))
		if got := maps.Collect(record.All()); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestParseDataRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`[1]`:                                    "in:1:2: the data must be a JSON object",
		"{\n\"é\": 1,}":                          "in:2:8: invalid character '}'",
		`{"a": [1`:                               "in:1:9: the JSON ends too soon",
		`{} {}`:                                  "something follows",
		"{\"a\": \"\xe9\"}":                      "in:1:8: JSON must be in UTF-8",
		`{"a b": 1}`:                             `field "a b" is not declared`,
		`{"0": 1}`:                               `field "0" is not declared`,
		`{"a": 1, "a.b": 2}`:                     `field "a" is given both text and members`,
		`{"l.99999999999": 1}`:                   `list "l" has no item 0`,
		`{"l": [1], "l.x": 2}`:                   `list "l" has no item 1`,
		`{"a":` + strings.Repeat("[", 1000):      "deeper than the limit",
		`{"a":[` + strings.Repeat("1,", 100_001): "more values than the limit",
	} {
		if _, err := rest.ParseData("in", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParseData(f *testing.F) {
	f.Add([]byte(`{"a": 1e2, "r": {"l": [1, {"x": null}], "l.2": "é"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := rest.ParseData("in", data)
		if err != nil {
			return
		}
		for path, text := range record.All() {
			if got, ok := record.Lookup(path); !ok || got != text {
				t.Errorf("%s is %q, but reads as %q", path, text, got)
			}
		}
	})
}
