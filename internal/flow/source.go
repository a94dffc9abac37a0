package flow

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The codes of diagnostics.
const (
	codeUnknownTag       = "unknown-tag"
	codeUnknownState     = "unknown-state"
	codeUnknownModifier  = "unknown-modifier"
	codeUnknownName      = "unknown-name"
	codeUnknownAttribute = "unknown-attribute"
	codeMissingAttribute = "missing-attribute"
	codeBadAttribute     = "bad-attribute"
	codeBadExpression    = "bad-expression"
	codeBadWSDL          = "bad-wsdl"
	codeDuplicate        = "duplicate-id"
	codeCircular         = "circular-definition"
	codeLimit            = "limit"
	codeInitialState     = "initial-state"
	codeFinalState       = "final-state"
	codeUnreachableState = "unreachable-state"
	codeUnreachableFinal = "unreachable-final-state"
	codeNeverTaken       = "never-taken"
)

// source is an element of a definition, and its place.
type source struct {
	*tree.Node
	file   *file
	parent *source
	// implied says that the element is not in the file, but its parent is.
	implied bool
}

func (s source) tag() string { return s.Name().Local }

// attr returns an attribute that is a name, without white space around it.
func (s source) attr(name string) string { return tree.TrimSpace(s.Get(name)) }

func (s source) children() iter.Seq[source] {
	return func(yield func(source) bool) {
		for child := range s.Elements() {
			if !yield(source{Node: child, file: s.file, parent: &s}) {
				return
			}
		}
	}
}

// Position implements [vm.Source].
func (s source) Position() tree.Position { return s.at("") }

// at returns the position of an attribute, or failing that of the element.
func (s source) at(attribute string) tree.Position {
	if s.implied {
		return s.parent.at(attribute)
	}
	return s.file.Position(cmp.Or(s.AttrNode(tree.Name{Local: attribute}), s.Node))
}

// Path implements [vm.Source]. A step has an index only among siblings of one name.
func (s source) Path() string {
	switch {
	case s.parent == nil:
		return "/" + s.tag()
	case s.implied:
		return s.parent.Path()
	}
	index, count := 0, 0
	for sibling := range s.parent.Elements() {
		if sibling.Name() == s.Name() {
			if count++; sibling == s.Node {
				index = count
			}
		}
	}
	if count == 1 {
		return s.parent.Path() + "/" + s.tag()
	}
	return fmt.Sprintf("%s/%s[%d]", s.parent.Path(), s.tag(), index)
}

// blame puts the place of s before an error of a run. Callers see it, so it
// names the file but not its folder.
func (s source) blame(err error) error {
	at := s.Position()
	at.File = path.Base(at.File)
	return fmt.Errorf("%s: %w", at, err)
}

// A reporter makes findings about the elements of definitions.
type reporter struct {
	*diag.Reporter
	table *Table
}

func newReporter(t *Table) reporter { return reporter{diag.NewReporter(nil), t} }

func (r reporter) errorf(s source, attribute, code, format string, args ...any) {
	r.In(s.file.Document).Report(diag.Error, s.at(attribute), code, fmt.Sprintf(format, args...))
}

func (r reporter) warnf(s source, attribute, code, format string, args ...any) {
	r.In(s.file.Document).Report(diag.Warning, s.at(attribute), code, fmt.Sprintf(format, args...))
}

// maxChoices is how many names a message lists.
const maxChoices = 40

// offer ends a message about a name that is not among the choices.
func (r reporter) offer(name string, choices []string) string {
	hint := r.Suggest(name, slices.Values(choices))
	switch {
	case len(choices) == 0:
		return ": there is none"
	case len(choices) > maxChoices:
		return fmt.Sprintf("%s: choose one of %s, and %d more", hint, strings.Join(choices[:maxChoices], ", "), len(choices)-maxChoices)
	}
	return hint + ": choose one of " + strings.Join(choices, ", ")
}

// required returns an attribute that must be there.
func (r reporter) required(s source, attribute string) string {
	text := s.attr(attribute)
	if text == "" {
		r.errorf(s, "", codeMissingAttribute, "<%s> needs the attribute %s", s.tag(), attribute)
	}
	return text
}

// spelling warns of attributes that look like slips for known ones. Any other
// is let be: BTT takes them as parameters.
func (r reporter) spelling(s source, known ...string) {
	for _, a := range s.Attrs() {
		name := a.Name().Local
		if slices.Contains(known, name) {
			continue
		}
		if hint := r.Suggest(name, slices.Values(known)); hint != "" {
			r.warnf(s, name, codeUnknownAttribute, "<%s> has no attribute %s%s", s.tag(), name, hint)
		}
	}
}

// class returns the tag in the table that an element stands for.
func (r reporter) class(s source) string {
	return r.table.resolve(cmp.Or(s.attr("implClass"), s.tag()))
}

// unknownTag reports an element that stands for none of the tags.
func (r reporter) unknownTag(s source, what string, tags []string) {
	name := cmp.Or(s.attr("implClass"), s.tag())
	through := ""
	if class := r.class(s); class != name {
		through = fmt.Sprintf(", which stands for %q", class)
	}
	r.errorf(s, "implClass", codeUnknownTag, "unknown %s %q%s%s", what, name, through, r.offer(name, r.table.choices(tags)))
}

// misplaced reports an element that its parent cannot hold.
func (r reporter) misplaced(s source, tags ...string) {
	r.errorf(s, "", codeUnknownTag, "unknown tag %q in <%s>%s", s.tag(), s.parent.tag(), r.offer(s.tag(), tags))
}
