package deploy

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/bpel/dialect"
)

func TestMarkersChooseTheDialect(t *testing.T) {
	const catalog = `<catalog xmlns="` + catalogNamespace + `"/>`
	for _, c := range []struct {
		folder, marker, content string
		want                    dialect.Name
	}{
		{"a/b", "a/deploy.xml", `<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03"/>`, dialect.ODE},
		{"a/b", "a/deploy.xml", `<project default="ship"/>`, dialect.Standard},
		{"a/b", "a/composite.xml", `<composite/>`, dialect.Oracle},
		{"a/b", "a/nbproject/project.xml", `<project/>`, dialect.OpenESB},
		{"a/src", "a/catalog.xml", catalog, dialect.OpenESB},
		{"a/b", "a/catalog.xml", catalog, dialect.Standard},
		{"a/src", "a/catalog.xml", `<catalog><book/></catalog>`, dialect.Standard},
	} {
		fsys := files(c.folder, replying("1"))
		fsys[c.marker] = &fstest.MapFile{Data: []byte(c.content)}
		if got := readOne(t, fsys, c.folder+"/bpel/echo.bpel").Dialect; got != c.want {
			t.Errorf("in %s, with %s in %s: dialect %q, want %q", c.folder, c.content, c.marker, got, c.want)
		}
	}
}

func TestADialectIsOfferedWhereItHelps(t *testing.T) {
	for edit, want := range map[[2]string]bool{
		{`<sequence>`, `<sequence colour="red">`}: true,
		{`assign>`, `asgn>`}:                      false,
	} {
		_, findings := Read(files("a", strings.ReplaceAll(replying("1"), edit[0], edit[1])), "a")
		if !findings.HasErrors() || strings.Contains(findings.Errors()[0].Message, "--dialect ode") != want {
			t.Errorf("with %s: %v", edit[1], findings)
		}
	}
}
