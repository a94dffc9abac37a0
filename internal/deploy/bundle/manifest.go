package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// ManifestName is the path of the manifest in a bundle.
const ManifestName = "tutti-manifest.json"

const format = 1

// Manifest says what a bundle holds.
type Manifest struct {
	Format int `json:"format"`
	// Hash covers Root and the path and content of each file, but not how they
	// are compressed.
	Hash string `json:"hash"`
	// Root is the folder or file to deploy. What lies outside it is there to be
	// imported.
	Root  string `json:"root"`
	Files []File `json:"files"`
}

// File is one file of a bundle.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func newManifest(root string, files []File) Manifest {
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	sum := sha256.New()
	fmt.Fprintf(sum, "%d:%s\n", len(root), root)
	for _, f := range files {
		fmt.Fprintf(sum, "%s %d:%s\n", f.SHA256, len(f.Path), f.Path)
	}
	return Manifest{Format: format, Hash: hex.EncodeToString(sum.Sum(nil)), Root: root, Files: files}
}

// readManifest returns the manifest of an archive, if it is true to the files
// that were found there.
func readManifest(archive fs.FS, found []File) (Manifest, error) {
	data, err := fs.ReadFile(archive, ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return newManifest(".", found), nil
	}
	var stated Manifest
	if err == nil {
		err = json.Unmarshal(data, &stated)
	}
	switch {
	case err != nil:
		return Manifest{}, fmt.Errorf("the bundle is damaged: %s: %w", ManifestName, err)
	case stated.Format != format:
		return Manifest{}, fmt.Errorf("the bundle has format %d; this release reads %d", stated.Format, format)
	}
	actual := newManifest(stated.Root, found)
	if difference := actual.differenceFrom(stated); difference != "" {
		return Manifest{}, fmt.Errorf("the bundle was changed after it was built: %s", difference)
	}
	return actual, checkPath(actual.Root)
}

func (m Manifest) differenceFrom(stated Manifest) string {
	listed := map[string]File{}
	for _, f := range stated.Files {
		listed[f.Path] = f
	}
	for _, f := range m.Files {
		if want, ok := listed[f.Path]; !ok {
			return f.Path + " is not in its manifest"
		} else if want != f {
			return f.Path + " differs from its manifest"
		}
		delete(listed, f.Path)
	}
	for _, f := range stated.Files {
		if _, ok := listed[f.Path]; ok {
			return f.Path + " is missing"
		}
	}
	if m.Hash != stated.Hash {
		return "its manifest has the wrong hash"
	}
	return ""
}
