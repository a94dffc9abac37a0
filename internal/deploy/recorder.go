package deploy

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xslt"
)

// A recorder is the loader of one process. It notes each file that is read
// while the process is compiled. After that it reads no other, so a running
// stylesheet sees just what it would see after a restart.
type recorder struct {
	unit   *unit
	finder tree.Loader
	loaded map[reference]*tree.Document
	// folders are where a stylesheet may read: the unit's own, and those of the
	// files that the process itself names.
	folders []string
	main    string // the process's own file
	sealed  bool
}

// A reference is a location as one file writes it.
type reference struct{ from, location string }

func newRecorder(u *unit) *recorder {
	return &recorder{unit: u, loaded: map[reference]*tree.Document{}, folders: []string{u.folder}}
}

func (r *recorder) Load(from *tree.Document, location string) (*tree.Document, error) {
	ref := reference{from.Name, location}
	if doc := r.loaded[ref]; doc != nil {
		return doc, nil
	}
	if r.sealed || isStylesheet(from) && !r.inFolders(from, location) {
		return nil, outside(location)
	}
	doc, err := r.finder.Load(from, location)
	if err != nil {
		return nil, err
	}
	if isStylesheet(from) && !r.holds(doc.Name) { // the finder may have looked elsewhere
		return nil, outside(location)
	}
	if from.Name == r.main {
		r.folders = append(r.folders, path.Dir(doc.Name))
	}
	r.loaded[ref] = doc
	return doc, nil
}

func (r *recorder) inFolders(from *tree.Document, location string) bool {
	name, err := tree.Locate(from, location)
	return err == nil && r.holds(name)
}

func (r *recorder) holds(name string) bool {
	return slices.ContainsFunc(r.folders, func(folder string) bool { return r.unit.within(folder, name) })
}

func isStylesheet(doc *tree.Document) bool {
	_, simplified := doc.Root().Attr(tree.Name{Space: xslt.Namespace, Local: "version"})
	return simplified || doc.Root().Name().Space == xslt.Namespace
}

// archive seals the recorder, and returns what it has read under names that
// are relative to the process's own file.
func (r *recorder) archive(main *tree.Document) *archive {
	r.sealed = true
	a := &archive{files: map[string][]byte{}, references: map[reference]string{}}
	add := func(name string) string {
		relative := relativeTo(main, name)
		a.files[relative] = r.unit.content[name]
		return relative
	}
	a.main = add(main.Name)
	for ref, doc := range r.loaded {
		a.references[reference{add(ref.from), ref.location}] = add(doc.Name)
	}
	r.unit, r.finder = nil, nil
	return a
}

func relativeTo(main *tree.Document, name string) string {
	relative, err := filepath.Rel(path.Dir(main.Name), name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(relative)
}

func outside(location string) error {
	return fmt.Errorf("%q is not one of the deployment's files", location)
}
