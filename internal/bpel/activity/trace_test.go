package activity_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/tree"
)

var update = flag.Bool("update", false, "rewrite the traces in testdata")

// TestTraces runs each NAME.bpel of the archives in testdata, and compares what
// happens with NAME.trace. A source may begin with a script, a command a line:
//
//	> send OPERATION KEY TEXT  a message; if it is first, it starts the instance
//	> file XML                 the same, for the operation "file"
//	> wait D, > down D         time passes, with the engine running or not
//	> suspend, > resume, > terminate
//	> retry, > skip            an operator acts on the last call
//	> racy                     what happens depends on where steps are cut
//
// After the script a year passes.
func TestTraces(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { testArchive(t, path) })
	}
}

func testArchive(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, f := range archive.Files {
		files[f.Name] = f.Data
	}
	rewritten := &txtar.Archive{Comment: archive.Comment}
	for _, f := range archive.Files {
		if filepath.Ext(f.Name) != ".trace" {
			rewritten.Files = append(rewritten.Files, f)
		}
		name, ok := strings.CutSuffix(f.Name, ".bpel")
		if !ok {
			continue
		}
		want := files[name+".trace"]
		t.Run(name, func(t *testing.T) {
			got := []byte(trace(t, string(f.Data), files))
			if *update {
				want = got
			}
			if d := diff.Diff("want", want, "got", got); d != nil {
				t.Errorf("%s", d)
			}
		})
		rewritten.Files = append(rewritten.Files, txtar.File{Name: name + ".trace", Data: want})
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(rewritten), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// trace runs a source, and checks that saving and loading changes nothing, and
// that cutting steps short changes no more than the order, and that stepping
// through it in the debugger does not change even that.
func trace(t *testing.T, source string, files map[string][]byte) string {
	var script [][]string
	for strings.HasPrefix(source, ">") {
		var command string
		command, source, _ = strings.Cut(source, "\n")
		script = append(script, strings.SplitN(command, " ", 3)[1:])
	}
	program := bpeltest.Load(t, bpeltest.Files("\n"+source, files), "test.bpel")
	stepping := false
	run := func(budget int, reload bool) *vmtest.Instance {
		env := vm.Env{Budget: budget, Level: event.LevelVariables, MaxWidth: 100, MaxValueSize: 4000, MaxValueDepth: 8, MaxWork: 2000}
		for _, port := range program.Ports {
			env.Addresses = append(env.Addresses, map[string]string{"client": "http://localhost/me", "partner": "http://localhost/you"}[port.Link])
		}
		in := vmtest.New(t, program, vmtest.Options{Env: env, Reload: reload, Stepping: stepping, Partner: bpeltest.Partner})
		play(t, in, script)
		return in
	}
	whole, cut := run(0, false), run(1, false)
	same(t, "loaded before each step", whole.Trace(), run(0, true).Trace())
	same(t, "loaded before each activity", cut.Trace(), run(1, true).Trace())
	if !slices.ContainsFunc(script, func(c []string) bool { return c[0] == "racy" }) {
		same(t, "with a budget of 1", unordered(whole), unordered(cut))
		stepping = true
		same(t, "under the debugger", course(whole), course(run(0, true)))
	}
	return whole.Trace()
}

func same(t *testing.T, how, want, got string) {
	t.Helper()
	if d := diff.Diff("plain", []byte(want), how, []byte(got)); d != nil {
		t.Errorf("%s", d)
	}
}

func unordered(in *vmtest.Instance) string {
	var lines []string
	for _, e := range in.Events {
		lines = append(lines, strings.Join([]string{e.Time.String(), string(e.Type), e.ActivityPath, e.Name, e.Fault}, " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func play(t *testing.T, in *vmtest.Instance, script [][]string) {
	if !slices.ContainsFunc(in.State().Program().Ports[0].Routes, func(r *vm.Route) bool { return r.Starts }) {
		in.Start()
	}
	for _, command := range script {
		do(t, in, command[0], strings.Join(command[1:], ""))
	}
	in.Advance(365 * 24 * time.Hour)
}

func do(t *testing.T, in *vmtest.Instance, verb, argument string) {
	switch verb {
	case "send":
		words := strings.Fields(argument)
		in.Send("client."+words[0], bpeltest.Text(words[1], words[2]))
	case "file":
		doc, err := tree.Parse("script", []byte(argument), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		in.Send("client.file", &value.Message{Parts: []value.Value{value.Element(doc.Root())}})
	case "wait":
		in.Advance(duration(t, argument))
	case "down":
		in.Restart(duration(t, argument))
	case "suspend":
		in.Apply(vm.Suspend{})
	case "resume":
		in.Apply(vm.Resume{})
	case "terminate":
		in.Apply(&vm.Terminate{Reason: "by an operator"})
	case "retry":
		in.Apply(&vm.Retry{Call: in.Calls[len(in.Calls)-1].ID})
	case "skip":
		in.Apply(&vm.Answer{Call: in.Calls[len(in.Calls)-1].ID})
	case "racy":
	default:
		t.Fatalf("unknown command %q", verb)
	}
}

func duration(t *testing.T, text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}
