package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

// archiveFormat is the version of the stored format of a deployment.
const archiveFormat = 1

// An archive holds the files of one definition, as they were read. It also
// says where each import led, so restoring one involves no rule for finding
// files that a later release might change.
type archive struct {
	main       string
	files      map[string][]byte
	references map[reference]string
	flow       flowEntry
	dialect    dialect.Name
	// listed is the number, from 1, of the process's entry in its descriptor, or 0.
	listed int
}

// encode gives equal archives equal bytes.
func (a *archive) encode() []byte {
	var w pack.Writer
	w.Uint(archiveFormat)
	w.String(a.main)
	w.Uint(uint64(len(a.files)))
	for _, name := range slices.Sorted(maps.Keys(a.files)) {
		w.String(name)
		w.Bytes(a.files[name])
	}
	w.Uint(uint64(len(a.references)))
	for _, ref := range slices.SortedFunc(maps.Keys(a.references), compareReferences) {
		w.String(ref.from)
		w.String(ref.location)
		w.String(a.references[ref])
	}
	a.flow.encode(&w)
	w.String(string(a.dialect))
	if a.listed > 0 {
		w.Uint(uint64(a.listed))
	}
	return w.Buf
}

func compareReferences(a, b reference) int {
	return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.location, b.location))
}

func decodeArchive(data []byte) (*archive, error) {
	r := pack.NewReader(data)
	if v := r.Uint(); v != archiveFormat {
		return nil, fmt.Errorf("it has format %d; this release reads %d", v, archiveFormat)
	}
	a := &archive{main: r.String(), files: map[string][]byte{}, references: map[reference]string{}}
	for range r.Len() {
		name := r.String()
		a.files[name] = r.Bytes()
	}
	for range r.Len() {
		ref := reference{r.String(), r.String()}
		a.references[ref] = r.String()
	}
	a.flow.decode(r)
	if a.dialect = dialect.Name(r.String()); r.Err() == nil && r.More() {
		a.listed = int(r.Uint())
	}
	return a, r.Err()
}

// archiveLoader loads documents from an archive and from nowhere else.
type archiveLoader struct {
	references map[reference]string
	files      *tree.Files
}

func (a *archive) loader() tree.Loader {
	return archiveLoader{a.references, tree.NewFiles(func(name string) ([]byte, error) {
		if data, ok := a.files[name]; ok {
			return data, nil
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	})}
}

func (l archiveLoader) Load(from *tree.Document, location string) (*tree.Document, error) {
	if from == nil {
		return l.files.Load(nil, location)
	}
	name, ok := l.references[reference{from.Name, location}]
	if !ok {
		return nil, outside(location)
	}
	return l.files.Load(nil, name)
}
