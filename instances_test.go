package tutti_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
)

func ExampleEngine_Instances() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/expense")), tutti.WithEvents(event.LevelInstance))
	if err != nil {
		log.Fatal(err)
	}
	claim, err := engine.StartFlow(ctx, "expense", map[string]string{"receipts.0.amount": "420"})
	if err != nil {
		log.Fatal(err)
	}

	for in, err := range engine.Instances(ctx, tutti.Query{Process: "expense", Status: "running"}) {
		if err == nil {
			err = errors.Join(engine.Suspend(ctx, in.ID), engine.Resume(ctx, in.ID), engine.Terminate(ctx, in.ID, "withdrawn"))
		}
		if err != nil {
			log.Fatal(err)
		}
	}

	in, _ := engine.Instance(ctx, claim.Instance)
	fmt.Println(in.Status+":", in.Reason)
	events, _ := engine.History(ctx, claim.Instance)
	for _, e := range events {
		fmt.Println(e.Type)
	}
	engine.Close(ctx)
	// Output:
	// terminated: withdrawn
	// BP-START
	// BP-SUSPEND
	// BP-RESUME
	// BP-TERMINATED
}

func TestInstancesGoesPastAPage(t *testing.T) {
	e := open(t, tutti.WithProcesses(os.DirFS("examples/expense")))
	started := map[string]bool{}
	for i := range 300 {
		v, err := e.StartFlow(t.Context(), "expense", map[string]string{"receipts.0.amount": strconv.Itoa(200 + i)})
		if started[v.Instance] = true; err != nil {
			t.Fatal(err)
		}
	}
	for in, err := range e.Instances(t.Context(), tutti.Query{}) {
		if err != nil || !started[in.ID] {
			t.Fatalf("got %v, %v", in, err)
		}
		delete(started, in.ID)
	}
	if len(started) > 0 {
		t.Errorf("%d were left out", len(started))
	}
	var refusal error
	for _, err := range e.Instances(t.Context(), tutti.Query{Status: "asleep"}) {
		refusal = err
	}
	if err := e.Retry(t.Context(), "1-0"); refusal == nil || !errors.Is(err, tutti.ErrNotFound) {
		t.Errorf("an unknown status gave %v, and an unknown id %v", refusal, err)
	}
}
