package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

const echoWSDL = `<?xml version="1.0" encoding="UTF-8"?>
<definitions targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/"
    xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:plnk="http://docs.oasis-open.org/wsbpel/2.0/plnktype">
  <types><xs:schema targetNamespace="urn:t"><xs:element name="text" type="xs:string"/></xs:schema></types>
  <message name="text"><part name="body" element="t:text"/></message>
  <portType name="Echo"><operation name="echo"><input message="t:text"/><output message="t:text"/></operation></portType>
  <plnk:partnerLinkType name="Link"><plnk:role name="echo" portType="t:Echo"/></plnk:partnerLinkType>
</definitions>`

// replying returns a process that replies with the result of an expression.
func replying(expression string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<process name="Echo" targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
    xmlns:bpel="http://docs.oasis-open.org/wsbpel/2.0/process/executable">
  <import namespace="urn:t" location="../wsdl/écho service.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="echo"/></partnerLinks>
  <variables><variable name="v" messageType="t:text"/></variables>
  <sequence>
    <receive partnerLink="client" operation="echo" variable="v" createInstance="yes"/>
    <assign><copy><from>` + expression + `</from><to variable="v" part="body"/></copy></assign>
    <reply partnerLink="client" operation="echo" variable="v"/>
  </sequence>
</process>`
}

func files(folder, process string) fstest.MapFS {
	return fstest.MapFS{
		folder + "/bpel/echo.bpel":         {Data: []byte(process)},
		folder + "/wsdl/écho service.wsdl": {Data: []byte(echoWSDL)},
	}
}

func readOne(t testing.TB, fsys fstest.MapFS, path string) *Definition {
	t.Helper()
	definitions, findings := Read(fsys, path)
	if len(definitions) != 1 {
		t.Fatalf("%d definitions; findings: %v", len(definitions), findings)
	}
	return definitions[0]
}

// echo runs an instance, and returns the text of its reply or its fault.
func echo(d *Definition, text string) string {
	body := tree.NewElement(tree.Name{Space: "urn:t", Local: "text"}, "", nil, nil, tree.NewText(text))
	start := &vm.Start{Route: d.Program.Ports[0].Routes[0], Message: &value.Message{Parts: []value.Value{value.Element(body)}}, Request: "r"}
	reply := vm.New(d.Program).Step(&vm.Env{Now: time.Now(), Budget: 100}, start).Replies[0]
	if reply.Fault != nil {
		return reply.Fault.Error()
	}
	return reply.Message.Parts[0].Text()
}

func TestHashNamesTheContent(t *testing.T) {
	here := readOne(t, files("a", replying("1")), "a")
	if there := readOne(t, files("b/c", replying("1")), "b/c/bpel/echo.bpel"); there.Hash != here.Hash {
		t.Error("the same files in another folder have another hash")
	}
	changed := files("a", replying("1"))
	changed["a/wsdl/écho service.wsdl"].Data = []byte(echoWSDL + "\n")
	if readOne(t, changed, "a").Hash == here.Hash {
		t.Error("a change in an import leaves the hash as it is")
	}
}

func TestRestoreNeedsNoFilesAndChecksNoRule(t *testing.T) {
	a, err := decodeArchive(readOne(t, files("a", replying("concat($v.body, '!')")), "a").Archive)
	if err != nil {
		t.Fatal(err)
	}
	// As if an earlier release had let this pass.
	a.files[a.main] = []byte(strings.Replace(string(a.files[a.main]), "<receive", "<empty/><receive", 1))
	d, err := Restore(a.encode())
	if err != nil {
		t.Fatal(err)
	}
	if got := echo(d, "hi"); got != "hi!" {
		t.Errorf("got %q", got)
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	declare := func(s, encoding string) string { return strings.Replace(s, "UTF-8", encoding, 1) }
	for name, save := range map[string]func(string) (string, error){
		"BOM":    unicode.UTF8BOM.NewEncoder().String,
		"CRLF":   func(s string) (string, error) { return strings.ReplaceAll(s, "\n", "\r\n"), nil },
		"UTF-16": func(s string) (string, error) { return utf16.String(declare(s, "UTF-16")) },
		"windows-1252": func(s string) (string, error) {
			return charmap.Windows1252.NewEncoder().String(declare(s, "windows-1252"))
		},
	} {
		fsys := files("mes procédés", replying("'5 €\nà payer'"))
		for _, f := range fsys {
			saved, err := save(string(f.Data))
			if err != nil {
				t.Fatal(err)
			}
			f.Data = []byte(saved)
		}
		if got := echo(readOne(t, fsys, "mes procédés"), ""); got != "5 €\nà payer" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOneBrokenProcessSparesTheOthers(t *testing.T) {
	fsys := files("a", replying("1"))
	fsys["a/bpel/broken.BPEL"] = &fstest.MapFile{Data: []byte(replying("$missing"))}
	fsys["a/.git/ignored.bpel"] = &fstest.MapFile{Data: []byte("<")}
	definitions, findings := Read(fsys, "a")
	if errs := findings.Errors(); len(definitions) != 1 || len(errs) != 1 || errs[0].File != "a/bpel/broken.BPEL" || errs[0].Line != 9 {
		t.Errorf("%d definitions, and findings %v", len(definitions), findings)
	}
}

func TestStylesheetsReadOnlyTheirDeployment(t *testing.T) {
	top := t.TempDir()
	fsys := files("unit", replying("bpel:doXslTransform('read.xsl', $v.body)"))
	fsys["unit/data/inside.xml"] = &fstest.MapFile{Data: []byte("<a>inside</a>")}
	fsys["outside.xml"] = &fstest.MapFile{Data: []byte("<a>secret</a>")}
	if err := os.CopyFS(top, fsys); err != nil {
		t.Fatal(err)
	}
	outside := filepath.Join(top, "outside.xml")
	if err := os.Symlink(outside, filepath.Join(top, "unit", "link.xml")); err != nil {
		t.Fatal(err)
	}
	const refused = "not one of the deployment's files"
	for location, want := range map[string]string{
		"'../data/inside.xml'":     "inside",
		"'../../outside.xml'":      refused,
		"'file://" + outside + "'": refused,
		"'../link.xml'":            refused,
		"string(.)":                refused,
	} {
		stylesheet := fmt.Sprintf(`<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
			<xsl:template match="/"><xsl:value-of select="document(%s)"/></xsl:template></xsl:stylesheet>`, location)
		if err := os.WriteFile(filepath.Join(top, "unit", "bpel", "read.xsl"), []byte(stylesheet), 0o644); err != nil {
			t.Fatal(err)
		}
		definitions, findings := Read(Disk{}, filepath.Join(top, "unit"))
		if len(definitions) != 1 {
			t.Fatal(findings)
		}
		restored, err := Restore(definitions[0].Archive)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range []*Definition{definitions[0], restored} {
			if got := echo(d, "../../outside.xml"); !strings.Contains(got, want) {
				t.Errorf("document(%s) gave %q, want %q", location, got, want)
			}
		}
	}
}

func FuzzRestore(f *testing.F) {
	f.Add(readOne(f, files("a", replying("1")), "a").Archive)
	f.Fuzz(func(t *testing.T, archive []byte) {
		if d, err := Restore(archive); (d == nil) == (err == nil) {
			t.Errorf("got %v and %v", d, err)
		}
	})
}
