// Package workbench is the service by which a process talks to the tool that runs
// it: it logs, measures, gives verdicts, takes data rows, waits at barriers and
// asks a person.
//
// A run has one [Bench], however many hosts it spans: the others forward each
// [Request] to it. All that it holds is in memory, and bounded.
package workbench

import (
	"context"
	_ "embed"
	"errors"
	"strconv"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Namespace is that of the service, and what a process imports.
const Namespace = "urn:tutti:workbench:1"

// WSDL describes the service.
//
//go:embed workbench.wsdl
var WSDL string

// PortType returns the name of the service's port type.
func PortType() tree.Name { return name("Workbench") }

func name(local string) tree.Name { return tree.Name{Space: Namespace, Local: local} }

// Service is a [Bench], or the way to one.
type Service interface {
	Do(context.Context, Request) (Response, error)
}

// Request is a call of an operation. Every part that one takes is simple.
type Request struct {
	Operation string
	Parts     []string
	// Process and Instance say who calls, if that is known.
	Process, Instance string
}

// Response is what an operation returns.
type Response struct {
	Answer string
	Rows   []Row
	// Refusal, unless empty, is the reason for the operation's declared fault.
	Refusal string
}

// Call does for a message what s does for a request. The caller is in r.
func Call(ctx context.Context, s Service, o *wsdl.Operation, m *value.Message, r Request) (*value.Message, error) {
	r.Operation = o.Name
	for i, p := range o.Input.Parts {
		if m == nil || i >= len(m.Parts) || !m.Parts[i].IsSet() {
			return nil, errors.New("part " + p.Name + " is missing")
		}
		r.Parts = append(r.Parts, m.Parts[i].Text())
	}
	response, err := s.Do(ctx, r)
	switch {
	case err != nil || o.Output == nil:
		return nil, err
	case response.Refusal != "":
		reason := tree.Build(name("reason"), func(b *tree.Builder) { b.Text(response.Refusal) })
		data := value.Of(message(value.Element(reason)))
		return nil, &value.Fault{Name: o.Faults[0].Name, Type: o.Faults[0].Message.Name, Data: data, Reason: response.Refusal}
	case len(response.Rows) > 0:
		return message(value.Element(response.Rows[0].element())), nil
	case len(o.Output.Parts) > 0:
		return message(value.Text(response.Answer)), nil
	}
	return message(), nil
}

func message(parts ...value.Value) *value.Message { return &value.Message{Parts: parts} }

func (r Row) element() *tree.Node {
	return tree.Build(tree.Name{Local: "row"}, func(b *tree.Builder) {
		b.Attr(tree.Name{Local: "number"}, strconv.Itoa(r.Number))
		for i, column := range r.Columns {
			b.Start(name("field"))
			b.Attr(tree.Name{Local: "name"}, column)
			b.Text(r.Values[i])
			b.End()
		}
	})
}

// takeRows is nextRow for many rows at once. It is not in the WSDL.
const takeRows = "takeRows"

// IsOutOfRows reports whether err is the fault noMoreRows.
func IsOutOfRows(err error) bool {
	f, ok := errors.AsType[*value.Fault](err)
	return ok && f.Name == name("noMoreRows")
}

// TakeRows returns up to n rows that no one else has had. None means that they are used up.
func TakeRows(ctx context.Context, s Service, n int) ([]Row, error) {
	response, err := s.Do(ctx, Request{Operation: takeRows, Parts: []string{strconv.Itoa(n)}})
	return response.Rows, err
}
