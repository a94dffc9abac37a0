// Package event is the model of what process instances report as they run.
//
// Events are committed with the step that made them, so none is ever seen that
// was rolled back. Within an instance, Seq counts from 1 with no gap.
package event

import "time"

// Type says what happened.
type Type string

// An instance has one Started event and, at its end, exactly one of Completed,
// Faulted and Terminated.
const (
	Started    Type = "BP-START"
	Completed  Type = "BP-COMPLETE"
	Faulted    Type = "BP-FAULTED"
	Terminated Type = "BP-TERMINATED"
	Suspended  Type = "BP-SUSPEND"
	Resumed    Type = "BP-RESUME"
)

// An activity that starts also ends, faults or is terminated. One on a dead
// path is skipped and never starts.
const (
	ActivityStarted    Type = "ACTIVITY-START"
	ActivityEnded      Type = "ACTIVITY-END"
	ActivityFaulted    Type = "ACTIVITY-FAULTED"
	ActivityTerminated Type = "ACTIVITY-TERMINATED"
	ActivitySkipped    Type = "ACTIVITY-SKIPPED"
)

// Events about data and links.
const (
	VariableChanged Type = "VARIABLE-CHANGED"
	LinkResolved    Type = "LINK-RESOLVED"
	JoinUnsatisfied Type = "JOIN-UNSATISFIED"
	JoinTimedOut    Type = "JOIN-TIMEOUT"
)

// Events of state-machine flows.
const (
	StateEntered    Type = "STATE-ENTERED"
	StateExited     Type = "STATE-EXITED"
	TransitionTaken Type = "TRANSITION-TAKEN"
)

// Event is one thing that happened in an instance.
type Event struct {
	// ID is unique, and the same each time the event is delivered.
	ID     string `json:"id"`
	Seq    uint64 `json:"seq"`
	Engine string `json:"engineId"`
	// Process is the name of the definition, as {namespace}name.
	Process  string    `json:"bpId"`
	Instance string    `json:"processId"`
	Type     Type      `json:"type"`
	Time     time.Time `json:"time"`

	// ActivityID counts the activities in the order of the source, from 1.
	ActivityID   int    `json:"activityId,omitempty"`
	ActivityName string `json:"activityName,omitempty"`
	ActivityKind string `json:"activityKind,omitempty"`
	ActivityPath string `json:"activityXpath,omitempty"`
	// Run tells apart the runs of one activity, in a loop or side by side.
	// ParentRun, in the event that starts a run, is that of the activity around it.
	Run       uint64 `json:"runId,omitempty"`
	ParentRun uint64 `json:"parentRunId,omitempty"`

	// Name is that of the link, state or transition; Value is a link's status.
	Name  string `json:"name,omitempty"`
	Value *bool  `json:"value,omitempty"`

	// Fault is the name of the fault, as {namespace}name, and Reason explains it.
	Fault  string `json:"fault,omitempty"`
	Reason string `json:"reason,omitempty"`

	Variables map[Use][]Variable `json:"variables,omitempty"`
}

// Use says how a variable took part in a VariableChanged event.
type Use string

// The uses of a variable.
const (
	Input  Use = "Input"  // received, or sent by an invoke
	Output Use = "Output" // replied, or returned to an invoke
	Fault  Use = "Fault"  // thrown, caught or replied as a fault
	Old    Use = "Old"    // before an assign or an operator's change
	New    Use = "New"    // after it
)

// DataType is the broad type of a variable.
type DataType string

// The types of variables.
const (
	String      DataType = "String"
	Number      DataType = "Number"
	Boolean     DataType = "Boolean"
	Date        DataType = "Date"
	ComplexType DataType = "Complex_Type"
	Element     DataType = "Element"
	Message     DataType = "Message"
)

// Variable is a variable's value at the time of an event.
type Variable struct {
	Type DataType `json:"type"`
	// ScopeID is the ActivityID of the declaring scope, or 0 for the process.
	ScopeID int `json:"scopeId"`
	// ID counts the variables of that scope in the order of the source, from 1.
	ID   int    `json:"varId"`
	Name string `json:"varName"`
	// Value is text, or XML for an element or a message.
	Value   string `json:"value"`
	IsFault bool   `json:"isFault"`
}
