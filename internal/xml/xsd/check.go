package xsd

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// inventory is what Load leaves for Check.
type inventory struct {
	schemas     []Origin
	definitions []*definition
	types       []*Type
	elements    []*Element
	attributes  []*Attribute
	defaulted   []*AttributeUse // the uses with a default or fixed value of their own
	objections  []*tree.Error
}

// sortErrors orders errors by position, without repeats.
func sortErrors(errs []*tree.Error) []*tree.Error {
	slices.SortFunc(errs, func(a, b *tree.Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(errs, func(a, b *tree.Error) bool { return *a == *b })
}
