// Package deploy turns users' files into definitions that the engine can run.
//
// A definition is one compiled process together with an archive of every file
// that went into it. The archive names the definition by its hash and is kept
// in the store, so an instance can finish after its sources have changed or
// gone. [Read] checks and compiles; [Restore] only compiles, so that a later,
// stricter release still continues old instances.
//
// Nothing here touches the network.
package deploy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The codes of findings that are about files rather than about a language.
const (
	CodeUnreadable = "unreadable-file"
	CodeIllFormed  = "ill-formed-xml"
	CodeNoProcess  = "no-process"
	CodeCompile    = "cannot-compile"
)

// Definition is a compiled process with its sources.
type Definition struct {
	// Source is the file that defines the process.
	Source  *tree.Document
	Program *vm.Program
	// Interfaces has the WSDL that the program's ports come from.
	Interfaces *wsdl.Definitions
	// Addresses are those of partners that a flow names, in any of its files.
	Addresses []string
	// Archive is all that [Restore] needs. Hash, which is its SHA-256, does not
	// depend on where the files lay.
	Archive []byte
	Hash    string

	// Dialect is the one in which a BPEL process was read, and Plan what that and its
	// descriptor ask of the engine. Both are zero for a flow.
	Dialect dialect.Name
	Plan    Plan
	// Unit is the folder of the process's descriptor, or else its own. It is empty
	// for a flow, and after [Restore].
	Unit string
}

// Options are what a program adds to the languages.
type Options struct {
	// Flows is nil for the built-in tags alone.
	Flows *flow.Table
	// Functions are added to the XPath of BPEL processes.
	Functions map[tree.Name]syntax.Function
	// Dialect returns that of a process, or "" for the one that its files suggest.
	// It may be nil.
	Dialect func(process tree.Name) dialect.Name
	// Imports has the file or folder that stands for a URL, or for the start of one.
	Imports map[string]string
}

// Read is [Options.Read] with no options.
func Read(fsys fs.FS, path string) ([]*Definition, diag.List) { return Options{}.Read(fsys, path) }

// Restore is [Options.Restore] with no options.
func Restore(data []byte) (*Definition, error) { return Options{}.Restore(data) }

// Read checks and compiles the processes in a file, or those at any depth in a
// folder. It returns the ones that have no error, and the findings about all.
func (o Options) Read(fsys fs.FS, path string) ([]*Definition, diag.List) {
	var definitions []*Definition
	var findings diag.List
	for _, file := range o.Survey(fsys, path) {
		definitions, findings = append(definitions, file.Definitions...), append(findings, file.Findings...)
	}
	return definitions, findings.Sorted()
}

// An Outcome is what came of reading one file.
type Outcome struct {
	File string
	// Dialect is empty unless the file was read as BPEL.
	Dialect     dialect.Name
	Definitions []*Definition
	// Findings include those in the files that it imports.
	Findings diag.List
}

// Survey is [Options.Read], file by file.
func (o Options) Survey(fsys fs.FS, path string) []Outcome {
	u, err := openUnit(fsys, path)
	if err != nil {
		return []Outcome{failed(path, CodeUnreadable, err)}
	}
	u.options = o
	if len(u.definitions) == 0 {
		return []Outcome{failed(path, CodeNoProcess, errors.New("the folder holds no process"))}
	}
	outcomes := make([]Outcome, len(u.definitions))
	for i, name := range u.definitions {
		outcomes[i] = u.read(name)
	}
	u.supersede(outcomes)
	return outcomes
}

func failed(file, code string, err error) Outcome {
	return Outcome{File: file, Findings: diag.List{Finding(file, code, err)}}
}

func (u *unit) read(name string) Outcome {
	doc, err := u.files.Load(nil, name)
	if err != nil {
		return failed(name, CodeUnreadable, err)
	}
	if holdsFlows(doc) {
		definitions, findings := u.readFlows(doc)
		return Outcome{File: name, Definitions: definitions, Findings: findings}
	}
	return u.readBPEL(doc)
}

// Restore compiles a definition again from its archive.
func (o Options) Restore(data []byte) (*Definition, error) {
	a, err := decodeArchive(data)
	if err != nil {
		return nil, fmt.Errorf("stored deployment: %w", err)
	}
	files := a.loader()
	doc, err := files.Load(nil, a.main)
	if err != nil {
		return nil, err
	}
	var d *Definition
	if a.flow.id != "" {
		d, err = o.restoreFlow(a.flow, doc, files)
	} else {
		d, err = o.restoreBPEL(a, doc, withShipped(files))
	}
	if err != nil {
		return nil, err
	}
	d.seal(data)
	return d, nil
}

func (d *Definition) seal(archive []byte) {
	sum := sha256.Sum256(archive)
	d.Archive, d.Hash = archive, hex.EncodeToString(sum[:])
}

// Finding returns err as an error in the given file, at the position that err
// has, if any.
func Finding(file, code string, err error) diag.Diagnostic {
	if at, ok := errors.AsType[*tree.Error](err); ok {
		if code == CodeUnreadable {
			code = CodeIllFormed
		}
		return diag.FromError(diag.Error, code, at)
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		file, err = inPath.Path, inPath.Err
	}
	return diag.Diagnostic{File: file, Line: 1, Column: 1, Severity: diag.Error, Code: code, Message: err.Error()}
}
