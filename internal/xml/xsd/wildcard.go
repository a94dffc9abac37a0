package xsd

import (
	"slices"
	"strconv"
	"strings"
)

// Process is how what a wildcard matches is validated; a greater one is stricter.
type Process uint8

// The values of processContents.
const (
	Skip Process = iota
	Lax
	Strict
)

// Wildcard allows elements or attributes by their namespace.
type Wildcard struct {
	Except     bool     // whether it allows all but Namespaces
	Namespaces []string // sorted; "" is no namespace
	Process    Process
}

// Allows reports whether the wildcard matches names in a namespace. A nil
// wildcard allows nothing.
func (w *Wildcard) Allows(space string) bool {
	if w == nil {
		return false
	}
	_, listed := slices.BinarySearch(w.Namespaces, space)
	return listed != w.Except
}

// combine applies a set operation to w and v. The result has w's Process.
func (w *Wildcard) combine(v *Wildcard, op func(inW, inV bool) bool) *Wildcard {
	r := &Wildcard{Except: op(w.Except, v.Except), Process: w.Process}
	for _, space := range sortedSet(slices.Concat(w.Namespaces, v.Namespaces)) {
		if op(w.Allows(space), v.Allows(space)) != r.Except {
			r.Namespaces = append(r.Namespaces, space)
		}
	}
	return r
}

func sortedSet(s []string) []string {
	slices.Sort(s)
	return slices.Compact(s)
}

func (w *Wildcard) union(v *Wildcard) *Wildcard {
	return w.combine(v, func(a, b bool) bool { return a || b })
}

func (w *Wildcard) intersection(v *Wildcard) *Wildcard {
	return w.combine(v, func(a, b bool) bool { return a && b })
}

func (w *Wildcard) within(v *Wildcard) bool {
	return w.combine(v, func(a, b bool) bool { return a && !b }).isEmpty()
}

func (w *Wildcard) isEmpty() bool { return !w.Except && len(w.Namespaces) == 0 }

// expressible reports whether XSD 1.0 has a component for w (§3.10.6).
func (w *Wildcard) expressible() bool {
	return w == nil || !w.Except || len(w.Namespaces) == 0 || len(w.Namespaces) <= 2 && w.Namespaces[0] == ""
}

func (w *Wildcard) describe() string {
	quoted := make([]string, len(w.Namespaces))
	for i, space := range w.Namespaces {
		quoted[i] = strconv.Quote(space)
	}
	switch {
	case !w.Except:
		return "any element in the namespaces [" + strings.Join(quoted, ", ") + "]"
	case len(quoted) > 0:
		return "any element outside the namespaces [" + strings.Join(quoted, ", ") + "]"
	}
	return "any element"
}
