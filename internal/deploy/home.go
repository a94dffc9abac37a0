package deploy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A home is the folder that a process was deployed from on its engine: the
// nearest one around it that holds a marker, or else its own.
type home struct {
	folder string
	marker dialect.Marker

	// These are filled in when they are first needed.
	files       []string
	byNamespace map[string][]*tree.Document
	catalog     *catalog
	description *description
	defined     map[tree.Name]bool
}

func (u *unit) homeOf(file string) *home {
	own := path.Dir(file)
	if h := u.homes[own]; h != nil {
		return h
	}
	h := u.markedHome(own)
	if h == nil {
		h = &home{folder: own}
	}
	if u.homes == nil {
		u.homes = map[string]*home{}
	}
	u.homes[own] = cmp.Or(u.homes[h.folder], h)
	u.homes[h.folder] = u.homes[own]
	return u.homes[own]
}

func (u *unit) markedHome(folder string) *home {
	for range config.UnitDepth + 1 {
		for _, m := range dialect.Markers() {
			if u.marks(path.Join(folder, m.Path), m.Root) {
				return &home{folder: folder, marker: m}
			}
		}
		folder = path.Join(folder, "..")
	}
	return nil
}

// marks reports whether a marker is there. One that is damaged counts, since it is
// more likely the engine's than not.
func (u *unit) marks(name, root string) bool {
	if there := u.holds(name); !there || root == "" {
		return there
	}
	doc, err := u.files.Load(nil, name)
	if err != nil {
		return true
	}
	found := doc.Root().Name()
	return found.Local == root && (root != "catalog" || found.Space == catalogNamespace)
}

// dialectOf returns the dialect that the home's marker gives a file, or "".
func (h *home) dialectOf(file string) dialect.Name {
	if s := h.marker.Sources; s != "" && !strings.HasPrefix(path.Clean(file), path.Join(h.folder, s)+"/") {
		return ""
	}
	return h.marker.Dialect
}

// holds reports whether a file or folder is there. A file is opened, so that a bundle takes it.
func (u *unit) holds(name string) bool {
	info, err := fs.Stat(u.fsys, name)
	if err == nil && info.Mode().IsRegular() {
		if f, err := u.fsys.Open(name); err == nil {
			f.Close()
		}
	}
	return err == nil
}

// filesOf lists the files of a home.
func (u *unit) filesOf(h *home) []string {
	if h.files != nil {
		return h.files
	}
	h.files = []string{}
	seen := 0
	// What cannot be listed is not searched.
	_ = fs.WalkDir(u.fsys, h.folder, func(name string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case seen > config.UnitFiles:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && name != h.folder && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir():
			h.files = append(h.files, name)
		}
		return nil
	})
	return h.files
}

// inNamespace returns the WSDL and schema files of a home that have a target
// namespace, the nearest to a file first. Of several with one name, such as a
// build leaves, only the nearest counts.
func (u *unit) inNamespace(h *home, space, near string) []*tree.Document {
	if h.byNamespace == nil {
		h.byNamespace = map[string][]*tree.Document{}
		for _, name := range u.filesOf(h) {
			if ext := strings.ToLower(path.Ext(name)); ext != ".wsdl" && ext != ".xsd" {
				continue
			}
			if doc, err := u.files.Load(nil, name); err == nil && slices.Contains([]string{wsdl.Namespace, xsd.Namespace}, doc.Root().Name().Space) {
				target := tree.TrimSpace(doc.Root().Get("targetNamespace"))
				h.byNamespace[target] = append(h.byNamespace[target], doc)
			}
		}
	}
	docs, taken := slices.Clone(h.byNamespace[space]), map[string]bool{}
	slices.SortStableFunc(docs, func(a, b *tree.Document) int { return distance(near, a.Name) - distance(near, b.Name) })
	return slices.DeleteFunc(docs, func(doc *tree.Document) bool {
		again := taken[path.Base(doc.Name)]
		taken[path.Base(doc.Name)] = true
		return again
	})
}

// distance counts the folders that lie between two files.
func distance(a, b string) int {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for len(x) > 1 && len(y) > 1 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	return len(x) + len(y) - 2
}
