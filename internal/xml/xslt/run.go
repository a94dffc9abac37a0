package xslt

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/text/collate"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// limits bound a transformation.
type limits struct {
	// depth counts the templates and instructions that are inside each other.
	depth int
	// work is in nodes visited; a large source is given more.
	work int
	// output is about the bytes in the trees being built.
	output int
	// held is about the bytes in the variables and node lists that are in use.
	held int
}

func defaultLimits() limits {
	return limits{depth: 50_000, work: 1 << 26, output: 128 << 20, held: 512 << 20}
}

const (
	workPerSourceByte  = 32
	workPerInstruction = 8
	bytesPerWork       = 8 // of a new string
	bytesPerNode       = 32
)

var errWork = errors.New("the transformation does more work than the limit allows")

// run is the state of one transformation. After an error it is not used again,
// so nothing is put back on the way out.
type run struct {
	xpath.Context
	sheet *Stylesheet
	out   builder
	root  tree.Cursor
	now   time.Time

	current tree.Cursor // XSLT 1.0 §12.4: the context node, but for predicates
	rule    *rule       // §5.6; nil in xsl:for-each

	globals []globalValue
	locals  []xpath.Value // of all active templates; the innermost has those from frame on
	frame   int
	passed  []argument // a stack of the arguments of all active calls
	args    []argument // those of the innermost template

	depth, held int

	nextDocument int
	documents    map[*tree.Node]tree.Cursor // by their unstripped document node
	origins      map[int]*tree.Document
	keys         map[keyInDocument]keyIndex
	memos        map[memoKey]memo
	collator     *collate.Collator // for the language of the latest sort
	collatorLang string
}

func newRun(s *Stylesheet, source *tree.Node, params map[tree.Name]xpath.Value) *run {
	r := &run{
		sheet:     s,
		globals:   make([]globalValue, len(s.globals)),
		documents: map[*tree.Node]tree.Cursor{},
	}
	r.Env = r
	r.Budget = xpath.Budget(s.limits.work + workPerSourceByte*source.Weight())
	r.out.start(s.limits.output)
	r.setParams(params)
	r.root = r.open(source)
	r.moveTo(r.root, 1, 1)
	return r
}

// Now implements [xpath.Clock].
func (r *run) Now() time.Time { return r.now }

func runOf(c *xpath.Context) *run { return c.Env.(*run) }

// newTree gives a tree an identity of its own.
func (r *run) newTree(root *tree.Node) tree.Cursor {
	r.nextDocument++
	return tree.NewCursor(root, r.nextDocument)
}

// focus is what an instruction that moves to other nodes must put back.
type focus struct {
	node, current  tree.Cursor
	position, size int
}

func (r *run) focus() focus { return focus{r.Node, r.current, r.Position, r.Size} }

func (r *run) restore(f focus) {
	r.Node, r.current, r.Position, r.Size = f.node, f.current, f.position, f.size
}

func (r *run) moveTo(n tree.Cursor, position, size int) { r.restore(focus{n, n, position, size}) }

// enter accounts for going some levels deeper, and for work about to be done.
// The caller takes the levels off r.depth when it has finished.
func (r *run) enter(levels, work int) error {
	r.depth += levels
	if r.depth > r.sheet.limits.depth {
		return fmt.Errorf("templates and instructions nest deeper than the limit of %d; does a recursion lack an end?",
			r.sheet.limits.depth)
	}
	return r.spend(work)
}

func (r *run) spend(work int) error {
	if !r.Budget.Spend(work) {
		return errWork
	}
	return nil
}

// hold accounts for memory that is in use until the present block ends.
func (r *run) hold(bytes int) error {
	if r.held += bytes; r.held > r.sheet.limits.held {
		return fmt.Errorf("variables and node lists take more than the limit of %d MB", r.sheet.limits.held>>20)
	}
	return nil
}

// place is a node of a stylesheet.
type place struct {
	document *tree.Document
	node     *tree.Node
}

// locate gives err a position, unless it has one.
func (p place) locate(err error) error {
	if _, located := errors.AsType[*tree.Error](err); located || err == nil {
		return err
	}
	return p.document.Errorf(p.node, "%v", err)
}

// action is a compiled instruction.
type action func(*run) error

// block is a compiled sequence of instructions: what the standard calls a template.
type block []instruction

type instruction struct {
	do action
	at place
}

func (b block) run(r *run) error {
	if len(b) == 0 {
		return nil
	}
	if err := r.enter(1, workPerInstruction*len(b)); err != nil {
		return b[0].at.locate(err)
	}
	held := r.held
	for i := range b {
		err := b[i].do(r)
		if err == nil {
			err = r.out.check()
		}
		if err != nil {
			return b[i].at.locate(err)
		}
	}
	r.depth, r.held = r.depth-1, held
	return nil
}

// inFrame runs do with a fresh set of local variables.
func (r *run) inFrame(slots int, do action) error {
	if slots == 0 {
		return do(r)
	}
	outer, start := r.frame, len(r.locals)
	r.frame, r.locals = start, append(r.locals, make([]xpath.Value, slots)...)
	const bytesPerSlot = 64
	if err := r.hold(slots * bytesPerSlot); err != nil {
		return err
	}
	err := do(r)
	clear(r.locals[start:])
	r.frame, r.locals, r.held = outer, r.locals[:start], r.held-slots*bytesPerSlot
	return err
}
