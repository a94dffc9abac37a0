package tuttitest_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/tuttitest"
	"github.com/tutti/tutti/value"
)

// An order that is not paid is undone after two weeks, which pass at once.
func Example() {
	t, end := standIn() // A test has its own t.
	defer end()

	e := tuttitest.New(t, tutti.WithProcesses(os.DirFS("../examples/order")))
	order, err := value.Parse([]byte(`<order xmlns="urn:example:order"><id>1</id><item>tea</item><quantity>2</quantity></order>`))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := e.Call(t.Context(), "Order", "place", value.NewMessage(order))
	if err != nil {
		t.Fatal(err)
	}
	tuttitest.Expect(t, reply.Parts[0], "state = 'awaiting payment'")

	for range 2 {
		e.Advance(7 * 24 * time.Hour)
		fmt.Println(e.Now().Format(time.DateOnly), e.Latest("Order").Status, len(e.Calls("warehouse.perform")), "calls")
	}
	// Output:
	// 2030-01-08 running 2 calls
	// 2030-01-15 completed 4 calls
}

func ExampleRun() {
	// In a test file, this is func TestScenarios(t *testing.T).
	_ = func(t *testing.T) {
		if coverage := tuttitest.Run(t, "../examples/order"); coverage.Percent() < 80 {
			t.Errorf("too little is covered:\n%s", coverage)
		}
	}
}
