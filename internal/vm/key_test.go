package vm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

func readable(key string) string {
	return strings.NewReplacer("{urn:test}", "", "\x00", ",", "\x01", "+").Replace(key)
}

func expectKeys(t *testing.T, effects vm.Effects, want ...string) {
	t.Helper()
	var got []string
	for _, k := range effects.Keys {
		got = append(got, fmt.Sprintf("%s held=%t indexed=%t %v", readable(k.Key), k.Held, k.Indexed, k.Listening))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// conversation starts with a message, and a second later waits for another of
// the same operation, under the given sets.
func conversation(t *testing.T, sets ...string) (*vmtest.Instance, *vm.Start) {
	correlations := func(initiate string) (xml string) {
		for _, set := range sets {
			xml += `<correlation set="` + set + `" initiate="` + initiate + `"/>`
		}
		return "<correlations>" + xml + "</correlations>"
	}
	program := bpeltest.Compile(t, `<variables><variable name="m" messageType="t:text"/></variables>
		<correlationSets><correlationSet name="key" properties="t:key"/><correlationSet name="text" properties="t:text"/>
			<correlationSet name="both" properties="t:key t:text"/></correlationSets>
		<sequence><receive partnerLink="client" operation="tell" variable="m" createInstance="yes">`+correlations("yes")+`</receive>`+
		second+`<receive partnerLink="client" operation="tell" variable="m">`+correlations("no")+`</receive></sequence>`)
	return vmtest.New(t, program, vmtest.Options{Reload: true}), &vm.Start{Route: program.Route("client.tell"), Message: bpeltest.Text("07", "a")}
}

func TestKeysFollowTheInstance(t *testing.T) {
	in, first := conversation(t, "both")
	expectKeys(t, in.Step(first),
		"key=7 held=false indexed=true []", "key=7,text=a held=true indexed=true []", "text=a held=false indexed=true []")
	in.Advance(time.Second)
	expectKeys(t, in.Step(vm.Suspend{}), "key=7,text=a held=true indexed=false []")
	expectKeys(t, in.Step(vm.Resume{}), "key=7,text=a held=true indexed=false [client.tell]")
	expectKeys(t, in.Step(&vm.Terminate{}), "key=7,text=a held=false indexed=false []")
}

func TestEarlyMessageClaimsTheJointKey(t *testing.T) {
	in, first := conversation(t, "key", "text")
	expectKeys(t, in.Step(first),
		"key=7 held=true indexed=true []", "key=7+text=a held=true indexed=true []", "text=a held=true indexed=true []")
	match, err := first.Route.Match(bpeltest.Text("7", "a"))
	if err != nil || len(match.Claims) != 1 || readable(match.Claims[0]) != "key=7+text=a" {
		t.Errorf("got %q, %v", match, err)
	}
}
