package syntax

import (
	"slices"
	"strings"
)

// A rule is what the OASIS schema allows in one element, apart from
// documentation and foreign markup.
type rule struct {
	required, optional []string // attributes
	slots              []slot   // children, in order
	mixed              bool     // text may appear
}

// A slot is one position in a content model.
type slot struct {
	names              []string
	required, repeated bool
}

var activityNames = strings.Fields(`assign compensate compensateScope empty exit extensionActivity
	flow forEach if invoke pick receive repeatUntil reply rethrow scope sequence throw validate wait while`)

// IsActivityName reports whether an element of that local name is an activity.
func IsActivityName(local string) bool { return slices.Contains(activityNames, local) }

// newRule reads a rule from lists in the style of a DTD: "?" marks what is
// optional, "*" and "+" what repeats, and "|" a choice.
func newRule(attrs, children string) *rule {
	r := &rule{}
	for _, a := range strings.Fields(attrs) {
		if name, optional := strings.CutSuffix(a, "?"); optional {
			r.optional = append(r.optional, name)
		} else {
			r.required = append(r.required, name)
		}
	}
	for _, c := range strings.Fields(children) {
		if c == "#text" {
			r.mixed = true
			continue
		}
		s := slot{
			names:    strings.Split(strings.TrimRight(c, "?*+"), "|"),
			required: !strings.ContainsAny(c, "?*"),
			repeated: strings.ContainsAny(c, "*+"),
		}
		if s.names[0] == "ACTIVITY" {
			s.names = activityNames
		}
		r.slots = append(r.slots, s)
	}
	return r
}

func activityRule(attrs, children string) *rule {
	return newRule("name? suppressJoinFailure? "+attrs, "targets? sources? "+children)
}

const (
	operationAttrs = "partnerLink portType? operation "
	inboundAttrs   = operationAttrs + "variable? messageExchange? "
	specAttrs      = "expressionLanguage? variable? part? property? partnerLink? "
	declarations   = "partnerLinks? messageExchanges? variables? correlationSets? "
)

// grammar holds the rule of each element. A key with a slash is for an element
// whose rule depends on where it lies.
var grammar = map[string]*rule{
	"process": newRule(
		"name targetNamespace queryLanguage? expressionLanguage? suppressJoinFailure? exitOnStandardFault?",
		"extensions? import* "+declarations+"faultHandlers? eventHandlers? ACTIVITY"),
	"extensions":       newRule("", "extension+"),
	"extension":        newRule("namespace mustUnderstand", ""),
	"import":           newRule("namespace? location? importType", ""),
	"partnerLinks":     newRule("", "partnerLink+"),
	"partnerLink":      newRule("name partnerLinkType myRole? partnerRole? initializePartnerRole?", ""),
	"messageExchanges": newRule("", "messageExchange+"),
	"messageExchange":  newRule("name", ""),
	"variables":        newRule("", "variable+"),
	"variable":         newRule("name messageType? type? element?", "from?"),
	"correlationSets":  newRule("", "correlationSet+"),
	"correlationSet":   newRule("name properties", ""),

	"faultHandlers":         newRule("", "catch* catchAll?"),
	"catch":                 newRule("faultName? faultVariable? faultMessageType? faultElement?", "ACTIVITY"),
	"catchAll":              newRule("", "ACTIVITY"),
	"compensationHandler":   newRule("", "ACTIVITY"),
	"terminationHandler":    newRule("", "ACTIVITY"),
	"eventHandlers":         newRule("", "onEvent* onAlarm*"),
	"onEvent":               newRule(inboundAttrs+"messageType? element?", "correlations? fromParts? scope"),
	"eventHandlers/onAlarm": newRule("", "for|until? repeatEvery? scope"),

	"targets": newRule("", "joinCondition? target+"),
	"target":  newRule("linkName", ""),
	"sources": newRule("", "source+"),
	"source":  newRule("linkName", "transitionCondition?"),
	"links":   newRule("", "link+"),
	"link":    newRule("name", ""),

	"invoke": activityRule(operationAttrs+"inputVariable? outputVariable?",
		"correlations? catch* catchAll? compensationHandler? toParts? fromParts?"),
	"receive":            activityRule(inboundAttrs+"createInstance?", "correlations? fromParts?"),
	"reply":              activityRule(inboundAttrs+"faultName?", "correlations? toParts?"),
	"pick":               activityRule("createInstance?", "onMessage+ onAlarm*"),
	"onMessage":          newRule(inboundAttrs, "correlations? fromParts? ACTIVITY"),
	"onAlarm":            newRule("", "for|until ACTIVITY"),
	"correlations":       newRule("", "correlation+"),
	"correlation":        newRule("set initiate?", ""),
	"invoke/correlation": newRule("set initiate? pattern?", ""),
	"fromParts":          newRule("", "fromPart+"),
	"fromPart":           newRule("part toVariable", ""),
	"toParts":            newRule("", "toPart+"),
	"toPart":             newRule("part fromVariable", ""),

	"assign":                   activityRule("validate?", "copy|extensionAssignOperation+"),
	"copy":                     newRule("keepSrcElementName? ignoreMissingFromData?", "from to"),
	"from":                     newRule(specAttrs+"endpointReference?", "#text literal|query?"),
	"to":                       newRule(specAttrs, "#text query?"),
	"extensionAssignOperation": newRule("", ""),

	"compensate":        activityRule("", ""),
	"compensateScope":   activityRule("target", ""),
	"empty":             activityRule("", ""),
	"exit":              activityRule("", ""),
	"extensionActivity": newRule("", ""),
	"rethrow":           activityRule("", ""),
	"throw":             activityRule("faultName faultVariable?", ""),
	"validate":          activityRule("variables", ""),
	"wait":              activityRule("", "for|until"),

	"sequence":    activityRule("", "ACTIVITY+"),
	"flow":        activityRule("", "links? ACTIVITY+"),
	"if":          activityRule("", "condition ACTIVITY elseif* else?"),
	"elseif":      newRule("", "condition ACTIVITY"),
	"else":        newRule("", "ACTIVITY"),
	"while":       activityRule("", "condition ACTIVITY"),
	"repeatUntil": activityRule("", "ACTIVITY condition"),
	"forEach": activityRule("counterName parallel",
		"startCounterValue finalCounterValue completionCondition? scope"),
	"completionCondition": newRule("", "branches?"),
	"scope": activityRule("isolated? exitOnStandardFault?",
		declarations+"faultHandlers? compensationHandler? terminationHandler? eventHandlers? ACTIVITY"),

	// The content of these is not BPEL; only their attributes are checked.
	"literal":             newRule("", ""),
	"query":               newRule("queryLanguage?", ""),
	"branches":            newRule("expressionLanguage? successfulBranchesOnly?", ""),
	"condition":           newRule("expressionLanguage?", ""),
	"joinCondition":       newRule("expressionLanguage?", ""),
	"transitionCondition": newRule("expressionLanguage?", ""),
	"for":                 newRule("expressionLanguage?", ""),
	"until":               newRule("expressionLanguage?", ""),
	"repeatEvery":         newRule("expressionLanguage?", ""),
	"startCounterValue":   newRule("expressionLanguage?", ""),
	"finalCounterValue":   newRule("expressionLanguage?", ""),
}

// slotOf returns the index of the slot that takes the named child, or -1.
func (r *rule) slotOf(name string) int {
	return slices.IndexFunc(r.slots, func(s slot) bool { return slices.Contains(s.names, name) })
}

func (r *rule) childNames() []string {
	var names []string
	for _, s := range r.slots {
		names = append(names, s.names...)
	}
	return names
}

// String names the slot in a message.
func (s slot) String() string {
	if len(s.names) == len(activityNames) {
		return "activity"
	}
	return "<" + strings.Join(s.names, "> or <") + ">"
}
