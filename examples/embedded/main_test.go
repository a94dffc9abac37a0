package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"embedded": main}) }

func TestCommandHasItsProcessAndPartnerCompiledIn(t *testing.T) {
	for args, want := range map[string]string{
		"run --input -":             ">25</w:total>",
		"test . --min-coverage 100": "1 passed",
	} {
		cmd := exec.CommandContext(t.Context(), "embedded", strings.Fields(args)...)
		cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		cmd.Stdin = strings.NewReader(`<order xmlns="urn:tutti:workloads"><id>1</id><item><price>12.5</price></item></order>`)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v, %s", args, err, out)
		}
	}
}
