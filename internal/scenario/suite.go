package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Find returns the files of scenarios at any depth in a folder or bundle, and the
// file system that has them. A file of scenarios stands for itself, and a process
// for those beside it.
func Find(name string) (fs.FS, []string, error) {
	fsys, root, err := deploy.Mount(deploy.Disk{}, name)
	if err != nil {
		return nil, nil, err
	}
	info, err := fs.Stat(fsys, root)
	if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(root))) {
		return fsys, []string{root}, nil
	}
	if !info.IsDir() {
		root = path.Dir(root)
	}
	var files []string
	err = deploy.Walk(fsys, root, func(file string) {
		if deploy.IsScenarios(file) && (info.IsDir() || path.Dir(file) == root) {
			files = append(files, file)
		}
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no *.test.yaml file", root)
	}
	return fsys, files, err
}

// Prepared is a suite with its processes compiled.
type Prepared struct {
	*Suite
	// Listeners are fed in each scenario. Those of the options are not, as they may be
	// a program's real ones.
	Listeners []engine.Listener

	options     app.Options
	definitions []*deploy.Definition
}

// Prepare reads a file of scenarios, and compiles what they test. That is deployed
// beside the processes of o.
func Prepare(fsys fs.FS, name string, o app.Options) (*Prepared, error) {
	s, err := Read(fsys, name)
	if err != nil {
		return nil, err
	}
	if file := s.root.Get("config"); file.IsSet() {
		if err := s.configure(&o, s.beside(file.Text())); err != nil {
			return nil, at(file, err)
		}
	}
	p := &Prepared{Suite: s, options: o}
	var findings diag.List
	add := func(definitions []*deploy.Definition, found diag.List) {
		for _, d := range definitions {
			if !slices.ContainsFunc(p.definitions, func(other *deploy.Definition) bool { return other.Hash == d.Hash }) {
				p.definitions = append(p.definitions, d)
			}
		}
		findings = append(findings, found...)
	}
	for _, y := range s.root.Get("deploy").Items() {
		add(o.Languages.Read(fsys, s.beside(y.Text())))
	}
	if !s.root.Get("deploy").IsSet() {
		add(o.Languages.Read(fsys, s.beside(".")))
		if len(findings) == 1 && findings[0].Code == deploy.CodeNoProcess && len(p.definitions) == 0 {
			if findings = nil; len(o.Processes) == 0 {
				return nil, s.root.Errorf("the folder of this file has no process; say what to test under deploy")
			}
		}
	}
	for _, own := range o.Processes {
		add(o.ReadFS(own))
	}
	p.options.Processes = nil
	if o.Config != nil && s.root.Get("config").IsSet() && !findings.HasErrors() {
		findings = app.CheckNames(o.Config, p.definitions)
	}
	return p, findings.Err()
}

// configure replaces the configuration of o, but for what flags have said.
func (s *Suite) configure(o *app.Options, file string) error {
	f, err := s.fsys.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	c, err := config.Read(file, f)
	if wrong, ok := errors.AsType[config.Errors](err); ok {
		return wrong[0]
	} else if err != nil {
		return err
	}
	if o.Config != nil {
		c.Flags = o.Config.Flags
	}
	o.Configure(c)
	return nil
}

// Result is what came of a scenario.
type Result struct {
	// Err is nil if it passed.
	Err error
	// Story is as [Rig.Story].
	Story string
	// Took is in real time, and Simulated on the virtual clock.
	Took, Simulated time.Duration
}

// A run is a scenario under way.
type run struct {
	*Rig
	suite *Prepared
	// requests are those that were given names, and last is the body of the latest answer.
	requests map[string]*request
	last     *tree.Node
	// flow and instance are those of the latest step with start.
	flow, instance string
}

// Run runs a scenario, and adds to the coverage. It fails when ctx ends.
func (p *Prepared) Run(ctx context.Context, s *Scenario, coverage *Coverage) Result {
	began := time.Now()
	var mocked []string
	for _, m := range slices.Concat(s.mocks, p.mocks) {
		mocked = append(mocked, m.call.Text())
	}
	o := p.options
	o.Listeners = p.Listeners
	rig, err := Open(ctx, o, p.definitions, p.start, mocked...)
	if err != nil {
		return Result{Err: err}
	}
	r := &run{Rig: rig, suite: p, requests: map[string]*request{}}
	err = r.play(ctx, s)
	result := Result{Story: r.Story(), Simulated: r.Now().Sub(p.start)}
	result.Err, result.Took = cmp.Or(err, r.Close()), time.Since(began)
	coverage.Add(r.Coverage)
	return result
}

func (r *run) play(ctx context.Context, s *Scenario) error {
	for _, spec := range slices.Concat(s.mocks, r.suite.mocks) {
		m, err := r.newMock(spec)
		if err != nil {
			return err
		}
		r.mocks = append(r.mocks, m)
	}
	for _, step := range s.steps {
		err := step.do(r, ctx, step)
		if err == nil {
			err = r.Advance(0, nil)
		}
		// A call that nothing answers is the likely cause of whatever else went wrong.
		if err = cmp.Or(r.takeFailure(), err); err != nil {
			return at(step.YAML, err)
		}
	}
	return nil
}

// scope has a context node, and a variable for each named request that has its answer.
func (r *run) scope(context *tree.Node) Scope {
	s := Scope{Node: context, Namespaces: r.suite.namespaces, Variables: map[string]Variable{}}
	for name, request := range r.requests {
		if request.done.Load() && request.body != nil {
			s.Variables[name] = Variable{request.body}
		}
	}
	return s
}

// expect asserts what a step has under that key.
func (r *run) expect(s step, context *tree.Node, variables map[string]Variable) error {
	scope := r.scope(context)
	maps.Copy(scope.Variables, variables)
	for _, y := range s.Get("expect").Items() {
		if err := scope.Assert(y.Text()); err != nil {
			return at(y, err)
		}
	}
	return nil
}

func (r *run) interfaces(p *vm.Program) *wsdl.Definitions {
	return r.suite.definitions[slices.IndexFunc(r.suite.definitions, func(d *deploy.Definition) bool { return d.Program.Name == p.Name })].Interfaces
}
