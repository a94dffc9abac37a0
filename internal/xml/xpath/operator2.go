package xpath

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// binary applies an operator of XPath 2.0 other than "and" and "or".
func binary(c *Context, op Op, a, b sequence) (sequence, error) {
	switch {
	case Equal <= op && op <= GreaterOrEqual:
		holds, err := compareGenerally(c, op, a, b)
		return sequence{boolOf(holds)}, err
	case op == Union || op == Intersect || op == Except:
		return combineNodes(op, a, b)
	case len(a) == 0 || len(b) == 0:
		return nil, nil
	case op == To:
		return integerRange(c, a.number(), b.number())
	case Is <= op && op <= Follows:
		if a[0].kind != nodeItem || b[0].kind != nodeItem {
			return nil, fmt.Errorf("%q compares nodes", op)
		}
		return one(boolOf(cmp.Compare(tree.Compare(a[0].node, b[0].node), 0) == [...]int{0, -1, 1}[op-Is]))
	case ValueEqual <= op && op <= ValueGreaterOrEqual:
		if len(a) > 1 || len(b) > 1 {
			return nil, fmt.Errorf("%q compares single values, not sequences", op)
		}
		holds, err := compareItems(op-ValueEqual+Equal, a[0], b[0])
		return sequence{boolOf(holds)}, err
	}
	result, err := calculate(op, a[0], b[0])
	return sequence{result}, err
}

func compareGenerally(c *Context, op Op, a, b sequence) (bool, error) {
	for _, x := range a {
		if !c.Budget.Spend(len(b)) {
			return false, ErrBudget
		}
		x = x.atom()
		for _, y := range b {
			if holds, err := compareItems(op, x, y); holds || err != nil {
				return holds, err
			}
		}
	}
	return false, nil
}

func compareItems(op Op, a, b item) (bool, error) {
	order, ordered, err := orderOf(a, b)
	if !ordered {
		return op == NotEqual && err == nil, err
	}
	return op.holds(float64(order), 0), nil
}

// orderOf compares two items. Text takes the type of the other side, and
// compares with text by code points (XPath 2.0 §3.5.2). NaN has no order.
func orderOf(a, b item) (order int, ordered bool, err error) {
	switch {
	case a.kind == qnameItem && b.kind == qnameItem:
		return strings.Compare(a.name.String(), b.name.String()), true, nil
	case a.kind.textual() && b.kind.textual():
		return strings.Compare(a.String(), b.String()), true, nil
	case a.kind == decimalItem && b.kind == decimalItem:
		return a.decimal.Cmp(b.decimal), true, nil
	case a.kind.numeric() || b.kind.numeric():
		x, y := a.number(), b.number()
		return cmp.Compare(x, y), !math.IsNaN(x) && !math.IsNaN(y), nil
	case a.kind.textual():
		a, err = a.cast(b.kind)
	case !a.kind.moment() || !b.kind.moment():
		b, err = b.cast(a.kind)
	}
	switch {
	case err != nil:
		return 0, false, err
	case a.kind == boolItem:
		return cmp.Compare(a.double, b.double), true, nil
	case a.kind == durationItem:
		return compareDurations(a, b), true, nil
	}
	return a.moment.Compare(b.moment), true, nil
}

func calculate(op Op, a, b item) (item, error) {
	if a.kind == decimalItem && b.kind == decimalItem {
		return decimalArithmetic(op, a.decimal, b.decimal)
	}
	x, y := a.number(), b.number()
	if math.IsNaN(x) || math.IsNaN(y) {
		if a, b = asTemporal(a), asTemporal(b); a.kind >= durationItem || b.kind >= durationItem {
			return temporalArithmetic(op, a, b)
		}
	}
	switch op {
	case Add:
		return doubleOf(x + y), nil
	case Subtract:
		return doubleOf(x - y), nil
	case Multiply:
		return doubleOf(x * y), nil
	case Divide:
		return doubleOf(x / y), nil
	case IntegerDivide:
		return toInteger(doubleOf(x / y))
	default:
		return doubleOf(modulo(x, y)), nil
	}
}

func decimalArithmetic(op Op, x, y *big.Rat) (item, error) {
	r := new(big.Rat)
	switch {
	case op == Add:
		r.Add(x, y)
	case op == Subtract:
		r.Sub(x, y)
	case op == Multiply:
		r.Mul(x, y)
	case y.Sign() == 0:
		return item{}, errors.New("division by zero")
	case op == Divide:
		r.Quo(x, y)
	case op == IntegerDivide:
		r = truncate(r.Quo(x, y))
	default:
		r.Sub(x, r.Mul(y, truncate(r.Quo(x, y))))
	}
	if r.Num().BitLen() > 4*maxDecimalDigits {
		return item{}, fmt.Errorf("a decimal passes the limit of %d digits", maxDecimalDigits)
	}
	if places, exact := r.FloatPrec(); !exact || places > maxDecimalDigits {
		r.SetString(r.FloatString(decimalPlaces))
	}
	return decimalOf(r), nil
}

func integerRange(c *Context, first, last float64) (sequence, error) {
	if first != math.Trunc(first) || last != math.Trunc(last) || max(math.Abs(first), math.Abs(last)) > maxExact {
		return nil, errors.New(`"to" needs two integers`)
	}
	if err := c.afford(int(max(0, min(last-first+1, maxSequence+1)))); err != nil {
		return nil, err
	}
	var s sequence
	for n := int64(first); n <= int64(last); n++ {
		s = append(s, integerOf(n))
	}
	return s, nil
}

func combineNodes(op Op, a, b sequence) (sequence, error) {
	left, ok := a.onlyNodes()
	right, alsoOK := b.onlyNodes()
	if !ok || !alsoOK {
		return nil, fmt.Errorf("%q joins nodes, not other values", op)
	}
	left, right = SortNodes(left), SortNodes(right)
	if op == Union {
		return nodeSequence(merge(left, right)), nil
	}
	return nodeSequence(slices.DeleteFunc(left, func(n tree.Cursor) bool {
		_, found := slices.BinarySearchFunc(right, n, tree.Compare)
		return found == (op == Except)
	})), nil
}
