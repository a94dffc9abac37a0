package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/deploy/descriptor"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// DescriptorName is the file that makes a folder a unit of ODE's.
const DescriptorName = "deploy.xml"

// A process asks its loader for the files of its unit by these locations, so that
// its archive has them like any import. They are part of the stored format.
const (
	descriptorLocation = "urn:tutti:unit:deploy.xml"
	servicePrefix      = "urn:tutti:unit:service:"
	filePrefix         = "urn:tutti:unit:file:"
	endpointPrefix     = "urn:tutti:unit:endpoint:"
)

// A listing is the entry of a process in its unit's descriptor.
type listing struct {
	descriptor.Process
	doc       *tree.Document
	endpoints descriptor.Endpoints
	// load reads a file as the process would.
	load func(location string) (*tree.Document, error)
}

// A description is what the descriptor and the endpoint files of a home say.
type description struct {
	doc           *tree.Document
	processes     []descriptor.Process
	endpointFiles []string
	endpoints     descriptor.Endpoints
	// findings are about the unit as a whole.
	findings diag.List
}

// describe returns nil for a home with no descriptor.
func (u *unit) describe(h *home) *description {
	if h.marker.Path != DescriptorName || h.description != nil {
		return h.description
	}
	d, name := &description{}, path.Join(h.folder, DescriptorName)
	h.description = d
	var err error
	if d.doc, err = u.files.Load(nil, name); err != nil {
		d.findings = diag.List{Finding(name, CodeUnreadable, err)}
		return d
	}
	d.processes = descriptor.Read(d.doc)
	for _, name := range slices.Concat(u.filesOf(h), u.serverFiles(h)) {
		if path.Ext(name) == ".axis2" {
			f := Finding(name, dialect.CodeChanged, errors.New("Axis2 modules are not supported: the file is ignored, with any security that it asks for"))
			f.Severity = diag.Warning
			d.findings = append(d.findings, f)
		}
		if !descriptor.IsEndpointFile(name) {
			continue
		}
		data, err := u.readFile(name)
		if err == nil {
			err = d.endpoints.Add(name, data)
		}
		if d.endpointFiles = append(d.endpointFiles, name); err != nil {
			d.findings = append(d.findings, Finding(name, descriptor.Code, err))
		}
	}
	return d
}

// inDeployRoot reports whether a unit lies in a folder named as ODE's is.
func (u *unit) inDeployRoot(folder string) bool {
	return filepath.Base(filepath.Dir(u.realPath(folder))) == "processes"
}

// serverFiles lists the conf folder that lies beside the processes folder of a unit.
func (u *unit) serverFiles(h *home) (names []string) {
	if !u.inDeployRoot(h.folder) {
		return nil
	}
	folder := path.Join(h.folder, "../../conf")
	entries, _ := fs.ReadDir(u.fsys, folder) // most have none
	for _, entry := range entries {
		names = append(names, path.Join(folder, entry.Name()))
	}
	return names
}

// listingsOf returns the entries that deploy a process. Failing any with its whole
// name, one with its local name will do.
func (d *description) listingsOf(process tree.Name, defined func(tree.Name) bool) []*listing {
	var found []*listing
	for _, matches := range []func(tree.Name) bool{
		func(t tree.Name) bool { return t == process },
		func(t tree.Name) bool { return t.Local == process.Local && !defined(t) },
	} {
		for _, p := range d.processes {
			if matches(p.Type) {
				if p.Name == p.Type {
					p.Name = process
				}
				found = append(found, &listing{Process: p, doc: d.doc, endpoints: d.endpoints})
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// definedIn returns the names of the processes in a home.
func (u *unit) definedIn(h *home) map[tree.Name]bool {
	if h.defined == nil {
		h.defined = map[tree.Name]bool{}
		for _, name := range u.filesOf(h) {
			if !strings.EqualFold(path.Ext(name), ".bpel") {
				continue
			}
			if doc, err := u.files.Load(nil, name); err == nil { // any error is that file's own
				h.defined[processName(doc)] = true
			}
		}
	}
	return h.defined
}

func processName(doc *tree.Document) tree.Name {
	return tree.Name{Space: tree.TrimSpace(doc.Root().Get("targetNamespace")), Local: tree.TrimSpace(doc.Root().Get("name"))}
}

// readListed reads a process once for each entry that its descriptor has for it.
func (u *unit) readListed(doc *tree.Document, h *home) Outcome {
	d, defined := u.describe(h), u.definedIn(h)
	isDefined := func(name tree.Name) bool { return defined[name] }
	o := Outcome{File: doc.Name, Dialect: dialect.ODE, Findings: slices.Clone(d.findings)}
	if o.Findings.HasErrors() {
		return o
	}
	r, listsAny := diag.NewReporter(d.doc), false
	for _, p := range d.processes {
		if slices.ContainsFunc(slices.Collect(maps.Keys(defined)), func(name tree.Name) bool { return name.Local == p.Type.Local }) {
			listsAny = true
		} else if o.Findings = append(o.Findings, p.Findings.Errors()...); p.Type.Local != "" {
			r.Warnf(p.Node, descriptor.Code, "no file of the unit defines process %s", p.Type)
		}
	}
	listings := d.listingsOf(processName(doc), isDefined)
	if len(listings) == 0 {
		listings = []*listing{nil}
	}
	for _, l := range listings {
		definition, findings := u.readAs(dialect.ODE, doc, l)
		o.Findings = append(o.Findings, findings...)
		switch {
		case definition == nil:
		case l == nil && listsAny && u.isFolder():
			// To serve it could take the calls that are meant for a partner elsewhere.
			r.In(doc).Warnf(doc.Root(), CodeNotDeployed, "process %s is not listed in %s, so it is not deployed", definition.Program.Name.Local, d.doc.Name)
		default:
			if definition.Plan.Retired = definition.Plan.Retired && u.isFolder(); definition.Plan.Retired {
				r.Warnf(l.Node, CodeNotDeployed, "process %s is retired or not active, so it starts no instance", l.Name.Local)
			}
			o.Definitions = append(o.Definitions, definition)
		}
	}
	if o.Findings = append(o.Findings, r.List()...).Sorted(); o.Findings.HasErrors() {
		o.Definitions = nil
	}
	return o
}

// isFolder reports whether the user named a folder. A file that is named is meant to run.
func (u *unit) isFolder() bool { return len(u.definitions) != 1 || u.named != u.definitions[0] }

// CodeNotDeployed is the code of a warning about a process that ODE would not serve.
const CodeNotDeployed = "not-deployed"

// reader returns that of a process with a listing, which may be nil.
func (l *listing) reader(name dialect.Name, o Options, doc *tree.Document, files tree.Loader) dialect.Reader {
	r := dialect.Reader{Dialect: name, Functions: o.Functions}
	if l == nil {
		return r
	}
	l.load = func(location string) (*tree.Document, error) { return files.Load(doc, location) }
	r.Properties = l.Properties
	if l.WSDL != "" {
		r.Imports = append(r.Imports, filePrefix+l.WSDL)
	}
	for _, link := range l.Links {
		if link.Service.Local != "" {
			r.Services = append(r.Services, dialect.Service{Name: link.Service, Location: servicePrefix + link.Service.String()})
		}
	}
	return r
}

// referenced returns the address in the endpoint reference that WSO2 keeps for a
// link, in a file or in the descriptor itself, or "".
func (l *listing) referenced(r *diag.Reporter, link descriptor.Link) string {
	n := link.Reference
	if n == nil {
		return ""
	}
	if location := tree.TrimSpace(n.Get("endpointReference")); location != "" {
		doc, err := l.load(filePrefix + location)
		if err != nil {
			r.Warnf(n, dialect.CodeChanged, "the endpoint reference %q cannot be read; give partner link %q its address in tutti.yaml", location, link.Name)
			return ""
		}
		n, r = doc.Root(), r.In(doc)
	}
	address := ""
	for child := range n.Elements() {
		switch child.Name().Local {
		case "Address":
			address = tree.TrimSpace(child.Text())
		case "Metadata":
			r.Warnf(child, dialect.CodeChanged, "the metadata of an endpoint reference is ignored; give partner link %q its credentials in tutti.yaml", link.Name)
		}
	}
	return address
}

// unitFile finds a file that a descriptor leads to. It reports false for a
// location of another kind.
func (f *finder) unitFile(from *tree.Document, location string) (doc *tree.Document, is bool, err error) {
	u := f.unit
	if location == descriptorLocation {
		location = filePrefix + DescriptorName
	}
	if name, ok := strings.CutPrefix(location, filePrefix); ok {
		doc, err = u.files.Load(nil, path.Join(f.home.folder, name))
		return doc, true, err
	}
	name, ok := strings.CutPrefix(location, servicePrefix)
	if !ok {
		return nil, false, nil
	}
	space, local := "", name
	if end := strings.LastIndexByte(name, '}'); end > 0 {
		space, local = name[1:end], name[end+1:]
	}
	for _, doc := range u.inNamespace(f.home, space, from.Name) {
		for n := range doc.Root().Elements() {
			if n.Name() == (tree.Name{Space: wsdl.Namespace, Local: "service"}) && tree.TrimSpace(n.Get("name")) == local {
				return doc, true, nil
			}
		}
	}
	return nil, true, fs.ErrNotExist
}

// keep adds to an archive what restores the listing. The endpoint files go in as
// they are written, so that no secret from the environment is stored.
func (l *listing) keep(a *archive, u *unit, main *tree.Document) {
	a.listed = slices.IndexFunc(u.homeOf(main.Name).description.processes, func(p descriptor.Process) bool { return p.Node == l.Node }) + 1
	for i, name := range u.homeOf(main.Name).description.endpointFiles {
		inside := relativeTo(main, name)
		a.files[inside], a.references[endpointReference(a, i)] = u.content[name], inside
	}
}

func endpointReference(a *archive, i int) reference {
	return reference{a.main, fmt.Sprint(endpointPrefix, i)}
}

// listing returns that of the archive's process, or nil if it has none.
func (a *archive) listing(main *tree.Document, files tree.Loader) (*listing, error) {
	if a.listed == 0 {
		return nil, nil
	}
	doc, err := files.Load(main, descriptorLocation)
	if err != nil {
		return nil, err
	}
	all := descriptor.Read(doc)
	if a.listed < 0 || a.listed > len(all) {
		return nil, fmt.Errorf("%s does not list the process", doc.Name)
	}
	l := &listing{Process: all[a.listed-1], doc: doc}
	if l.Name == l.Type {
		l.Name = processName(main)
	}
	for i := 0; err == nil && a.references[endpointReference(a, i)] != ""; i++ {
		name := a.references[endpointReference(a, i)]
		err = l.endpoints.Add(name, a.files[name])
	}
	return l, err
}
