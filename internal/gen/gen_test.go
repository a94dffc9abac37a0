package gen_test

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/internal/gen"
	"github.com/tutti/tutti/internal/testenv"
)

// TestMain puts this executable on the PATH as tutti.
func TestMain(m *testing.M) {
	// The race detector would otherwise sleep for a second at each exit.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"tutti": func() { cli.Main() }})
}

// A module is a user's, outside the checkout.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T) module {
	m := module{t, filepath.Join(t.TempDir(), "my module")}
	m.check(os.Mkdir(m.dir, 0o777))
	m.run("go", "mod", "init", "example.com/outside")
	m.run("go", "work", "init", ".", testenv.Root(t))
	return m
}

func (m module) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m module) try(program string, args ...string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir = m.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m module) run(program string, args ...string) string {
	m.t.Helper()
	out, err := m.try(program, args...)
	if err != nil {
		m.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return out
}

func (m module) read(elem ...string) []byte {
	m.t.Helper()
	data, err := os.ReadFile(filepath.Join(m.dir, filepath.Join(elem...)))
	m.check(err)
	return data
}

func (m module) generate(name string, elem ...string) {
	m.t.Helper()
	m.run("tutti", "gen", "--package", name, "--out", name, filepath.Join(elem...))
}

func TestModuleOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	m.check(os.CopyFS(m.dir, os.DirFS("testdata/outside")))
	m.generate("shop", testenv.Shared(t, "workloads", "orchestrate.bpel"))
	m.run("go", "build", "-o", "outside", ".")
	m.check(os.RemoveAll(filepath.Join(m.dir, "shop"))) // The executable needs no file.
	if out := m.run(filepath.Join(m.dir, "outside")); out != "A-1 42 <nil>\n" {
		t.Errorf("got %q", out)
	}
	if linked := regexp.MustCompile(`nats-io|jackc|opentelemetry|danielgtaylor`).FindString(m.run("go", "version", "-m", "outside")); linked != "" {
		t.Errorf("a program that imports only the root package links %s", linked)
	}
}

// These packages are linted with the rest of our code.
func TestCheckedInPackagesAreCurrent(t *testing.T) {
	m, checkout := module{t, t.TempDir()}, module{t, testenv.Root(t)}
	for folder, source := range map[string]string{
		"examples/embedded/shop": "bench/workloads/orchestrate.bpel", "internal/gen/kinds": "internal/gen/testdata/kinds.bpel",
	} {
		m.generate(path.Base(folder), checkout.dir, source)
		for _, name := range []string{gen.CodeFile, gen.BundleFile} {
			if !bytes.Equal(m.read(path.Base(folder), name), checkout.read(folder, name)) {
				t.Errorf("%s/%s is out of date: run go generate ./...", folder, name)
			}
		}
	}
}

var linter = flag.String("linter", "", "the path of golangci-lint, to run it over the code for real WSDL too, which takes a minute or two")

func TestOutputForRealWSDLCompiles(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	var files []string
	for _, origin := range []string{"ode", "wso2"} {
		m.check(filepath.WalkDir(testenv.Shared(t, "real-world", origin), func(name string, _ fs.DirEntry, err error) error {
			if filepath.Ext(name) == ".wsdl" {
				files = append(files, name)
			}
			return err
		}))
	}
	generated := 0
	for i, file := range files {
		name := fmt.Sprint("p", i)
		if out, err := m.try("tutti", "gen", "--package", name, "--out", name, file); err != nil {
			if t.Log(out); !strings.Contains(out, "bad-wsdl") {
				t.Errorf("%s resolves, and yet: %v", file, err)
			}
			continue
		}
		generated++
	}
	if t.Logf("%d of %d files resolve", generated, len(files)); generated < len(files)*9/10 {
		t.Error("those are too few")
	}
	m.run("go", "build", "./...")
	if *linter != "" {
		m.run(*linter, "run", "--allow-parallel-runners", "--config", filepath.Join(testenv.Root(t), ".golangci.yml"), "./...")
	}
}

func TestRefusals(t *testing.T) {
	m := module{t, t.TempDir()}
	m.check(os.WriteFile(filepath.Join(m.dir, "bad.wsdl"), []byte(`<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">
	<portType name="P"><operation name="o"><input message="gone"/></operation></portType></definitions>`), 0o666))
	for args, want := range map[string]string{
		"--package p --out p bad.wsdl":   "bad.wsdl:2:",
		"--package p --out p gone.xsd":   "gone.xsd",
		"--package p --out p .":          "is a folder",
		"--package p-q --out p bad.wsdl": "not the name of a Go package",
		"bad.wsdl":                       "needs --package and --out",
	} {
		out, err := m.try("tutti", strings.Fields("gen "+args)...)
		if _, errOut := os.Stat(filepath.Join(m.dir, "p")); err == nil || errOut == nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %v, %s", args, err, out)
		}
	}
}
