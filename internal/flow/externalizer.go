package flow

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// IsFile reports whether a file of this slash-separated name, found in a folder,
// holds flows.
func IsFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasSuffix(base, ".flow.xml") || base == "dseproc.xml" || base == "processor.xml"
}

// An Externalizer makes flows from the definitions in some files. An id is
// looked for in the file that uses it, and then in the others in their order.
// It is safe between goroutines.
type Externalizer struct {
	table  *Table
	loader tree.Loader
	all    definitions // the first of each id
	files  map[*tree.Document]*file
}

// A space is a set of ids.
type space string

const (
	processorSpace space = "processor"
	contextSpace   space = "context"
	dataSpace      space = "data definition"
	formatSpace    space = "fmtDef"
)

// definitions holds the elements that can be referred to.
type definitions map[space]map[string]source

// add enters a definition, unless one has its id: then it returns that.
func (d definitions) add(in space, id string, s source) (first source, taken bool) {
	if d[in] == nil {
		d[in] = map[string]source{}
	}
	if first, taken = d[in][id]; !taken {
		d[in][id] = s
	}
	return first, taken
}

type file struct {
	*tree.Document
	definitions definitions
	findings    diag.List // about its top level
	ids         []string  // of its processors
	flows       map[string]func() (*Flow, diag.List)
}

// NewExternalizer indexes the definitions in docs, and compiles none. The loader
// finds the WSDL files that they name.
func NewExternalizer(t *Table, loader tree.Loader, docs ...*tree.Document) *Externalizer {
	e := &Externalizer{table: t, loader: loader, all: definitions{}, files: map[*tree.Document]*file{}}
	for _, doc := range docs {
		f := &file{Document: doc, definitions: definitions{}, flows: map[string]func() (*Flow, diag.List){}}
		r, root := newReporter(t), source{Node: doc.Root(), file: f}
		// The root may have any name, even that of a processor.
		if t.processors[r.class(root)] != nil && !holdsProcessor(r, root) {
			e.index(r, root)
		} else {
			for s := range root.children() {
				e.index(r, s)
			}
		}
		f.findings, e.files[doc] = r.List(), f
	}
	return e
}

func holdsProcessor(r reporter, s source) bool {
	for child := range s.children() {
		if r.table.processors[r.class(child)] != nil {
			return true
		}
	}
	return false
}

// spaceOf returns the space of a definition that is no processor, or "".
func spaceOf(s source) space {
	switch s.tag() {
	case "context":
		return contextSpace
	case "fmtDef":
		return formatSpace
	case "kColl", "iColl", "field", "data":
		return dataSpace
	}
	return ""
}

func (e *Externalizer) index(r reporter, s source) {
	if in := spaceOf(s); in != "" {
		e.define(r, in, s)
		return
	}
	if e.table.processors[r.class(s)] == nil {
		r.unknownTag(s, "tag", append(keys(e.table.processors), "context", "data", "field", "fmtDef", "iColl", "kColl"))
		return
	}
	if id := e.define(r, processorSpace, s); id != "" {
		s.file.ids = append(s.file.ids, id)
		s.file.flows[id] = sync.OnceValues(func() (*Flow, diag.List) { return compile(e, s) })
	}
	for child := range s.children() {
		if in := spaceOf(child); in != "" {
			e.define(r, in, child)
		}
	}
}

// define enters a definition and returns its id, or "" if that is no good.
func (e *Externalizer) define(r reporter, in space, s source) string {
	id := r.required(s, "id")
	if id == "" {
		return ""
	}
	if first, taken := s.file.definitions.add(in, id, s); taken {
		r.errorf(s, "id", codeDuplicate, "%s %q is already defined at %s", in, id, first.Position())
		return ""
	}
	if in == processorSpace && (strings.Contains(id, "/") || strings.Trim(id, ".") == "") {
		r.errorf(s, "id", codeBadAttribute, "%q cannot be a step in a URL, as the id of a processor must", id)
	}
	e.all.add(in, id, s)
	return id
}

// Flow returns the processor with an id in one of the files, and what is wrong
// with it and its sub-flows. It is nil if any of that is an error, or if there is
// no such processor. Only the first call does the work.
func (e *Externalizer) Flow(doc *tree.Document, id string) (*Flow, diag.List) {
	if cached := e.files[doc].flows[id]; cached != nil {
		return cached()
	}
	return nil, nil
}

// Flows returns the flows in one of the files that have no error, and all that
// is wrong in the file. An error at its top level leaves none.
func (e *Externalizer) Flows(doc *tree.Document) ([]*Flow, diag.List) {
	f := e.files[doc]
	var flows []*Flow
	findings, sound := slices.Clone(f.findings), !f.findings.HasErrors()
	for _, id := range f.ids {
		flow, found := e.Flow(doc, id)
		if flow != nil && sound {
			flows = append(flows, flow)
		}
		if len(findings) <= diag.Limit {
			findings = append(findings, found...)
		}
	}
	return flows, findings.Sorted()
}
