package syntax

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// InteractionKind says which element an [Interaction] is.
type InteractionKind uint8

// The kinds of interaction.
const (
	InvokeKind InteractionKind = iota
	ReplyKind
	ReceiveKind
	OnMessageKind
	OnEventKind
)

// Inbound reports whether k is an inbound message activity.
func (k InteractionKind) Inbound() bool { return k >= ReceiveKind }

// An Interaction is what invoke, receive, reply, onMessage and onEvent share.
type Interaction struct {
	Tag  *tree.Node // the element
	Kind InteractionKind
	// Owner is the activity itself, the pick of an onMessage, or the scope
	// whose event handlers hold an onEvent.
	Owner Activity
	// Handler is the Body of an onMessage or an onEvent, and else nil.
	Handler Activity

	PartnerLink Ref[PartnerLink]
	// PortType resolves, written or not, to that of the partner link's role.
	PortType  QRef[wsdl.PortType]
	Operation Ref[wsdl.Operation]
	// Exchange resolves to the nearest default exchange if it is not written.
	// An invoke has none.
	Exchange     Ref[MessageExchange]
	Correlations []*Correlation

	// In is what the process receives and Out is what it sends. Only an invoke
	// can have both.
	In, Out Payload
}

// A Payload says where a message goes or comes from: a variable or a list of
// parts. A message without parts needs neither.
type Payload struct {
	Variable  Ref[Variable]
	Parts     []*PartCopy
	PartsNode *tree.Node // the fromParts or toParts element, or nil

	Message *wsdl.Message // resolved; nil if nothing travels this way
}

// A PartCopy is a fromPart or a toPart (§10.3.1).
type PartCopy struct {
	Node     *tree.Node
	Part     Ref[wsdl.Part]
	Variable Ref[Variable]
}

// Initiate is the initiate attribute of a correlation.
type Initiate uint8

// The values of initiate.
const (
	InitiateNo Initiate = iota
	InitiateYes
	InitiateJoin
)

// Pattern says which messages of an invoke a correlation applies to.
type Pattern uint8

// The values of pattern.
const (
	NoPattern Pattern = iota
	RequestPattern
	ResponsePattern
	RequestResponsePattern
)

// A Correlation applies a correlation set to a message (§9.2).
type Correlation struct {
	Node     *tree.Node
	Set      Ref[CorrelationSet]
	Initiate Initiate
	Pattern  Pattern

	// In and Out are resolved: an alias for each property of the set, for the
	// message that is received and the one that is sent. Each is nil if the
	// correlation does not apply to that message.
	In, Out []*wsdl.Alias
}
