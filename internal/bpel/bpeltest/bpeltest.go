// Package bpeltest compiles short processes for tests, and plays their partner.
//
// A test writes only what follows the partner links of a process. It has the
// links "client", which it serves, and "partner", which it calls; test.wsdl,
// with the prefix t, describes both. No static rule is checked.
package bpeltest

import (
	_ "embed"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

//go:embed test.wsdl
var definitions []byte

// header is one line, so that positions in the rest stay as they were written.
const header = `<process name="Test" targetNamespace="urn:test" xmlns:t="urn:test" xmlns:tt="urn:tutti:bpel:1"` +
	` xmlns="` + syntax.Namespace + `" xmlns:bpel="` + syntax.Namespace + `"` +
	` xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">` +
	`<extensions><extension namespace="urn:tutti:bpel:1" mustUnderstand="yes"/></extensions>` +
	`<import namespace="urn:test" location="test.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>` +
	`<partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="service"/>` +
	`<partnerLink name="partner" partnerLinkType="t:Link" partnerRole="service"/></partnerLinks>`

// Files returns a loader in which test.bpel is the process with that content,
// beside test.wsdl and the other files given.
func Files(content string, others map[string][]byte) tree.Loader {
	return tree.NewFiles(func(name string) ([]byte, error) {
		switch {
		case name == "test.bpel":
			return []byte(header + content + "</process>"), nil
		case name == "test.wsdl":
			return definitions, nil
		case others[name] == nil:
			return nil, fs.ErrNotExist
		}
		return others[name], nil
	})
}

// Compile returns the program of a process with that content.
func Compile(tb testing.TB, content string) *vm.Program {
	tb.Helper()
	return Load(tb, Files(content, nil), "test.bpel")
}

// Load returns the program of a whole process.
func Load(tb testing.TB, loader tree.Loader, name string) *vm.Program {
	tb.Helper()
	doc, err := loader.Load(nil, name)
	if err != nil {
		tb.Fatal(err)
	}
	p, findings := syntax.Parse(doc)
	if !findings.HasErrors() {
		findings = resolve.Process(p, loader)
	}
	if findings.HasErrors() {
		tb.Fatal(findings.Errors())
	}
	program, err := compile.Process(p, loader)
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

// Text returns a message of the type t:text.
func Text(key, text string) *value.Message {
	return &value.Message{Parts: []value.Value{value.Text(key), value.Text(text)}}
}

// Partner answers a call with its own message, unless the last part says
// otherwise: a duration, such as 5s, delays the answer; "refuse" brings the
// fault t:refused; "rekey" changes the key; and "park" parks the call.
func Partner(c vm.Call) (vm.Input, time.Duration) {
	answer := &vm.Answer{Call: c.ID}
	if c.Operation.Output != nil {
		answer.Message = c.Message
	}
	text := strings.TrimSpace(c.Message.Parts[len(c.Message.Parts)-1].Text())
	switch text {
	case "refuse":
		f := c.Operation.Faults[0]
		answer.Message, answer.Fault = nil, &value.Fault{Name: f.Name, Data: value.Of(c.Message), Type: f.Message.Name}
	case "rekey":
		answer.Message = Text("-1", text)
	case "park":
		return &vm.Park{Call: c.ID, Reason: "the partner is down"}, 0
	}
	delay, _ := time.ParseDuration(text) // any other text is no delay
	return answer, delay
}
