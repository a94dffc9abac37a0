package vm_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

const spin = `<while><condition>true()</condition><empty/></while>`

func TestEndlessLoopYieldsAndCanBeTerminated(t *testing.T) {
	s, env := vm.New(bpeltest.Compile(t, spin)), &vm.Env{Now: vmtest.Epoch(), Budget: 100}
	if effects := s.Step(env, &vm.Start{}); effects.Status != vm.Running || !effects.Wake.Equal(env.Now) {
		t.Fatalf("got %+v", effects)
	}
	if effects := s.Step(env, &vm.Terminate{}); effects.Status != vm.Terminated || !effects.Wake.IsZero() {
		t.Errorf("got %+v", effects)
	}
}

func TestEndlessLoopStarvesNoAlarm(t *testing.T) {
	s := vm.New(bpeltest.Compile(t, `<flow>`+spin+`<sequence>`+second+`<exit/></sequence></flow>`))
	env := &vm.Env{Now: vmtest.Epoch(), Budget: 100}
	s.Step(env, &vm.Start{})
	s.Step(env)
	env.Now = env.Now.Add(time.Second)
	s.Step(env)
	if status := s.Step(env).Status; status != vm.Terminated {
		t.Errorf("the instance is %s", status)
	}
}

func TestInputsOutOfTurnAreRefused(t *testing.T) {
	effects := vm.New(bpeltest.Compile(t, second)).Step(&vm.Env{Now: vmtest.Epoch(), Budget: 100},
		&vm.Terminate{}, &vm.Start{}, &vm.Start{}, vm.Resume{}, &vm.Answer{Call: 1}, &vm.Retry{Call: 1}, &vm.Delivery{}, &vm.Terminate{}, vm.Suspend{})
	if want := []int{0, 2, 3, 4, 5, 6, 8}; !slices.Equal(effects.Refused, want) {
		t.Errorf("inputs %v were refused, want %v", effects.Refused, want)
	}
}

func TestMessageThatCameBeforeAnAlarmWins(t *testing.T) {
	program := bpeltest.Compile(t, `<variables><variable name="m" messageType="t:text"/></variables><pick>
		<onMessage partnerLink="client" operation="tell" variable="m"><empty/></onMessage>
		<onAlarm><for>'PT10S'</for><exit/></onAlarm></pick>`)
	for arrival, want := range map[time.Duration]vm.Status{9 * time.Second: vm.Completed, 11 * time.Second: vm.Terminated} {
		s, env := vm.New(program), &vm.Env{Now: vmtest.Epoch(), Budget: 100}
		s.Step(env, &vm.Start{})
		d := &vm.Delivery{To: []vm.Address{{Route: program.Route("client.tell")}}, Message: bpeltest.Text("1", "a"), At: env.Now.Add(arrival)}
		env.Now = env.Now.Add(time.Minute)
		if got := s.Step(env, d).Status; got != want {
			t.Errorf("with a message at %s the instance is %s, want %s", arrival, got, want)
		}
	}
}
