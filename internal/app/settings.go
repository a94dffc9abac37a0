package app

import (
	"cmp"
	"maps"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// CodeConfig is the code of a finding about the configuration file.
const CodeConfig = "configuration"

// Configure sets o.Config, and what follows from it for reading definitions.
func (o *Options) Configure(c *config.Config) {
	o.Config = c
	o.Languages.Dialect = func(process tree.Name) dialect.Name {
		return dialect.Name(c.Process(process.Space, process.Local).Dialect)
	}
	o.Languages.Imports = map[string]string{}
	for url, file := range c.Imports {
		o.Languages.Imports[url] = string(file)
	}
	if len(c.Flows.Aliases) > 0 {
		table := cmp.Or(o.Languages.Flows, flow.NewTable())
		aliases := table.Aliases()
		maps.Copy(aliases, c.Flows.Aliases)
		o.Languages.Flows = table.WithAliases(aliases)
	}
}

// Config returns the configuration, which must not be changed.
func (a *App) Config() *config.Config { return a.options.Config }

func (a *App) settings(process tree.Name) config.Process {
	return a.options.Config.Process(process.Space, process.Local)
}

// CheckNames reports the processes and partner links that c names, and that are
// none of the definitions', and what is wrong with its listeners.
func CheckNames(c *config.Config, definitions []*deploy.Definition) diag.List {
	deployed := make([]config.Deployed, len(definitions))
	for i, d := range definitions {
		deployed[i] = nameable(d.Program)
	}
	return ConfigFindings(append(c.CheckNames(deployed), checkListeners(c)...))
}

// WarnOfUnmatchedNames logs the names in the configuration that match nothing
// that the engine now runs.
func (a *App) WarnOfUnmatchedNames() {
	var deployed []config.Deployed
	for _, p := range a.engine.Processes() {
		deployed = append(deployed, nameable(p.Program))
	}
	for _, err := range a.options.Config.CheckNames(deployed) {
		a.options.Logger.Warn("a setting is not in use", "error", err)
	}
}

func nameable(p *vm.Program) config.Deployed {
	d := config.Deployed{Namespace: p.Name.Space, Name: p.Name.Local}
	d.Variables, d.AnyVariable = p.VariableNames()
	for _, role := range p.Ports {
		if !role.Served {
			d.Links = append(d.Links, role.Link)
		}
	}
	return d
}

// ConfigFindings returns the errors of a configuration as findings.
func ConfigFindings(errs config.Errors) diag.List {
	var findings diag.List
	for _, e := range errs {
		findings = append(findings, diag.Diagnostic{
			File: e.File, Line: e.Line, Column: e.Column, Severity: diag.Error, Code: CodeConfig, Message: e.Message,
		})
	}
	return findings
}

// withLimits returns o with the configured limits.
func (a *App) withLimits(o engine.Options) engine.Options {
	l, keep := a.options.Config.Limits, a.options.Config.Retention
	o.CallerTimeout = cmp.Or(a.options.CallerTimeout, l.CallerWait)
	o.InboxTTL, o.DuplicateTTL, o.Retention = keep.Inbox, keep.Duplicates, keep
	o.MaxPending, o.MaxInbox = l.PendingMessages, l.InboxSize
	o.MaxQueuedCalls, o.PartnerConcurrency = l.QueuedCalls, l.PartnerConcurrency
	o.MaxWidth, o.MaxWork = l.ForEachWidth, l.ExpressionWork
	o.MaxValueSize, o.MaxValueDepth = int(l.VariableSize), l.VariableDepth
	return o
}

// configure gives a process its settings, but for the addresses and bindings of its
// partner links.
func (a *App) configure(p *engine.Process, s config.Process) {
	p.InMemory, p.PartnerTimeout, p.Admit = s.IsInMemory(), s.Partners.Timeout, a.gate.admission(s)
	p.Recovery = make([]engine.Recovery, len(p.Program.Ports))
	for i, role := range p.Program.Ports {
		p.Recovery[i] = withLink(engine.Recovery{}, s.Link(role.Link))
	}
	if p.Level.UnmarshalText([]byte(s.Events.Level)) != nil { // none is set
		p.Level = a.options.Events
	}
	if takesEvents(p.Program) {
		p.Level = event.LevelOff
	}
	if a.options.NeedsOutcomes {
		p.Level = max(p.Level, event.LevelInstance)
	}
	for _, variable := range s.Events.Mask {
		if p.Masked == nil {
			p.Masked = map[string]bool{}
		}
		p.Masked[variable] = true
	}
}

// withLink returns a policy with whatever the settings of a partner link say.
func withLink(r engine.Recovery, l config.Link) engine.Recovery {
	r.Timeout, r.Delay, r.MaxDelay = cmp.Or(l.Timeout, r.Timeout), cmp.Or(l.Backoff, r.Delay), cmp.Or(l.MaxBackoff, r.MaxDelay)
	if l.Retries != nil {
		r.Retries = *l.Retries
	}
	if l.OnFailure != "" {
		r.Park = l.OnFailure == "park"
	}
	if l.Redeliver != "" {
		r.AtMostOnce = l.Redeliver == "never"
	}
	return r
}
