package hosts_test

import (
	"context"
	"log"
	"os"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/hosts"
)

// This is the body of main. Open returns once "tutti daemon" has joined from both
// hosts, with the secret that TUTTI_HOSTS_TOKEN holds here too.
func Example() {
	hosts.Worker()

	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("processes")), hosts.With(hosts.Config{
		Hosts:  []hosts.Host{{Name: "large", Weight: 3}, {Name: "small", Weight: 1}},
		Listen: ":4222",
		Cert:   "hosts.crt",
		Key:    "hosts.key",
	}))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
}
