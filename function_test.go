package tutti_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/value"
)

func TestWhatGoesWrongInAFunctionIsAFault(t *testing.T) {
	named := tutti.WithFunction(labName("named"), 1, func(args []tutti.Argument) (*value.Element, error) {
		switch text := args[0].String(); text {
		case "error":
			return nil, errors.New("no such thing")
		case "panic":
			panic("out of range")
		default:
			return value.Leaf(labName(text), "made"), nil
		}
	})
	e := open(t, named, tutti.WithProcesses(lab(`<assign><copy><from>l:named($in.body)</from><to variable="out" part="body"/></copy></assign>`, "")))
	if got := run(t, e, "good"); got != "made" {
		t.Errorf("got %q", got)
	}
	for text, want := range map[string]string{"error": "no such thing", "panic": "out of range", "a/><b": "is not an XML name"} {
		if got := run(t, e, text); !strings.Contains(got, "subLanguageExecutionFault") || !strings.Contains(got, want) {
			t.Errorf("for %q: got %q, want a fault with %q", text, got, want)
		}
	}
}
