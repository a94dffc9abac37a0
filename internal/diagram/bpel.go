package diagram

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// A drafter turns the syntax tree of a process into blocks.
type drafter struct {
	*Diagram
	program *vm.Program
	links   map[*syntax.Link]*Link
	shapeOf map[*Activity]*shape
	// tags are the labels of the links that cross a boundary, beside their sources.
	tags []*shape
}

func (d *Diagram) process(p *vm.Program, source *syntax.Process) {
	d.documents = append(d.documents, source.Document)
	r := &drafter{Diagram: d, program: p, links: map[*syntax.Link]*Link{}, shapeOf: map[*Activity]*shape{}}
	d.settle(r.activity(source.Scope, nil))
	if len(r.tags) == 0 {
		return
	}
	router := newRouter(d)
	for _, tag := range r.tags {
		points := router.route(tag.Rectangle, r.shapeOf[tag.link.To].Rectangle)
		d.edges = append(d.edges, &edge{points: points, arrow: true, class: "link", link: tag.link})
	}
}

func (r *drafter) activity(a syntax.Activity, parent *Activity) *block {
	base := a.Base()
	own := r.add(r.program.Activity(base.Number), parent)
	own.IgnoresDeadPaths = base.Join.IgnoreDeadPaths
	for _, t := range base.Targets {
		l := r.links[t.Link.Decl]
		l.To, own.Inputs = own, append(own.Inputs, l)
	}
	s := &shape{form: frameForm, icon: own.Kind, activity: own, lines: heading(own, detail(a), join(base))}
	r.shapeOf[own] = s

	var b *block
	switch content := r.content(a, own); {
	case content == nil:
		s.form = cardForm
		b = leaf(s)
		b.terminal = own.Kind == "throw" || own.Kind == "rethrow" || own.Kind == "exit"
	case own.Kind == "sequence" && len(base.Targets)+len(base.Sources) == 0 && !tells(own.Name):
		s.form, s.lines = bareForm, nil
		fallthrough
	default:
		b = frame(s, content)
	}
	return r.tagged(b, base, own)
}

// tells reports whether the name of a sequence is more than an editor's default.
func tells(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), "0123456789_- ")
	return !slices.Contains([]string{"", "main", "sequence", "hiddensequence"}, name)
}

// heading gives an activity's name or else its kind, and then what else there is to say.
func heading(a *Activity, details ...string) []line {
	lines := nameStyle.lines(cmp.Or(a.Name, a.Kind))
	if a.Name != "" && !strings.EqualFold(a.Name, a.Kind) {
		details[0] = a.Kind + " " + details[0]
	}
	for _, text := range details {
		lines = append(lines, detailStyle.lines(text)...)
	}
	return lines
}

// content returns what is inside an activity, or nil if it is a basic one.
func (r *drafter) content(a syntax.Activity, own *Activity) *block {
	switch a := a.(type) {
	case *syntax.Scope:
		return r.scope(a, own)
	case *syntax.Sequence:
		blocks := r.activities(a.Body, own)
		for i, child := range a.Body[1:] {
			r.of(child).previous = r.of(a.Body[i])
		}
		return stack(blocks...)
	case *syntax.Flow:
		return r.flow(a, own)
	case *syntax.If:
		var branches []*block
		for _, b := range a.Branches {
			branches = append(branches, r.branch(cmp.Or(textOf(b.Condition), "else"), b.Body, own))
		}
		if a.Branches[len(a.Branches)-1].Condition != nil {
			branches = append(branches, pill("else"))
		}
		return fork(branches...)
	case *syntax.Pick:
		var branches []*block
		for _, m := range a.OnMessages {
			branches = append(branches, r.branch("on "+operation(&m.Interaction), m.Body, own))
		}
		for _, alarm := range a.OnAlarms {
			branches = append(branches, r.branch(timing(alarm), alarm.Body, own))
		}
		return fork(branches...)
	}
	for body := range syntax.Children(a) { // of a loop
		return r.activity(body, own)
	}
	return nil
}

func (r *drafter) of(a syntax.Activity) *Activity { return r.byNumber[a.Base().Number] }

func (r *drafter) activities(list []syntax.Activity, parent *Activity) []*block {
	blocks := make([]*block, len(list))
	for i, a := range list {
		blocks[i] = r.activity(a, parent)
	}
	return blocks
}

func (r *drafter) branch(label string, body syntax.Activity, parent *Activity) *block {
	b := stack(pill(label), r.activity(body, parent))
	r.of(body).alternative = true
	return b
}

// scope puts the handlers beside the body.
func (r *drafter) scope(s *syntax.Scope, own *Activity) *block {
	var body *block
	switch {
	case s.Implied:
		body = pill("call " + operation(&s.Body.(*syntax.Invoke).Interaction))
	case own.Parent == nil:
		body = stack(dot("start", 8), r.activity(s.Body, own), dot("end", 8))
	default:
		body = r.activity(s.Body, own)
	}
	var handlers []*block
	handler := func(icon, title, detail string, a syntax.Activity) {
		lines := append(labelStyle.lines(title), detailStyle.lines(detail)...)
		handlers = append(handlers, frame(&shape{form: handlerForm, icon: icon, lines: lines}, r.activity(a, own)))
	}
	for _, h := range s.OnEvents {
		handler("receive", "onEvent", operation(&h.Interaction), h.Body)
		r.of(h.Body).Handler = "onEvent"
	}
	for _, h := range s.OnAlarms {
		handler("wait", "onAlarm", timing(h), h.Body)
		r.of(h.Body).Handler = "onAlarm"
	}
	for _, h := range s.Catches {
		handler("throw", "catch", cmp.Or(h.FaultName.Local, h.Message.Name.Local, h.Element.Name.Local), h.Body)
	}
	if h := s.CatchAll; h != nil {
		handler("throw", "catchAll", "", h.Body)
	}
	if h := s.Compensation; h != nil {
		handler("compensate", "compensation", "", h.Body)
	}
	if h := s.Termination; h != nil {
		handler("exit", "termination", "", h.Body)
	}
	return beside(body, handlers, padding)
}

// inner reports whether a link joins two children of its flow.
func inner(l *syntax.Link) bool {
	flow := syntax.Activity(l.Flow)
	return l.Source.Activity.Base().Parent == flow && l.Target.Activity.Base().Parent == flow && l.Source.Activity != l.Target.Activity
}

func (r *drafter) flow(f *syntax.Flow, own *Activity) *block {
	own.links = map[string]*Link{}
	for _, decl := range f.Links {
		l := &Link{Name: decl.Name, Flow: own, When: when(decl.Source)}
		r.links[decl], own.links[l.Name], r.Links = l, l, append(r.Links, l)
	}
	blocks := r.activities(f.Body, own)
	holder := func(a syntax.Activity) int {
		i, _ := slices.BinarySearchFunc(f.Body, a.Base().Number, func(child syntax.Activity, n int) int { return child.Base().Last - n })
		return i
	}
	var arcs []*arc
	for _, decl := range f.Links {
		l := r.links[decl]
		a := &arc{from: holder(decl.Source.Activity), to: holder(decl.Target.Activity)}
		if inner(decl) {
			a.edge, a.label = &edge{arrow: true, class: "link", link: l}, linkLabel(l)
		}
		// Two that are linked only within stay side by side.
		if a.from != a.to && (l.From.Parent == own || l.To.Parent == own) {
			arcs = append(arcs, a)
		}
	}
	if len(arcs) == 0 {
		return fork(blocks...)
	}
	return layered(blocks, arcs)
}

func linkLabel(l *Link) *block {
	return leaf(&shape{form: pillForm, icon: "link", link: l, lines: append(labelStyle.lines(l.Name), detailStyle.lines(l.When)...)})
}

// tagged puts beside a block the labels of the links that leave it for elsewhere.
func (r *drafter) tagged(b *block, base *syntax.Standard, own *Activity) *block {
	var tags []*block
	for _, s := range base.Sources {
		l := r.links[s.Link.Decl]
		if l.From = own; !inner(s.Link.Decl) {
			tags = append(tags, linkLabel(l))
		}
	}
	if len(tags) == 0 {
		return b
	}
	whole := &block{axis: b.axis, reach: b.reach, terminal: b.terminal}
	whole.add(b, 0, 0)
	start, y := image.Pt(b.size.X, 16), 5
	for _, tag := range tags {
		whole.add(tag, b.size.X+gap, y)
		bend, end := start.X+gap/2, tag.at.Add(image.Pt(0, 11))
		points := []image.Point{start, {bend, start.Y}, {bend, end.Y}, end}
		whole.edges = append(whole.edges, &edge{points: points, class: "link", link: tag.shape.link})
		y, r.tags = y+tag.size.Y+stem, append(r.tags, tag.shape)
	}
	whole.size.X, whole.foot = whole.size.X+stem, whole.size.Y-b.exit().Y
	return whole
}

func textOf(e *syntax.Expr) string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(e.Text)
}

// phrase joins each word to the text that follows it, and leaves out the pairs
// that have no text.
func phrase(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, strings.TrimSpace(pair[0]+" "+pair[1]))
		}
	}
	return strings.Join(parts, ", ")
}

func operation(in *syntax.Interaction) string {
	return in.PartnerLink.Name + " · " + in.Operation.Name
}

func timing(a *syntax.OnAlarm) string {
	return phrase("after", textOf(a.For), "at", textOf(a.Until), "every", textOf(a.RepeatEvery))
}

func when(s *syntax.Source) string {
	outcomes := [...]string{syntax.OnUnsatisfied: "unsatisfied", syntax.OnTimeout: "timeout", syntax.OnFault: "fault"}
	return phrase("on", outcomes[s.On], "if", textOf(s.Condition))
}

// join describes how the links into an activity combine, where that is not plain.
func join(s *syntax.Standard) string {
	var rule string
	if len(s.Targets) > 1 || s.Join.Kind != syntax.OrJoin {
		rule = [...]string{syntax.OrJoin: "OR", syntax.AndJoin: "AND", syntax.UnsynchronizedJoin: "unsynchronized OR", syntax.FirstJoin: "first"}[s.Join.Kind]
	}
	return phrase("join:", cmp.Or(textOf(s.JoinCondition), rule), "timeout", textOf(s.Join.Timeout), "deadline", textOf(s.Join.Deadline))
}

// detail gives the gist of an activity, to follow its kind.
func detail(a syntax.Activity) string {
	switch a := a.(type) {
	case *syntax.Invoke:
		return operation(&a.Interaction)
	case *syntax.Receive:
		return operation(&a.Interaction)
	case *syntax.Reply:
		return phrase("", operation(&a.Interaction), "fault", a.Fault.Name.Local)
	case *syntax.Assign:
		return phrase("to", strings.Join(assigned(a), ", "))
	case *syntax.Throw:
		return a.FaultName.Local
	case *syntax.Wait:
		return phrase("for", textOf(a.For), "until", textOf(a.Until))
	case *syntax.While:
		return textOf(a.Condition)
	case *syntax.RepeatUntil:
		return textOf(a.Condition)
	case *syntax.ForEach:
		span := fmt.Sprintf("%s from %s to %s", a.Counter.Name, textOf(a.Start), textOf(a.Final))
		if a.Parallel {
			return span + ", in parallel"
		}
		return span
	case *syntax.CompensateScope:
		return a.Target.Name
	case *syntax.Scope:
		if a.Isolated {
			return "(isolated)"
		}
	}
	return ""
}

// assigned returns the names of what an assign writes.
func assigned(a *syntax.Assign) (names []string) {
	for _, op := range a.Operations {
		c, ok := op.(*syntax.Copy)
		if !ok {
			continue
		}
		name := cmp.Or(c.To.Variable.Name, c.To.PartnerLink.Name)
		if path, isPath := strings.CutPrefix(textOf(c.To.Expr), "$"); isPath {
			name = path[:strings.IndexAny(path+"/", "./[ \n\t")]
		}
		if name != "" && !slices.Contains(names, name) && len(names) < maxLineWidth {
			names = append(names, name)
		}
	}
	return names
}
