package deploy

import (
	"errors"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

func (o Options) readBPEL(doc *tree.Document, files tree.Loader) (*Definition, diag.List) {
	p, findings := syntax.Options{Functions: o.Functions}.Parse(doc)
	if p != nil {
		findings = append(findings, resolve.Process(p, files)...)
		findings = append(findings, check.Resolved(p, files)...)
	}
	if findings.HasErrors() {
		return nil, findings
	}
	d, err := compileBPEL(p, files)
	if err != nil {
		findings = append(findings, Finding(doc.Name, CodeCompile, err))
	}
	return d, findings
}

func (o Options) restoreBPEL(doc *tree.Document, files tree.Loader) (*Definition, error) {
	p, findings := syntax.Options{Functions: o.Functions}.Parse(doc)
	if p != nil {
		findings = resolve.Process(p, files)
	}
	if findings.HasErrors() {
		return nil, errors.New(findings.Errors()[0].String())
	}
	return compileBPEL(p, files)
}

func compileBPEL(p *syntax.Process, files tree.Loader) (*Definition, error) {
	program, err := compile.Process(p, files)
	if err != nil {
		return nil, err
	}
	return &Definition{Source: p.Document, Program: program, Interfaces: p.Definitions}, nil
}
