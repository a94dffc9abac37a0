package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

// classFile is where a folder of flows may keep a classTable.
const classFile = "btt.xml"

// holdsFlows tells a file of flows from a BPEL process, whose root is in a namespace.
func holdsFlows(doc *tree.Document) bool {
	if strings.EqualFold(path.Ext(doc.Name), ".bpel") {
		return false
	}
	return flow.IsFile(doc.Name) || doc.Root().Name().Space == "" && doc.Root().Name().Local != "process"
}

// A flowFolder is the files of flows in one folder, which can use each other's
// definitions.
type flowFolder struct {
	*flow.Externalizer
	table *flow.Table
	err   error // of its btt.xml
}

// flowFolder returns that of a file. Only a unit of one file can hold one that
// is not named as files of flows are.
func (u *unit) flowFolder(doc *tree.Document) *flowFolder {
	dir := path.Dir(doc.Name)
	if u.flowFolders[dir] != nil {
		return u.flowFolders[dir]
	}
	f := &flowFolder{table: u.options.flowTable()}
	docs := []*tree.Document{doc}
	for _, name := range Beside(u.fsys, doc.Name) {
		if !flow.IsFile(name) || strings.HasPrefix(path.Base(name), ".") {
			continue
		}
		if other, err := u.files.Load(nil, name); err == nil { // any error is that file's own
			docs = append(docs, other)
		}
	}
	if btt, err := u.files.Load(nil, path.Join(dir, classFile)); err == nil {
		aliases := flow.ClassTable(btt)
		maps.Copy(aliases, f.table.Aliases()) // the configuration has the last word
		f.table = f.table.WithAliases(aliases)
	} else if !errors.Is(err, fs.ErrNotExist) {
		f.err = err
	}
	f.Externalizer = flow.NewExternalizer(f.table, withShipped(u.files), sortedByName(docs)...)
	if u.flowFolders == nil {
		u.flowFolders = map[string]*flowFolder{}
	}
	u.flowFolders[dir] = f
	return f
}

func (o Options) flowTable() *flow.Table { return cmp.Or(o.Flows, flow.NewTable()) }

func sortedByName(docs []*tree.Document) []*tree.Document {
	return slices.SortedFunc(slices.Values(docs), func(a, b *tree.Document) int { return cmp.Compare(a.Name, b.Name) })
}

func (u *unit) readFlows(doc *tree.Document) ([]*Definition, diag.List) {
	folder := u.flowFolder(doc)
	if folder.err != nil {
		return nil, diag.List{Finding(path.Join(path.Dir(doc.Name), classFile), CodeUnreadable, folder.err)}
	}
	flows, findings := folder.Flows(doc)
	// Among others, a file may be there for its contexts and data alone.
	if len(flows) == 0 && !findings.HasErrors() && len(u.definitions) == 1 {
		return nil, append(findings, Finding(doc.Name, CodeNoProcess, doc.Errorf(doc.Root(), "the file holds no <processor>")))
	}
	var definitions []*Definition
	for _, f := range flows {
		d := flowDefinition(f)
		d.seal(u.flowArchive(f, folder.table).encode())
		definitions = append(definitions, d)
	}
	return definitions, findings
}

func flowDefinition(f *flow.Flow) *Definition {
	return &Definition{Source: f.Documents[0], Program: f.Program, Interfaces: f.Interfaces, Addresses: f.Addresses}
}

func (u *unit) flowArchive(f *flow.Flow, table *flow.Table) *archive {
	files := newRecorder(u)
	for _, i := range f.Imports {
		if i.Location != flow.Namespace {
			files.loaded[reference{i.From.Name, i.Location}] = i.Document
		}
	}
	a := files.archive(f.Documents[0])
	a.flow = flowEntry{id: f.ID, aliases: table.Aliases()}
	for _, doc := range sortedByName(f.Documents) {
		name := path.Base(doc.Name)
		a.files[name], a.flow.files = u.content[doc.Name], append(a.flow.files, name)
	}
	return a
}

// flowEntry is what the archive of a flow says besides its files. That of a BPEL
// process has no id.
type flowEntry struct {
	id      string
	files   []string // of definitions
	aliases map[string]string
}

func (e *flowEntry) encode(w *pack.Writer) {
	w.String(e.id)
	w.Uint(uint64(len(e.files)))
	for _, name := range e.files {
		w.String(name)
	}
	w.Uint(uint64(len(e.aliases)))
	for _, name := range slices.Sorted(maps.Keys(e.aliases)) {
		w.String(name)
		w.String(e.aliases[name])
	}
}

func (e *flowEntry) decode(r *pack.Reader) {
	e.id, e.aliases = r.String(), map[string]string{}
	for range r.Len() {
		e.files = append(e.files, r.String())
	}
	for range r.Len() {
		name := r.String()
		e.aliases[name] = r.String()
	}
}

func (o Options) restoreFlow(e flowEntry, main *tree.Document, files tree.Loader) (*Definition, error) {
	docs := make([]*tree.Document, len(e.files))
	for i, name := range e.files {
		var err error
		if docs[i], err = files.Load(nil, name); err != nil {
			return nil, err
		}
	}
	table := o.flowTable().WithAliases(e.aliases)
	f, findings := flow.NewExternalizer(table, withShipped(files), docs...).Flow(main, e.id)
	switch {
	case f != nil:
		return flowDefinition(f), nil
	case findings.HasErrors():
		return nil, errors.New(findings.Errors()[0].String())
	}
	return nil, fmt.Errorf("%s has no processor %q of a known kind", main.Name, e.id)
}
