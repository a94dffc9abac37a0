package app

import (
	"context"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// DeployBundle deploys the processes of a zip or, if the findings have an error,
// none. The dialect may be "".
func (a *App) DeployBundle(ctx context.Context, name string, zip []byte, as dialect.Name) ([]*deploy.Definition, diag.List, error) {
	languages := a.options.Languages
	if as != "" {
		languages.Dialect = func(tree.Name) dialect.Name { return as }
	}
	definitions, findings := languages.ReadBundle(name, zip)
	if findings.HasErrors() {
		return nil, findings, nil
	}
	unservable, err := a.Deploy(ctx, definitions, false)
	return definitions, append(findings, unservable...), err
}
