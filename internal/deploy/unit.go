package deploy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Disk is the file system of the machine, with names as a user types them:
// unlike [os.DirFS] it takes absolute paths and "..".
type Disk struct{}

// Open implements [fs.FS].
func (Disk) Open(name string) (fs.File, error) { return os.Open(filepath.FromSlash(name)) }

// Stat implements [fs.StatFS].
func (Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(filepath.FromSlash(name)) }

// A unit is a file or folder that a user named. Its processes share the
// parsing of the files that they import.
type unit struct {
	fsys        fs.FS
	named       string // the file or folder
	folder      string
	definitions []string // the files that define processes, in order
	files       *tree.Files
	content     map[string][]byte
	options     Options
	homes       map[string]*home // by the folder of a process
	flowFolders map[string]*flowFolder
}

func openUnit(fsys fs.FS, name string) (*unit, error) {
	fsys, name, err := Mount(fsys, name)
	if err != nil {
		return nil, err
	}
	u := &unit{fsys: fsys, named: name, folder: name, content: map[string][]byte{}}
	u.files = tree.NewFiles(u.readFile)
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		u.folder, u.definitions = path.Dir(name), []string{name}
		return u, nil
	}
	return u, Walk(fsys, name, func(found string) {
		if definesProcess(found) {
			u.definitions = append(u.definitions, found)
		}
	})
}

// Walk visits a file, or the files at any depth in a folder, in order. It skips
// names that begin with a dot.
func Walk(fsys fs.FS, root string, visit func(name string)) error {
	return fs.WalkDir(fsys, root, func(found string, entry fs.DirEntry, err error) error {
		switch hidden := found != root && err == nil && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			visit(found)
		}
		return nil
	})
}

func definesProcess(name string) bool {
	return strings.EqualFold(path.Ext(name), ".bpel") || flow.IsFile(name)
}

func (u *unit) readFile(name string) ([]byte, error) {
	// Opening a pipe or a device could wait for ever.
	if info, err := fs.Stat(u.fsys, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
	}
	f, err := u.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// One byte past the limit is enough for the parser to refuse it.
	data, err := io.ReadAll(io.LimitReader(f, tree.DefaultMaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	u.content[name] = data
	return data, nil
}

// realPath returns the name of a file with no symbolic link in it.
func (u *unit) realPath(name string) string {
	if !onDisk(u.fsys) {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return name
}

func onDisk(fsys fs.FS) bool {
	if used, ok := fsys.(usedFiles); ok {
		fsys = used.FS
	}
	switch fsys.(type) {
	case Disk, *watchedDisk:
		return true
	}
	return false
}

// within reports whether a file lies in a folder, at any depth.
func (u *unit) within(folder, name string) bool {
	relative, err := filepath.Rel(u.realPath(folder), u.realPath(name))
	return err == nil && filepath.IsLocal(relative)
}

// Beside returns the other files that define processes in the folder of a file.
func Beside(fsys fs.FS, name string) []string {
	fsys, name, err := Mount(fsys, name)
	if err != nil {
		return nil
	}
	entries, _ := fs.ReadDir(fsys, path.Dir(name)) // a folder that cannot be listed has none
	var names []string
	for _, entry := range entries {
		if entry.Name() != path.Base(name) && !entry.IsDir() && definesProcess(entry.Name()) {
			names = append(names, path.Join(path.Dir(name), entry.Name()))
		}
	}
	return names
}
