package vm_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// A voyage is an instance that has shipped its one branch, with all that would
// then cross between the hosts.
type voyage struct {
	program  *vm.Program
	env      vm.Env
	home     vmtest.Store
	shipment vm.Shipment
	calls    []vm.Call
	reports  [][]byte
}

func newVoyage(tb testing.TB) *voyage {
	source := `<variables><variable name="in" type="xs:string"><from>'1s'</from></variable><variable name="out" type="xs:string"/></variables>
		<flow><sequence>` + bpeltest.Ask("$in", "out") + compensable(1) + bpeltest.Ask("'refuse'", "") + `</sequence></flow>`
	v := &voyage{program: bpeltest.Compile(tb, source), env: vm.Env{
		Now: vmtest.Epoch(), Instance: "test", Budget: 100, Level: event.LevelVariables, Durable: true, Hosts: []vm.Host{{Name: "a", Weight: 1}},
	}}
	v.env.Addresses = slices.Repeat([]string{"urn:partner"}, len(v.program.Ports))
	v.env.Stateful = make([]bool, len(v.program.Ports))
	home := vm.New(v.program)
	// Home is suspended so that it takes reports, but runs nothing on their word.
	shipments := home.Step(&v.env, &vm.Start{}).Shipments
	home.Step(&v.env, vm.Suspend{})
	if err := v.home.Commit(home.Save()); err != nil || len(shipments) != 1 {
		tb.Fatalf("got %d shipments, %v", len(shipments), err)
	}
	v.shipment = shipments[0]
	guest, err := vm.Arrive(v.program, v.shipment.Data)
	if err != nil {
		tb.Fatal(err)
	}
	env, inputs := v.env, []vm.Input{v.shipment.Order}
	for env.Host = "a"; !guest.Status().Ended(); env.Now = env.Now.Add(time.Second) {
		effects := guest.Step(&env, inputs...)
		v.calls, v.reports, inputs = append(v.calls, effects.Calls...), append(v.reports, effects.Report), nil
		for _, c := range effects.Calls {
			answer, _ := bpeltest.Partner(c)
			inputs = append(inputs, answer)
		}
	}
	return v
}

// FuzzBetweenHosts damages a call, a shipment or a report. Like [FuzzLoad], it
// does not run a damaged state: a node trusts its own phase and words.
func FuzzBetweenHosts(f *testing.F) {
	const (
		call = iota
		shipment
		firstReport
	)
	v := newVoyage(f)
	for _, c := range v.calls {
		f.Add(uint8(call), c.Encode())
		c.Session = &vm.Session{Hold: "test:1", Key: "k", Resumed: true, Host: "a"}
		f.Add(uint8(call), c.Encode())
	}
	f.Add(uint8(shipment), v.shipment.Data)
	for i, report := range v.reports {
		f.Add(uint8(firstReport+i), report)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		switch kind := int(which) % (firstReport + len(v.reports)); kind {
		case call:
			v.checkCall(t, data)
		case shipment:
			v.checkShipment(t, data)
		default:
			v.checkReport(t, kind-firstReport, data)
		}
	})
}

func (v *voyage) checkCall(t *testing.T, data []byte) {
	c, err := v.program.DecodeCall(data)
	if err != nil {
		v.wantNamed(t, err)
		return
	}
	if c.Port.Served || !slices.Contains(c.Port.Type.Operations, c.Operation) {
		t.Fatalf("the program makes no such call: %+v", c)
	}
	sent := c.Encode()
	if again, err := v.program.DecodeCall(sent); err != nil || !bytes.Equal(again.Encode(), sent) {
		t.Errorf("%+v is relayed as %+v, %v", c, again, err)
	}
}

func (v *voyage) checkShipment(t *testing.T, data []byte) {
	s, err := vm.Arrive(v.program, data)
	if err != nil {
		v.wantNamed(t, err)
		return
	}
	if s.Status() != vm.Suspended {
		t.Errorf("it is %s before its first order", s.Status())
	}
	// Home takes a host's first checkpoint for the whole of it.
	var checkpoint vmtest.Store
	v.wantStored(t, &checkpoint, s)
}

// checkReport gives home the true reports before the numbered one, and then data.
func (v *voyage) checkReport(t *testing.T, number int, data []byte) *vm.State {
	s, err := v.home.Load(v.program)
	if err != nil {
		t.Fatal(err)
	}
	var store vmtest.Store
	if err := store.Commit(vm.Snapshot{Root: v.home.Root, Put: v.home.Chunks()}); err != nil {
		t.Fatal(err)
	}
	for i, data := range append(slices.Clip(v.reports[:number]), data) {
		report := &vm.Report{Shipment: v.shipment.ID, Number: uint64(i), Data: data}
		if refused := s.Step(&v.env, report, report).Refused; !slices.Equal(refused, []int{1}) {
			t.Fatalf("report %d came twice, and inputs %v were refused", i, refused)
		}
	}
	v.wantStored(t, &store, s)
	return s
}

func (v *voyage) wantStored(t *testing.T, store *vmtest.Store, s *vm.State) {
	t.Helper()
	if err := store.Commit(s.Save()); err != nil {
		t.Fatal(err)
	}
	if again, err := store.Load(v.program); err != nil {
		t.Errorf("what was saved cannot be loaded: %v", err)
	} else if !slices.Equal(again.Shipments(), s.Shipments()) {
		t.Errorf("the shipments %v are loaded as %v", s.Shipments(), again.Shipments())
	}
}

func (v *voyage) wantNamed(t *testing.T, err error) {
	t.Helper()
	if !strings.Contains(err.Error(), v.program.Name.String()) {
		t.Errorf("the error names no process: %v", err)
	}
}

func TestReportCannotDeleteTheRootOfItsCheckpoint(t *testing.T) {
	v := newVoyage(t)
	// A report ends with the count and the IDs of the chunks that it deletes.
	whole := v.reports[0]
	s := v.checkReport(t, 0, append(slices.Clone(whole[:len(whole)-1]), 1, 0))
	effects := s.Step(&v.env, &vm.Lost{Shipment: v.shipment.ID, Home: true}, vm.Resume{})
	if len(effects.Calls) != 1 {
		t.Errorf("the branch does not begin again at home: %+v", effects)
	}
}
