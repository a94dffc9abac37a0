// Package fault names the faults that the BPEL runtime raises by itself.
package fault

import (
	"errors"
	"fmt"
	"path"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Namespace is that of executable processes, and so of the standard faults.
const Namespace = "http://docs.oasis-open.org/wsbpel/2.0/process/executable"

// Standard is a fault of WS-BPEL 2.0, Appendix A.
type Standard string

// The standard faults.
const (
	AmbiguousReceive            Standard = "ambiguousReceive"
	CompletionConditionFailure  Standard = "completionConditionFailure"
	ConflictingReceive          Standard = "conflictingReceive"
	ConflictingRequest          Standard = "conflictingRequest"
	CorrelationViolation        Standard = "correlationViolation"
	InvalidBranchCondition      Standard = "invalidBranchCondition"
	InvalidExpressionValue      Standard = "invalidExpressionValue"
	InvalidVariables            Standard = "invalidVariables"
	JoinFailure                 Standard = "joinFailure"
	MismatchedAssignmentFailure Standard = "mismatchedAssignmentFailure"
	MissingReply                Standard = "missingReply"
	MissingRequest              Standard = "missingRequest"
	ScopeInitializationFailure  Standard = "scopeInitializationFailure"
	SelectionFailure            Standard = "selectionFailure"
	SubLanguageExecutionFault   Standard = "subLanguageExecutionFault"
	UninitializedPartnerRole    Standard = "uninitializedPartnerRole"
	UninitializedVariable       Standard = "uninitializedVariable"
	UnsupportedReference        Standard = "unsupportedReference"
	XSLTInvalidSource           Standard = "xsltInvalidSource"
	XSLTStylesheetNotFound      Standard = "xsltStylesheetNotFound"
)

// Name returns the fault's QName.
func (s Standard) Name() tree.Name { return tree.Name{Space: Namespace, Local: string(s)} }

// Errorf returns the fault, with a reason for people.
func (s Standard) Errorf(format string, args ...any) *value.Fault {
	return value.Faultf(s.Name(), format, args...)
}

// Exits reports whether exitOnStandardFault applies to a fault: it does to
// every standard one but joinFailure (§5.2).
func Exits(name tree.Name) bool {
	if name.Space != Namespace {
		return false
	}
	switch Standard(name.Local) {
	case AmbiguousReceive, CompletionConditionFailure, ConflictingReceive, ConflictingRequest,
		CorrelationViolation, InvalidBranchCondition, InvalidExpressionValue, InvalidVariables,
		MismatchedAssignmentFailure, MissingReply, MissingRequest, ScopeInitializationFailure,
		SelectionFailure, SubLanguageExecutionFault, UninitializedPartnerRole, UninitializedVariable,
		UnsupportedReference, XSLTInvalidSource, XSLTStylesheetNotFound:
		return true
	}
	return false
}

// Limitf returns tt:limitExceeded, for a process that passes a stated limit.
func Limitf(format string, args ...any) *value.Fault {
	return value.Faultf(tree.Name{Space: value.Namespace, Local: "limitExceeded"}, format, args...)
}

// JoinTimeoutf returns tt:joinTimeout, for a join that expires with no link to
// say so.
func JoinTimeoutf(format string, args ...any) *value.Fault {
	return value.Faultf(tree.Name{Space: value.Namespace, Local: "joinTimeout"}, format, args...)
}

// Of returns the fault that err stands for. An error that is no fault comes
// from XPath or XSLT.
func Of(err error) *value.Fault {
	if f, ok := errors.AsType[*value.Fault](err); ok {
		return f
	}
	if errors.Is(err, xpath.ErrBudget) {
		return Limitf("%v (limits.expression_work)", err)
	}
	return SubLanguageExecutionFault.Errorf("%v", err)
}

// Origin is the element of a definition that a fault is blamed on.
type Origin struct {
	Document *tree.Document
	Node     *tree.Node
}

// Blame is [At] the origin's position.
func (o Origin) Blame(err error) error { return At(o.Document.Position(o.Node), err) }

// At returns the fault that err stands for, with a position in its reason.
// Callers see the reason, so it names the file but not its folder.
func At(at tree.Position, err error) error {
	f := *Of(err)
	at.File = path.Base(at.File)
	f.Reason = fmt.Sprintf("%s: %s", at, f.Reason)
	return &f
}
