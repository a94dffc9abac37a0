package vm

import (
	"fmt"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Encode returns the call as it goes to another machine that is to make it.
func (c *Call) Encode() []byte {
	var w writer
	w.Uint(c.ID)
	w.Int(int64(c.Activity))
	w.Int(int64(c.Failures))
	w.String(c.Port.Link)
	w.Name(c.Port.Type.Name)
	w.String(c.Operation.Name)
	w.String(c.Address)
	w.value(value.Of(c.Message))
	w.session(c.Session)
	return w.Buf
}

// DecodeCall reads what [Call.Encode] returned.
func (p *Program) DecodeCall(data []byte) (Call, error) {
	l := loader{reader: reader{p, tree.Decoder{Reader: pack.NewReader(data)}}}
	c := Call{ID: l.Uint(), Activity: int(l.Int()), Failures: int(l.Int())}
	l.operation(&c)
	c.Address, c.Message, c.Session = l.String(), l.message(), l.session()
	if err := l.Err(); err != nil {
		return Call{}, fmt.Errorf("a call of %s: %w", p.Name, err)
	}
	return c, nil
}
