package otlp

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/trace"
)

// An instance is the spans of one that have begun and not ended.
type instance struct {
	seq uint64 // of the last event applied
	// caller is the context of the request that started it, if that had one.
	caller trace.Context
	// open goes by run, and has the instance's own span under 0.
	open map[uint64]*tracepb.Span
}

// maxSpanEvents is OpenTelemetry's default limit on the events of a span.
const maxSpanEvents = 128

// apply appends the spans that an event ends. Values of variables are no part of a trace.
func (in *instance) apply(ended []*tracepb.Span, e *event.Event) []*tracepb.Span {
	in.seq = e.Seq
	if e.Type == event.Started {
		in.caller = trace.Context(e.TraceParent)
	}
	if in.open[0] == nil {
		in.begin(e, 0)
	}
	switch e.Type {
	case event.Started, event.VariableChanged:
	case event.ActivityStarted:
		in.begin(e, e.Run)
	case event.ActivityEnded, event.ActivityFaulted, event.ActivityTerminated:
		if in.open[e.Run] == nil { // Its start is no longer stored, or was not made.
			in.begin(e, e.Run)
		}
		ended = append(ended, in.end(e, e.Run))
	case event.Completed, event.Faulted, event.Terminated:
		for _, run := range slices.Backward(slices.Sorted(maps.Keys(in.open))) {
			ended = append(ended, in.end(e, run))
		}
	default:
		note(cmp.Or(in.open[e.Run], in.open[0]), e)
	}
	return ended
}

func (in *instance) begin(e *event.Event, run uint64) {
	own := in.caller.Span(e.Instance, run)
	span := &tracepb.Span{
		TraceId: own.TraceID(), SpanId: own.SpanID(), Kind: tracepb.Span_SPAN_KIND_INTERNAL,
		StartTimeUnixNano: uint64(e.Time.UnixNano()),
		Attributes:        attributes("tutti.process", e.Process, "tutti.instance", e.Instance),
	}
	in.open[run] = span
	if run == 0 {
		span.Name, span.Kind = e.Process[strings.LastIndexByte(e.Process, '}')+1:], tracepb.Span_SPAN_KIND_SERVER
		if in.caller.Valid() {
			span.ParentSpanId = in.caller.SpanID()
		}
		return
	}
	span.Name = strings.TrimSpace(e.ActivityKind + " " + e.ActivityName)
	span.ParentSpanId = cmp.Or(in.open[e.ParentRun], in.open[0]).SpanId
	span.Attributes = append(span.Attributes, activity(e)...)
	if e.ActivityKind == "invoke" {
		span.Kind = tracepb.Span_SPAN_KIND_CLIENT
	}
}

func (in *instance) end(e *event.Event, run uint64) *tracepb.Span {
	span := in.open[run]
	delete(in.open, run)
	span.EndTimeUnixNano = uint64(e.Time.UnixNano())
	span.Attributes = append(span.Attributes, attributes("tutti.outcome", string(e.Type), "error.type", e.Fault)...)
	if e.Type == event.Faulted || e.Type == event.ActivityFaulted {
		span.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: valid(cmp.Or(e.Reason, e.Fault))}
	}
	return span
}

func note(span *tracepb.Span, e *event.Event) {
	if len(span.Events) == maxSpanEvents {
		span.DroppedEventsCount++
		return
	}
	var value string
	if e.Value != nil {
		value = strconv.FormatBool(*e.Value)
	}
	span.Events = append(span.Events, &tracepb.Span_Event{
		Name: string(e.Type), TimeUnixNano: uint64(e.Time.UnixNano()),
		Attributes: append(activity(e), attributes("tutti.name", e.Name, "tutti.value", value)...),
	})
}

func activity(e *event.Event) []*commonpb.KeyValue {
	return attributes("tutti.activity.kind", e.ActivityKind, "tutti.activity.name", e.ActivityName, "tutti.activity.xpath", e.ActivityPath)
}

// attributes takes keys and values by turns, and leaves out what is empty.
func attributes(pairs ...string) (list []*commonpb.KeyValue) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			value := &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: valid(pair[1])}}
			list = append(list, &commonpb.KeyValue{Key: pair[0], Value: value})
		}
	}
	return list
}

// valid mends text that protobuf would refuse, and refuse again at every attempt.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
