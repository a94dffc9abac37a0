package syntax

import (
	"log/slog"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// An AssignOperation is a *Copy or an *ExtensionOperation.
type AssignOperation interface{ assignOperation() }

// A Copy copies one value (§8.4).
type Copy struct {
	Node                  *tree.Node
	From, To              *Spec
	KeepSrcElementName    bool
	IgnoreMissingFromData bool

	// The standard has no syntax for the rest.
	Mode CopyMode
	// Level is that of a [Log].
	Level slog.Level
	// CreateMissing makes the nodes that the path of To lacks.
	CreateMissing bool
	// IgnoreUnset skips the copy if From reads a variable that has no value.
	IgnoreUnset bool
}

// CopyMode says what a copy does with its source.
type CopyMode uint8

// The modes. The source of an Append or an insertion may be several nodes.
const (
	Replace      CopyMode = iota
	Append                // as the last children of To
	InsertBefore          // the first node of To
	InsertAfter           // the last node of To
	ReplaceAll            // the nodes of To, with those of From
	Remove                // the nodes of To; there is no From
	Log                   // write From to the log; there is no To
)

// An ExtensionOperation is an extensionAssignOperation; the children of Node
// are foreign.
type ExtensionOperation struct{ Node *tree.Node }

func (*Copy) assignOperation()               {}
func (*ExtensionOperation) assignOperation() {}

// SpecKind is the variant of a from-spec or a to-spec.
type SpecKind uint8

// The variants, each with the fields of [Spec] that it uses.
const (
	EmptySpec       SpecKind = iota
	VariableSpec             // Variable, and perhaps Part and Query
	PropertySpec             // Variable, Property and Alias
	PartnerLinkSpec          // PartnerLink and MyRole
	ExpressionSpec           // Expr
	LiteralSpec              // Literal
)

// A Spec is a from or a to element (§8.4).
type Spec struct {
	Node *tree.Node
	Kind SpecKind

	Variable    Ref[Variable]
	Part        Ref[wsdl.Part]
	Header      tree.Name // in place of Part, a header that is no part; its local name finds it
	Query       *Expr
	Property    QRef[wsdl.Property]
	Alias       *wsdl.Alias // resolved
	PartnerLink Ref[PartnerLink]
	MyRole      bool // endpointReference="myRole"; else the partner's role is meant
	Expr        *Expr
	// Literal is the value: an element, or a text node, which may be empty.
	Literal *tree.Node
}
