package deploy

import (
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/workbench"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// shipped is a loader that also has tutti's own WSDL, each at a location that is
// its namespace. That is part of the release, so no archive holds it.
type shipped struct {
	tree.Loader
	files *tree.Files
}

func withShipped(l tree.Loader) tree.Loader {
	return shipped{l, tree.NewFiles(func(name string) ([]byte, error) { return []byte(shippedWSDL(name)), nil })}
}

func shippedWSDL(location string) string {
	switch location {
	case flow.Namespace:
		return flow.WSDL
	case workbench.Namespace:
		return workbench.WSDL
	}
	return ""
}

func (s shipped) Load(from *tree.Document, location string) (*tree.Document, error) {
	if shippedWSDL(location) != "" {
		return s.files.Load(nil, location)
	}
	return s.Loader.Load(from, location)
}

// Shipped returns the WSDL of tutti's own that has a namespace.
func Shipped(namespace string) *wsdl.Definitions {
	files := withShipped(nil)
	doc, err := files.Load(nil, namespace)
	if err != nil {
		panic(err) // The WSDL is ours.
	}
	defs, _ := wsdl.Load([]*tree.Document{doc}, files)
	return defs
}
