package soap

import (
	"errors"
	"io"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Definitions returns the WSDL that p was compiled from.
func (p *Port) Definitions() *wsdl.Definitions { return p.defs }

// OptionalParts returns the parts that a request may lack: those that the binding
// puts in headers, or leaves out.
func (p *Port) OptionalParts(o *wsdl.Operation) []*wsdl.Part {
	op := p.byName[o.Name]
	if op == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Input.Parts), func(part *wsdl.Part) bool {
		return slices.ContainsFunc(op.input.body, func(s slot) bool { return s.Index == part.Index })
	})
}

// FormatRequest returns the envelope of a request for an operation.
func (p *Port) FormatRequest(o *wsdl.Operation, m *value.Message) ([]byte, error) {
	op, err := p.operation(o)
	if err != nil {
		return nil, err
	}
	return p.appendEnvelope(nil, p.version, op.input, m, addressing{})
}

// ReadBody reads an HTTP body of a stated length, which is negative if unknown.
func (l Limits) ReadBody(body io.Reader, length int64) ([]byte, error) {
	b := buffer{data: make([]byte, 0, 1<<10)}
	err := b.read(body, length, l.orDefaults().MaxSize)
	return b.data, err
}

// IsTooLarge reports whether an error is about a message past the size limit.
func IsTooLarge(err error) bool {
	_, ok := errors.AsType[sizeError](err)
	return ok
}
