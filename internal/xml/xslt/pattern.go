package xslt

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// pattern is a compiled pattern (XSLT 1.0 §5.2): the alternatives between its bars.
type pattern []*pathPattern

// pathPattern is a location path pattern, matched from right to left.
type pathPattern struct {
	at place
	// segments are the parts between each "//". They, and the steps in them,
	// are in reverse order.
	segments [][]*stepPattern
	priority float64 // by default (§5.5)
}

// stepPattern is a test of one node.
type stepPattern struct {
	kinds kindSet
	test  xpath.Matcher
	// filter, if set, is what the node must satisfy besides.
	filter func(*run, tree.Cursor) (bool, error)
}

// kindSet is a set of kinds of node.
type kindSet uint8

const (
	childKinds kindSet = 1<<tree.ElementNode | 1<<tree.TextNode | 1<<tree.CommentNode | 1<<tree.InstructionNode
	allKinds           = childKinds | 1<<tree.DocumentNode | 1<<tree.AttributeNode
)

func (s kindSet) has(k tree.Kind) bool { return s&(1<<k) != 0 }

var errNotPattern = errors.New("a pattern has only child and attribute steps, after any id() or key()")

func anyNode(kinds kindSet) *stepPattern {
	test, _ := xpath.NewMatcher(xpath.Step{Test: xpath.NodeTest{Kind: xpath.AnyNodeTest}}, nil) // has no name to resolve
	return &stepPattern{kinds: kinds, test: test}
}

func rootPattern() *pathPattern {
	return &pathPattern{segments: [][]*stepPattern{{anyNode(1 << tree.DocumentNode)}}, priority: 0.5}
}

// pattern compiles an attribute that is a pattern. It is nil if e lacks it.
func (c *compiler) pattern(e *element, attr string) pattern {
	src, ok := e.attr(attr)
	if !ok {
		return nil
	}
	s := c.site(e, attr)
	p, err := s.pattern(src)
	if err != nil {
		c.report(s.place(), s.explain(err))
	}
	return p
}

func (s site) pattern(src string) (pattern, error) {
	e, err := xpath.Parse(src)
	if err != nil {
		return nil, err
	}
	alternatives := []xpath.Expr{e}
	if union, ok := e.(*xpath.Operation); ok && union.Rest[0].Op == xpath.Union {
		alternatives[0] = union.First
		for _, term := range union.Rest {
			alternatives = append(alternatives, term.Operand)
		}
	}
	p := make(pattern, len(alternatives))
	for i, e := range alternatives {
		if p[i], err = s.pathPattern(e); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (s site) pathPattern(e xpath.Expr) (*pathPattern, error) {
	path, ok := e.(*xpath.Path)
	if !ok {
		path = &xpath.Path{Start: e}
	}
	p := &pathPattern{at: s.place(), priority: defaultPriority(path)}
	segment, err := s.anchor(path)
	if err != nil {
		return nil, err
	}
	for _, step := range path.Steps {
		if step.Axis == xpath.DescendantOrSelfAxis && step.Test.Kind == xpath.AnyNodeTest &&
			len(step.Predicates) == 0 && len(segment) > 0 {
			p.segments, segment = append(p.segments, segment), nil
			continue
		}
		compiled, err := s.stepPattern(step)
		if err != nil {
			return nil, err
		}
		segment = append(segment, compiled)
	}
	if len(segment) == 0 {
		return nil, errNotPattern
	}
	p.segments = append(p.segments, segment)
	slices.Reverse(p.segments)
	for _, segment := range p.segments {
		slices.Reverse(segment)
	}
	return p, nil
}

func defaultPriority(path *xpath.Path) float64 {
	if path.Start != nil || path.Absolute || len(path.Steps) != 1 || len(path.Steps[0].Predicates) > 0 {
		return 0.5
	}
	return testPriority(path.Steps[0].Test)
}

func testPriority(test xpath.NodeTest) float64 {
	switch test.Kind {
	case xpath.NameTest, xpath.TargetTest:
		return 0
	case xpath.PrefixTest:
		return -0.25
	default:
		return -0.5
	}
}

// anchor compiles what a path starts from: the root, id(), key() or anything.
func (s site) anchor(path *xpath.Path) ([]*stepPattern, error) {
	if path.Absolute {
		return rootPattern().segments[0], nil
	}
	if path.Start == nil {
		return nil, nil
	}
	call, ok := path.Start.(*xpath.Call)
	if !ok || (call.Name.String() != "id" && call.Name.String() != "key") {
		return nil, errNotPattern
	}
	step, selection := anyNode(allKinds), s.compile(call).Nodes
	step.filter = func(r *run, n tree.Cursor) (bool, error) {
		nodes, err := evalAt(r, n, selection)
		return contains(nodes, n), err
	}
	return []*stepPattern{step}, nil
}

func (s site) stepPattern(step xpath.Step) (*stepPattern, error) {
	test, err := xpath.NewMatcher(step, s.e.node.Scope())
	p := &stepPattern{kinds: childKinds, test: test}
	switch {
	case err != nil:
		return nil, err
	case step.Axis == xpath.AttributeAxis:
		p.kinds = 1 << tree.AttributeNode
	case step.Axis != xpath.ChildAxis:
		return nil, errNotPattern
	}
	if len(step.Predicates) > 0 {
		p.filter = s.predicates(step)
	}
	return p, nil
}

// predicates compiles those of a step. Unless a node's place among its siblings
// counts, they are tried on the node alone.
func (s site) predicates(step xpath.Step) func(*run, tree.Cursor) (bool, error) {
	tests := make([]xpath.Bool, len(step.Predicates))
	for i, predicate := range step.Predicates {
		code := s.compile(predicate)
		if code.Type == xpath.NumberType || code.Type == xpath.AnyType || readsPosition(predicate) {
			return s.positional(step)
		}
		tests[i] = code.Bool
	}
	return func(r *run, n tree.Cursor) (bool, error) {
		for _, test := range tests {
			if ok, err := evalAt(r, n, test); err != nil || !ok {
				return false, err
			}
		}
		return true, nil
	}
}

// readsPosition reports whether e calls position() or last() for its own context.
func readsPosition(e xpath.Expr) (reads bool) {
	xpath.Inspect(e, func(e xpath.Expr) bool {
		switch e := e.(type) {
		case *xpath.Call:
			reads = reads || e.Name.String() == "position" || e.Name.String() == "last"
		case *xpath.Filter:
			reads = reads || readsPosition(e.Primary)
			return false
		case *xpath.Path:
			reads = reads || (e.Start != nil && readsPosition(e.Start))
			return false
		}
		return true
	})
	return reads
}

// positional takes the step from the node's parent, once for all the siblings.
func (s site) positional(step xpath.Step) func(*run, tree.Cursor) (bool, error) {
	before := s.varying
	selection := s.compile(&xpath.Path{Steps: []xpath.Step{step}}).Nodes
	siblings := &query{stable: s.varying == before}
	return func(r *run, n tree.Cursor) (bool, error) {
		parent, ok := n.Parent()
		if !ok {
			return false, nil
		}
		nodes, err := siblings.recall(r, parent, nil, func() ([]tree.Cursor, error) {
			outer := r.focus()
			r.restore(focus{node: parent, current: n, position: 1, size: 1})
			defer r.restore(outer)
			return selection(&r.Context)
		})
		return contains(nodes, n), err
	}
}

// evalAt evaluates an expression with n as the current node.
func evalAt[T any](r *run, n tree.Cursor, eval func(*xpath.Context) (T, error)) (T, error) {
	outer := r.focus()
	r.moveTo(n, 1, 1)
	result, err := eval(&r.Context)
	r.restore(outer)
	return result, err
}

func contains(nodes []tree.Cursor, n tree.Cursor) bool {
	_, found := slices.BinarySearchFunc(nodes, n, tree.Compare)
	return found
}

func (p pattern) matches(r *run, n tree.Cursor) (bool, error) {
	for _, alternative := range p {
		if ok, err := alternative.matches(r, n); err != nil || ok {
			return ok, err
		}
	}
	return false, nil
}

// last returns the step that the matching node itself must pass.
func (p *pathPattern) last() *stepPattern { return p.segments[0][0] }

// matches gives each segment the nearest ancestors that fit. That leaves the
// most for the segments to its left, so it never has to go back.
func (p *pathPattern) matches(r *run, n tree.Cursor) (bool, error) {
	for i, segment := range p.segments {
		for {
			above, ok, err := matchSegment(r, segment, n)
			if err != nil {
				return false, p.at.locate(err)
			}
			if ok {
				n = above
				break
			}
			if n, ok = n.Parent(); !ok || i == 0 {
				return false, nil
			}
		}
	}
	return true, nil
}

// matchSegment matches steps to n and its ancestors, and returns the next one up.
func matchSegment(r *run, steps []*stepPattern, n tree.Cursor) (above tree.Cursor, ok bool, err error) {
	if err := r.spend(1); err != nil {
		return n, false, err
	}
	for _, s := range steps {
		if n.IsZero() || !s.kinds.has(n.Node().Kind()) || !s.test.Matches(n.Node()) {
			return n, false, nil
		}
		if s.filter != nil {
			if ok, err := s.filter(r, n); err != nil || !ok {
				return n, false, err
			}
		}
		n, _ = n.Parent()
	}
	return n, true, nil
}
