package flow_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/tutti/tutti/flow"
)

func ExampleNewRecord() {
	data, err := flow.NewRecord(map[string]string{"name": "Ada"})
	if err != nil {
		log.Fatal(err)
	}
	call := &flow.Call{Scope: flow.Scope{Data: data}}

	// As the action under test would:
	call.Set("greeting", "hello, "+call.Data.Get("name"))
	call.Fire("greeted", map[string]string{"times": "1"})

	fmt.Println(call.Data.Get("greeting"))
	fmt.Println(call.Latest.Name, call.Latest.Data.Get("times"))
	// Output:
	// hello, Ada
	// greeted 1
}

func TestZeroCallAndRequest(t *testing.T) {
	var c flow.Call
	if c.Set("a.b", "1"); c.Data.Get("a.b") != "1" {
		t.Errorf("a.b is %q", c.Data.Get("a.b"))
	}
	if err := c.Ask(t.Context(), "host", "find", nil); err == nil || !strings.Contains(err.Error(), `no service "host"`) {
		t.Errorf("Ask gave %v", err)
	}
	new(flow.Request).Fire("found", nil)
}

func TestViewAsJSON(t *testing.T) {
	data, err := flow.NewRecord(map[string]string{"name": `"Ada"`, "items.0.price": "3"})
	if err != nil {
		t.Fatal(err)
	}
	for want, record := range map[string]flow.Record{
		`"Data":{"items.0.price":"3","name":"\"Ada\""}`: data,
		`"Data":{}`: {},
	} {
		if got, err := json.Marshal(flow.View{Data: record}); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("got %s, %v; want %s in it", got, err, want)
		}
	}
}
