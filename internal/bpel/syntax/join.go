package syntax

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// CodeBadJoin is the code of attributes of the join extension that exclude
// each other.
const CodeBadJoin = "bad-join"

// JoinKind says when incoming links let an activity run.
type JoinKind uint8

// The values of tt:join.
const (
	OrJoin             JoinKind = iota // once all are set, if any is true or the joinCondition holds
	AndJoin                            // once all are set, if all are true
	UnsynchronizedJoin                 // at each true link
	FirstJoin                          // at the first true link
)

// Outcome is a way in which an activity can end.
type Outcome uint8

// Completion, and the values of tt:on.
const (
	OnCompletion Outcome = iota
	OnUnsatisfied
	OnTimeout
	OnFault
)

// A Join is what tutti's extension says on a targets element. The zero Join
// is the standard's.
type Join struct {
	Kind JoinKind
	// The Node of these is an attribute. At most one is set.
	Timeout, Deadline *Expr
	IgnoreDeadPaths   bool
}

// Timed reports whether the join can time out.
func (j Join) Timed() bool { return j.Timeout != nil || j.Deadline != nil }

// ExtensionAttr returns the attribute of n in tutti's namespace, or nil.
func ExtensionAttr(n *tree.Node, local string) *tree.Node {
	return n.AttrNode(tree.Name{Space: ExtensionNamespace, Local: local})
}

// joinExtension reads the extension's attributes on the links of a.
func (p *parser) joinExtension(a Activity) {
	s := a.Base()
	if s.TargetsNode != nil {
		s.Join = p.join(s.TargetsNode, a)
	}
	for _, t := range s.Targets {
		p.onlyExtensionAttrs(t.Node)
	}
	for _, source := range s.Sources {
		p.onlyExtensionAttrs(source.Node, "on")
		source.On = Outcome(1 + p.choice(source.Node, "on", "unsatisfied", "timeout", "fault"))
	}
	for _, name := range [...]string{"join", "ignoreDeadPaths"} {
		if attr := ExtensionAttr(s.Node, name); attr != nil {
			p.Errorf(attr, CodeUnknownAttribute, "%s belongs on the activity's <targets>", attr.WrittenName())
		}
	}
}

func (p *parser) join(targets *tree.Node, owner Activity) Join {
	p.onlyExtensionAttrs(targets, "join", "timeout", "deadline", "ignoreDeadPaths")
	j := Join{
		Kind:            JoinKind(max(0, p.choice(targets, "join", "or", "and", "unsynchronized-or", "first"))),
		Timeout:         p.attrExpr(targets, "timeout", owner),
		Deadline:        p.attrExpr(targets, "deadline", owner),
		IgnoreDeadPaths: p.choice(targets, "ignoreDeadPaths", "yes", "no") == 0,
	}
	if attr := ExtensionAttr(targets, "join"); attr != nil && owner.Base().JoinCondition != nil {
		p.Errorf(attr, CodeBadJoin, "<targets> takes %s or a <joinCondition>, not both", attr.WrittenName())
	}
	if j.Timeout != nil && j.Deadline != nil {
		p.Errorf(j.Deadline.Node, CodeBadJoin, "<targets> takes %s or %s, not both", j.Timeout.Node.WrittenName(), j.Deadline.Node.WrittenName())
	}
	return j
}

// choice returns the index in words of an extension attribute's value, or -1.
func (p *parser) choice(n *tree.Node, local string, words ...string) int {
	attr := ExtensionAttr(n, local)
	if attr == nil {
		return -1
	}
	word := tree.TrimSpace(attr.Text())
	i := slices.Index(words, word)
	if i < 0 {
		p.Errorf(attr, CodeBadKeyword, `%s is one of "%s", not %q%s`,
			attr.WrittenName(), strings.Join(words, `", "`), word, p.Suggest(word, slices.Values(words)))
	}
	return i
}

// attrExpr parses an extension attribute that holds an expression.
func (p *parser) attrExpr(n *tree.Node, local string, owner Activity) *Expr {
	attr := ExtensionAttr(n, local)
	if attr == nil {
		return nil
	}
	return p.exprIn(n, attr, owner)
}

// exprIn parses the expression in an attribute of n.
func (p *parser) exprIn(n, attr *tree.Node, owner Activity) *Expr {
	e := &Expr{Node: attr, Owner: owner, Text: attr.Text(), Language: XPath1, Namespaces: n.Scope(), Process: p.process}
	e.parse()
	p.process.Exprs = append(p.process.Exprs, e)
	return e
}

// onlyExtensionAttrs refuses the other attributes in tutti's namespace, which
// would leave a misspelt join to run as a standard one.
func (p *parser) onlyExtensionAttrs(n *tree.Node, known ...string) {
	for _, attr := range n.Attrs() {
		if name := attr.Name(); name.Space == ExtensionNamespace && !slices.Contains(known, name.Local) {
			p.Errorf(attr, CodeUnknownAttribute, "<%s> has no attribute %s%s",
				n.Name().Local, attr.WrittenName(), p.Suggest(name.Local, slices.Values(known)))
		}
	}
}
