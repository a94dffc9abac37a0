package deploy

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/internal/deploy/bundle"
)

// Mount lets a bundle stand for a folder. If name is a bundle, or a path through
// one such as "shop.zip/order.bpel", it returns a file system that has the
// bundle's files under the bundle's name and nothing else, and the name there of
// what is to be deployed. Otherwise it returns its arguments.
func Mount(fsys fs.FS, name string) (fs.FS, string, error) {
	name = path.Clean(filepath.ToSlash(name))
	for at := name; at != path.Dir(at); at = path.Dir(at) {
		if !bundle.IsName(at) {
			continue
		}
		if info, err := fs.Stat(fsys, at); err != nil || !info.Mode().IsRegular() {
			continue
		}
		f, err := fsys.Open(at)
		if err != nil {
			return nil, "", err
		}
		b, err := bundle.Read(f)
		if err := errors.Join(err, f.Close()); err != nil {
			return nil, "", &fs.PathError{Op: "open", Path: at, Err: err}
		}
		if at == name {
			name = path.Join(at, b.Manifest.Root)
		}
		return mounted{b, at}, name, nil
	}
	return fsys, name, nil
}

type mounted struct {
	files fs.FS
	at    string
}

var errOutsideBundle = errors.New("the path leads outside the bundle")

func (m mounted) Open(name string) (fs.File, error) {
	inside, ok := strings.CutPrefix(name+"/", m.at+"/")
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errOutsideBundle}
	}
	f, err := m.files.Open(path.Clean(inside))
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		inPath.Path = name
	}
	return f, err
}
