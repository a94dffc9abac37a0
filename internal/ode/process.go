package ode

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A process is a version, which is what ODE calls a process.
type process struct{ engine.Version }

// uploaded is the folder of the units that came through the deployment service.
const uploaded = "DeploymentService"

// unit returns the name of its package.
func (p process) unit() string {
	if absolute, err := filepath.Abs(p.Unit); err == nil && p.Unit != "" {
		return filepath.Base(absolute)
	}
	_, local := splitName(p.Name)
	return local
}

// number is the same for all the processes of an uploaded package, as scripts assume.
func (p process) number() int64 {
	if _, n := deploy.UnitVersion(p.unit()); path.Dir(p.Unit) == uploaded {
		return n
	}
	return int64(p.ID)
}

func (p process) pid() string { return fmt.Sprintf("%s-%d", p.Name, p.number()) }

func (p process) field(key string) field {
	space, local := splitName(p.Name)
	switch key {
	case "name":
		return field{text: local}
	case "namespace":
		return field{text: space}
	case "version":
		return field{number: p.number()}
	case "deployed":
		return field{at: p.deployed()}
	case "status":
		if p.Standing == store.Current {
			return field{text: "activated"}
		}
		return field{text: "retired"}
	}
	return field{text: p.pid()}
}

func (p process) deployed() time.Time {
	if p.Deployed.IsZero() { // It was never current.
		return p.Changed
	}
	return p.Deployed
}

func (s *server) processes(ctx context.Context) ([]process, error) {
	versions, err := s.app.Versions(ctx)
	all := make([]process, len(versions))
	for i, v := range versions {
		all[i] = process{v}
	}
	return all, err
}

func (s *server) process(ctx context.Context, pid string) (process, error) {
	all, err := s.processes(ctx)
	if err != nil {
		return process{}, err
	}
	if i := slices.IndexFunc(all, func(p process) bool { return engine.Named(p.pid(), pid) }); i >= 0 {
		return all[i], nil
	}
	return process{}, &exception{"ProcessNotFoundException", fmt.Sprintf("no process has the id %.200q, which is {namespace}name-version", pid)}
}

func (s *server) processManagement() map[string]operation {
	return map[string]operation{
		"listAllProcesses": {"", auth.ReadAccess, func(ctx context.Context, _ arguments) (*tree.Node, error) {
			return s.listProcesses(ctx, "", "")
		}},
		"listProcesses": {"filter orderKeys", auth.ReadAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.listProcesses(ctx, args.text(0), args.text(1))
		}},
		"getProcessInfo": {"pid", auth.ReadAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.getProcessInfo(ctx, args.name())
		}},
		"activate": {"pid", auth.FullAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.setRetired(ctx, args.name(), false)
		}},
		"setRetired": {"pid retired", auth.FullAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.setRetired(ctx, args.name(), args.boolean(1))
		}},
	}
}

func (s *server) listProcesses(ctx context.Context, filter, order string) (*tree.Node, error) {
	terms, _, errFilter := parseFilter(filter, time.Now(), "name", "namespace", "status", "deployed")
	compare, errOrder := parseOrder[process](order, "pid", "name", "namespace", "version", "status", "deployed")
	all, err := s.processes(ctx)
	if err := cmp.Or(errFilter, errOrder, err); err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(p process) bool { return !passes(p, terms) })
	slices.SortStableFunc(all, compare)
	infos := make([]*tree.Node, len(all))
	for i, p := range all {
		if infos[i], err = s.processInfo(ctx, p); err != nil {
			return nil, err
		}
	}
	return result(element("process-info-list", infos...)), nil
}

func (s *server) getProcessInfo(ctx context.Context, pid string) (*tree.Node, error) {
	p, err := s.process(ctx, pid)
	if err != nil {
		return nil, err
	}
	info, err := s.processInfo(ctx, p)
	if err != nil {
		return nil, err
	}
	return result(info), nil
}

func (s *server) setRetired(ctx context.Context, pid string, retired bool) (*tree.Node, error) {
	p, err := s.process(ctx, pid)
	switch {
	case err != nil:
	case retired:
		err = s.app.Retire(ctx, p.ID)
	default:
		err = s.app.Activate(ctx, p.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.getProcessInfo(ctx, pid)
}

func (s *server) processInfo(ctx context.Context, p process) (*tree.Node, error) {
	summary, errSummary := s.instanceSummary(ctx, p)
	d, err := s.app.Definition(ctx, p.Version.Version)
	if err := cmp.Or(err, errSummary); err != nil {
		return nil, err
	}
	var properties, documents []*tree.Node
	file := ""
	if d != nil {
		for _, name := range slices.SortedFunc(maps.Keys(d.Plan.Properties), func(a, b tree.Name) int { return strings.Compare(a.String(), b.String()) }) {
			properties = append(properties, withQName(name.String(), func(qname string) *tree.Node {
				return element("property", append(slices.Collect(d.Plan.Properties[name].Children()), attr("name", qname))...)
			}))
		}
		file, documents = path.Base(d.Source.Name), []*tree.Node{document(d.Source)}
		for _, f := range d.Interfaces.Files {
			documents = append(documents, document(f.Document))
		}
	}
	status := "RETIRED"
	if p.Standing == store.Current {
		status = "ACTIVE"
	}
	return element("process-info",
		leaf("pid", p.pid()), leaf("status", status), leaf("version", strconv.FormatInt(p.number(), 10)),
		element("definition-info", qualified("process-name", p.Name)),
		element("deployment-info", leaf("package", p.unit()), leaf("document", file), moment("deploy-date", p.deployed())),
		summary, element("properties", properties...), element("endpoints", s.endpoints(p)...), element("documents", documents...),
	), nil
}

func document(doc *tree.Document) *tree.Node {
	return element("document", leaf("name", path.Base(doc.Name)), leaf("type", doc.Root().Name().Space), leaf("source", doc.Name))
}

func (s *server) instanceSummary(ctx context.Context, p process) (*tree.Node, error) {
	var counts []*tree.Node
	for _, status := range [...]vm.Status{vm.Running, vm.Completed, vm.Faulted, vm.Suspended, vm.Terminated} {
		n, err := s.app.Engine().Total(ctx, engine.Query{Process: p.Name, Hash: p.Hash, Status: store.StatusesOf(status)})
		if err != nil {
			return nil, err
		}
		counts = append(counts, element("instances", attr("state", statusName(status)), attr("count", strconv.Itoa(n))))
	}
	return element("instance-summary", append(counts, element("instances", attr("state", "ERROR"), attr("count", "0")))...), nil
}

// endpoints returns where a process calls its partners, if it takes messages.
func (s *server) endpoints(p process) (refs []*tree.Node) {
	const addressing = "http://www.w3.org/2005/08/addressing"
	for _, running := range s.app.Engine().Processes() {
		for i, port := range running.Program.Ports {
			if running.Hash != p.Hash || port.Served || running.Addresses[i] == "" {
				continue
			}
			n := tree.NewElement(tree.Name{Space: addressing, Local: "Address"}, "wsa", nil, nil, tree.NewText(config.Redact(running.Addresses[i])))
			n = tree.NewElement(tree.Name{Space: addressing, Local: "EndpointReference"}, "wsa", nil, nil, n)
			n = tree.NewElement(tree.Name{Space: "http://docs.oasis-open.org/wsbpel/2.0/serviceref", Local: "service-ref"}, "sref", nil, nil, n)
			refs = append(refs, element("endpoint-ref", attr("partner-link", port.Link), n))
		}
	}
	return refs
}
