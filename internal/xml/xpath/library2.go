package xpath

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// function2 is a function of XPath 2.0 that 1.0 lacks, or that has changed.
// One that takes at most one argument gets the context item in place of none.
type function2 struct {
	min, max int
	call     func(c *Context, args []sequence) (sequence, error)
}

// IsFunction2 reports whether the supported part of XPath 2.0 has a function.
func IsFunction2(name tree.Name) bool {
	switch name.Space {
	case schemaNamespace:
		return casterFor(name.Local) != nil || name.Local == "QName"
	case functionsNamespace:
		name.Space = ""
	}
	return IsCoreFunction(name) || library2(name).call != nil
}

func library2(name tree.Name) function2 {
	for _, section := range [...]func(string) function2{sequenceFunction, aggregateFunction, roundingFunction, textFunction, temporalFunction, qnameFunction} {
		if f := section(name.Local); f.call != nil && name.Space == "" {
			return f
		}
	}
	return function2{}
}

func (f function2) apply(name QName, args []eval2) eval2 {
	return func(c *Context) (sequence, error) {
		values := make([]sequence, len(args))
		for i, arg := range args {
			var err error
			if values[i], err = arg(c); err != nil {
				return nil, err
			}
		}
		result, err := f.call(c, values)
		if err != nil {
			return nil, fmt.Errorf("%s(): %w", name, err)
		}
		return result, c.afford(len(result))
	}
}

// pure returns a function that needs no context and cannot fail.
func pure(least, most int, f func(args []sequence) sequence) function2 {
	return function2{least, most, func(_ *Context, args []sequence) (sequence, error) { return f(args), nil }}
}

// sequenceFunction is Functions and Operators §2, §3, §14 and §15.1 to §15.3.
func sequenceFunction(name string) function2 {
	switch name {
	case "empty", "exists":
		return pure(1, 1, func(a []sequence) sequence { return sequence{boolOf(len(a[0]) == 0 == (name == "empty"))} })
	case "data":
		return pure(1, 1, func(a []sequence) sequence { return a[0].atoms() })
	case "unordered":
		return pure(1, 1, func(a []sequence) sequence { return a[0] })
	case "reverse":
		return pure(1, 1, reverse)
	case "distinct-values":
		return pure(1, 1, distinct)
	case "index-of":
		return pure(2, 2, indexOf)
	case "subsequence":
		return pure(2, 3, subsequence)
	case "insert-before":
		return pure(3, 3, func(a []sequence) sequence {
			at := clampIndex(a[1].number(), a[0])
			return slices.Concat(a[0][:at], a[2], a[0][at:])
		})
	case "remove":
		return pure(2, 2, func(a []sequence) sequence {
			at := a[1].number()
			return slices.Concat(a[0][:clampIndex(at, a[0])], a[0][clampIndex(at+1, a[0]):])
		})
	case "deep-equal":
		return pure(2, 2, func(a []sequence) sequence { return sequence{boolOf(slices.EqualFunc(a[0], a[1], deepEqual))} })
	case "root":
		return pure(0, 1, root)
	case "zero-or-one", "one-or-more", "exactly-one":
		return function2{1, 1, func(_ *Context, a []sequence) (sequence, error) {
			if n := len(a[0]); n == 0 && name != "zero-or-one" || n > 1 && name != "one-or-more" {
				return nil, fmt.Errorf("there are %d items", n)
			}
			return a[0], nil
		}}
	case "error":
		return function2{0, 3, func(_ *Context, a []sequence) (sequence, error) {
			text, _ := slices.Concat(a...).join(" ")
			return nil, errors.New(text)
		}}
	}
	return function2{}
}

func (s sequence) atoms() sequence {
	atoms := make(sequence, len(s))
	for i, it := range s {
		atoms[i] = it.atom()
	}
	return atoms
}

func reverse(a []sequence) sequence {
	s := slices.Clone(a[0])
	slices.Reverse(s)
	return s
}

func root(a []sequence) sequence {
	if len(a[0]) == 0 || a[0][0].kind != nodeItem {
		return nil
	}
	return sequence{nodeOf(a[0][0].node.Root())}
}

// clampIndex turns a position into an index from 0 to the length of s.
func clampIndex(position float64, s sequence) int {
	if math.IsNaN(position) {
		return len(s)
	}
	return int(min(max(position-1, 0), float64(len(s))))
}

func subsequence(a []sequence) sequence {
	start, end := Round(a[1].number()), math.Inf(1)
	if len(a) == 3 {
		end = start + Round(a[2].number())
	}
	if !(start < end) {
		return nil
	}
	return a[0][clampIndex(start, a[0]):clampIndex(end, a[0])]
}

// identity is the same for atoms that are equal (§15.1.6).
type identity struct {
	kind itemKind
	text string
}

func identityOf(i item) identity {
	switch {
	case i.kind == qnameItem:
		return identity{qnameItem, i.name.String()}
	case i.kind.textual():
		return identity{stringItem, i.String()}
	case i.kind.numeric():
		return identity{doubleItem, i.String()}
	case i.kind.moment():
		return identity{i.kind, i.moment.UTC().String()}
	}
	return identity{i.kind, i.String()}
}

func distinct(a []sequence) sequence {
	seen := map[identity]bool{}
	return slices.DeleteFunc(a[0].atoms(), func(i item) bool {
		id := identityOf(i)
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func indexOf(a []sequence) (positions sequence) {
	for i, it := range a[0] {
		if len(a[1]) > 0 && identityOf(it) == identityOf(a[1][0]) {
			positions = append(positions, integerOf(int64(i+1)))
		}
	}
	return positions
}

func deepEqual(a, b item) bool {
	if a.kind == nodeItem || b.kind == nodeItem {
		return a.kind == b.kind && tree.Equal(a.node.Node(), b.node.Node())
	}
	return identityOf(a) == identityOf(b)
}

// aggregateFunction is §15.4.
func aggregateFunction(name string) function2 {
	switch name {
	case "count":
		return pure(1, 1, func(a []sequence) sequence { return sequence{integerOf(int64(len(a[0])))} })
	case "sum":
		return function2{1, 2, func(_ *Context, a []sequence) (sequence, error) {
			if len(a[0]) == 0 {
				return append(a, sequence{integerOf(0)})[1], nil
			}
			return fold(a[0], add)
		}}
	case "avg":
		return function2{1, 1, func(c *Context, a []sequence) (sequence, error) {
			total, err := fold(a[0], add)
			if err != nil {
				return nil, err
			}
			return binary(c, Divide, total, sequence{integerOf(int64(len(a[0])))})
		}}
	case "min":
		return function2{1, 1, func(_ *Context, a []sequence) (sequence, error) { return fold(a[0], extreme(Less)) }}
	case "max":
		return function2{1, 1, func(_ *Context, a []sequence) (sequence, error) { return fold(a[0], extreme(Greater)) }}
	}
	return function2{}
}

// fold combines the items, with untyped ones as doubles.
func fold(s sequence, f func(a, b item) (item, error)) (sequence, error) {
	if len(s) == 0 {
		return nil, nil
	}
	var result item
	var err error
	for i := 0; i < len(s) && err == nil; i++ {
		next := s[i]
		if next.kind < stringItem {
			next = doubleOf(next.number())
		}
		if i == 0 {
			result = next
		} else {
			result, err = f(result, next)
		}
	}
	return sequence{result}, err
}

func add(a, b item) (item, error) { return calculate(Add, a, b) }

func extreme(better Op) func(a, b item) (item, error) {
	return func(a, b item) (item, error) {
		holds, err := compareItems(better, b, a)
		if holds || b.kind == doubleItem && math.IsNaN(b.double) {
			return b, err
		}
		return a, err
	}
}

// roundingFunction is §6.4. It works on the decimal digits of a double too.
func roundingFunction(name string) function2 {
	most := 1
	switch name {
	case "round-half-to-even":
		most = 2
	case "abs", "floor", "ceiling", "round":
	default:
		return function2{}
	}
	return pure(1, most, func(a []sequence) sequence {
		if len(a[0]) == 0 {
			return nil
		}
		x, places := a[0][0], 0.0
		if x.kind != decimalItem {
			x = doubleOf(x.number())
		}
		if len(a) == 2 && !math.IsNaN(a[1].number()) {
			places = min(max(a[1].number(), -maxDecimalDigits), maxDecimalDigits)
		}
		exact, err := x.cast(decimalItem)
		if err != nil { // NaN or infinite
			return sequence{x}
		}
		result := decimalOf(roundDecimal(name, exact.decimal, int64(places)))
		if x.kind == doubleItem {
			result = doubleOf(result.number())
		}
		return sequence{result}
	})
}

func roundDecimal(how string, x *big.Rat, places int64) *big.Rat {
	if how == "abs" {
		return new(big.Rat).Abs(x)
	}
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(max(places, -places)), nil))
	if places < 0 {
		scale.Inv(scale)
	}
	scaled := new(big.Rat).Mul(x, scale)
	floor, rest := new(big.Int).DivMod(scaled.Num(), scaled.Denom(), new(big.Int))
	half := new(big.Int).Lsh(rest, 1).Cmp(scaled.Denom())
	if how == "ceiling" && rest.Sign() > 0 || how == "round" && half >= 0 ||
		how == "round-half-to-even" && (half > 0 || half == 0 && floor.Bit(0) == 1) {
		floor.Add(floor, big.NewInt(1))
	}
	return scaled.Quo(scaled.SetInt(floor), scale)
}
