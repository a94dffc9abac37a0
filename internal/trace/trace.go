// Package trace carries W3C trace context (https://www.w3.org/TR/trace-context/)
// from a request to the calls that it causes.
//
// The ids of an instance's own trace and spans are worked out from its id. So a
// call can name its span as the parent before any listener has seen that span,
// and both agree on it after a restart.
package trace

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"regexp"
	"strings"
)

// Context is a valid traceparent of version 00, followed at once by any
// tracestate. The empty Context is none.
type Context string

const (
	parentLength = 55
	// maxState is how much of a tracestate must be passed on (§3.3.1.5).
	maxState = 512
)

var (
	parentSyntax = regexp.MustCompile(`^([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}(-.*)?$`)
	stateSyntax  = regexp.MustCompile(`^[\t -~]*$`)
)

// FromHeader returns the context of a request, or none if it is not valid.
func FromHeader(h http.Header) Context {
	parents := h["Traceparent"]
	if len(parents) != 1 {
		return ""
	}
	m := parentSyntax.FindStringSubmatch(parents[0])
	if m == nil || m[1] == "ff" || m[1] == "00" && m[4] != "" || strings.Trim(m[2], "0") == "" || strings.Trim(m[3], "0") == "" {
		return ""
	}
	state := strings.Join(h["Tracestate"], ",")
	if len(state) > maxState { // Only whole entries may go.
		state = state[:max(0, strings.LastIndexByte(state[:maxState+1], ','))]
	}
	if !stateSyntax.MatchString(state) {
		state = ""
	}
	return Context("00" + parents[0][2:parentLength] + state)
}

// Valid reports whether there is a context. The methods that take one apart need that.
func (c Context) Valid() bool { return len(c) >= parentLength }

// Parent returns the traceparent, or "".
func (c Context) Parent() string { return string(c[:min(len(c), parentLength)]) }

// SetHeader adds the context, if there is one, to the header of a request.
func (c Context) SetHeader(h http.Header) {
	if !c.Valid() {
		return
	}
	h["Traceparent"] = []string{c.Parent()}
	if state := string(c[parentLength:]); state != "" {
		h["Tracestate"] = []string{state}
	}
}

// TraceID returns the 16 bytes of the trace's id.
func (c Context) TraceID() []byte { return unhex(c[3:35]) }

// SpanID returns the 8 bytes of the parent's id.
func (c Context) SpanID() []byte { return unhex(c[36:52]) }

func unhex(digits Context) []byte {
	b, _ := hex.DecodeString(string(digits)) // FromHeader has checked them.
	return b
}

// SameTrace reports whether both are contexts of one trace.
func (c Context) SameTrace(d Context) bool { return c.Valid() && d.Valid() && c[3:35] == d[3:35] }

// Span returns the context whose parent is a run of an activity or, with run 0,
// the instance. It is in the trace of c or, with none, in one of the instance's own.
func (c Context) Span(instance string, run uint64) Context {
	span := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(instance), run))
	if !c.Valid() {
		own := sha256.Sum256([]byte(instance))
		return Context("00-" + hex.EncodeToString(own[:16]) + "-" + hex.EncodeToString(span[:8]) + "-01")
	}
	return c[:36] + Context(hex.EncodeToString(span[:8])) + c[52:]
}

type key struct{}

// With returns a ctx that carries c, which costs nothing if that is none.
func With(ctx context.Context, c Context) context.Context {
	if c == "" {
		return ctx
	}
	return context.WithValue(ctx, key{}, c)
}

// From returns what ctx carries.
func From(ctx context.Context) Context {
	c, _ := ctx.Value(key{}).(Context)
	return c
}
