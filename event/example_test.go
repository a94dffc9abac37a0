package event_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
)

// announcements is where the listeners of type announce write.
var announcements = make(chan string, 1)

func init() {
	event.Register("announce", func(setup event.Setup) (event.Listener, error) {
		var settings struct {
			Heading string `yaml:"heading"`
		}
		if err := setup.Decode(&settings); err != nil {
			return nil, err
		}
		return event.ListenerFunc(func(_ context.Context, events []event.Event) error {
			for _, e := range events {
				announcements <- settings.Heading + " " + e.Process
			}
			return nil
		}), nil
	})
}

// The configuration names the type that init has registered:
//
//	listeners:
//	  - {type: announce, events: [BP-COMPLETE], heading: "done:"}
func ExampleRegister() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithConfig("testdata/tutti.yaml"), tutti.WithProcesses(os.DirFS("../examples/expense")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	if _, err := engine.StartFlow(ctx, "expense", nil); err == nil {
		fmt.Println(<-announcements)
	}
	// Output: done: expense
}
