package tree_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

func TestFiles(t *testing.T) {
	disk := map[string]string{
		"/my dir/50%20/p.bpel": "<!DOCTYPE p><p/>",
		"/my dir/é 1.xsd":      "<s/>",
		"/my dir/100%.xsd":     "<s/>",
		"/my dir/broken.xsd":   "<s>",
	}
	files := tree.NewFiles(func(name string) ([]byte, error) {
		if data, ok := disk[name]; ok {
			return []byte(data), nil
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	})
	load := func(from *tree.Document, location string) *tree.Document {
		t.Helper()
		d, err := files.Load(from, location)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	process, schema := load(nil, "/my dir/./50%20/p.bpel"), load(nil, "file:///my%20dir/é%201.xsd")
	for _, location := range []string{"../é 1.xsd", " ../%C3%A9%201.xsd ", "file:../é%201.xsd", "file:/my dir/é 1.xsd"} {
		if load(process, location) != schema {
			t.Errorf("%q gave another document", location)
		}
	}
	if load(process, "") != process || load(process, "../100%.xsd").Name != "/my dir/100%.xsd" {
		t.Error("an empty location, or one that is no URI, went astray")
	}
	if _, err := files.Load(process, "missing.xsd"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	for location, want := range map[string]string{
		"../broken.xsd":                 "/my dir/broken.xsd:1:1: ",
		"http://localhost/my dir/a.xsd": "not a local file",
		"urn:a":                         "not a local file",
	} {
		if _, err := files.Load(process, location); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", location, err, want)
		}
	}
}
