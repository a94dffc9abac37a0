package xsd

import (
	"iter"
	"slices"
)

// IsSimple reports whether t is a simple type, rather than a complex one.
func (t *Type) IsSimple() bool { return t.simple }

// DerivesFrom reports whether t is the built-in type with the given local
// name, or is derived from it.
func (t *Type) DerivesFrom(builtin string) bool {
	for ; t != nil; t = t.Base {
		if t.Name.Local == builtin && t.Name.Space == Namespace {
			return true
		}
	}
	return false
}

// String returns the type's name for a message.
func (t *Type) String() string {
	switch {
	case t.Name.Local == "":
		return "an anonymous type"
	case t.Name.Space == Namespace:
		return "xsd:" + t.Name.Local
	}
	return t.Name.String()
}

// derives is Type Derivation OK (§3.4.6, §3.14.6): whether t is base, or is
// derived from it or a member of it by no step that is blocked.
func (t *Type) derives(base *Type, blocked Derivation) bool {
	for ; t != nil; t = t.Base {
		switch {
		case t == base:
			return true
		case t.Derivation&blocked != 0:
			return false
		case base.hasMember(t):
			return true
		}
	}
	return false
}

func (t *Type) hasMember(m *Type) bool {
	return slices.ContainsFunc(t.Members, func(u *Type) bool { return u == m || u.hasMember(m) })
}

// Substitutes reports whether e is head, or is in its substitution group at
// any depth. It does not ask whether head blocks the substitution.
func (e *Element) Substitutes(head *Element) bool {
	for ; e != nil; e = e.Head {
		if e == head {
			return true
		}
	}
	return false
}

// Alternatives yields e, and then each element that may stand in its place
// (Substitution Group OK, §3.3.6). Some may be abstract.
func (e *Element) Alternatives() iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		if !yield(e) || e.Block&Substitution != 0 {
			return
		}
		for queue := slices.Clip(e.Members); len(queue) > 0; {
			m := queue[0]
			if e.admits(m.Type) && !yield(m) {
				return
			}
			queue = append(queue[1:], m.Members...)
		}
	}
}

// admits reports whether a member of e's group may have type t: neither e nor
// any type on the way may block a step of the derivation.
func (e *Element) admits(t *Type) bool {
	blocked := e.Block
	for step := t; step != e.Type && step.Base != nil; step = step.Base {
		blocked |= step.Base.Block
	}
	return t.derives(e.Type, blocked)
}
