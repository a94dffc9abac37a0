package datatype

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// FacetKind is one of the constraining facets.
type FacetKind uint8

// The constraining facets (Part 2 §4.3).
const (
	MinInclusive FacetKind = iota
	MinExclusive
	MaxInclusive
	MaxExclusive
	Length
	MinLength
	MaxLength
	TotalDigits
	FractionDigits
	WhiteSpace
	Pattern
	Enumeration
	facetKinds
)

// String returns the local name of the facet's element.
func (k FacetKind) String() string {
	return [...]string{
		"minInclusive", "minExclusive", "maxInclusive", "maxExclusive", "length", "minLength", "maxLength",
		"totalDigits", "fractionDigits", "whiteSpace", "pattern", "enumeration",
	}[k]
}

// FacetNamed returns the facet whose element has the given local name.
func FacetNamed(local string) (FacetKind, bool) {
	for k := range facetKinds {
		if k.String() == local {
			return k, true
		}
	}
	return 0, false
}

// Facet is a facet as a schema writes it.
type Facet struct {
	Kind  FacetKind
	Value string
	Fixed bool
	Node  *tree.Node // its element, which resolves a QName; nil for a built-in facet
}

func (f *Facet) scope() *tree.Scope {
	if f.Node == nil {
		return nil
	}
	return f.Node.Scope()
}

// facetSet has the bit 1<<k for each FacetKind k in it.
type facetSet uint16

func (s facetSet) has(k FacetKind) bool { return s&(1<<k) != 0 }

// applicable returns the facets that may restrict t (Part 2 §4.1.5).
func (t *Type) applicable() facetSet {
	const (
		common  = 1<<Pattern | 1<<Enumeration | 1<<WhiteSpace
		lengths = 1<<Length | 1<<MinLength | 1<<MaxLength
		bounds  = 1<<MinInclusive | 1<<MinExclusive | 1<<MaxInclusive | 1<<MaxExclusive
	)
	switch {
	case t.Variety == List:
		return common | lengths
	case t.Variety == Union:
		return common &^ (1 << WhiteSpace)
	case t.Kind == KindAny:
		return 0
	case t.Kind == KindBoolean:
		return common &^ (1 << Enumeration)
	case t.Kind == KindDecimal:
		return common | bounds | 1<<TotalDigits | 1<<FractionDigits
	case t.Kind.isOrdered():
		return common | bounds
	}
	return common | lengths
}

// rules are a type's own and inherited facets, ready to be applied.
type rules struct {
	present, fixed facetSet
	expected       string // names the type in a message

	whiteSpace  whiteSpace
	bounds      [MaxExclusive + 1]*Value
	counts      [FractionDigits + 1]int
	patterns    [][]*pattern // one of each step of the derivation must match
	enumeration map[Key]bool
	choices     string // the enumeration in a message
}

func (t *Type) compiled() *rules {
	t.once.Do(t.compile)
	return &t.rules
}

func (t *Type) compile() {
	r := &t.rules
	if t.Base != nil {
		*r = *t.Base.compiled()
	}
	r.expected = t.describe()
	var patterns []*pattern
	var enumeration []Facet
	for _, f := range t.Facets {
		switch {
		case !t.applicable().has(f.Kind):
		case f.Kind == Pattern:
			patterns = append(patterns, compilePattern(f.Value))
		case f.Kind == Enumeration:
			enumeration = append(enumeration, f)
		default:
			_ = r.set(t.Base, f) // Check reports it
		}
	}
	if patterns != nil {
		r.present |= 1 << Pattern
		r.patterns = append(slices.Clip(r.patterns), patterns)
	}
	if enumeration != nil {
		r.enumerate(t.Base, enumeration)
	}
}

func (t *Type) describe() string {
	if t.Variety != Union {
		return "an xsd:" + t.Builtin
	}
	var names []string
	for _, m := range t.Members {
		r := m.compiled()
		switch {
		case r.choices != "":
			names = append(names, r.choices)
		case m.Variety == Union:
			names = append(names, "a value of a union")
		case m.Variety == List:
			names = append(names, "a list")
		case m != Builtin(m.Builtin):
			names = append(names, "a restricted xsd:"+m.Builtin)
		default:
			names = append(names, r.expected)
		}
	}
	if names == nil {
		return "nothing: the union is empty"
	}
	return strings.Join(names, " or ")
}

// set reads a facet that has a single value.
func (r *rules) set(base *Type, f Facet) error {
	switch {
	case f.Kind <= MaxExclusive:
		v := new(Value)
		if expected := base.parseLexical(v, f.Value, nil); expected != "" {
			return &Error{Text: f.Value, Expected: expected}
		}
		r.bounds[f.Kind] = v
	case f.Kind == WhiteSpace:
		i := slices.Index([]string{"preserve", "replace", "collapse"}, collapse(f.Value))
		if i < 0 {
			return &Error{Text: f.Value, Expected: "preserve, replace or collapse"}
		}
		r.whiteSpace = whiteSpace(i)
	default:
		n, ok := ParseCount(f.Value)
		if f.Kind == TotalDigits && n == 0 {
			return &Error{Text: f.Value, Expected: "an xsd:positiveInteger"}
		}
		if !ok {
			return &Error{Text: f.Value, Expected: "an xsd:nonNegativeInteger"}
		}
		r.counts[f.Kind] = n
	}
	r.present |= 1 << f.Kind
	if f.Fixed {
		r.fixed |= 1 << f.Kind
	}
	return nil
}

func (r *rules) enumerate(base *Type, facets []Facet) {
	const shown = 10
	r.present |= 1 << Enumeration
	r.enumeration = make(map[Key]bool, len(facets))
	var choices []string
	for i, f := range facets {
		var v Value
		if base.parseLexical(&v, f.Value, f.scope()) == "" {
			r.enumeration[v.Key()] = true
		}
		if i < shown {
			choices = append(choices, Quote(f.Value))
		}
	}
	r.choices = "one of " + strings.Join(choices, ", ")
	if len(facets) > shown {
		r.choices += fmt.Sprintf(" and %d more", len(facets)-shown)
	}
}

// checkBounds says what was expected if v is out of range.
func (r *rules) checkBounds(v *Value) (expected string) {
	allowed := [...]order{greater | equal, greater, less | equal, less}
	for k, bound := range r.bounds {
		if bound != nil && compare(v, bound)&allowed[k] == 0 {
			relation := [...]string{" of at least ", " greater than ", " of at most ", " less than "}[k]
			return r.expected + relation + bound.lexical
		}
	}
	return ""
}

// checkOthers says what was expected if v breaks a facet that is no bound.
func (r *rules) checkOthers(v *Value) (expected string) {
	if r.present&(1<<Length|1<<MinLength|1<<MaxLength) != 0 {
		if expected := r.checkLength(v); expected != "" {
			return expected
		}
	}
	if n := r.counts[TotalDigits]; r.present.has(TotalDigits) && v.decimal.digits() > n {
		return fmt.Sprintf("a number of at most %d digits", n)
	}
	if n := r.counts[FractionDigits]; r.present.has(FractionDigits) && len(v.decimal.fraction) > n {
		return fmt.Sprintf("a number with at most %d digits after the point", n)
	}
	if r.enumeration != nil && !r.enumeration[v.Key()] {
		return r.choices
	}
	for _, step := range r.patterns {
		if !slices.ContainsFunc(step, func(p *pattern) bool { return p.matches(v.lexical) }) {
			return describePatterns(step)
		}
	}
	return ""
}

func (r *rules) checkLength(v *Value) (expected string) {
	switch n, ok := v.length(); {
	case !ok:
	case r.present.has(Length) && n != r.counts[Length]:
		return fmt.Sprintf("a length of %d, not %d", r.counts[Length], n)
	case r.present.has(MinLength) && n < r.counts[MinLength]:
		return fmt.Sprintf("a length of at least %d, not %d", r.counts[MinLength], n)
	case r.present.has(MaxLength) && n > r.counts[MaxLength]:
		return fmt.Sprintf("a length of at most %d, not %d", r.counts[MaxLength], n)
	}
	return ""
}

// Effective returns the facets of a kind that hold for t: those of the last
// step of its derivation that has any. The patterns of earlier steps hold too.
func (t *Type) Effective(kind FacetKind) []Facet {
	var found []Facet
	for ; t != nil && found == nil; t = t.Base {
		for _, f := range t.Facets {
			if f.Kind == kind {
				found = append(found, f)
			}
		}
	}
	return found
}
