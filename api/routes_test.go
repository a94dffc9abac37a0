package api_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/internal/testenv"
)

const token = "a token for this test"

func open(t *testing.T, options ...tutti.Option) *tutti.Engine {
	t.Helper()
	engine, err := tutti.Open(t.Context(), append(options, admin.WithToken(token))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close(context.Background()) })
	return engine
}

func get(engine *tutti.Engine, path string) []byte {
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	engine.Handler().ServeHTTP(answer, request)
	return answer.Body.Bytes()
}

// An operation is as much of one in OpenAPI as a client depends on.
type operation struct {
	Parameters []struct {
		In, Name string
		Required bool
		Schema   *schema
	}
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

func (b body) features(at string) (features []string) {
	for mediaType, content := range b.Content {
		features = append(append(features, at+" "+mediaType), content.Schema.features(at+" "+mediaType)...)
	}
	return features
}

func (o operation) features(route string) []string {
	features := append(o.RequestBody.features(route+" takes"), route)
	for _, p := range o.Parameters {
		if at := route + " " + p.In + " " + p.Name; p.In != "path" {
			features = append(append(features, at+presence(p.Required)), p.Schema.features(at)...)
		}
	}
	for status, answer := range o.Responses {
		if status != "default" {
			features = append(append(features, route+" "+status), answer.features(route+" "+status)...)
		}
	}
	return features
}

func TestPromiseOfTheRoutes(t *testing.T) {
	document := decode[struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]*schema }
	}](t, get(open(t), "/api/v1/openapi.json"))

	features := (&schema{Defs: document.Components.Schemas}).features("")
	for path, methods := range document.Paths {
		for method, o := range methods {
			features = append(features, o.features(strings.ToUpper(method)+" "+path)...)
		}
	}
	testenv.Promise(t, "routes.txt", features)
}

type stock struct{}

func (stock) Reserve(context.Context, *shop.Order) (*shop.Result, error) {
	return &shop.Result{Total: "1"}, nil
}

func TestPromiseOfTheMetrics(t *testing.T) {
	// A metric with labels appears once it has something to count.
	listener := event.ListenerFunc(func(context.Context, []event.Event) error { return nil })
	engine := open(t, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{})), tutti.WithListener("any", listener, event.Filter{}))
	if _, err := shop.NewOrchestrateClient(engine).Place(t.Context(), &shop.Order{}); err != nil {
		t.Fatal(err)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(get(engine, "/metrics")))
	if err != nil {
		t.Fatal(err)
	}
	var features []string
	for name, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			labels = append(labels, label.GetName())
		}
		if strings.HasPrefix(name, "tutti_") {
			features = append(features, fmt.Sprint(name, " ", family.GetType(), " ", labels))
		}
	}
	testenv.Promise(t, "metrics.txt", features)
}
