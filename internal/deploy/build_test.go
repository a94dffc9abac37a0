package deploy_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/bundle"
	"github.com/tutti/tutti/internal/testenv"
)

// loanAt lays out an example under a folder, with its WSDL imported from where.
func loanAt(t *testing.T, folder, where string) fstest.MapFS {
	t.Helper()
	file := func(name string) *fstest.MapFile {
		data, err := os.ReadFile(filepath.Join(testenv.Root(t), "examples", "loan", name))
		if err != nil {
			t.Fatal(err)
		}
		return &fstest.MapFile{Data: bytes.ReplaceAll(data, []byte(`"loan.wsdl"`), []byte(`"`+where+`"`)), ModTime: time.Now()}
	}
	return fstest.MapFS{
		folder + "/loan/loan.bpel":      file("loan.bpel"),
		folder + "/loan/data/users.csv": {Data: []byte("name\n")},
		folder + "/loan/server.key":     {},
		folder + "/loan/.git/x.json":    {},
		folder + "/common/loan.wsdl":    file("loan.wsdl"),
		folder + "/common/unused.wsdl":  {},
	}
}

func TestBundleIsReproducibleAndStandsForItsFolder(t *testing.T) {
	here := loanAt(t, "here", "../common/loan.wsdl")
	data, findings := deploy.Options{}.Build(here, "here/loan")
	again, _ := deploy.Options{}.Build(loanAt(t, "some where/else", "../common/loan.wsdl"), "some where/else/loan/")
	rebuilt, _ := deploy.Options{}.Build(fstest.MapFS{"x.zip": {Data: data}}, "x.zip")
	if findings.HasErrors() || !bytes.Equal(data, again) || !bytes.Equal(data, rebuilt) {
		t.Fatalf("bundles of %d, %d and %d bytes differ; findings: %v", len(data), len(again), len(rebuilt), findings)
	}
	b, err := bundle.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, f := range b.Manifest.Files {
		paths = append(paths, f.Path)
	}
	if want := []string{"common/loan.wsdl", "loan/data/users.csv", "loan/loan.bpel"}; !slices.Equal(paths, want) {
		t.Errorf("the bundle holds %q, want %q", paths, want)
	}
	want, _ := deploy.Read(here, "here/loan")
	for _, name := range []string{"x.zip", "x.zip/loan/loan.bpel"} {
		got, findings := deploy.Read(fstest.MapFS{"x.zip": {Data: data}}, name)
		if len(got) != 1 || got[0].Hash != want[0].Hash || got[0].Source.Name != "x.zip/loan/loan.bpel" {
			t.Errorf("%s: got %v, %v", name, got, findings)
		}
	}
}

func TestBundleImportsNothingFromOutside(t *testing.T) {
	files := loanAt(t, "here", "../common/loan.wsdl")
	process, _ := fs.ReadFile(files, "here/loan/loan.bpel")
	data, err := bundle.New(".", map[string][]byte{"loan.bpel": process})
	if err != nil {
		t.Fatal(err)
	}
	files["here/x.zip"] = &fstest.MapFile{Data: data}
	if got, findings := deploy.Read(files, "here/x.zip"); got != nil || !strings.Contains(findings[0].Message, "outside the bundle") {
		t.Errorf("got %v, %v", got, findings)
	}
}

func TestImportByAbsolutePathCannotBeBundled(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.CopyFS(dir, loanAt(t, "here", dir+"/here/common/loan.wsdl")); err != nil {
		t.Fatal(err)
	}
	data, findings := deploy.Options{}.Build(deploy.Disk{}, dir+"/here/loan")
	if data != nil || findings.Errors()[0].Code != deploy.CodeBundle {
		t.Errorf("got %d bytes, %v", len(data), findings)
	}
}

func TestBundleHoldsWhatItsScenariosDeploy(t *testing.T) {
	files := loanAt(t, "here", "../common/loan.wsdl")
	inner, _ := deploy.Options{}.Build(files, "here/loan")
	files["here/loan/old/program.zip"], files["here/loan/stray.zip"] = &fstest.MapFile{Data: inner}, &fstest.MapFile{Data: inner}
	files["here/loan/old.test.yaml"] = &fstest.MapFile{Data: []byte("deploy: old/program.zip")}
	data, findings := deploy.Options{}.Build(files, "here/loan")
	fsys, root, err := deploy.Mount(fstest.MapFS{"x.zip": {Data: data}}, "x.zip")
	if err != nil {
		t.Fatal(err, findings)
	}
	if got, findings := deploy.Read(fsys, root+"/old/program.zip"); len(got) != 1 {
		t.Errorf("got %v, %v", got, findings)
	}
	if _, err := fs.Stat(fsys, root+"/stray.zip"); err == nil {
		t.Error("a zip that nothing names is in the bundle")
	}
}
