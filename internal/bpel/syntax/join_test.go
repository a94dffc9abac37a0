package syntax_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// TestSchemaAgreesWithParser gives each value to the published schema and to the parser.
func TestSchemaAgreesWithParser(t *testing.T) {
	files := tree.NewFiles(os.ReadFile)
	schema, err := files.Load(nil, filepath.ToSlash(filepath.Join(testenv.Root(t), "schemas", "tutti-bpel.xsd")))
	if err != nil {
		t.Fatal(err)
	}
	set, errs := xsd.Load([]xsd.Source{{Document: schema, Schema: schema.Root()}}, files)
	if errs = append(errs, set.Check()...); len(errs) > 0 {
		t.Fatal(errs)
	}
	for name, values := range map[string]map[string]bool{
		"join":            {"or": true, "and": true, "unsynchronized-or": true, "first": true, "AND": false, "xor": false, "": false},
		"on":              {"unsatisfied": true, "timeout": true, "fault": true, "success": false, "": false},
		"ignoreDeadPaths": {"yes": true, "no": true, "true": false},
		"timeout":         {"'PT10S'": true, "1000": true, "": false},
		"deadline":        {"'2030-01-01'": true, " ": false},
	} {
		declared := set.Attribute(tree.Name{Space: syntax.ExtensionNamespace, Local: name})
		if declared == nil {
			t.Fatalf("the schema lacks %s", name)
		}
		for value, want := range values {
			valid, parses := declared.Type.ValidateText(value, nil) == nil, parsesWith(t, name, value)
			if valid != want || parses != want {
				t.Errorf("tt:%s=%q: the schema says %t and the parser %t, want %t", name, value, valid, parses, want)
			}
		}
	}
}

func parsesWith(t *testing.T, name, value string) bool {
	onTargets, onSource := fmt.Sprintf(`x:%s="%s"`, name, value), ""
	if name == "on" {
		onTargets, onSource = onSource, onTargets
	}
	doc, err := tree.Parse("p.bpel", fmt.Appendf(nil, `<process name="P" targetNamespace="urn:p" xmlns=%q xmlns:x=%q>
		<empty><targets %s><target linkName="a"/></targets><sources><source linkName="b" %s/></sources></empty></process>`,
		syntax.Namespace, syntax.ExtensionNamespace, onTargets, onSource), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, findings := syntax.Parse(doc)
	return len(findings) == 0 && (len(p.Exprs) == 0 || p.Exprs[0].Err == nil)
}
