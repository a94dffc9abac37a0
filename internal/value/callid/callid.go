// Package callid carries the id of a call to a partner in a context.
package callid

import "context"

type key struct{}

// With returns a context that has an id.
func With(ctx context.Context, id string) context.Context { return &carrier{ctx, id} }

// From returns the id that ctx has, or "".
func From(ctx context.Context) string {
	if c, ok := ctx.Value(key{}).(*carrier); ok {
		return c.id
	}
	return ""
}

// carrier costs one allocation, where [context.WithValue] would take two.
type carrier struct {
	context.Context
	id string
}

func (c *carrier) Value(k any) any {
	if k == (key{}) {
		return c
	}
	return c.Context.Value(k)
}
