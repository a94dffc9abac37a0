package soap

import (
	"bytes"
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// ReadRequest reads a request for one of ports from the content of a file: a
// whole envelope, the one element of a body, or nothing for an empty body. The
// operation may be "" where the body tells it. Errors give file:line:column.
func (l Limits) ReadRequest(ports []*Port, operationName, file string, data []byte) (Request, error) {
	r := newRouter(ports)
	if operationName != "" {
		named := filter(r.operations, func(op *operation) bool { return op.Name == operationName })
		if len(named) == 0 {
			return Request{}, fmt.Errorf("there is no operation %q; the operations are %s", operationName, r.describe())
		}
		r = router{operations: named}
	}
	var e envelope
	if err := e.openFile(file, data, l.orDefaults()); err != nil {
		return Request{}, err
	}
	a := readAddressing(e.headers)
	op, err := r.find(&e, a.action, "")
	if err != nil {
		return Request{}, err
	}
	m, err := op.input.decode(&e)
	if err != nil {
		return Request{}, err
	}
	return Request{Port: op.port, Operation: op.Operation, Message: m, ID: a.messageID}, nil
}

func (e *envelope) openFile(file string, data []byte, l Limits) error {
	if len(data) > l.MaxSize {
		return fmt.Errorf("%s: %w", file, sizeError(l.MaxSize))
	}
	empty := len(bytes.TrimSpace(data)) == 0
	if empty {
		data = []byte("<Body/>") // Errors need a node to point at.
	}
	doc, err := tree.Parse(file, data, l.parsing())
	if err != nil {
		return err
	}
	root := doc.Root()
	if name := root.Name(); name == soap11.name("Envelope") || name == soap12.name("Envelope") {
		return e.open(doc)
	}
	e.doc, e.body = doc, root
	if !empty {
		e.content = []*tree.Node{root}
	}
	return nil
}

// FormatRequest returns the envelope of a request for an operation.
func (p *Port) FormatRequest(o *wsdl.Operation, m *value.Message) ([]byte, error) {
	op, err := p.operation(o)
	if err != nil {
		return nil, err
	}
	return p.appendEnvelope(nil, p.version, op.input, m, addressing{})
}

// FormatReply returns what the body of a reply to an operation would hold. It
// is empty for a one-way operation.
func (p *Port) FormatReply(o *wsdl.Operation, m *value.Message) ([]byte, error) {
	op, err := p.operation(o)
	if err != nil || op.output == nil {
		return nil, err
	}
	body, err := op.output.appendBody(nil, m, nil)
	if err != nil {
		return nil, err
	}
	return body, nil
}

// FormatFault returns the Fault element that would answer an operation.
func (p *Port) FormatFault(o *wsdl.Operation, f *value.Fault) ([]byte, error) {
	op, err := p.operation(o)
	if err != nil {
		return nil, err
	}
	out := op.newFault(p.version, f)
	return out.appendBare(nil, p.version), nil
}
