package tuttitest

import (
	"path"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/scenario"
)

// Run runs each scenario of the *.test.yaml files at a path as a subtest, with the
// bindings, functions, listeners and processes that the options bring.
func Run(t *testing.T, name string, options ...tutti.Option) *Coverage {
	t.Helper()
	o, coverage := apply(t, options), new(Coverage)
	fsys, files, err := scenario.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(path.Base(file), func(t *testing.T) {
			suite, err := scenario.Prepare(fsys, file, o)
			if err != nil {
				t.Fatal(err)
			}
			suite.Listeners = o.Listeners
			for _, s := range suite.Scenarios {
				t.Run(s.Name, func(t *testing.T) {
					if r := suite.Run(t.Context(), s, &coverage.covered); r.Err != nil {
						t.Errorf("%v\n%s", r.Err, r.Story)
					}
				})
			}
		})
	}
	return coverage
}

// Coverage says which activities have run, and which links have been true. The links
// of a flow are its transitions. The zero value is empty. It is for one goroutine at a time.
type Coverage struct{ covered scenario.Coverage }

// Add adds what has happened on an engine so far.
func (c *Coverage) Add(e *Engine) {
	e.t.Helper()
	e.Advance(0)
	c.covered.Add(e.rig.Coverage)
}

// Percent returns the share of all activities and links that is covered.
func (c *Coverage) Percent() float64 { return c.covered.Percent() }

// String returns a table of the processes, and the place of all that is not covered.
func (c *Coverage) String() string {
	var text strings.Builder
	_ = c.covered.WriteTable(&text) // A builder takes anything.
	return text.String() + strings.Join(c.covered.Missed(), "\n")
}
