package flow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// PlainProcessor reads the attributes that every processor has.
func PlainProcessor(e Element) (ProcessorKind, error) {
	clean, err := boolean(e, "cleanEventsQueueOnSwitch", true)
	return ProcessorKind{Context: e.Attr("context"), KeepQueue: !clean}, err
}

// PlainState reads the attributes that every state has.
func PlainState(e Element) (StateKind, error) {
	kind := StateKind{Info: e.Attr("typeIdInfo")}
	switch t := e.Attr("type"); t {
	case "", "normal", "page":
	case "initial":
		kind.Initial = true
	case "final":
		kind.Final = true
	case "operation":
		return withOperation(e, kind), nil
	case "subFlow":
		name := cmp.Or(e.Attr("processor"), e.Attr("refFlowId"), kind.Info)
		if name == "" {
			return kind, errors.New(`a state of type "subFlow" needs the attribute processor`)
		}
		return StateKind{Entry: []Element{impliedAction(e, "executeSubflowAct", "processor", name)}}, nil
	default:
		return kind, fmt.Errorf("unknown type of state %q: choose one of final, initial, normal, operation, page, subFlow", t)
	}
	return kind, nil
}

func operationState(e Element) (StateKind, error) {
	kind, err := PlainState(e)
	if err != nil || len(kind.Entry) > 0 {
		return kind, err
	}
	return withOperation(e, kind), nil
}

// withOperation has a state run the operation that it names, if it names one.
func withOperation(e Element, kind StateKind) StateKind {
	name := cmp.Or(e.Attr("operationName"), e.Attr("refOpId"))
	if name == "" && !kind.Final {
		name, kind.Info = kind.Info, ""
	}
	if name != "" {
		kind.Entry = []Element{impliedAction(e, "executeOperationAct", "operationName", name)}
	}
	return kind
}

// impliedAction returns the action by which a state runs something. It goes by
// the state's id, unless the transitions call it by the name of what it runs.
func impliedAction(state Element, tag, attribute, name string) Element {
	id := state.Attr("id")
	for list := range state.Children() {
		for t := range list.Children() {
			if list.Tag() == "transitions" && strings.HasPrefix(t.Attr("id"), name+".") {
				id = name
			}
		}
	}
	return NewElement(tag, map[string]string{
		"id": id, attribute: name, "inputMapFmt": state.Attr("inputMapFmt"), "outputMapFmt": state.Attr("outputMapFmt"),
	})
}

func boolean(e Element, name string, otherwise bool) (bool, error) {
	switch text := e.Attr(name); strings.ToLower(strings.TrimSpace(text)) {
	case "":
		return otherwise, nil
	case "true":
		return true, nil
	case "false":
		return false, nil
	default:
		return otherwise, fmt.Errorf("%s is %q: choose true or false", name, text)
	}
}
