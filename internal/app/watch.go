package app

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
)

// Watch deploys the processes under some paths whenever their files change, until
// ctx ends. One whose files have an error stays as it is, and one whose file is
// gone is retired. Findings that are new are given to report.
func (a *App) Watch(ctx context.Context, paths []string, report func(diag.List)) error {
	w := watch{App: a, paths: paths, report: report}
	return deploy.Watch(ctx, func(disk fs.FS) {
		for ctx.Err() == nil {
			err := w.look(ctx, disk)
			if err != nil && ctx.Err() == nil {
				a.options.Logger.Error("cannot deploy the files that changed", "error", err)
			}
			if !errors.Is(err, engine.ErrStore) {
				return
			}
			select {
			case <-ctx.Done():
			case <-time.After(config.RetryAfter):
			}
		}
	})
}

type watch struct {
	*App
	paths  []string
	report func(diag.List)
	// files has where each process was last found, and is nil before the first look.
	files    map[string]string
	reported diag.List
}

func (w *watch) look(ctx context.Context, disk fs.FS) error {
	var definitions []*deploy.Definition
	var findings diag.List
	files := map[string]string{}
	for _, path := range w.paths {
		for _, o := range w.options.Languages.Survey(disk, path) {
			definitions, findings = append(definitions, o.Definitions...), append(findings, o.Findings...)
			for name, file := range w.files {
				if _, err := fs.Stat(disk, file); file == o.File && o.Findings.HasErrors() && err == nil {
					files[name] = file
				}
			}
			for _, d := range o.Definitions {
				files[d.Program.Name.String()] = o.File
			}
		}
	}
	before, err := w.Versions(ctx)
	if err != nil {
		return err
	}
	// A process that is renamed must give up its addresses first.
	if err := w.retireGone(ctx, before, files); err != nil {
		return err
	}
	unservable, err := w.DeployChanged(ctx, definitions, true)
	if err != nil {
		return err
	}
	findings = append(findings, unservable...).Sorted()
	if w.files != nil { // Those of the first look were reported at start.
		w.report(slices.DeleteFunc(slices.Clone(findings), func(d diag.Diagnostic) bool {
			return slices.ContainsFunc(w.reported, func(old diag.Diagnostic) bool { return old.String() == d.String() })
		}))
	}
	w.files, w.reported = files, findings
	return nil
}

func (w *watch) retireGone(ctx context.Context, versions []engine.Version, files map[string]string) error {
	var gone []store.DeploymentID
	for _, v := range versions {
		if v.Named && w.files[v.Name] != "" && files[v.Name] == "" {
			gone = append(gone, v.ID)
		}
	}
	return w.Withdraw(ctx, gone...)
}
