package syntax

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A Ref is an attribute that names a declaration.
type Ref[T any] struct {
	Attr *tree.Node // nil if the attribute is not written
	Name string
	Decl *T // resolved
}

// Written reports whether the attribute is there.
func (r Ref[T]) Written() bool { return r.Attr != nil }

// A QRef is an attribute that names an imported component.
type QRef[T any] struct {
	Attr *tree.Node // nil if the attribute is not written
	Name tree.Name  // zero if it is not written, or is no QName
	Decl *T         // resolved
}

// Written reports whether the attribute is there.
func (r QRef[T]) Written() bool { return r.Attr != nil }

// A Process is a whole process definition (§5.2).
type Process struct {
	Node               *tree.Node
	Document           *tree.Document
	Name               string
	TargetNamespace    string
	QueryLanguage      string
	ExpressionLanguage string
	Extensions         []*Extension
	Imports            []*Import
	Options            Options

	// Scope holds the process's declarations, handlers and activity. Its
	// Number is 0.
	Scope *Scope
	// Activities lists every activity by its Number. An invoke with handlers
	// is listed as its implied scope.
	Activities []Activity
	// Interactions lists every exchange of messages, in document order.
	Interactions []*Interaction
	// Exprs lists every expression and query, in document order.
	Exprs []*Expr

	// These are resolved: all that the imports declare, every document that
	// they led to, and the faults in those, which may not matter to the process.
	Definitions  *wsdl.Definitions
	Documents    []*tree.Document
	ImportErrors []*tree.Error
}

// An Extension declares a namespace of extensions (§14).
type Extension struct {
	Node           *tree.Node
	Namespace      string
	MustUnderstand bool
}

// An Import names a WSDL or schema document (§5.4).
type Import struct {
	Node      *tree.Node
	Namespace string
	Location  string
	Type      string

	Document *tree.Document // resolved; nil if there is no location
}

// A PartnerLink declares a relation to a partner (§6.2).
type PartnerLink struct {
	Node  *tree.Node
	Name  string
	Scope *Scope
	Index int // in Scope.PartnerLinks
	Type  QRef[wsdl.PartnerLinkType]
	// MyRole and PartnerRole name roles, and resolve to their port types.
	MyRole, PartnerRole   Ref[wsdl.PortType]
	InitializePartnerRole bool
}

// A MessageExchange pairs requests with replies (§10.4.1). The process and the
// scopes of an onEvent and of a parallel forEach each have a default one.
type MessageExchange struct {
	Node  *tree.Node // the scope's, for a default exchange
	Name  string     // empty for a default exchange
	Scope *Scope
	Index int // in Scope.Exchanges, where a default exchange comes first
}

// A CorrelationSet declares the properties that identify a conversation (§9.1).
type CorrelationSet struct {
	Node       *tree.Node
	Name       string
	Scope      *Scope
	Index      int // in Scope.CorrelationSets
	Properties []QRef[wsdl.Property]
}

// VariableKind says what declares a variable.
type VariableKind uint8

// The kinds of variable.
const (
	DeclaredVariable VariableKind = iota // a variable element
	FaultVariable                        // the faultVariable of a catch
	CounterVariable                      // the counterName of a forEach
	EventVariable                        // the variable of an onEvent
	PartVariable                         // the toVariable of an onEvent's fromPart
)

// A Variable is a declaration of a variable, written or implied (§8.1).
type Variable struct {
	Node *tree.Node // the element that declares it
	Name string
	Kind VariableKind
	// A FaultVariable has a Catch and no Scope; every other has a Scope only.
	Scope *Scope
	Catch *Catch
	Index int // in Scope.Variables, where the implied ones come first

	// Exactly one of these resolves, also for an implied variable, whose
	// attribute may not be written.
	Message QRef[wsdl.Message]
	Element QRef[xsd.Element]
	Type    QRef[xsd.Type]

	Init *Spec // the initial value, or nil
}

// SchemaType returns the variable's type or that of its element. It is nil
// for a message.
func (v *Variable) SchemaType() *xsd.Type {
	if e := v.Element.Decl; e != nil {
		return e.Type
	}
	return v.Type.Decl
}

// A Scope is a scope activity (§12), the process itself, or the scope implied
// by an invoke with handlers (§10.3).
type Scope struct {
	Standard
	// Implied marks the scope of an invoke. It shares the invoke's Node, Number,
	// Name and path and takes over its links; its Body is the invoke.
	Implied  bool
	Isolated bool

	PartnerLinks    []*PartnerLink
	Exchanges       []*MessageExchange
	Variables       []*Variable
	CorrelationSets []*CorrelationSet

	Catches      []*Catch
	CatchAll     *Catch
	Compensation *Handler
	Termination  *Handler
	OnEvents     []*OnEvent
	OnAlarms     []*OnAlarm

	Body Activity

	// FaultHandlers and EventHandlers are those elements, or nil.
	FaultHandlers, EventHandlers *tree.Node
}

// A Catch is a catch or a catchAll (§12.5).
type Catch struct {
	Node      *tree.Node
	FaultName tree.Name // zero if it catches by data alone
	Variable  *Variable // or nil; it has the same Message and Element
	Message   QRef[wsdl.Message]
	Element   QRef[xsd.Element]
	Body      Activity
}

// A Handler is a compensationHandler or a terminationHandler (§12.4, §12.6).
type Handler struct {
	Node *tree.Node
	Body Activity
}

// An OnEvent handles messages while its scope runs (§12.7.1). Its names are
// looked up in Body first, which also holds the variables that it implies.
type OnEvent struct {
	Node *tree.Node
	Interaction
	Message QRef[wsdl.Message]
	Element QRef[xsd.Element]
	Body    *Scope
}

// An OnAlarm is a timed branch of a pick, or a timed event handler, whose
// Body is a *Scope (§11.5, §12.7.2). It has at most one of For and Until.
type OnAlarm struct {
	Node        *tree.Node
	For, Until  *Expr
	RepeatEvery *Expr // event handlers only
	Body        Activity
}
