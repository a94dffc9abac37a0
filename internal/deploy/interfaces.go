package deploy

import (
	"io/fs"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// CodeInterfaces is the code of a finding about a WSDL file or schema that is read
// with no process.
const CodeInterfaces = "bad-wsdl"

// ReadInterfaces loads a WSDL file or a schema with all that it imports. For a file
// of another kind it returns nothing.
func (o Options) ReadInterfaces(fsys fs.FS, name string) (*wsdl.Definitions, diag.List) {
	u, err := openUnit(fsys, name)
	if err != nil {
		return nil, diag.List{Finding(name, CodeUnreadable, err)}
	}
	if len(u.definitions) != 1 {
		return nil, nil
	}
	u.options = o
	doc, err := u.files.Load(nil, u.definitions[0])
	if err != nil {
		return nil, diag.List{Finding(name, CodeUnreadable, err)}
	}
	if space := doc.Root().Name().Space; space != wsdl.Namespace && space != xsd.Namespace {
		return nil, nil
	}
	files := &finder{unit: u, home: u.homeOf(doc.Name), tolerant: true}
	definitions, errs := wsdl.Load([]*tree.Document{doc}, withShipped(files))
	findings := files.findings
	for _, err := range errs {
		findings = append(findings, Finding(name, CodeInterfaces, err))
	}
	return definitions, findings.Sorted()
}
