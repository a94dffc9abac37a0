package check

import (
	"math"
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// answers looks for paths on which a request gets no reply. A throw or an exit
// counts as an answer, since it is there on purpose. So do two conditional
// replies, which may well cover each other's gaps.
type answers struct {
	*checker
	endings numbers // throw, rethrow and exit
	invokes numbers

	replies numbers // of the conversation in hand
	gaps    map[syntax.Activity]*tree.Node
}

func newAnswers(c *checker) *answers {
	return &answers{
		checker: c,
		endings: numbersOf(c.process, isEnding),
		invokes: numbersOf(c.process, func(a syntax.Activity) bool { return invokeOf(a) != nil }),
	}
}

func isEnding(a syntax.Activity) bool {
	switch a.(type) {
	case *syntax.Throw, *syntax.Rethrow, *syntax.Exit:
		return true
	}
	return false
}

// invokeOf returns a as an invoke, with or without an implied scope, or nil.
func invokeOf(a syntax.Activity) *syntax.Invoke {
	if s, ok := a.(*syntax.Scope); ok && s.Implied {
		a = s.Body
	}
	invoke, _ := a.(*syntax.Invoke)
	return invoke
}

// inCompensation reports whether an activity lies in a compensation handler.
func (w *answers) inCompensation(number int) bool {
	for child := range upwards(w.process.Activities[number]) {
		if child.Base().Place == syntax.InCompensationHandler {
			return true
		}
	}
	return false
}

func (w *answers) check(v *conversation) {
	if slices.ContainsFunc(v.replies, w.inCompensation) {
		return // such a reply can run at almost any time
	}
	w.replies, w.gaps = v.replies, map[syntax.Activity]*tree.Node{}
	for _, x := range v.requests {
		gap := w.after(x)
		if gap == nil {
			gap = w.swallowed(x)
		}
		switch {
		case gap == x.Tag:
			w.Warnf(x.Tag, CodeUnansweredRequest, "no <reply> follows this request")
		case gap != nil:
			w.Warnf(x.Tag, CodeUnansweredRequest, "this request gets no reply on a path through the <%s> at %s",
				gap.Name().Local, w.at(gap))
		}
	}
}

// span returns the numbers of the first and the last answer in a range.
func (w *answers) span(from, to int) (first, last int, found bool) {
	first, last = math.MaxInt, -1
	for _, l := range [...]numbers{w.replies.between(from, to), w.endings.between(from, to)} {
		if len(l) > 0 {
			first, last = min(first, l[0]), max(last, l[len(l)-1])
		}
	}
	return first, last, last >= 0
}

func (w *answers) anyIn(a syntax.Activity) bool {
	return len(w.replies.in(a))+len(w.endings.in(a)) > 0
}

// lifetime returns the scope that a request cannot outlive: the inner of those
// that declare its exchange and its partner link (§12.2).
func lifetime(x *syntax.Interaction) *syntax.Scope {
	exchange, link := x.Exchange.Decl.Scope, x.PartnerLink.Decl.Scope
	if exchange.Contains(link) {
		return link
	}
	return exchange
}

// after follows control from a request to the end of its lifetime. It returns
// where a path misses the reply, or nil; x.Tag means that every path does.
func (w *answers) after(x *syntax.Interaction) *tree.Node {
	gap, uncertain := x.Tag, x.Kind != syntax.ReceiveKind
	if x.Handler != nil && w.anyIn(x.Handler) {
		if gap = w.gap(x.Handler); gap == nil {
			return nil
		}
	}
	if x.Kind == syntax.OnEventKind {
		if lifetime(x).Contains(x.Owner) {
			return nil // the reply may lie anywhere
		}
		return gap
	}
	for child, parent := range upwards(x.Owner) {
		if child == lifetime(x) {
			break
		}
		uncertain = uncertain || isOptional(child)
		s, ok := parent.(*syntax.Sequence)
		if !ok {
			if w.mayAnswerBeside(child, parent) {
				return nil
			}
			continue
		}
		if _, _, found := w.span(child.Base().Last+1, s.Last); !found {
			continue
		}
		if uncertain || gap != x.Tag {
			return nil
		}
		if gap = w.gapAmong(s.Body, child.Base().Last+1, s.Last); gap == nil {
			return nil
		}
	}
	return gap
}

// mayAnswerBeside reports whether a parent that is no sequence has an answer
// that can run after child.
func (w *answers) mayAnswerBeside(child, parent syntax.Activity) bool {
	switch parent := parent.(type) {
	case *syntax.Flow:
		return w.replies.beside(child) || w.endings.beside(child)
	case *syntax.Scope:
		if child.Base().Place == syntax.InCompensationHandler {
			return len(w.replies) > 0
		}
		// A handler's reply may be the only one if the body is meant to fault.
		ownReply := child.Base().Place == syntax.InBody && len(w.replies.in(child)) > 0
		return w.replies.beside(child) && !ownReply || w.replies.inEventHandlers(parent)
	}
	return isLoop(parent) && w.anyIn(parent)
}

// gapAmong is gap for the siblings in a range, of which one at least has an answer.
func (w *answers) gapAmong(siblings []syntax.Activity, from, to int) *tree.Node {
	first, last, _ := w.span(from, to)
	if a := holder(siblings, first); last <= a.Base().Last {
		return w.gap(a)
	}
	return nil
}

// gap returns where a path through a, which holds an answer, misses it, or nil.
func (w *answers) gap(a syntax.Activity) *tree.Node {
	if gap, ok := w.gaps[a]; ok {
		return gap
	}
	var gap *tree.Node
	switch a := a.(type) {
	case *syntax.Sequence:
		gap = w.gapAmong(a.Body, a.Number, a.Last)
	case *syntax.Flow:
		gap = w.gapAmong(a.Body, a.Number, a.Last)
	case *syntax.Scope:
		if w.anyIn(a.Body) && !w.replies.inEventHandlers(a) {
			gap = w.gap(a.Body)
		}
	case *syntax.Pick:
		gap = w.gapInBranches(a)
	case *syntax.If:
		if gap = w.gapInBranches(a); gap == nil && !isExhaustive(a) {
			gap = a.Node
		}
	}
	w.gaps[a] = gap
	return gap
}

func (w *answers) gapInBranches(a syntax.Activity) *tree.Node {
	for body := range syntax.Children(a) {
		if !w.anyIn(body) {
			return body.Base().Node
		}
		if gap := w.gap(body); gap != nil {
			return gap
		}
	}
	return nil
}

// swallowed returns a fault handler that ends a request's last chance of a
// reply when the invoke before that reply fails, or nil.
func (w *answers) swallowed(x *syntax.Interaction) *tree.Node {
	from := x.Owner.Base().Number
	later := w.replies.between(from, lifetime(x).Last)
	if x.Kind != syntax.ReceiveKind || len(later) == 0 {
		return nil
	}
	calls := w.invokes.between(from, later[0])
	if len(calls) == 0 {
		return nil
	}
	invoke := invokeOf(w.process.Activities[calls[len(calls)-1]])
	if common, _ := meet(x.Owner, invoke); !isSequence(common) || isOptionalIn(x.Owner, common) {
		return nil
	}
	for child, parent := range upwards(invoke) {
		s, ok := parent.(*syntax.Scope)
		if !ok || len(s.Catches) == 0 && s.CatchAll == nil {
			continue
		}
		if child.Base().Place != syntax.InBody || len(w.replies.in(s)) < len(w.replies) {
			return nil
		}
		if _, _, found := w.span(s.Last+1, lifetime(x).Last); found {
			return nil
		}
		return w.silentHandler(s, invoke)
	}
	return nil
}

func isSequence(a syntax.Activity) bool {
	_, ok := a.(*syntax.Sequence)
	return ok
}

func (w *answers) silentHandler(s *syntax.Scope, invoke *syntax.Invoke) *tree.Node {
	if op := invoke.Operation.Decl; op != nil {
		for _, h := range s.Catches {
			if op.Fault(h.FaultName) != nil && !w.anyIn(h.Body) {
				return h.Node
			}
		}
	}
	if h := s.CatchAll; h != nil && !w.anyIn(h.Body) {
		return h.Node
	}
	return nil
}
