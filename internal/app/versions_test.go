package app_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
)

// edition returns a version of a flow, whose first state and outcome have its name.
func edition(name string) []byte {
	return fmt.Appendf(nil, `<processor id="steps">
	<state id="%[1]s" type="initial"><transitions><transition id="u.end" targetState="end"/></transitions></state>
	<state id="end" type="final" typeIdInfo="%[1]s"/>
</processor>`, name)
}

func editions(names ...string) (definitions []*deploy.Definition) {
	for _, name := range names {
		ds, _ := deploy.Read(fstest.MapFS{"dseproc.xml": {Data: edition(name)}}, ".")
		definitions = append(definitions, ds...)
	}
	return definitions
}

// serveEditions starts an App, as the command does with some files.
func serveEditions(t *testing.T, o app.Options, names ...string) *flowRig {
	o.Logger = slog.New(slog.DiscardHandler)
	r := &flowRig{t: t, App: app.New(o)}
	t.Cleanup(r.stop)
	r.deploy(names...)
	r.must(r.Start(t.Context()))
	return r
}

func (r *flowRig) stop() { r.must(r.Close(context.Background())) }

func (r *flowRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *flowRig) deploy(names ...string) {
	r.t.Helper()
	if findings, err := r.Deploy(r.t.Context(), editions(names...), false); err != nil || findings != nil {
		r.t.Fatal(err, findings)
	}
}

func (r *flowRig) begin() flowAnswer { return r.do(http.MethodPost, "steps", "") }

// begins returns a new instance, which must be of an edition, or refused if that is "".
func (r *flowRig) begins(want string) string {
	r.t.Helper()
	a := r.begin()
	if a.State != want || want == "" && a.Code/100 != 4 {
		r.t.Fatalf("a start got %+v, want edition %q", a, want)
	}
	return a.ID
}

func (r *flowRig) ends(instance, want string) {
	r.t.Helper()
	if a := r.send(instance, "u.end", ""); a.Outcome != want {
		r.t.Fatalf("got %+v, want outcome %q", a, want)
	}
}

func (r *flowRig) standings() string {
	versions, err := r.Versions(r.t.Context())
	r.must(err)
	var all []string
	for _, v := range versions {
		all = append(all, fmt.Sprintf("%d %s %d", v.ID, v.Standing, v.Live))
	}
	return strings.Join(all, ", ")
}

func (r *flowRig) wantStandings(want string) {
	r.t.Helper()
	if got := r.standings(); got != want {
		r.t.Fatalf("the versions are %q, want %q", got, want)
	}
}

func TestVersionsRunSideBySide(t *testing.T) {
	for name, o := range map[string]app.Options{
		"stored":    {Store: memory.New()},
		"no store":  {},
		"in memory": {Store: memory.New(), Config: &config.Config{Options: config.Options{InMemory: new(true)}}},
	} {
		t.Run(name, func(t *testing.T) {
			r := serveEditions(t, o, "one")
			first, second := r.begins("one"), r.begins("one")
			r.deploy("one")
			r.wantStandings("1 current 2")
			r.deploy("two")
			third := r.begins("two")
			r.ends(first, "one")

			r.must(r.Retire(t.Context(), 2))
			r.begins("")
			r.ends(third, "two")
			r.must(r.Activate(t.Context(), 2))
			r.begins("two")

			if err := r.Undeploy(t.Context(), false, 1, 2); !errors.Is(err, app.ErrLive) {
				t.Fatalf("got %v, want ErrLive", err)
			}
			r.wantStandings("1 retired 1, 2 current 1")
			r.must(r.Undeploy(t.Context(), true, 1))
			if in, err := r.Engine().Instance(t.Context(), second); err != nil || in.Status.String() != "terminated" {
				t.Fatalf("got %+v, %v", in, err)
			}
			r.wantStandings("2 current 1")
			r.must(r.Undeploy(t.Context(), true, 2))
			r.begins("")
			if err := r.Retire(t.Context(), 2); !errors.Is(err, app.ErrNoVersion) {
				t.Fatalf("got %v, want ErrNoVersion", err)
			}
		})
	}
}

func TestARestartUndoesNoDecision(t *testing.T) {
	o := app.Options{Store: memory.New()}
	r := serveEditions(t, o, "one")
	restart := func(names ...string) {
		r.stop()
		r = serveEditions(t, o, names...)
	}
	old := r.begins("one")
	r.deploy("two")
	restart("one")
	r.begins("two")
	restart()
	r.begins("two")
	r.ends(old, "one")

	restart("three")
	r.begins("three")
	restart("one") // The files went back.
	r.begins("one")
	r.must(r.Retire(t.Context(), 1))
	restart("one")
	r.begins("")
	r.must(r.Undeploy(t.Context(), true, 1))
	restart("one")
	r.begins("one")
}

func TestAVersionThatNoLongerCompilesCanBeUndeployed(t *testing.T) {
	s := memory.New()
	first := newFlowRig(t, s)
	first.begins("A")
	first.stop()
	r := serveEditions(t, app.Options{Store: s}) // It lacks the flow's action.
	if err := r.Activate(t.Context(), 1); !errors.Is(err, app.ErrCannotRun) {
		t.Fatalf("got %v, want ErrCannotRun", err)
	}
	r.must(r.Undeploy(t.Context(), true, 1))
	r.wantStandings("")
}

func TestNodesFollowEachOther(t *testing.T) {
	url := pgtest.URL(t)
	node := func(names ...string) *flowRig {
		s, err := postgres.Open(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { s.Close() })
		return serveEditions(t, app.Options{Store: s}, names...)
	}
	a, b := node("one"), node()
	old := b.begins("one")
	a.deploy("two")
	testenv.Await(t, "the other node to start the new version", func() bool { return b.begin().State == "two" })
	b.must(b.Retire(t.Context(), 2))
	testenv.Await(t, "the first node to refuse starts", func() bool { return a.begin().ID == "" })
	a.ends(old, "one")
	a.must(a.Undeploy(t.Context(), true, 1, 2))
	testenv.Await(t, "the other node to stop serving", func() bool { return len(b.URLs()) == 0 })
}

func TestWatch(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "my flows", "dseproc.xml")
	r := serveEditions(t, app.Options{})
	ctx, stop := context.WithCancel(t.Context())
	findings, stopped := make(chan diag.Diagnostic, 10), make(chan error)
	go func() {
		stopped <- r.Watch(ctx, []string{dir}, func(found diag.List) {
			for _, d := range found {
				findings <- d
			}
		})
	}()
	defer func() {
		stop()
		r.must(<-stopped)
	}()
	save := func(data []byte) { // as editors do
		r.must(os.MkdirAll(filepath.Dir(file), 0o700))
		r.must(os.WriteFile(file+"~", data, 0o600))
		r.must(os.Rename(file+"~", file))
	}
	becomes := func(want string) {
		testenv.Await(t, "the versions "+want, func() bool { return r.standings() == want })
	}
	save(edition("one"))
	becomes("1 current 0")
	save(edition("two"))
	becomes("1 retired 0, 2 current 0")
	save([]byte("<processor"))
	if d := <-findings; d.File != filepath.ToSlash(file) {
		t.Fatalf("got %v", d)
	}
	r.wantStandings("1 retired 0, 2 current 0")
	r.must(os.RemoveAll(filepath.Dir(file)))
	becomes("1 retired 0, 2 retired 0")
	save(edition("two"))
	becomes("1 retired 0, 2 current 0")
}
