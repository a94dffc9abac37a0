package datatype

import (
	"cmp"
	"errors"
	"fmt"
)

// Problem is a facet that breaks a constraint on schemas.
type Problem struct {
	Facet Facet
	Err   error
}

// Check returns the problems of the facets that t adds to its base.
func (t *Type) Check() []Problem {
	var problems []Problem
	var own facetSet
	for _, f := range t.Facets {
		if err := t.checkFacet(f, own); err != nil {
			problems = append(problems, Problem{f, fmt.Errorf("facet %s: %w", f.Kind, err)})
		}
		own |= 1 << f.Kind
	}
	return problems
}

// checkFacet checks f, which follows the earlier facets of the same step.
func (t *Type) checkFacet(f Facet, earlier facetSet) error {
	switch {
	case !t.applicable().has(f.Kind):
		return errors.New("it does not apply to the base type")
	case f.Kind == Pattern:
		_, err := translatePattern(f.Value)
		if errors.Is(err, errPatternLimit) {
			return nil // the schema is correct, though this processor cannot use it
		}
		return err
	case f.Kind == Enumeration:
		_, err := t.Base.Parse(f.Value, f.scope())
		return err
	case earlier.has(f.Kind):
		return errors.New("it is given twice")
	case f.Kind <= MaxExclusive && earlier.has(f.Kind^1):
		return fmt.Errorf("it cannot stand beside %s", f.Kind^1)
	}
	if err := new(rules).set(t.Base, f); err != nil {
		return err
	}
	r, base := t.compiled(), t.Base.compiled()
	return cmp.Or(r.checkNarrows(base, f.Kind), r.checkAgrees(base, f.Kind))
}

// relation orders facet a of r and facet b of s; it is 0 if either is absent.
func relation(r *rules, a FacetKind, s *rules, b FacetKind) order {
	switch {
	case !r.present.has(a) || !s.present.has(b):
		return 0
	case a <= MaxExclusive:
		return compare(r.bounds[a], s.bounds[b])
	case a == WhiteSpace:
		return orderOf(cmp.Compare(r.whiteSpace, s.whiteSpace))
	}
	return orderOf(cmp.Compare(r.counts[a], s.counts[b]))
}

// conflict forbids some relations between two facets.
type conflict struct {
	a, b      FacetKind
	forbidden order
}

// checkNarrows applies the "valid restriction" constraints of Part 2 §4.3.
func (r *rules) checkNarrows(base *rules, k FacetKind) error {
	same := relation(r, k, base, k) == equal
	if base.fixed.has(k) && !same {
		return errors.New("the base type fixes its value")
	}
	for _, c := range []conflict{
		{Length, Length, less | greater},
		{MinLength, MinLength, less},
		{MaxLength, MaxLength, greater},
		{TotalDigits, TotalDigits, greater},
		{FractionDigits, FractionDigits, greater},
		{WhiteSpace, WhiteSpace, less},
		{MinInclusive, MinInclusive, less},
		{MinInclusive, MinExclusive, less | equal},
		{MinExclusive, MinExclusive, less},
		{MinExclusive, MinInclusive, less},
		{MinExclusive, MaxExclusive, greater | equal},
		{MaxInclusive, MaxInclusive, greater},
		{MaxInclusive, MaxExclusive, greater | equal},
		{MaxExclusive, MaxExclusive, greater},
		{MaxExclusive, MaxInclusive, greater},
		{MaxExclusive, MinExclusive, less | equal},
	} {
		if c.a == k && relation(r, k, base, c.b)&c.forbidden != 0 {
			return fmt.Errorf("it goes beyond %s of the base type", c.b)
		}
	}
	if k <= MaxExclusive && !same {
		if expected := base.checkOthers(r.bounds[k]); expected != "" {
			return &Error{Text: r.bounds[k].lexical, Expected: expected}
		}
	}
	return nil
}

// checkAgrees checks facet k against the other facets of the same type.
func (r *rules) checkAgrees(base *rules, k FacetKind) error {
	if (k == MinLength || k == MaxLength) && r.present.has(Length) && relation(r, k, base, k) != equal {
		return errors.New("it cannot stand beside length")
	}
	for _, c := range []conflict{
		{MinLength, MaxLength, greater},
		{MinLength, Length, greater},
		{Length, MaxLength, greater},
		{FractionDigits, TotalDigits, greater},
		{MinInclusive, MaxInclusive, greater},
		{MinExclusive, MaxExclusive, greater},
		{MinInclusive, MaxExclusive, greater | equal},
		{MinExclusive, MaxInclusive, greater | equal},
	} {
		if (c.a == k || c.b == k) && relation(r, c.a, r, c.b)&c.forbidden != 0 {
			return fmt.Errorf("%s and %s leave no value between them", c.a, c.b)
		}
	}
	return nil
}
