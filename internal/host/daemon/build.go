package daemon

import (
	"crypto/ed25519"
	"debug/buildinfo"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/tutti/tutti/internal/host/artifact"
)

// A build is an executable for workers. Its file stays open, so that replacing it
// on disk changes nothing.
type build struct {
	file      *os.File
	digest    artifact.Digest
	signature []byte
}

func (b *build) content() io.Reader { return io.NewSectionReader(b.file, 0, math.MaxInt64) }

// builds are by platform.
type builds map[string]*build

// openBuilds opens this program, and the files that are it for other platforms. The
// key may be nil.
func openBuilds(others []string, key ed25519.PrivateKey) (builds, error) {
	own, err := os.Executable()
	if err != nil {
		return nil, err
	}
	all, program := builds{}, ""
	for i, name := range append([]string{own}, others...) {
		is, where, err := identify(name)
		switch {
		case err != nil:
		case i > 0 && is != program:
			err = fmt.Errorf("%s is a build of %s, but the coordinator is %s", name, is, program)
		case all[where] != nil:
			err = fmt.Errorf("%s is a second build for %s", name, where)
		default:
			program, err = is, all.open(where, name, key)
		}
		if err != nil {
			all.close()
			return nil, err
		}
	}
	return all, nil
}

// identify returns the program and version that an executable is of, and its platform.
func identify(name string) (program, platform string, err error) {
	info, err := buildinfo.ReadFile(name)
	if err != nil {
		return "", "", err
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	return info.Path + "@" + info.Main.Version, settings["GOOS"] + "/" + settings["GOARCH"], nil
}

func (all builds) open(platform, name string, key ed25519.PrivateKey) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	b := &build{file: f}
	all[platform] = b
	if b.digest, err = artifact.Sum(b.content()); err != nil {
		return err
	}
	if key != nil {
		b.signature = artifact.Sign(key, b.digest)
	}
	return nil
}

func (all builds) close() {
	for _, b := range all {
		_ = b.file.Close() // It was only read.
	}
}
