package syntax

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// An Activity is a pointer to one of the types that embed [Standard].
type Activity interface {
	// Base returns what all activities have.
	Base() *Standard
}

// Place says where in its parent an activity lies.
type Place uint8

// The places of an activity. Only the child of a scope can lie in a handler.
const (
	InBody Place = iota
	InFaultHandler
	InCompensationHandler
	InTerminationHandler
	InEventHandler
)

// InFCTHandler reports whether p is a fault, compensation or termination handler.
func (p Place) InFCTHandler() bool { return p != InBody && p != InEventHandler }

// Standard holds what every activity has (§10.1, §10.2).
type Standard struct {
	Node *tree.Node
	Name string
	// Number counts activities in document order; the process is 0. Those
	// inside this one have the numbers after it, up to and including Last.
	Number, Last int
	Parent       Activity // nil for the process
	Place        Place
	Enclosing    *Scope // the nearest scope around it; nil for the process

	// These are the values in effect, whether written here or inherited.
	SuppressJoinFailure bool
	ExitOnStandardFault bool

	Targets       []*Target
	TargetsNode   *tree.Node // the targets element, or nil
	JoinCondition *Expr      // nil for the default: any link is true
	Join          Join
	Sources       []*Source
	Placement     Placement

	step *step
}

// Base returns s.
func (s *Standard) Base() *Standard { return s }

// Contains reports whether a is this activity or lies inside it.
func (s *Standard) Contains(a Activity) bool {
	n := a.Base().Number
	return s.Number <= n && n <= s.Last
}

// A Link orders two activities of a flow (§11.6.1).
type Link struct {
	Node  *tree.Node
	Name  string
	Flow  *Flow
	Index int // in Flow.Links

	Source *Source // resolved
	Target *Target // resolved
}

// A Source is the start of a link.
type Source struct {
	Node      *tree.Node
	Activity  Activity
	Link      Ref[Link]
	Condition *Expr // the transitionCondition, or nil
	On        Outcome
}

// A Target is the end of a link.
type Target struct {
	Node     *tree.Node
	Activity Activity
	Link     Ref[Link]
}

// An Assign updates variables and partner links (§8.4).
type Assign struct {
	Standard
	Validate   bool
	Operations []AssignOperation
}

// A Validate checks variables against their schemas (§8.1).
type Validate struct {
	Standard
	Variables []Ref[Variable]
}

// An Invoke calls a partner (§10.3). Its handlers belong to an implied [Scope].
type Invoke struct {
	Standard
	Interaction
}

// A Receive waits for a message (§10.4).
type Receive struct {
	Standard
	Interaction
	CreateInstance bool
}

// A Reply answers a request (§10.4).
type Reply struct {
	Standard
	Interaction
	Fault QRef[wsdl.Fault] // the faultName
}

// A Throw raises a fault (§10.6).
type Throw struct {
	Standard
	FaultName tree.Name
	Variable  Ref[Variable]
}

// A Wait pauses for a duration or until a deadline (§10.7). One of them is nil.
type Wait struct {
	Standard
	For, Until *Expr
}

// An Empty does nothing (§10.8).
type Empty struct{ Standard }

// An ExtensionActivity holds a foreign activity (§10.9). Its name and links
// are those written on Element.
type ExtensionActivity struct {
	Standard
	Element *tree.Node
}

// An Exit ends the instance at once (§10.10).
type Exit struct{ Standard }

// A Rethrow raises again the fault that is being handled (§10.11).
type Rethrow struct {
	Standard
	Catch *Catch // resolved: the nearest one around it
}

// A Sequence runs activities one after another (§11.1).
type Sequence struct {
	Standard
	Body []Activity
}

// An If runs the first branch whose condition holds (§11.2).
type If struct {
	Standard
	Branches []*Branch // the if, each elseif, and the else if there is one
}

// A Branch is one alternative of an [If].
type Branch struct {
	Node      *tree.Node
	Condition *Expr // nil for else
	Body      Activity
}

// A While repeats its body for as long as its condition holds (§11.3).
type While struct {
	Standard
	Condition *Expr
	Body      Activity
}

// A RepeatUntil repeats its body until its condition holds (§11.4).
type RepeatUntil struct {
	Standard
	Body      Activity
	Condition *Expr
}

// A Pick runs the branch of the first event to occur (§11.5).
type Pick struct {
	Standard
	CreateInstance bool
	OnMessages     []*OnMessage
	OnAlarms       []*OnAlarm
}

// An OnMessage is a branch of a [Pick].
type OnMessage struct {
	Node *tree.Node
	Interaction
	Body Activity
}

// A Flow runs activities side by side (§11.6).
type Flow struct {
	Standard
	Links []*Link
	Body  []Activity
}

// A ForEach runs its scope once for each value of a counter (§11.7).
type ForEach struct {
	Standard
	Parallel               bool
	Counter                *Variable // the first variable of Body
	Start, Final           *Expr
	Branches               *Expr // of the completionCondition, or nil
	SuccessfulBranchesOnly bool
	Body                   *Scope
}

// A Compensate compensates all child scopes of Owner (§12.4.3.2).
type Compensate struct {
	Standard
	Owner *Scope // resolved: the scope whose handler holds the activity
}

// A CompensateScope compensates one child scope of Owner (§12.4.3.1).
type CompensateScope struct {
	Standard
	Owner  *Scope // resolved: the scope whose handler holds the activity
	Target Ref[Scope]
}
