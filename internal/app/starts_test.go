package app_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
)

func TestStartsGoesByTheConfiguredLimits(t *testing.T) {
	definitions, findings := deploy.Read(os.DirFS("../../examples/loan"), "loan.bpel")
	if findings.HasErrors() {
		t.Fatal(findings)
	}
	const depth = 300
	message := `<application xmlns="urn:example:loan">` + strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) + `</application>`
	for limit, want := range map[int]bool{0: false, depth - 1: false, 2 * depth: true} {
		o := app.Options{Config: &config.Config{Limits: config.Limits{MessageDepth: limit}}}
		if got := o.Starts(definitions[0], "", []byte(message)); got != want {
			t.Errorf("with message_depth %d: got %v, want %v", limit, got, want)
		}
	}
}
