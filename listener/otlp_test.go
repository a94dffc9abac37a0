package listener_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// readSpans reads each request with OpenTelemetry's own types.
func (r *rig) readSpans(s *sink) (spans []*tracepb.Span) {
	r.Helper()
	for _, got := range s.requests() {
		var data tracepb.TracesData
		r.check(proto.Unmarshal(got.body, &data))
		equal(r, "request", got.path+" "+got.header.Get("Content-Type"), "/v1/traces application/x-protobuf")
		equal(r, "service", data.ResourceSpans[0].Resource.Attributes[0].Value.GetStringValue(), "tutti")
		spans = append(spans, data.ResourceSpans[0].ScopeSpans[0].Spans...)
	}
	return spans
}

// outline gives each span as its parent's name and its own, in the order that they ended.
func (r *rig) outline(spans []*tracepb.Span) string {
	r.Helper()
	var lines []string
	for _, s := range spans {
		parent := hex.EncodeToString(s.ParentSpanId)
		if i := slices.IndexFunc(spans, func(p *tracepb.Span) bool { return slices.Equal(p.SpanId, s.ParentSpanId) }); i >= 0 {
			parent = spans[i].Name
		}
		if lines = append(lines, parent+" > "+s.Name); s.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR {
			lines[len(lines)-1] += "!"
		}
		equal(r, "one trace, and an end after the start", slices.Equal(s.TraceId, spans[0].TraceId) && s.StartTimeUnixNano <= s.EndTimeUnixNano, true)
	}
	return strings.Join(lines, ", ")
}

const counted = "sequence > receive, while > assign count, while > assign count, while > assign count, sequence > while, sequence > reply, "

func TestOTLPHasASpanForEachActivity(t *testing.T) {
	r, s := newRig(t), newSink(t, failing(1, http.StatusServiceUnavailable))
	r.start("listeners: [{type: otlp, endpoint: %q}]", strings.TrimPrefix(s.URL, "http://"))
	r.send("fail")
	r.awaitDelivered(len(r.events()))
	equal(t, "spans", r.outline(r.readSpans(s)), counted+"if > throw!, sequence > if!, Loop > sequence!,  > Loop!")
}

func TestOTLPGoesOnWithTheCallersTraceAfterARestart(t *testing.T) {
	const traceID, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	parents := make(chan string, 1)
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parents <- r.Header.Get("Traceparent")
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, envelope("text", "wait"))
	}))
	defer partner.Close()
	r, s := newRig(t), newSink(t, nil)
	for _, element := range []string{"text", "go"} {
		r.start("listeners: [{type: otlp, endpoint: %q}]\nprocesses: {Loop: {links: {partner: {address: %q}}}}", s.URL, partner.URL)
		request := httptest.NewRequest(http.MethodPost, "/Loop/client", strings.NewReader(envelope(element, "wait")))
		request.Header = http.Header{"Content-Type": {"text/xml"}, "Traceparent": {"00-" + traceID + "-" + caller + "-01"}}
		response := httptest.NewRecorder()
		r.ServeHTTP(response, request)
		equal(t, response.Body.String(), response.Code, http.StatusOK)
	}
	r.stop()
	spans := r.readSpans(s)
	equal(t, "spans", r.outline(spans), counted+"sequence later > receive go, sequence later > invoke ask, sequence later > reply done, "+
		"if > sequence later, sequence > if, Loop > sequence, "+caller+" > Loop")
	invoke := spans[slices.IndexFunc(spans, func(s *tracepb.Span) bool { return s.Kind == tracepb.Span_SPAN_KIND_CLIENT })]
	equal(t, "trace", hex.EncodeToString(invoke.TraceId), traceID)
	equal(t, "the partner's parent", <-parents, fmt.Sprintf("00-%s-%x-01", traceID, invoke.SpanId))
}
