package xsd_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// TestSuite runs the W3C test sets under the folder that XSD_SUITE names. It
// leaves out only the tests that give no verdict for XSD 1.0.
func TestSuite(t *testing.T) {
	dir := os.Getenv("XSD_SUITE")
	if dir == "" {
		dir = testenv.Shared(t, "xml-suites", "xsd")
	}
	s := &suite{t: t}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".testSet" {
			return err
		}
		return s.runSet(filepath.Join(dir, name))
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d passed, %d failed", s.passed, s.failed)
	t.Logf("the suite disputes %d of the failures; %d tests have no verdict for XSD 1.0", s.disputed, s.skipped)
	if s.passed == 0 || s.passed*100 < (s.passed+s.failed)*98 {
		t.Error("less than 98% of the suite passes")
	}
}

type suite struct {
	t                                 *testing.T
	passed, failed, disputed, skipped int
}

// testGroup is some schemas and their instances.
type testGroup struct {
	catalog *tree.Document
	files   tree.Loader
	sources []xsd.Source
	set     *xsd.Set
}

func children(n *tree.Node, local string) []*tree.Node {
	return slices.DeleteFunc(slices.Collect(n.Elements()), func(c *tree.Node) bool { return c.Name().Local != local })
}

func (s *suite) runSet(path string) error {
	catalog, err := tree.NewFiles(os.ReadFile).Load(nil, path)
	if err != nil {
		return err
	}
	for _, group := range children(catalog.Root(), "testGroup") {
		g := &testGroup{catalog: catalog, files: tree.NewFiles(os.ReadFile)}
		for _, test := range slices.Concat(children(group, "schemaTest"), children(group, "instanceTest")) {
			valid, known := expectedValidity(test)
			if !applies(catalog.Root()) || !applies(group) || !applies(test) {
				s.skipped++
				continue
			}
			run := g.runInstance
			if test.Name().Local == "schemaTest" {
				run = g.runSchema
			}
			if err := run(test); !known {
				s.skipped++
			} else {
				s.record(fmt.Sprintf("%s/%s/%s", filepath.Base(path), group.Get("name"), test.Get("name")), test, valid, err)
			}
		}
	}
	return nil
}

func (s *suite) record(name string, test *tree.Node, valid bool, err error) {
	if valid == (err == nil) && !errors.Is(err, fs.ErrNotExist) {
		s.passed++
		return
	}
	s.failed++
	for _, current := range children(test, "current") {
		if status := current.Get("status"); status == "queried" || strings.HasPrefix(status, "disputed") {
			s.disputed++
			name += " (" + status + ")"
		}
	}
	s.t.Logf("%s: want valid=%t, got error: %v", name, valid, err)
}

func supported(version string) bool {
	return slices.Contains([]string{"1.0", "1.0-2e", "XML-1.0", "XML-1.0-5e", "Unicode_6.0.0"}, version)
}

// applies reports whether we support any of the versions that a test is for.
func applies(n *tree.Node) bool {
	versions := strings.Fields(n.Get("version"))
	return len(versions) == 0 || slices.ContainsFunc(versions, supported)
}

// expectedValidity picks the verdict all of whose versions we support,
// preferring one that names a version.
func expectedValidity(test *tree.Node) (valid, known bool) {
	var validity string
	for _, e := range children(test, "expected") {
		versions := strings.Fields(e.Get("version"))
		if (validity == "" || len(versions) > 0) && len(slices.DeleteFunc(versions, supported)) == 0 {
			validity = e.Get("validity")
		}
	}
	return validity == "valid", validity == "valid" || validity == "invalid"
}

func (g *testGroup) open(link *tree.Node) (*tree.Document, error) {
	href, _ := link.Attr(tree.Name{Space: "http://www.w3.org/1999/xlink", Local: "href"})
	return g.files.Load(g.catalog, href)
}

func (g *testGroup) runSchema(test *tree.Node) error {
	for _, link := range children(test, "schemaDocument") {
		doc, err := g.open(link)
		if err != nil {
			return err
		}
		g.sources = append(g.sources, xsd.Source{Document: doc, Schema: doc.Root()})
	}
	var errs []*tree.Error
	g.set, errs = xsd.Load(g.sources, g.files)
	if errs = append(errs, g.set.Check()...); len(errs) > 0 {
		return errs[0]
	}
	return nil
}

func (g *testGroup) runInstance(test *tree.Node) error {
	doc, err := g.open(children(test, "instanceDocument")[0])
	if err != nil {
		return err
	}
	set := g.set
	if sources := g.withHints(slices.Clone(g.sources), doc, doc.Root()); set == nil || len(sources) > len(g.sources) {
		var errs []*tree.Error
		set, errs = xsd.Load(sources, g.files)
		if errs = append(errs, set.Check()...); g.set == nil && len(errs) > 0 {
			return errs[0]
		}
	}
	return set.Validate(doc.Root())
}

// withHints adds the schemas that an instance points at for other namespaces,
// as the suite expects of a processor.
func (g *testGroup) withHints(sources []xsd.Source, doc *tree.Document, n *tree.Node) []xsd.Source {
	pairs, _ := n.Attr(tree.Name{Space: xsd.InstanceNamespace, Local: "schemaLocation"})
	hints := strings.Fields(pairs)
	hints = hints[:len(hints)&^1]
	if location, ok := n.Attr(tree.Name{Space: xsd.InstanceNamespace, Local: "noNamespaceSchemaLocation"}); ok {
		hints = append(hints, "", location)
	}
	for hint := range slices.Chunk(hints, 2) {
		if slices.ContainsFunc(sources, func(s xsd.Source) bool { return s.Schema.Get("targetNamespace") == hint[0] }) {
			continue
		}
		if schema, err := g.files.Load(doc, hint[1]); err == nil && schema.Root().Get("targetNamespace") == hint[0] {
			sources = append(sources, xsd.Source{Document: schema, Schema: schema.Root()})
		}
	}
	for child := range n.Elements() {
		sources = g.withHints(sources, doc, child)
	}
	return sources
}
