package upgradetest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

const formatsFile = "formats.json"

// formats are those that a release writes.
type formats struct {
	// Versions has the constants that number them, by package and name.
	Versions map[string]string `json:"versions"`
	// Migrations has the hash of each, by store and file.
	Migrations map[string]map[string]string `json:"migrations"`
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	present := presentFormats(t)
	for _, folder := range folders(t) {
		for kind, hashes := range formatsOf(t, folder).Migrations {
			for name, hash := range hashes {
				if present.Migrations[kind][name] != hash {
					t.Errorf("migration %s of %s has changed since %s; restore it, and add another", name, kind, folder)
				}
			}
		}
	}
}

// At its start an engine looks only at the version of the schema. So that is all
// that can make an older release refuse what it cannot read.
func TestEachNewFormatHasAMigration(t *testing.T) {
	later := presentFormats(t)
	for _, folder := range slices.Backward(folders(t)) {
		earlier := formatsOf(t, folder)
		for kind, hashes := range earlier.Migrations {
			if !maps.Equal(earlier.Versions, later.Versions) && len(later.Migrations[kind]) <= len(hashes) {
				t.Errorf("the formats went from %v in %s to %v with no new migration of %s", earlier.Versions, folder, later.Versions, kind)
			}
		}
		later = earlier
	}
}

func TestPresentFormatsHaveAFolder(t *testing.T) {
	all := folders(t)
	newest, present := formatsOf(t, all[len(all)-1]), presentFormats(t)
	if !maps.Equal(newest.Versions, present.Versions) || !maps.EqualFunc(newest.Migrations, present.Migrations, maps.Equal) {
		t.Errorf("the formats are %v, but the newest folder has %v; add one with -write %d", present, newest, len(all)+1)
	}
}

// presentFormats reads the source, as the constants are not exported.
func presentFormats(t *testing.T) formats {
	internal := os.DirFS("..")
	each := func(pattern string, visit func(name string, content []byte)) {
		names, err := fs.Glob(internal, pattern)
		check(t, err)
		for _, name := range names {
			content, err := fs.ReadFile(internal, name)
			check(t, err)
			// Git may check text out with either line ending.
			visit(name, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
		}
	}
	f := formats{Versions: map[string]string{}, Migrations: map[string]map[string]string{}}
	constant := regexp.MustCompile(`(?m)^const (\w+Format) = (\d+)`)
	each("*/*.go", func(name string, content []byte) {
		for _, found := range constant.FindAllStringSubmatch(string(content), -1) {
			f.Versions[path.Dir(name)+"."+found[1]] = found[2]
		}
	})
	for _, kind := range []string{"sqlite", "postgres"} {
		f.Migrations[kind] = map[string]string{}
		each("store/"+kind+"/migrations/*.sql", func(name string, content []byte) {
			f.Migrations[kind][path.Base(name)] = fmt.Sprintf("%x", sha256.Sum256(content))
		})
	}
	return f
}

func formatsOf(t *testing.T, folder string) (f formats) {
	text, err := os.ReadFile(filepath.Join(folder, formatsFile))
	check(t, err)
	check(t, json.Unmarshal(text, &f))
	return f
}

func (f formats) save(t *testing.T, folder string) {
	text, err := json.MarshalIndent(f, "", "  ")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, formatsFile), append(text, '\n'), 0o666))
}
