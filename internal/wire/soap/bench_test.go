package soap_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
)

// bigOrder makes a request of about 1 KB.
func bigOrder() string {
	return "<s:order><s:id>A</s:id>" + strings.Repeat("\n  <s:price>10.5</s:price>", 30) + "</s:order>"
}

func fixedServer(b *testing.B, shop *shop) http.Handler {
	reply := message(element(b, total))
	return soap.NewServer([]soap.Endpoint{{
		Port: shop.soap11, Handler: func(context.Context, soap.Request) (*value.Message, error) { return reply, nil },
	}}, soap.ServerOptions{})
}

// sink is a ResponseWriter that keeps only the status.
type sink struct {
	header http.Header
	status int
}

func (s *sink) Header() http.Header         { return s.header }
func (s *sink) Write(p []byte) (int, error) { return len(p), nil }
func (s *sink) WriteHeader(status int)      { s.status = status }

// BenchmarkServer is what SOAP adds to a request, without net/http.
func BenchmarkServer(b *testing.B) {
	server, request := fixedServer(b, newShop(b)), in11(bigOrder())
	body := strings.NewReader(request)
	w, r := &sink{header: http.Header{}}, httptest.NewRequest(http.MethodPost, "/", body)
	r.Header.Set("Content-Type", "text/xml; charset=utf-8")
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(request)
		if server.ServeHTTP(w, r); w.status != http.StatusOK {
			b.Fatal(w.status)
		}
	}
}

// BenchmarkClient is what SOAP adds to a call, without net/http.
func BenchmarkClient(b *testing.B) {
	benchmarkCall(b, soap.ClientOptions{Transport: canned{http.StatusOK, in11(total)}}, "http://127.0.0.1/shop")
}

func benchmarkCall(b *testing.B, o soap.ClientOptions, address string) {
	port, client := newShop(b).soap11, newClient(b, o)
	request, err := soap.Limits{}.ReadRequest([]*soap.Port{port}, "", "order", []byte(in11(bigOrder())))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Call(b.Context(), port, request.Operation, address, request.Message, "urn:id"); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLoopback puts SOAP at neither end of a connection, at one and at both.
func BenchmarkLoopback(b *testing.B) {
	request, reply := in11(bigOrder()), in11(total)
	plainCalls := func(b *testing.B, h http.Handler) {
		address, transport := listen(b, h), &http.Transport{}
		defer transport.CloseIdleConnections()
		b.ReportAllocs()
		for b.Loop() {
			r, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, address, strings.NewReader(request))
			r.Header.Set("Content-Type", "text/xml; charset=utf-8")
			response, err := transport.RoundTrip(r)
			if err != nil || response.StatusCode != http.StatusOK {
				b.Fatal(response, err)
			}
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
	b.Run("bare", func(b *testing.B) {
		plainCalls(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", "text/xml; charset=utf-8")
			_, _ = io.WriteString(w, reply)
		}))
	})
	b.Run("server", func(b *testing.B) { plainCalls(b, fixedServer(b, newShop(b))) })
	b.Run("both", func(b *testing.B) { benchmarkCall(b, soap.ClientOptions{}, listen(b, fixedServer(b, newShop(b)))) })
}
