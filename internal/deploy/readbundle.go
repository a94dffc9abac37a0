package deploy

import (
	"path"

	"github.com/tutti/tutti/internal/deploy/bundle"
	"github.com/tutti/tutti/internal/diag"
)

// ReadBundle is [Options.Read] for the content of a zip, which findings call by
// name. It reads no other file.
func (o Options) ReadBundle(name string, zip []byte) ([]*Definition, diag.List) {
	b, err := bundle.Open(zip)
	if err != nil {
		return nil, diag.List{Finding(name, CodeUnreadable, err)}
	}
	return o.Read(mounted{b, name}, path.Join(name, b.Manifest.Root))
}
