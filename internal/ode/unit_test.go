package ode_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/deploy"
)

func TestFindingsAboutUnits(t *testing.T) {
	sound := func() files { return simple(t, answers("1")) }
	edited := func(old, with string) files {
		return sound().with("deploy.xml", strings.Replace(sound()["deploy.xml"], old, with, 1))
	}
	for want, c := range map[string]struct {
		units    map[string]files
		deployed int
	}{
		`deploy.xml:\d+:\d+: `:                                  {map[string]files{"A": edited("</deploy>", "")}, 0},
		`deploy.xml:2:\d+: .*no partner link "clint".*"client"`: {map[string]files{"A": edited(`"client"`, `"clint"`)}, 0},
		`no file of the unit defines process .urn:p.Z`:          {map[string]files{"A": edited(`"p:A"`, `"p:Z"`)}, 1},
		`has no port "Q"; P is taken`:                           {map[string]files{"A": edited(`port="P"`, `port="Q"`)}, 1},
		`a.endpoint:1:1: .*milliseconds`:                        {map[string]files{"A": sound().with("a.endpoint", "mex.timeout=x")}, 0},
		`A-9/a.bpel.*A-10 is a later version`:                   {map[string]files{"A-9": sound(), "A-10": sound()}, 1},
	} {
		root := filepath.ToSlash(t.TempDir())
		for name, f := range c.units {
			f.write(t, filepath.Join(root, name))
		}
		definitions, findings := deploy.Options{}.Read(deploy.Disk{}, root)
		var text strings.Builder
		check(t, findings.WriteText(&text))
		response{t, http.StatusOK, text.String()}.ok(want)
		if len(definitions) != c.deployed {
			t.Errorf("%s: %d processes are deployed, want %d", want, len(definitions), c.deployed)
		}
	}
}
