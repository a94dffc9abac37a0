package tutti_test

import (
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/event"
)

func TestOpenRefusesAnOptionThatCannotWork(t *testing.T) {
	for want, option := range map[string]tutti.Option{
		"WithProcesses":   tutti.WithProcesses(nil),
		"WithHTTPClient":  tutti.WithHTTPClient(nil),
		"WithURL":         tutti.WithURL("//example.com"),
		"WithEvents":      tutti.WithEvents(7),
		"WithListener":    tutti.WithListener("audit", nil, event.Filter{}),
		"WithBinding":     tutti.WithBinding(binding.Binding{Link: "site"}),
		"WithFunction":    tutti.WithFunction[string](labName("shout"), 1, nil),
		`"special" lacks`: tutti.WithFlowState("special", nil),
	} {
		if e, err := tutti.Open(t.Context(), option); e != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %s", err, want)
		}
	}
}
