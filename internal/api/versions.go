package api

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/store"
)

// Version is a version of a process.
type Version struct {
	Process   string    `json:"process" doc:"As {namespace}name."`
	Number    int64     `json:"number" doc:"Higher for each new version of any process."`
	Version   string    `json:"version" doc:"The hash of its files, by which instances name it."`
	Status    string    `json:"status" enum:"current,retired,undeployed"`
	Deployed  time.Time `json:"deployed,omitzero" doc:"When it last became current."`
	Live      int       `json:"live" doc:"Its instances that have not ended."`
	Instances int       `json:"instances" doc:"All its instances that are kept."`
	Changed   bool      `json:"changed,omitempty" doc:"Whether this request changed its status."`
}

// Deployment is what came of a bundle.
type Deployment struct {
	List[Version]
	Warnings []string `json:"warnings,omitempty"`
}

// ByName names a process.
type ByName struct {
	Name string `path:"name" doc:"With or without its {namespace}."`
}

// ByVersion names a process, and may name one of its versions.
type ByVersion struct {
	ByName
	Version string `query:"version" doc:"The number of a version, or at least 8 digits of its hash."`
}

type bundleRequest struct {
	Name    string `query:"name" default:"bundle" maxLength:"200" doc:"What to call the bundle in findings."`
	Dialect string `query:"dialect" enum:"standard,ode,openesb,oracle" doc:"In place of the one that the files or the configuration suggest."`
	RawBody []byte `contentType:"application/zip"`
}

func (s *server) versionRoutes() {
	upload := operation("POST /deployments", "deploy", "Deploy every process of a zip or, if one has an error, none")
	upload.MaxBodyBytes = config.MaxBundleSize
	huma.Register(s.api, upload, func(ctx context.Context, in *bundleRequest) (*answer[Deployment], error) {
		out, err := s.deploy(ctx, in)
		return &answer[Deployment]{out}, problem(err)
	})
	route(s, "GET /versions", "list-versions", "List the versions that are current or retired", func(ctx context.Context, in *struct {
		Process string `query:"process" doc:"With or without its {namespace}."`
	}) (List[Version], error) {
		all, err := s.app.Versions(ctx)
		all = slices.DeleteFunc(all, func(v engine.Version) bool { return in.Process != "" && !engine.Named(v.Name, in.Process) })
		return describeVersions(all, all, all), err
	})
	route(s, "POST /processes/{name}/retire", "retire", "Have a process start no more instances",
		func(ctx context.Context, in *ByName) (List[Version], error) {
			return s.change(ctx, ByVersion{ByName: *in}, s.app.Retire)
		})
	route(s, "POST /processes/{name}/activate", "activate", "Make a version current again: unless one is named, the one that last was",
		func(ctx context.Context, in *ByVersion) (List[Version], error) {
			return s.change(ctx, *in, func(ctx context.Context, ids ...store.DeploymentID) error {
				return s.app.Activate(ctx, ids[len(ids)-1])
			})
		})
	route(s, "POST /processes/{name}/undeploy", "undeploy", "Remove a version or, unless one is named, all", func(ctx context.Context, in *struct {
		ByVersion
		Force bool `query:"force" doc:"Terminate live instances, rather than refuse."`
	}) (List[Version], error) {
		return s.change(ctx, in.ByVersion, func(ctx context.Context, ids ...store.DeploymentID) error {
			return s.app.Undeploy(ctx, in.Force, ids...)
		})
	})
}

func (s *server) deploy(ctx context.Context, in *bundleRequest) (out Deployment, err error) {
	before, err := s.app.Versions(ctx)
	if err != nil {
		return out, err
	}
	name := strings.TrimSuffix(path.Base(path.Clean("/"+in.Name)), ".zip")
	definitions, findings, err := s.app.DeployBundle(ctx, strings.Trim(name, "/")+".zip", in.RawBody, dialect.Name(in.Dialect))
	if err != nil {
		return out, err
	}
	var details []error
	for _, f := range findings {
		out.Warnings, details = append(out.Warnings, f.String()), append(details, errors.New(f.String()))
	}
	if findings.HasErrors() {
		return out, huma.Error422UnprocessableEntity("nothing was deployed", details...)
	}
	after, err := s.app.Versions(ctx)
	out.List = describeVersions(slices.DeleteFunc(slices.Clone(after), func(v engine.Version) bool {
		return !slices.ContainsFunc(definitions, func(d *deploy.Definition) bool { return d.Hash == v.Hash })
	}), before, after)
	return out, err
}

// change acts on the versions that a request names, of which the one that was
// current last comes last, and returns them as they then are.
func (s *server) change(ctx context.Context, in ByVersion, act func(context.Context, ...store.DeploymentID) error) (List[Version], error) {
	before, err := s.app.Versions(ctx)
	if err != nil {
		return List[Version]{}, err
	}
	named, err := in.among(before)
	if err != nil {
		return List[Version]{}, err
	}
	var ids []store.DeploymentID
	for _, v := range slices.SortedStableFunc(slices.Values(named), func(a, b engine.Version) int { return a.Deployed.Compare(b.Deployed) }) {
		ids = append(ids, v.ID)
	}
	switch err := act(ctx, ids...); {
	case errors.Is(err, app.ErrNoVersion):
		return List[Version]{}, huma.Error404NotFound(err.Error())
	case errors.Is(err, app.ErrLive), errors.Is(err, app.ErrCannotRun):
		return List[Version]{}, huma.Error409Conflict(err.Error())
	case err != nil:
		return List[Version]{}, err
	}
	after, err := s.app.Versions(ctx)
	return describeVersions(named, before, after), err
}

func (in ByVersion) among(all []engine.Version) (named []engine.Version, err error) {
	var process string
	for _, v := range all {
		if !engine.Named(v.Name, in.Name) {
			continue
		}
		if process != "" && process != v.Name {
			return nil, huma.Error400BadRequest(fmt.Sprintf("%q may be %s or %s: give the whole name", in.Name, process, v.Name))
		}
		process, named = v.Name, append(named, v)
	}
	switch {
	case process == "":
		return nil, huma.Error404NotFound(fmt.Sprintf("no process named %.200q is deployed", in.Name))
	case in.Version == "":
		return named, nil
	}
	v, err := operator.FindVersion(named, process, in.Version)
	return []engine.Version{v}, err
}

// describeVersions returns versions as they are after a request.
func describeVersions(versions, before, after []engine.Version) List[Version] {
	list := List[Version]{Items: []Version{}}
	for _, v := range versions {
		was, is := asIn(before, v), asIn(after, v)
		list.Items = append(list.Items, Version{
			Process: v.Name, Number: int64(v.ID), Version: v.Hash, Status: is.Standing.String(), Deployed: is.Deployed.UTC(),
			Live: is.Live, Instances: is.Instances, Changed: was.Standing != is.Standing,
		})
	}
	return list
}

// asIn returns a version as a list in order of ID has it or, if that does not, as undeployed.
func asIn(all []engine.Version, v engine.Version) engine.Version {
	if i, ok := slices.BinarySearchFunc(all, v.ID, func(v engine.Version, id store.DeploymentID) int { return int(v.ID - id) }); ok {
		return all[i]
	}
	v.Standing, v.Live = store.Undeployed, 0
	return v
}
