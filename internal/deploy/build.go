package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy/bundle"
	"github.com/tutti/tutti/internal/diag"
)

// CodeBundle is the code of a finding about files that cannot be bundled.
const CodeBundle = "cannot-bundle"

// Build returns the bundle of a file or folder, or nil if the findings have an
// error. It holds every file that [Options.Read] reads, wherever that lies, the
// descriptors and data files of a folder, and what its scenarios deploy.
func (o Options) Build(fsys fs.FS, name string) ([]byte, diag.List) {
	fsys, root, err := Mount(fsys, name)
	if err != nil {
		return nil, diag.List{Finding(name, CodeUnreadable, err)}
	}
	used := usedFiles{fsys, map[string]bool{}}
	_, findings := o.Read(used, root)
	if findings.HasErrors() {
		return nil, findings
	}
	o.readTested(used, root)
	data, err := used.bundle(root)
	if err == nil {
		err = o.checkBundle(data)
	}
	if err != nil {
		return nil, append(findings, Finding(name, CodeBundle, err))
	}
	return data, findings
}

// IsScenarios reports whether a file is named as one that "tutti test" runs.
func IsScenarios(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml")
}

// readTested reads what the scenarios in a folder name under "deploy", which may be a
// bundle or lie outside the folder. What is wrong there is for a test to report.
func (o Options) readTested(used usedFiles, root string) {
	_ = Walk(used.FS, root, func(name string) { // Bundling walks it again, and reports the error.
		if !IsScenarios(name) {
			return
		}
		if info, err := used.Stat(name); err != nil || !info.Mode().IsRegular() {
			return
		}
		f, err := used.Open(name)
		if err != nil {
			return
		}
		defer f.Close()
		suite, err := config.ReadYAML(name, f)
		if err != nil {
			return
		}
		for _, tested := range suite.Get("deploy").Items() {
			if tested.Text() != "" && !filepath.IsAbs(tested.Text()) {
				o.Read(used, path.Join(path.Dir(name), strings.ReplaceAll(tested.Text(), `\`, "/")))
			}
		}
	})
}

// checkBundle compiles a bundle on its own. That fails if a file is imported by
// an absolute path.
func (o Options) checkBundle(data []byte) error {
	b, err := bundle.Open(data)
	if err != nil {
		return err
	}
	const at = "bundle"
	if _, findings := o.Read(mounted{b, at}, path.Join(at, b.Manifest.Root)); findings.HasErrors() {
		return fmt.Errorf("the bundle would not stand on its own: %s", findings.Errors()[0])
	}
	return nil
}

// usedFiles is a file system that notes the files that are opened.
type usedFiles struct {
	fs.FS
	names map[string]bool
}

func (u usedFiles) Stat(name string) (fs.FileInfo, error) { return fs.Stat(u.FS, name) }

func (u usedFiles) Open(name string) (fs.File, error) {
	if info, err := u.Stat(name); err == nil && info.Mode().IsRegular() {
		u.names[name] = true
	}
	return u.FS.Open(name)
}

// travels reports whether a file goes with its folder though no process imports
// it. Keys, programs and stores stay behind.
func travels(name string) bool {
	return name != bundle.ManifestName && slices.Contains([]string{
		".bpel", ".wsdl", ".xsd", ".xsl", ".xslt", ".xml", ".yaml", ".yml", ".properties", ".endpoint", ".json", ".csv", ".tsv", ".txt",
	}, strings.ToLower(path.Ext(name)))
}

func (u usedFiles) bundle(root string) ([]byte, error) {
	err := Walk(u.FS, root, func(name string) {
		if info, err := u.Stat(name); err == nil && info.Mode().IsRegular() && travels(path.Base(name)) {
			u.names[name] = true
		}
	})
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(u.names))
	inside, err := relativeNames(append(names, root), u.names[root])
	if err != nil {
		return nil, err
	}
	content := map[string][]byte{}
	var size int64
	for _, name := range names {
		info, err := u.Stat(name)
		if err != nil {
			return nil, err
		}
		if size += info.Size(); size > config.MaxBundleSize {
			return nil, fmt.Errorf("%w: with %s it passes the limit of %d MB", bundle.ErrTooLarge, name, config.MaxBundleSize>>20)
		}
		if content[inside[name]], err = fs.ReadFile(u.FS, name); err != nil {
			return nil, err
		}
	}
	return bundle.New(inside[root], content)
}

// relativeNames spells each name from the deepest folder that holds them all.
// The last is a folder, unless allFiles is set.
func relativeNames(names []string, allFiles bool) (map[string]string, error) {
	base, err := filepath.Abs(names[len(names)-1])
	if allFiles {
		base = filepath.Dir(base)
	}
	relative := map[string]string{}
	for i := 0; i < len(names) && err == nil; i++ {
		absolute, errAbs := filepath.Abs(names[i])
		inside, errRel := filepath.Rel(base, absolute)
		err, relative[names[i]] = errors.Join(errAbs, errRel), filepath.ToSlash(inside)
		if !filepath.IsLocal(inside) {
			base, i = filepath.Dir(base), -1
		}
	}
	return relative, err
}
