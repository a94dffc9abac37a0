package xpath

import (
	"math"

	"github.com/tutti/tutti/internal/xml/tree"
)

// predicate is a compiled predicate (XPath 1.0 §2.4).
type predicate struct {
	code  Code
	reads focus
	// op is set if the predicate is "position() op code", and code is fixed.
	op Op
}

func (cc *compiler) predicates(list []Expr) ([]predicate, error) {
	outer := cc.reads
	defer func() { cc.reads = outer }()
	predicates := make([]predicate, len(list))
	for i, e := range list {
		var err error
		if predicates[i], err = cc.predicate(e); err != nil {
			return nil, err
		}
	}
	return predicates, nil
}

func (cc *compiler) predicate(e Expr) (predicate, error) {
	cc.reads = 0
	op, bound, isBound := positionBound(e)
	if !isBound || cc.plain {
		x, err := cc.expr(e)
		if cc.plain {
			cc.reads = readsNode | readsPosition | readsSize
		}
		return predicate{code: x.Code, reads: cc.reads}, err
	}
	x, err := cc.expr(bound)
	if err != nil {
		return predicate{}, err
	}
	if cc.reads == 0 && x.Type == NumberType {
		return predicate{code: x.Code, op: op}, nil
	}
	code := boolCode(comparison(op, operand{Code: numberCode(position)}, x))
	return predicate{code: code, reads: cc.reads | readsPosition}, nil
}

// positionBound recognises a comparison of position() that selects one range.
func positionBound(e Expr) (op Op, bound Expr, ok bool) {
	o, ok := e.(*Operation)
	if !ok || len(o.Rest) != 1 {
		return 0, nil, false
	}
	call, ok := o.First.(*Call)
	op, bound = o.Rest[0].Op, o.Rest[0].Operand
	ok = ok && call.Name == QName{Local: "position"} && len(call.Args) == 0
	return op, bound, ok && (op == Equal || (Less <= op && op <= GreaterOrEqual))
}

// fixed reports whether p's code has the same value for every node, as in [1]
// or [$i], so that it is evaluated once and tells where to stop.
func (p *predicate) fixed() bool { return p.reads == 0 }

// positional reports whether p may depend on where in the list a node is.
func (p *predicate) positional() bool {
	return p.reads&^readsNode != 0 || p.code.Type == NumberType || p.code.Type == AnyType
}

// span returns the first and last position that a fixed predicate accepts.
func (p *predicate) span(c *Context) (first, last float64, err error) {
	v, err := p.code.Value(c)
	switch {
	case v.typ != NumberType && v.Bool():
		return 1, math.Inf(1), err
	case v.typ != NumberType || math.IsNaN(v.number):
		return 1, 0, err
	case p.op == Less:
		return 1, math.Ceil(v.number) - 1, err
	case p.op == LessOrEqual:
		return 1, math.Floor(v.number), err
	case p.op == Greater:
		return math.Floor(v.number) + 1, math.Inf(1), err
	case p.op == GreaterOrEqual:
		return math.Ceil(v.number), math.Inf(1), err
	}
	return math.Ceil(v.number), math.Floor(v.number), err
}

// holds evaluates p for one node.
func (p *predicate) holds(c *Context, n tree.Cursor, position, size int) (ok bool, err error) {
	outerNode, outerPosition, outerSize := c.Node, c.Position, c.Size
	c.Node, c.Position, c.Size = n, position, size
	if p.code.Type == NumberType || p.code.Type == AnyType {
		var v Value
		v, err = p.code.Value(c)
		ok = v.Bool() && (v.typ != NumberType || v.number == float64(position))
	} else {
		ok, err = p.code.Bool(c)
	}
	c.Node, c.Position, c.Size = outerNode, outerPosition, outerSize
	return ok, err
}

// apply returns the nodes that p accepts. It does not change the slice.
func (p *predicate) apply(c *Context, nodes []tree.Cursor) ([]tree.Cursor, error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	if p.fixed() {
		first, last, err := p.span(c)
		first, last = max(first, 1), min(last, float64(len(nodes)))
		if err != nil || first > last {
			return nil, err
		}
		return nodes[int(first)-1 : int(last) : int(last)], nil
	}
	if !c.Budget.Spend(len(nodes)) {
		return nil, ErrBudget
	}
	var kept []tree.Cursor
	for i, n := range nodes {
		ok, err := p.holds(c, n, i+1, len(nodes))
		if err != nil {
			return nil, err
		}
		if ok {
			kept = append(kept, n)
		}
	}
	return kept, nil
}

func applyAll(c *Context, predicates []predicate, nodes []tree.Cursor) (_ []tree.Cursor, err error) {
	for i := 0; i < len(predicates) && err == nil; i++ {
		nodes, err = predicates[i].apply(c, nodes)
	}
	return nodes, err
}

// sieve is the state of a predicate that is given nodes one at a time. It does
// not know how many will come, so the predicate must not call last().
type sieve struct {
	position    int
	first, last float64 // the span, if the predicate is fixed
}

// sift reports whether n passes all the predicates, and whether a later node might.
func sift(c *Context, predicates []predicate, sieves []sieve, n tree.Cursor) (ok, more bool, err error) {
	more = true
	for i := range predicates {
		p, s := &predicates[i], &sieves[i]
		s.position++
		if p.fixed() {
			if s.position == 1 {
				s.first, s.last, err = p.span(c)
			}
			at := float64(s.position)
			ok, more = s.first <= at && at <= s.last, more && at < s.last
		} else {
			ok, err = p.holds(c, n, s.position, 0)
		}
		if err != nil || !ok {
			return false, more && err == nil, err
		}
	}
	return true, more, nil
}
