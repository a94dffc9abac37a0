package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// New returns the bundle of the given files, by path. Root is the one of those
// paths, or the folder among them, that is to be deployed.
func New(root string, content map[string][]byte) ([]byte, error) {
	var files []File
	for name, data := range content {
		sum := sha256.Sum256(data)
		files = append(files, File{Path: name, Size: int64(len(data)), SHA256: hex.EncodeToString(sum[:])})
	}
	m := newManifest(root, files)
	manifest, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	if err := add(archive, ManifestName, append(manifest, '\n')); err != nil {
		return nil, err
	}
	for _, f := range m.Files {
		if err := add(archive, f.Path, content[f.Path]); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return out.Bytes(), err
}

func add(archive *zip.Writer, name string, data []byte) error {
	earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) // that zip can state
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: earliest}
	header.SetMode(0o644)
	w, err := archive.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
