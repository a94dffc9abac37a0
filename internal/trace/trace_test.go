package trace_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/trace"
)

const (
	ids    = "-0123456789abcdef0123456789abcdef-00112233445566ff-01"
	parent = "00" + ids
)

func TestFromHeader(t *testing.T) {
	long := "a=" + strings.Repeat("x", 300)
	for _, c := range []struct {
		parents, states []string
		want            trace.Context
	}{
		{[]string{parent}, nil, parent},
		{[]string{parent}, []string{"a=1", "b=2"}, parent + "a=1,b=2"},
		{[]string{parent}, []string{long, long}, trace.Context(parent + long)},
		{[]string{parent}, []string{"a=\r\nHost: b"}, parent},
		{[]string{"01" + ids + "-more"}, nil, parent},
		{[]string{parent + "-more"}, nil, ""},
		{[]string{"ff" + ids}, nil, ""},
		{[]string{strings.ToUpper(parent)}, nil, ""},
		{[]string{"00-00000000000000000000000000000000-00112233445566ff-01"}, nil, ""},
		{[]string{"00-0123456789abcdef0123456789abcdef-0000000000000000-01"}, nil, ""},
		{[]string{parent, parent}, nil, ""},
		{nil, []string{"a=1"}, ""},
	} {
		if got := trace.FromHeader(http.Header{"Traceparent": c.parents, "Tracestate": c.states}); got != c.want {
			t.Errorf("%q and %q gave %q, want %q", c.parents, c.states, got, c.want)
		}
	}
}

func FuzzFromHeader(f *testing.F) {
	f.Add(parent, "a=1")
	f.Add("cc"+ids+"-x", strings.Repeat("a=1,", 200))
	f.Fuzz(func(t *testing.T, parent, state string) {
		given := trace.FromHeader(http.Header{"Traceparent": {parent}, "Tracestate": {state}})
		span, h := given.Span("instance", 1), http.Header{}
		span.SetHeader(h)
		if again := trace.FromHeader(h); again != span || span.SameTrace(given) != given.Valid() {
			t.Errorf("%q has the span %q, which is read as %q", given, span, again)
		}
	})
}
