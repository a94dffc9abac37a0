package tree

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Loader finds a document that another refers to. The same file gives the same
// *Document. For a file that is named outright, from is nil.
type Loader interface {
	Load(from *Document, location string) (*Document, error)
}

// Files is a [Loader] of files, which never touches the network. Its documents
// may have a DOCTYPE. It is safe between goroutines.
type Files struct {
	read func(name string) ([]byte, error)

	mu     sync.Mutex
	loaded map[string]*Document
}

// NewFiles returns a loader that gets files from read, under clean,
// slash-separated names. It is for read to refuse a name that is out of bounds.
func NewFiles(read func(name string) ([]byte, error)) *Files {
	return &Files{read: read, loaded: map[string]*Document{}}
}

// Load returns the document at location: a path if from is nil, and otherwise
// a URI reference relative to from. An error of read is returned as it is, and
// an ill-formed file gives an [*Error].
func (f *Files) Load(from *Document, location string) (*Document, error) {
	name, err := Locate(from, location)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if d, ok := f.loaded[name]; ok {
		return d, nil
	}
	data, err := f.read(name)
	if err != nil {
		return nil, err
	}
	d, err := Parse(name, data, Options{Doctype: true})
	if err != nil {
		return nil, err
	}
	f.loaded[name] = d
	return d, nil
}

// Locate returns the name of the file that a location means.
func Locate(from *Document, location string) (string, error) {
	if from == nil && !strings.HasPrefix(location, "file:") && !strings.Contains(location, "://") {
		return path.Clean(filepath.ToSlash(location)), nil
	}
	name := TrimSpace(location)
	// What is no URI reference, such as "100%.xsd", is taken as a plain path.
	if u, err := url.Parse(name); err == nil {
		if u.Scheme != "" && u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
			return "", fmt.Errorf("%q is not a local file, and nothing is fetched from the network", location)
		}
		name = u.Path
		if u.Opaque != "" { // file:relative/path
			return Locate(from, u.Opaque)
		}
	}
	switch {
	case from == nil || path.IsAbs(name):
		return path.Clean(name), nil
	case name == "":
		return from.Name, nil
	}
	return path.Join(path.Dir(from.Name), name), nil
}
