package activity_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/tree"
)

func TestDispatchExample(t *testing.T) {
	const folder = "../../../examples/joins/"
	program := bpeltest.Load(t, tree.NewFiles(os.ReadFile), folder+"dispatch.bpel")
	request, err := os.ReadFile(folder + "request.xml")
	if err != nil {
		t.Fatal(err)
	}
	for want, change := range map[string][2]string{
		"shipped": {"NL", "BE"}, "unpaid": {"120", "1001"}, "delayed": {"PT0.1S", "PT2S"}, "undeliverable": {"NL", "AQ"},
	} {
		doc, err := tree.Parse("request.xml", []byte(strings.Replace(string(request), change[0], change[1], 1)), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		body := doc.Root().Element(tree.Name{Space: doc.Root().Name().Space, Local: "Body"})
		order := body.Element(tree.Name{Space: "urn:example:dispatch", Local: "order"})
		in := vmtest.New(t, program, vmtest.Options{})
		in.Send("shop.dispatch", &value.Message{Parts: []value.Value{value.Element(order)}})
		in.Advance(time.Minute)
		if trace := in.Trace(); !strings.Contains(trace, "reply #1: "+want+"\n") || in.State().Status() != vm.Completed {
			t.Errorf("want the reply %q:\n%s", want, trace)
		}
	}
}
