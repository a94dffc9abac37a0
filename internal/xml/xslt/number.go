package xslt

import (
	"math"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// number is XSLT 1.0 §7.7.
func (c *compiler) number(e *element) action {
	c.only(e)
	computed := derive(c, e, parseListFormat, c.valueTemplate(e, "format", "1"), c.valueTemplate(e, "letter-value", ""),
		c.valueTemplate(e, "grouping-separator", ""), c.valueTemplate(e, "grouping-size", ""))
	var value xpath.Number
	if e.has("value") {
		value = c.expression(e, "value").Number
	}
	counter := c.counter(e)
	return func(r *run) error {
		format, err := computed(r)
		if err != nil {
			return err
		}
		if value == nil {
			numbers, err := counter(r)
			r.out.text(format.write(numbers))
			return err
		}
		f, err := value(&r.Context)
		if rounded := xpath.Round(f); 1 <= rounded && rounded < math.MaxInt64 {
			r.out.text(format.write([]int64{int64(rounded)}))
		} else { // the recovery of erratum E24
			r.out.text(xpath.FormatNumber(f))
		}
		return err
	}
}

// counter numbers a node by its place in its tree.
type counter struct {
	count, from     pattern // nil if absent
	multiple        bool
	counted, starts query
}

func (c *compiler) counter(e *element) func(*run) ([]int64, error) {
	before := c.varying
	level := c.choice(e, "level", "single", "multiple", "any")
	k := &counter{count: c.pattern(e, "count"), from: c.pattern(e, "from"), multiple: level == "multiple"}
	k.counted.stable = c.varying == before
	k.starts.stable = c.varying == before
	if level == "any" {
		return k.anyLevel
	}
	return k.byLevel
}

// like returns the node whose kind and name are counted, if there is no pattern.
func (k *counter) like(r *run) *tree.Node {
	if k.count != nil {
		return nil
	}
	return r.Node.Node()
}

func (k *counter) counts(r *run, n tree.Cursor) (bool, error) {
	if like := k.like(r); like != nil {
		return n.Node().Kind() == like.Kind() && n.Node().Name() == like.Name(), r.spend(1)
	}
	return k.count.matches(r, n)
}

// byLevel is level="single" and level="multiple".
func (k *counter) byLevel(r *run) ([]int64, error) {
	var numbers []int64
	for n, ok := r.Node, true; ok && (k.multiple || numbers == nil); n, ok = n.Parent() {
		if tree.Compare(n, r.Node) != 0 {
			if stop, err := k.from.matches(r, n); err != nil {
				return nil, err
			} else if stop {
				break
			}
		}
		number, err := k.amongSiblings(r, n)
		if err != nil {
			return nil, err
		}
		if number > 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Reverse(numbers)
	return numbers, nil
}

// amongSiblings returns the number of n, or zero if it is not counted.
func (k *counter) amongSiblings(r *run, n tree.Cursor) (int64, error) {
	if ok, err := k.counts(r, n); err != nil || !ok {
		return 0, err
	}
	parent, ok := n.Parent()
	if !ok || !childKinds.has(n.Node().Kind()) {
		return 1, nil
	}
	siblings, err := k.counted.recall(r, parent, k.like(r), func() (found []tree.Cursor, err error) {
		parent := new(parent)
		for i := 0; i < parent.Node().Len() && err == nil; i++ {
			if ok, err = k.counts(r, parent.Child(i)); ok {
				found = append(found, parent.Child(i))
			}
		}
		return found, err
	})
	return int64(countBefore(siblings, n) + 1), err
}

func countBefore(nodes []tree.Cursor, n tree.Cursor) int {
	i, _ := slices.BinarySearchFunc(nodes, n, tree.Compare)
	return i
}

// anyLevel is level="any".
func (k *counter) anyLevel(r *run) ([]int64, error) {
	counted, err := k.counted.inTree(r, k.like(r), k.counts)
	if err != nil {
		return nil, err
	}
	counted = counted[:countBefore(counted, r.Node)]
	if k.from != nil {
		starts, err := k.starts.inTree(r, nil, k.from.matches)
		if err != nil {
			return nil, err
		}
		if i := countBefore(starts, r.Node); i > 0 {
			skipped, isCounted := slices.BinarySearchFunc(counted, starts[i-1], tree.Compare)
			if counted = counted[skipped:]; isCounted {
				counted = counted[1:]
			}
		}
	}
	number := int64(len(counted))
	self, err := k.counts(r, r.Node)
	if self {
		number++
	}
	return []int64{number}, err
}

// inTree returns the nodes of the current tree, but for attributes, that pass a test.
func (q *query) inTree(r *run, like *tree.Node, test func(*run, tree.Cursor) (bool, error)) ([]tree.Cursor, error) {
	root := r.Node.Root()
	return q.recall(r, root, like, func() (found []tree.Cursor, err error) {
		err = walk(new(root), func(n tree.Cursor) error {
			if n.Node().Kind() == tree.AttributeNode {
				return nil
			}
			ok, err := test(r, n)
			if ok {
				found = append(found, n)
			}
			return err
		})
		return found, err
	})
}
