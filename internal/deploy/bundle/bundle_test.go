package bundle_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy/bundle"
)

// An entry that states a size is written raw, so that it can lie.
type entry struct {
	name, content string
	mode          fs.FileMode
	size          uint64
}

func zipOf(t testing.TB, entries ...entry) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, UncompressedSize64: e.size, CompressedSize64: uint64(len(e.content))}
		header.SetMode(e.mode | 0o644)
		create := archive.CreateHeader
		if e.size > 0 {
			create = archive.CreateRaw
		}
		w, err := create(header)
		if err == nil && e.content != "" {
			_, err = w.Write([]byte(e.content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func build(t testing.TB, root string) ([]byte, *bundle.Bundle) {
	t.Helper()
	data, err := bundle.New(root, map[string][]byte{"a/p.bpel": []byte("p"), "b.xsd": []byte("b")})
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return data, b
}

func TestHashCoversRootAndFilesAlone(t *testing.T) {
	_, whole := build(t, ".")
	_, part := build(t, "a")
	plain, err := bundle.Open(zipOf(t, entry{name: "./b.xsd", content: "b"}, entry{name: "a/"}, entry{name: `a\p.bpel`, content: "p"}))
	if err != nil {
		t.Fatal(err)
	}
	if plain.Manifest.Hash != whole.Manifest.Hash || part.Manifest.Hash == whole.Manifest.Hash {
		t.Errorf("hashes: built %s, zipped by another tool %s, with another root %s", whole.Manifest.Hash, plain.Manifest.Hash, part.Manifest.Hash)
	}
}

// checkListing holds a bundle's file system to its manifest.
func checkListing(t *testing.T, b *bundle.Bundle) {
	t.Helper()
	listed := map[string]int64{}
	for _, f := range b.Manifest.Files {
		listed[f.Path] = f.Size
	}
	found := map[string]int64{}
	err := fs.WalkDir(b, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == bundle.ManifestName {
			return err
		}
		data, err := fs.ReadFile(b, name)
		found[name] = int64(len(data))
		return err
	})
	if err != nil || !maps.Equal(found, listed) {
		t.Errorf("a walk found %v, %v; the manifest has %v", found, err, listed)
	}
}

func TestPathsAsOtherToolsWriteThem(t *testing.T) {
	b, err := bundle.Open(zipOf(t, entry{name: "./"}, entry{name: `a\`}, entry{name: "a/"}, entry{name: `a\b\p.bpel`, content: "p"}, entry{name: "./c.xsd"}))
	if err != nil {
		t.Fatal(err)
	}
	checkListing(t, b)
	if err := fstest.TestFS(b, "a/b/p.bpel", "c.xsd"); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	_, good := build(t, "a")
	text, err := fs.ReadFile(good, bundle.ManifestName)
	if err != nil {
		t.Fatal(err)
	}
	manifest := entry{name: bundle.ManifestName, content: string(text)}
	edited := func(old, with string) entry {
		return entry{name: manifest.name, content: strings.Replace(manifest.content, old, with, 1)}
	}
	p, b := entry{name: "a/p.bpel", content: "p"}, entry{name: "b.xsd", content: "b"}
	crowd := make([]entry, config.MaxBundleFiles+1)
	for i := range crowd {
		crowd[i].name = fmt.Sprint(i)
	}
	outside, err := bundle.New("../a", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"not a bundle", []byte("<process/>")},
		{`"../x" leads outside`, zipOf(t, entry{name: "a/../../x"})},
		{`"../x" leads outside`, zipOf(t, entry{name: `..\x`})},
		{`"/x" leads outside`, zipOf(t, entry{name: "/x"})},
		{`"C:/x" leads outside`, zipOf(t, entry{name: `C:\x`})},
		{`"../a" leads outside`, outside},
		{"is a link", zipOf(t, entry{name: "x", content: "../y", mode: fs.ModeSymlink})},
		{"not in UTF-8", zipOf(t, entry{name: "caf\xe9"})},
		{"two files", zipOf(t, b, entry{name: "./b.xsd"})},
		{`a file and a folder named "b.xsd"`, zipOf(t, entry{name: "b.xsd/c/d"}, b)},
		{"the limit is 1024 bytes for a path", zipOf(t, entry{name: strings.Repeat("a/", 512) + "a"})},
		{"the limit is 10000 files", zipOf(t, crowd...)},
		{"the limit is 256 MB", zipOf(t, entry{name: "x", size: 200 << 20}, entry{name: "y", size: 200 << 20})},
		{"the limit is 256 MB", zipOf(t, b, entry{name: "x", size: 1<<64 - 1})},
		{"damaged: x", zipOf(t, entry{name: "x", content: "more than it says", size: 1})},
		{"b.xsd differs", zipOf(t, manifest, p, entry{name: "b.xsd", content: "c"})},
		{"b.xsd is missing", zipOf(t, manifest, p)},
		{"c.xsd is not in its manifest", zipOf(t, manifest, p, b, entry{name: "c.xsd"})},
		{"wrong hash", zipOf(t, edited(`"root": "a"`, `"root": "."`), p, b)},
		{"format 2", zipOf(t, edited(`"format": 1`, `"format": 2`), p, b)},
	} {
		if _, err := bundle.Open(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzOpen zips what it is given, so that no checksum stops a mutation.
func FuzzOpen(f *testing.F) {
	_, good := build(f, "a")
	manifest, err := fs.ReadFile(good, bundle.ManifestName)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(bundle.ManifestName, string(manifest), "a/p.bpel", "b.xsd")
	f.Add("./c", "", `a\p.bpel`, "a/b")
	f.Fuzz(func(t *testing.T, first, content, second, third string) {
		entries := []entry{{name: first, content: content}, {name: second, content: "p"}, {name: third, content: "b"}}
		if slices.ContainsFunc(entries, func(e entry) bool { return strings.HasSuffix(e.name, "/") || len(e.name) > math.MaxUint16 }) {
			t.Skip("package zip does not write that")
		}
		if b, err := bundle.Open(zipOf(t, entries...)); err == nil {
			checkListing(t, b)
		}
	})
}
