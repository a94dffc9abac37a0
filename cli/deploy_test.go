package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// order sends a request of the order example, about an order of its own.
func (s *server) order(request, id string) response {
	s.t.Helper()
	return s.post("/orders", strings.ReplaceAll(readFile(s.t, example(s.t, "order", request+".xml")), "A-1001", id))
}

func replaceIn(t *testing.T, file, old, replacement string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(readFile(t, file), old, replacement)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestDeployWhileServing(t *testing.T) {
	t.Parallel()
	data, sources := t.TempDir(), copyExample(t, "order")
	order := filepath.Join(sources, "order.bpel")
	s := serve(t, "--data", data, sources)
	s.order("request", "old").want(t, http.StatusOK, "awaiting payment")
	if out := s.operate("deploy", sources); strings.Count(out, "current (unchanged)") != 2 {
		t.Errorf("the same files made a new version:\n%s", out)
	}
	replaceIn(t, order, "'cancelled'", "$nothing")
	wantTexts(t, s.refused("deploy", sources), "order.bpel:", "nothing")
	replaceIn(t, order, "$nothing", "'withdrawn'")
	wantTexts(t, s.operate("deploy", sources), "Order 3 ", "current\n")
	s.order("request", "new").want(t, http.StatusOK, "awaiting payment")

	// The store has all that is needed, and the settings of a process that only it has are not refused.
	s.kill()
	if err := os.RemoveAll(sources); err != nil {
		t.Fatal(err)
	}
	s = serve(t, "--data", data, "--config", writeConfig(t, t.TempDir(), "processes: {Order: {validate: all}}"), example(t, "loan"))
	wantTexts(t, s.operate("versions", "Order"), "Order 1 ", " retired ", "Order 3 ", " current ")
	s.order("request", "last").want(t, http.StatusOK, "awaiting payment")
	s.order("cancel", "old").want(t, http.StatusOK, ">cancelled<")

	wantTexts(t, s.operate("retire", "Order"), "retired\n")
	s.order("request", "refused").want(t, http.StatusInternalServerError, "retired")
	s.order("cancel", "new").want(t, http.StatusOK, ">withdrawn<")
	wantTexts(t, s.operate("activate", "Order", "--version", "1"), "Order 1 ", "current\n")
	s.order("request", "back").want(t, http.StatusOK, "awaiting payment")
	s.order("cancel", "back").want(t, http.StatusOK, ">cancelled<")

	wantTexts(t, s.operate("instances", "list", "--version", "3"), "Order ", "running")
	wantTexts(t, s.refused("instances", "list", "--version", "9"), `no version "9"`)
	wantTexts(t, s.refused("undeploy", "Order"), "version 3", "live instances (1)")
	wantTexts(t, s.refused("undeploy", "Order", "--version", "9"), `no version "9"`)
	wantTexts(t, s.refused("undeploy", "Order", "--version", "", "--force"), "version is empty")
	wantTexts(t, s.refused("retire", "Ordr"), `no process named "Ordr"`)
	wantTexts(t, s.operate("undeploy", "{urn:example:order}Order", "--force"), "undeployed")
	wantTexts(t, s.operate("instances", "list", "--process", "Order"), "terminated")
	s.order("request", "gone").want(t, http.StatusNotFound)
	s.stop()
}

func TestTheEngineChecksABundle(t *testing.T) {
	t.Parallel()
	s, zip := serve(t, "--store", "memory"), filepath.Join(t.TempDir(), "my shop.zip")
	if err := os.WriteFile(zip, []byte("no zip"), 0o644); err != nil {
		t.Fatal(err)
	}
	wantTexts(t, s.refused("deploy", zip), "nothing was deployed", "my shop.zip", "not a bundle")
	s.operate("deploy", example(t, "order"))

	rival := copyExample(t, "order")
	replaceIn(t, filepath.Join(rival, "order.bpel"), `name="Order"`, `name="Rival"`)
	wantTexts(t, s.refused("deploy", rival), "order.bpel:", "is served by process")
	s.order("request", "one").want(t, http.StatusOK, "awaiting payment")
}

func TestWatch(t *testing.T) {
	t.Parallel()
	sources := copyExample(t, "order")
	order := filepath.Join(sources, "order.bpel")
	s := serve(t, "--watch", "--data", filepath.Join(sources, "state"), sources)
	s.order("request", "old").want(t, http.StatusOK, "awaiting payment")
	replaceIn(t, order, "'cancelled'", "$nothing")
	testenv.Await(t, "the finding", func() bool { return strings.Contains(s.output(), "order.bpel:") })
	s.order("track", "old").want(t, http.StatusOK, "awaiting payment")
	replaceIn(t, order, "$nothing", "'withdrawn'")
	testenv.Await(t, "the new version", func() bool { return strings.Contains(s.output(), "is now current") })
	s.order("request", "new").want(t, http.StatusOK, "awaiting payment")
	s.order("cancel", "new").want(t, http.StatusOK, ">withdrawn<")
	s.order("cancel", "old").want(t, http.StatusOK, ">cancelled<")
	s.stop()
}
