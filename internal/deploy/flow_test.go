package deploy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
)

func flowFolder(dir string) fstest.MapFS {
	processor := func(id, action string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`<processor id="` + id + `" context="c">
			<state id="s" type="initial"><entryActions>` + action + `</entryActions>
				<transitions><transition id="a.ok" targetState="e"/></transitions></state>
			<state id="e" type="final"/></processor>`)}
	}
	return fstest.MapFS{
		dir + "/a.flow.xml":    processor("a", `<call id="a" processor="b"/>`),
		dir + "/dseproc.xml":   processor("b", `<invoke id="a" wsdl="../wsdl/s.wsdl" operation="ping"/>`),
		dir + "/processor.xml": processor("c", `<check id="a"/>`),
		dir + "/other.xml":     processor("d", `<check id="a"/>`),
		dir + "/data.flow.xml": {Data: []byte(`<data><context id="c"/></data>`)},
		dir + "/btt.xml":       {Data: []byte(`<btt.xml><kColl id="classTable"><field id="call" value="executeSubflowAct"/></kColl></btt.xml>`)},
		"wsdl/s.wsdl": {Data: []byte(`<definitions targetNamespace="urn:s" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="urn:s">
			<message name="M"/><portType name="S"><operation name="ping"><input message="s:M"/></operation></portType></definitions>`)},
	}
}

// flowHashes reads a file or folder, and returns the hash of each flow by its id.
func flowHashes(t *testing.T, fsys fstest.MapFS, path string) map[string]string {
	t.Helper()
	definitions, findings := deploy.Read(fsys, path)
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	hashes := map[string]string{}
	for _, d := range definitions {
		restored, err := deploy.Restore(d.Archive)
		if err != nil || restored.Hash != d.Hash || restored.Program.Name != d.Program.Name || len(restored.Program.Ports) != len(d.Program.Ports) {
			t.Fatalf("%s is restored as %+v, %v", d.Program.Name, restored, err)
		}
		hashes[flow.Of(d.Program).ID] = d.Hash
	}
	return hashes
}

func TestFlowsInAFolder(t *testing.T) {
	fsys := flowFolder("one")
	before := flowHashes(t, fsys, "one")
	if len(before) != 3 || before["d"] != "" {
		t.Fatalf("found %v", before)
	}
	if outright := flowHashes(t, fsys, "one/other.xml"); len(outright) != 1 || outright["d"] == "" {
		t.Errorf("named outright, found %v", outright)
	}
	if moved := flowHashes(t, flowFolder("two"), "two/a.flow.xml"); len(moved) != 1 || moved["a"] != before["a"] {
		t.Errorf("in another folder, found %v", moved)
	}

	fsys["wsdl/s.wsdl"].Data = append(fsys["wsdl/s.wsdl"].Data, '\n')
	if after := flowHashes(t, fsys, "one"); after["a"] == before["a"] || after["b"] == before["b"] || after["c"] != before["c"] {
		t.Errorf("a change to the WSDL of b turned %v into %v", before, after)
	}
}

func TestConfiguredAliasOverridesTheClassTable(t *testing.T) {
	options := deploy.Options{Flows: flow.NewTable().WithAliases(map[string]string{"call": "check"})}
	definitions, findings := options.Read(flowFolder("one"), "one/a.flow.xml")
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	restored, err := deploy.Restore(definitions[0].Archive) // the alias is in the archive
	if err != nil || len(flow.Of(restored.Program).Subflows) > 0 {
		t.Errorf("restored %+v, %v", restored, err)
	}
}

func TestBadFilesOfFlows(t *testing.T) {
	fsys := flowFolder("one")
	if _, findings := deploy.Read(fsys, "one/data.flow.xml"); len(findings) != 1 || findings[0].Code != deploy.CodeNoProcess {
		t.Errorf("a file with no processor: %v", findings)
	}
	fsys["one/btt.xml"].Data = []byte("<btt.xml>")
	if _, findings := deploy.Read(fsys, "one"); len(findings) != 1 || !strings.HasPrefix(findings[0].String(), "one/btt.xml:1:") {
		t.Errorf("a broken btt.xml: %v", findings)
	}
}
