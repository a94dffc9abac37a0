package api_test

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/testenv"
	_ "github.com/tutti/tutti/listener"
)

func TestPromiseOfTheSettings(t *testing.T) {
	data, err := os.ReadFile("../schemas/tutti.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	features := decode[*schema](t, data).features("")
	for _, name := range []string{config.TokenVariable, config.ReadTokenVariable, config.HostsTokenVariable, config.URLVariable} {
		features = append(features, "$"+name)
	}
	packages, err := os.ReadDir("../listener")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range packages {
		if p.IsDir() && p.Name() != "internal" && p.Name() != "testdata" {
			features = append(features, listenerKeys(t, p.Name())...)
		}
	}
	testenv.Promise(t, "settings.txt", features)
}

// listenerKeys returns the keys that a type of listener asks for. The schema does not have them.
func listenerKeys(t *testing.T, name string) (features []string) {
	t.Helper()
	open, err := event.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	seen := errors.New("the settings were seen")
	_, err = open(event.Setup{Decode: func(settings any) error {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(settings).Elem()) {
			if key, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
				features = append(features, "("+name+" listener)."+key+presence(options == "required")+": "+field.Type.String())
			}
		}
		return seen
	}})
	if !errors.Is(err, seen) {
		t.Fatalf("the %s listener does not read its settings first: %v", name, err)
	}
	return features
}
