package tutti_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/value"
)

// lab returns process Lab, which receives $in by operation run, does the activities,
// and replies with $out. Its partner link site has operation visit, from $in to $out.
// A correlation set can have property l:id, which is the text of a message.
func lab(activities, wsdl string) fs.FS {
	return fstest.MapFS{
		"lab.wsdl": {Data: []byte(`<definitions targetNamespace="urn:lab" xmlns:l="urn:lab" xmlns="http://schemas.xmlsoap.org/wsdl/"
			xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:plnk="http://docs.oasis-open.org/wsbpel/2.0/plnktype"
			xmlns:vprop="http://docs.oasis-open.org/wsbpel/2.0/varprop" xmlns:java="http://schemas.xmlsoap.org/wsdl/java/">
		<types><xs:schema targetNamespace="urn:lab"><xs:element name="note"/></xs:schema></types>
		<message name="note"><part name="body" element="l:note"/></message>
		<vprop:property name="id" type="xs:string"/>
		<vprop:propertyAlias propertyName="l:id" messageType="l:note" part="body"/>
		<portType name="Lab">
			<operation name="run"><input message="l:note"/><output message="l:note"/></operation>
		</portType>
		<portType name="Site">
			<operation name="visit"><input message="l:note"/><output message="l:note"/><fault name="closed" message="l:note"/></operation>
		</portType>
		<plnk:partnerLinkType name="Lab"><plnk:role name="lab" portType="l:Lab"/></plnk:partnerLinkType>
		<plnk:partnerLinkType name="Site"><plnk:role name="site" portType="l:Site"/></plnk:partnerLinkType>` + wsdl + `</definitions>`)},
		"lab.bpel": {Data: []byte(`<process name="Lab" targetNamespace="urn:lab" xmlns:l="urn:lab" xmlns:tt="urn:tutti:bpel:1"
			xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:sref="http://docs.oasis-open.org/wsbpel/2.0/serviceref"
			xmlns:wsa="http://www.w3.org/2005/08/addressing">
		<import namespace="urn:lab" location="lab.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
		<partnerLinks>
			<partnerLink name="client" partnerLinkType="l:Lab" myRole="lab"/>
			<partnerLink name="site" partnerLinkType="l:Site" partnerRole="site"/>
		</partnerLinks>
		<variables><variable name="in" messageType="l:note"/><variable name="out" messageType="l:note"/></variables>
		<correlationSets><correlationSet name="byID" properties="l:id"/></correlationSets>
		<sequence>
			<receive partnerLink="client" operation="run" variable="in" createInstance="yes"/>
			<assign><copy><from variable="in"/><to variable="out"/></copy></assign>` + activities + `
			<reply partnerLink="client" operation="run" variable="out"/>
		</sequence></process>`)},
	}
}

const visit = `<invoke partnerLink="site" operation="visit" inputVariable="in" outputVariable="out"/>`

func labName(local string) value.Name { return value.Name{Space: "urn:lab", Local: local} }

func note(text string) value.Message { return value.NewMessage(value.Leaf(labName("note"), text)) }

// run returns the text of Lab's reply, or of its error.
func run(t *testing.T, e *tutti.Engine, text string) string {
	t.Helper()
	reply, err := e.Call(t.Context(), "Lab", "run", note(text))
	if err != nil {
		return err.Error()
	}
	return reply.Parts[0].Text()
}

func withYAML(t *testing.T, yaml string) tutti.Option {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tutti.yaml")
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return tutti.WithConfig(file)
}
