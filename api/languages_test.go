package api_test

import (
	"encoding/xml"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/tuttitest"
)

// A declaration is an element of a schema or a WSDL file.
type declaration struct {
	XMLName  xml.Name
	Attrs    []xml.Attr    `xml:",any,attr"`
	Children []declaration `xml:",any"`
}

// features gives a line to each element that has attributes, after the names of those around it.
func (d declaration) features(around string) (features []string) {
	var attrs []string
	for _, a := range d.Attrs {
		if a.Name.Local == "name" {
			around += " " + d.XMLName.Local + " " + a.Value
		} else if a.Name.Space == "" && a.Name.Local != "xmlns" {
			attrs = append(attrs, a.Name.Local+"="+a.Value)
		}
	}
	switch {
	case len(d.Attrs) > 0 && attrs == nil:
		features = append(features, around)
	case attrs != nil:
		features = append(features, around+": "+d.XMLName.Local+" "+strings.Join(attrs, " "))
	}
	for _, child := range d.Children {
		features = append(features, child.features(around)...)
	}
	return features
}

func TestPromiseOfTheExtensions(t *testing.T) {
	var features []string
	for _, file := range []string{"schemas/tutti-bpel.xsd", "internal/workbench/workbench.wsdl", "internal/flow/flow.wsdl", "listener/soap/events.wsdl"} {
		var root declaration
		data, err := os.ReadFile("../" + file)
		if err == nil {
			err = xml.Unmarshal(data, &root)
		}
		if err != nil {
			t.Fatal(err)
		}
		features = append(features, root.features(path.Base(file))...)
	}
	testenv.Promise(t, "extensions.txt", features)
}

// The examples of each release stand for what its users wrote: processes, flows and scenarios.
func TestExamplesOfEachReleaseStillPass(t *testing.T) {
	bundles, err := filepath.Glob("examples/*.zip")
	if err != nil || len(bundles) == 0 {
		t.Fatalf("no bundles: %v", err)
	}
	for _, bundle := range bundles {
		t.Run(filepath.Base(bundle), func(t *testing.T) { tuttitest.Run(t, bundle) })
	}
}
