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
	ID string `json:"id" xml:"id"`
	// Seq counts the events of the instance, from 1.
	Seq uint64 `json:"seq" xml:"seq"`
	// Engine is the host name of the engine that gives out the event.
	Engine string `json:"engineId" xml:"engineId"`
	// Process is the name of the definition, as {namespace}name.
	Process string `json:"bpId" xml:"bpId"`
	// Instance is the id of the instance in which Type happened at Time.
	Instance string    `json:"processId" xml:"processId"`
	Type     Type      `json:"type" xml:"type"`
	Time     time.Time `json:"time" xml:"time"`

	// ActivityID counts the activities in the order of the source, from 1.
	ActivityID int `json:"activityId,omitempty" xml:"activityId,omitempty"`
	// ActivityName is its name, if it has one, ActivityKind its tag, such as invoke,
	// and ActivityPath the XPath that leads to it in the source.
	ActivityName string `json:"activityName,omitempty" xml:"activityName,omitempty"`
	ActivityKind string `json:"activityKind,omitempty" xml:"activityKind,omitempty"`
	ActivityPath string `json:"activityXpath,omitempty" xml:"activityXpath,omitempty"`
	// Run tells apart the runs of one activity, in a loop or side by side.
	// ParentRun, in the event that starts a run, is that of the activity around it.
	Run       uint64 `json:"runId,omitempty" xml:"runId,omitempty"`
	ParentRun uint64 `json:"parentRunId,omitempty" xml:"parentRunId,omitempty"`

	// Name is that of the link, state or transition; Value is a link's status.
	Name  string `json:"name,omitempty" xml:"name,omitempty"`
	Value *bool  `json:"value,omitempty" xml:"value,omitempty"`

	// Fault is the name of the fault, as {namespace}name, and Reason explains it.
	Fault  string `json:"fault,omitempty" xml:"fault,omitempty"`
	Reason string `json:"reason,omitempty" xml:"reason,omitempty"`

	// TraceParent, in a Started event, is the W3C traceparent of the request that
	// started the instance, if that had one.
	TraceParent string `json:"traceparent,omitempty" xml:"traceparent,omitempty"`

	// Variables are the values in a VariableChanged event.
	Variables map[Use][]Variable `json:"variables,omitempty" xml:"-"`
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
	Type DataType `json:"type" xml:"type,attr"`
	// ScopeID is the ActivityID of the declaring scope, or 0 for the process.
	ScopeID int `json:"scopeId" xml:"scopeId,attr"`
	// ID counts the variables of that scope in the order of the source, from 1.
	ID   int    `json:"varId" xml:"varId,attr"`
	Name string `json:"varName" xml:"varName,attr"`
	// Value is text, or XML for an element or a message.
	Value string `json:"value" xml:",chardata"`
	// IsFault says that the value is the data of a fault.
	IsFault bool `json:"isFault" xml:"isFault,attr"`
}
