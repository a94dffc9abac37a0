package store

import (
	"fmt"

	"github.com/tutti/tutti/internal/pack"
)

// Envelope is the stored form of the fields of a message that no query reads.
type Envelope struct{ *Message }

// Bytes encodes them.
func (m Envelope) Bytes() []byte {
	var w pack.Writer
	w.String(m.Request)
	w.String(m.Start)
	w.Uint(uint64(len(m.Claims)))
	for _, claim := range m.Claims {
		w.String(claim)
	}
	w.Uint(uint64(len(m.To)))
	for _, to := range m.To {
		w.String(to.Route)
		w.String(to.Key)
	}
	return w.Buf
}

// Scan decodes them from a column. It implements [database/sql.Scanner].
func (m Envelope) Scan(src any) error {
	data, _ := src.([]byte)
	r := pack.NewReader(data)
	m.Request, m.Start = r.String(), r.String()
	for range r.Len() {
		m.Claims = append(m.Claims, r.String())
	}
	for range r.Len() {
		m.To = append(m.To, Address{Route: r.String(), Key: r.String()})
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("message %d: %w", m.ID, err)
	}
	return nil
}
