package vm_test

import (
	"os"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/tree"
)

// workload returns a process of testdata, and the message that starts it.
func workload(b *testing.B, name string, request []byte) (*vm.Program, *vm.Start) {
	program := bpeltest.Load(b, tree.NewFiles(os.ReadFile), "testdata/"+name)
	doc, err := tree.Parse("request", request, tree.Options{})
	if err != nil {
		b.Fatal(err)
	}
	m := &value.Message{Parts: []value.Value{value.Element(doc.Root())}}
	return program, &vm.Start{Route: program.Ports[0].Routes[0], Message: m, Request: "caller"}
}

func limited(level event.Level) *vm.Env {
	return &vm.Env{Now: vmtest.Epoch(), Budget: 10_000, Level: level, MaxValueSize: 64 << 20, MaxValueDepth: 256, MaxWork: 1e9}
}

func expectReply(b *testing.B, effects vm.Effects, want string) {
	if len(effects.Replies) != 1 || effects.Replies[0].Fault != nil || effects.Replies[0].Message.Parts[0].Text() != want {
		b.Fatalf("the replies are %+v", effects.Replies)
	}
}

func BenchmarkCompute(b *testing.B) {
	const passes = 100_000
	program, start := workload(b, "compute.bpel", []byte(`<job xmlns="urn:tutti:workloads"><n>100000</n></job>`))
	for _, level := range []event.Level{event.LevelOff, event.LevelActivity} {
		b.Run("events="+level.String(), func(b *testing.B) {
			env := limited(level)
			for b.Loop() {
				s := vm.New(program)
				effects := s.Step(env, start)
				for !effects.Status.Ended() {
					effects = s.Step(env)
				}
				expectReply(b, effects, "count299995")
			}
			b.ReportMetric(float64(b.N*passes)/b.Elapsed().Seconds(), "passes/s")
		})
	}
}

// BenchmarkQuote is a whole instance, with its events, and its stored form.
func BenchmarkQuote(b *testing.B) {
	order, err := os.ReadFile("testdata/order.xml")
	if err != nil {
		b.Fatal(err)
	}
	program, start := workload(b, "quote.bpel", order)
	env := limited(event.LevelActivity)
	b.ReportAllocs()
	var stored int
	for b.Loop() {
		s := vm.New(program)
		effects := s.Step(env, start)
		stored = len(s.Save().Root) + len(effects.Events)
		expectReply(b, effects, "ORDER-ID213")
	}
	b.ReportMetric(float64(stored), "stored-B")
}
