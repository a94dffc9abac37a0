package ode

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/bundle"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/xml/tree"
)

func (s *server) deploymentService() map[string]operation {
	return map[string]operation{
		"deploy":   {"name package", auth.FullAccess, s.deploy},
		"undeploy": {"packageName", auth.FullAccess, s.undeploy},
		"listDeployedPackages": {"", auth.ReadAccess, func(ctx context.Context, _ arguments) (*tree.Node, error) {
			all, err := s.processes(ctx)
			var names []*tree.Node
			for i, p := range all {
				if !slices.ContainsFunc(all[:i], func(other process) bool { return other.unit() == p.unit() }) {
					names = append(names, ofDeployment(leaf("name", p.unit())))
				}
			}
			return plain("deployedPackages", names...), err
		}},
		"listProcesses": {"packageName", auth.ReadAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			members, err := s.unit(ctx, args.text(0))
			return plain("processIds", ids(members)...), err
		}},
		"getProcessPackage": {"processName", auth.ReadAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			p, err := s.process(ctx, args.name())
			return plain("packageName", tree.NewText(p.unit())), err
		}},
	}
}

func plain(local string, children ...*tree.Node) *tree.Node {
	return tree.NewElement(tree.Name{Local: local}, "", nil, nil, children...)
}

func ofDeployment(n *tree.Node) *tree.Node {
	return n.WithName(tree.Name{Space: deployNamespace, Local: n.Name().Local}, "deployapi")
}

func ids(processes []process) (nodes []*tree.Node) {
	for _, p := range processes {
		nodes = append(nodes, ofDeployment(qualified("id", p.pid())))
	}
	return nodes
}

// unit returns the processes of a package, of which there is at least one.
func (s *server) unit(ctx context.Context, name string) ([]process, error) {
	all, err := s.processes(ctx)
	if all = slices.DeleteFunc(all, func(p process) bool { return p.unit() != name }); err == nil && len(all) == 0 {
		err = fmt.Errorf("no package is deployed as %.200q; listDeployedPackages gives their names, with their versions", name)
	}
	return all, err
}

func (s *server) deploy(ctx context.Context, args arguments) (*tree.Node, error) {
	name := args.text(0)
	if name == "" || strings.ContainsAny(name, `/\`) {
		return nil, fmt.Errorf("%.200q is not a name for a package", name)
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(args.text(1)), ""))
	if err != nil || len(data) == 0 {
		return nil, errors.New("the package must hold a zip element, with the archive in base64")
	}
	b, err := bundle.Open(data)
	if err != nil {
		return nil, err
	}
	if _, err := fs.Stat(b, path.Join(b.Manifest.Root, deploy.DescriptorName)); err != nil {
		return nil, fmt.Errorf("the package has no %s at its root", deploy.DescriptorName)
	}
	definitions, findings := s.app.Options().Languages.Read(b, b.Manifest.Root)
	if err := findings.Err(); err != nil {
		return nil, err
	}
	if name, err = s.numbered(ctx, name, definitions); err != nil {
		return nil, err
	}
	for _, d := range definitions {
		d.Unit = path.Join(uploaded, name)
	}
	if findings, err = install(ctx, s.app, name, definitions); err == nil {
		err = findings.Err()
	}
	if err != nil {
		return nil, err
	}
	members, err := s.unit(ctx, name)
	return plain("response", slices.Insert(ids(members), 0, ofDeployment(leaf("name", name)))...), err
}

// numbered gives a package the next number, or the one that these very files have.
func (s *server) numbered(ctx context.Context, name string, definitions []*deploy.Definition) (string, error) {
	versions, err := s.app.Engine().Versions(ctx)
	last, same := int64(0), map[int64]int{}
	for _, v := range versions {
		p := process{v}
		last = max(last, int64(v.ID), p.number())
		if p.Unit == path.Join(uploaded, fmt.Sprint(name, "-", p.number())) &&
			slices.ContainsFunc(definitions, func(d *deploy.Definition) bool { return d.Hash == v.Hash }) {
			if same[p.number()]++; same[p.number()] == len(definitions) {
				return p.unit(), err
			}
		}
	}
	return name + "-" + strconv.FormatInt(last+1, 10), err
}

// install deploys all of a unit or none, and retires what is left of its other versions.
func install(ctx context.Context, a *app.App, name string, definitions []*deploy.Definition) (diag.List, error) {
	versions, err := a.Versions(ctx)
	if err != nil {
		return nil, err
	}
	base, _ := deploy.UnitVersion(name)
	var leftOver []store.DeploymentID
	for _, v := range versions {
		if other, _ := deploy.UnitVersion(process{v}.unit()); other == base && v.Standing == store.Current &&
			!slices.ContainsFunc(definitions, func(d *deploy.Definition) bool { return d.Program.Name.String() == v.Name }) {
			leftOver = append(leftOver, v.ID)
		}
	}
	// They go first, as a process that is renamed must give up its addresses.
	if err := a.Retire(ctx, leftOver...); err != nil {
		return nil, err
	}
	findings, err := a.Deploy(ctx, definitions, false)
	if err != nil || findings.HasErrors() {
		err = errors.Join(err, a.Activate(context.WithoutCancel(ctx), leftOver...))
	}
	return findings, err
}

// undeploy only retires a version that has live instances.
func (s *server) undeploy(ctx context.Context, args arguments) (*tree.Node, error) {
	members, err := s.unit(ctx, args.text(0))
	for i := 0; err == nil && i < len(members); i++ {
		if err = s.app.Undeploy(ctx, false, members[i].ID); errors.Is(err, app.ErrLive) {
			err = s.app.Retire(ctx, members[i].ID)
		}
	}
	return plain("response", tree.NewText("true")), err
}
