// Package bundle reads and writes the zip archives in which processes travel.
//
// A bundle is a folder in one file, with a manifest that lists every file and
// its SHA-256. The same files give the same bundle, whenever and wherever it is
// built. A zip with no manifest, as other tools make them, is read too.
//
// A bundle is never unpacked to disk, and [Open] checks all of it before any of
// it is used.
package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/tutti/tutti/internal/config"
)

// Bundle is a checked archive, and the file system of what is in it.
type Bundle struct {
	fs.FS
	// Manifest is made up for an archive that has none.
	Manifest Manifest
}

// IsName reports whether a file is named as bundles are.
func IsName(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// ErrTooLarge is wrapped by the error about a bundle that is past a limit.
var ErrTooLarge = errors.New("the bundle is too large")

// Read is [Open] for a stream, of which it takes no more than the limit allows.
func Read(r io.Reader) (*Bundle, error) {
	data, err := io.ReadAll(io.LimitReader(r, config.MaxBundleSize+1))
	if err != nil {
		return nil, err
	}
	return Open(data)
}

// Open checks an archive: its size, its paths, and its files against its
// manifest. The Bundle keeps data.
func Open(data []byte) (*Bundle, error) {
	if err := checkSize(0, uint64(len(data))); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // filesOf names the path
		return nil, fmt.Errorf("not a bundle: %w", err)
	}
	if archive.File, err = filesOf(archive.File); err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range archive.File {
		if entry.Name != ManifestName {
			f, err := describe(entry)
			if err != nil {
				return nil, fmt.Errorf("the bundle is damaged: %s: %w", entry.Name, err)
			}
			files = append(files, f)
		}
	}
	m, err := readManifest(archive, files)
	if err != nil {
		return nil, err
	}
	return &Bundle{FS: archive, Manifest: m}, nil
}

// filesOf checks the entries, and returns those that are files, under names fit for
// an [fs.FS]: some tools write backslashes, and some begin with "./". It goes by the
// sizes that the archive states, since package zip fails a read that would pass them.
func filesOf(entries []*zip.File) (files []*zip.File, err error) {
	var size uint64
	seen := map[string]bool{}
	for _, entry := range entries {
		size += min(entry.UncompressedSize64, config.MaxBundleSize+1)
		if err := checkSize(len(entries), size); err != nil {
			return nil, err
		}
		written := strings.ReplaceAll(entry.Name, `\`, "/")
		entry.Name = path.Clean(written)
		if err := checkPath(entry.Name); err != nil {
			return nil, err
		}
		switch {
		case strings.HasSuffix(written, "/"), entry.Name == ".":
			continue
		case !entry.Mode().IsRegular():
			return nil, fmt.Errorf("%q is a link or a device, which could lead outside the bundle", entry.Name)
		case seen[entry.Name]:
			return nil, fmt.Errorf("the bundle has two files named %q", entry.Name)
		}
		seen[entry.Name], files = true, append(files, entry)
	}
	for _, f := range files {
		for folder := path.Dir(f.Name); folder != "."; folder = path.Dir(folder) {
			if seen[folder] {
				return nil, fmt.Errorf("the bundle has both a file and a folder named %q", folder)
			}
		}
	}
	return files, nil
}

func checkSize(files int, size uint64) error {
	switch {
	case files > config.MaxBundleFiles:
		return fmt.Errorf("%w: the limit is %d files", ErrTooLarge, config.MaxBundleFiles)
	case size > config.MaxBundleSize:
		return fmt.Errorf("%w: the limit is %d MB, unpacked", ErrTooLarge, config.MaxBundleSize>>20)
	}
	return nil
}

func checkPath(name string) error {
	if len(name) > config.MaxBundlePath {
		return fmt.Errorf("%w: the limit is %d bytes for a path, as in %.80q", ErrTooLarge, config.MaxBundlePath, name)
	}
	onDrive := len(name) > 1 && name[1] == ':'
	if !fs.ValidPath(strings.ToValidUTF8(name, "?")) || onDrive {
		return fmt.Errorf("the path %q leads outside the bundle", name)
	}
	if !fs.ValidPath(name) {
		return fmt.Errorf("the path %q is not in UTF-8", name)
	}
	return nil
}

func describe(entry *zip.File) (File, error) {
	r, err := entry.Open()
	if err != nil {
		return File{}, err
	}
	defer r.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, r)
	return File{Path: entry.Name, Size: size, SHA256: hex.EncodeToString(sum.Sum(nil))}, err
}
