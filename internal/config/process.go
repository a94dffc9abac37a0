package config

import (
	"reflect"
	"slices"
)

// Options are the settings that the engine has, and each process may change.
type Options struct {
	InMemory *bool    `yaml:"in_memory" doc:"Keep instances out of the store, so that a restart loses them."`
	Dialect  string   `yaml:"dialect" enum:"standard,ode,openesb,oracle" doc:"The engine that the files were written for, if not the one that they suggest."`
	Validate string   `yaml:"validate" enum:"off,partners,requests,all" doc:"Which messages are checked against their schemas."`
	Events   Events   `yaml:"events"`
	Callers  []string `yaml:"callers" doc:"The users who may call it, if not all of them; \"anyone\" needs no credentials."`
	Fallback URL      `yaml:"fallback" doc:"The engine to which a SOAP request goes on if it matches no instance and starts none."`
	Partners Partner  `yaml:"partners"`
}

// Events says which events are made.
type Events struct {
	Level string   `yaml:"level" enum:"off,instance,activity,variables" doc:"Which events are made; each level includes those before it."`
	Mask  []string `yaml:"mask" doc:"Variables whose values no event shows. A process adds to the engine's."`
}

// Process is the settings of one process or flow.
type Process struct {
	Options `yaml:",inline"`
	Links   map[string]Link `yaml:"links" doc:"Settings of one partner link, by its name."`

	flags Partner
}

// IsInMemory reports whether instances are kept out of the store.
func (o Options) IsInMemory() bool { return o.InMemory != nil && *o.InMemory }

// ValidatesRequests reports whether requests are checked against their schemas.
func (o Options) ValidatesRequests() bool { return o.Validate == "requests" || o.Validate == "all" }

// ValidatesPartners reports whether replies are checked against their schemas.
func (o Options) ValidatesPartners() bool { return o.Validate == "partners" || o.Validate == "all" }

// Process returns the settings of a process: the engine's, then those under its
// local name, then those under its whole name, then the flags. What none of
// them sets is zero.
func (c *Config) Process(namespace, local string) Process {
	p := Process{Options: c.Options}
	for _, name := range processKeys(namespace, local) {
		own := c.Processes[name]
		own.Events.Mask = slices.Concat(p.Events.Mask, own.Events.Mask)
		p = Overlay(p, own)
	}
	p.Options, p.flags = Overlay(p.Options, c.Flags), c.Flags.Partners
	return p
}

func processKeys(namespace, local string) []string {
	return []string{local, "{" + namespace + "}" + local}
}

// Link returns the settings of a partner link: the process's, then its own, then
// the flags. What none of them sets is zero.
func (p Process) Link(name string) Link {
	l := Overlay(Link{Partner: p.Partners}, p.Links[name])
	l.Partner = Overlay(l.Partner, p.flags)
	return l
}

// Overlay returns base with every setting that is set in over. Sections and maps
// are merged; anything else, a list or a pointer too, is replaced whole.
func Overlay[T any](base, over T) T {
	overlay(reflect.ValueOf(&base).Elem(), reflect.ValueOf(over))
	return base
}

func overlay(base, over reflect.Value) {
	switch {
	case over.IsZero():
	case isSection(over.Type()):
		for i := range over.NumField() {
			if base.Field(i).CanSet() {
				overlay(base.Field(i), over.Field(i))
			}
		}
	case over.Kind() == reflect.Map:
		merged := reflect.MakeMap(over.Type())
		for key, v := range base.Seq2() {
			merged.SetMapIndex(key, v)
		}
		for key, v := range over.Seq2() {
			entry := reflect.New(v.Type()).Elem()
			if old := base.MapIndex(key); old.IsValid() {
				entry.Set(old)
			}
			overlay(entry, v)
			merged.SetMapIndex(key, entry)
		}
		base.Set(merged)
	default:
		base.Set(over)
	}
}
