package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/spell"
)

// Deployed is what a configuration can name of a process.
type Deployed struct {
	Namespace, Name string
	// Links are the partner links that it calls.
	Links     []string
	Variables []string
	// AnyVariable says that it may come to have others.
	AnyVariable bool
}

// CheckNames returns an error for each process that the configuration names and
// that is none of these, and for each link or variable that one does not have.
func (c *Config) CheckNames(deployed []Deployed) Errors {
	byKey := map[string]Deployed{}
	var names []string
	for _, d := range deployed {
		names = append(names, d.Name)
		for _, key := range processKeys(d.Namespace, d.Name) {
			all := byKey[key]
			byKey[key] = Deployed{
				Links: append(all.Links, d.Links...), Variables: append(all.Variables, d.Variables...), AnyVariable: all.AnyVariable || d.AnyVariable,
			}
		}
	}
	var errs Errors
	for _, name := range slices.Sorted(maps.Keys(c.Processes)) {
		d, ok := byKey[name]
		if !ok {
			advice := cmp.Or(spell.DidYouMean(spell.Nearest(name, maps.Keys(byKey))), hint(name, names))
			errs = append(errs, c.ErrorAt(fmt.Sprintf("no process is named %q%s", name, advice), "processes", name))
			continue
		}
		for _, link := range slices.Sorted(maps.Keys(c.Processes[name].Links)) {
			if !slices.Contains(d.Links, link) {
				message := fmt.Sprintf("process %s calls no partner link %q%s", name, link, hint(link, d.Links))
				errs = append(errs, c.ErrorAt(message, "processes", name, "links", link))
			}
		}
		for _, variable := range c.Processes[name].Events.Mask {
			if !d.AnyVariable && !slices.Contains(d.Variables, variable) {
				message := fmt.Sprintf("process %s has no variable %q%s", name, variable, hint(variable, d.Variables))
				errs = append(errs, c.ErrorAt(message, "processes", name, "events", "mask"))
			}
		}
	}
	return errs
}
