package deploy

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/diag"
)

var versionSuffix = regexp.MustCompile(`^(.+)[-.](\d{1,18})$`)

// UnitVersion splits the name of a unit such as Foo-7 or Foo.7. The version of
// one with no number is 0.
func UnitVersion(name string) (base string, version int64) {
	m := versionSuffix.FindStringSubmatch(name)
	if m == nil {
		return name, 0
	}
	version, _ = strconv.ParseInt(m[2], 10, 64) // the pattern admits no other text
	return m[1], version
}

// supersede leaves out the units of which a later version lies beside them, as ODE
// retires those. Outside a processes folder a number may mean something else, so
// there the later one must also define the same process.
func (u *unit) supersede(outcomes []Outcome) {
	type line struct{ parent, base string }
	lineOf := func(d *Definition) (line, int64) {
		base, version := UnitVersion(filepath.Base(u.realPath(d.Unit)))
		return line{path.Dir(d.Unit), base}, version
	}
	described := func(d *Definition) bool { return d.Unit != "" && u.homeOf(d.Source.Name).description != nil }
	lines := map[line][]*Definition{}
	for _, o := range outcomes {
		for _, d := range o.Definitions {
			if described(d) {
				l, _ := lineOf(d)
				lines[l] = append(lines[l], d)
			}
		}
	}
	for i := range outcomes {
		o := &outcomes[i]
		o.Definitions = slices.DeleteFunc(o.Definitions, func(d *Definition) bool {
			if !described(d) {
				return false
			}
			l, version := lineOf(d)
			for _, other := range lines[l] {
				if _, v := lineOf(other); v > version && (other.Program.Name == d.Program.Name || u.inDeployRoot(d.Unit)) {
					r := diag.NewReporter(d.Source)
					r.Warnf(d.Source.Root(), CodeNotDeployed, "%s is a later version of this unit, so process %s is not deployed from here", other.Unit, d.Program.Name.Local)
					o.Findings = append(o.Findings, r.List()...)
					return true
				}
			}
			return false
		})
	}
}
