package syntax

import (
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Options widen the language for one process. The zero value is the standard.
// They stay with the process, where every later pass finds them.
type Options struct {
	// Functions and Variables are added to XPath in expressions and queries. A
	// variable is a function of no arguments, and its name has a namespace.
	Functions, Variables map[tree.Name]Function
	// XPath2 admits the language [XPath2].
	XPath2 bool
	// SkipStrangers is for a caller that forgives unknown and misplaced
	// elements: a required child that is missing beside one is still reported.
	SkipStrangers bool
	// BlankParts gives every part of a message an empty value when the first is written.
	BlankParts bool
	// LooseParts lets a part of a simple type keep the elements that are copied to it.
	LooseParts bool
	// PartnerFailure returns the fault that an invoke raises in place of
	// tt:partnerFailure. It may be nil.
	PartnerFailure func(*value.Fault) *value.Fault
	// LaxCorrelations leaves a set that is initiated as it is, whatever a message says,
	// and does not compare it with one that is sent.
	LaxCorrelations bool
	// EarlyConflicts raises conflictingReceive when the second activity is enabled,
	// without waiting for a message that both could take.
	EarlyConflicts bool
	// Callbacks, unless nil, has messages say which conversation they are part of.
	Callbacks CallbackHeaders
}

// A Function is an addition to XPath. Its code runs inside a step, so it must
// not block, and may depend only on its arguments and on the execution, which
// is the Env of its context.
type Function struct {
	// MaxArgs is math.MaxInt if there is no bound.
	MinArgs, MaxArgs int
	// Varies marks a function whose result depends on the time or the instance.
	Varies bool
	// Compile returns the code of one call. Its error is reported by the
	// checker, which also calls it, with arguments that are never run.
	Compile func(Call) (xpath.Code, error)
}

// A Call is one use of a [Function].
type Call struct {
	Args []xpath.Code
	// In is the expression that holds the call.
	In *Expr
	// Document is a number that no other tree has, for the cursors of any tree
	// that the call makes.
	Document int
}

// Supports reports whether expressions may be in a language.
func (o *Options) Supports(language string) bool {
	return language == XPath1 || language == XPath2 && o.XPath2
}

// ParseXPath parses text in a language. Any that is not supported is taken for XPath 1.0.
func (o *Options) ParseXPath(language, text string) (x xpath.Expr, err error) {
	if language == XPath2 && o.XPath2 {
		x, err = xpath.Parse2(text)
	} else {
		x, err = xpath.Parse(text)
	}
	if err != nil {
		return nil, err
	}
	return x, nil
}

// AddedVariable returns the variable of [Options] that a reference in e names.
func (e *Expr) AddedVariable(v *xpath.Variable) (Function, bool) {
	if v.Name.Prefix == "" {
		return Function{}, false
	}
	space, _ := e.Namespaces.Lookup(v.Name.Prefix)
	f, ok := e.Process.Options.Variables[tree.Name{Space: space, Local: v.Name.Local}]
	return f, ok
}
