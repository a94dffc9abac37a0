package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

func parse(t *testing.T, content string) *syntax.Process {
	t.Helper()
	source := `<process name="p" targetNamespace="urn:p" suppressJoinFailure="yes" xmlns:x="urn:x" xmlns="` +
		syntax.Namespace + `">` + content + `</process>`
	doc, err := tree.Parse("p.bpel", []byte(source), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, found := syntax.Parse(doc)
	if len(found) > 0 {
		t.Fatal(found)
	}
	return p
}

// TestNumbers pins what stored instances and events depend on.
func TestNumbers(t *testing.T) {
	p := parse(t, `
		<faultHandlers><catch faultName="x:a"><exit/></catch><catch faultName="x:b"><rethrow/></catch></faultHandlers>
		<sequence>
			<empty/><x:empty/>
			<scope exitOnStandardFault="yes" suppressJoinFailure="no">
				<invoke partnerLink="l" operation="o"><catchAll><empty/></catchAll></invoke>
			</scope>
			<empty/>
			<if><condition>1</condition><empty/><else><empty suppressJoinFailure="no"/></else></if>
		</sequence>`)
	var got []string
	syntax.Inspect(p.Scope, func(a syntax.Activity) bool {
		s := a.Base()
		got = append(got, fmt.Sprintf("%d-%d %T %s %t %t", s.Number, s.Last, a, s.Path(), s.SuppressJoinFailure, s.ExitOnStandardFault))
		if p.Activities[s.Number].Base().Node != s.Node {
			t.Errorf("%s is not listed under its number", s.Path())
		}
		for c := range syntax.Children(a) {
			if c.Base().Parent != a {
				t.Errorf("%s has the wrong parent", c.Base().Path())
			}
		}
		return true
	})
	want := []string{
		"0-11 *syntax.Scope /process true false",
		"1-1 *syntax.Exit /process/faultHandlers/catch[1]/exit true false",
		"2-2 *syntax.Rethrow /process/faultHandlers/catch[2]/rethrow true false",
		"3-11 *syntax.Sequence /process/sequence true false",
		"4-4 *syntax.Empty /process/sequence/empty[1] true false",
		"5-7 *syntax.Scope /process/sequence/scope false true",
		"6-7 *syntax.Scope /process/sequence/scope/invoke false true",
		"7-7 *syntax.Empty /process/sequence/scope/invoke/catchAll/empty false true",
		"6-6 *syntax.Invoke /process/sequence/scope/invoke false true",
		"8-8 *syntax.Empty /process/sequence/empty[2] true false",
		"9-11 *syntax.If /process/sequence/if true false",
		"10-10 *syntax.Empty /process/sequence/if/empty true false",
		"11-11 *syntax.Empty /process/sequence/if/else/empty false false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestImpliedDeclarationsComeFirst(t *testing.T) {
	p := parse(t, `<forEach counterName="i" parallel="yes">
		<startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue>
		<scope>
			<messageExchanges><messageExchange name="m"/></messageExchanges>
			<variables><variable name="v" type="x:t"/></variables>
			<empty/>
		</scope></forEach>`)
	s := p.Scope.Body.(*syntax.ForEach).Body
	var got []string
	for _, v := range s.Variables {
		got = append(got, fmt.Sprint(v.Index, ":", v.Name))
	}
	for _, x := range s.Exchanges {
		got = append(got, fmt.Sprint(x.Index, ":", x.Name))
	}
	if want := []string{"0:i", "1:v", "0:", "1:m"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLiteral(t *testing.T) {
	for content, want := range map[string]string{
		"":                       "",
		" a <!-- c -->b ":        " a b ",
		" <x:e> c </x:e> ":       " c ",
		"<![CDATA[<e/>]]>":       "<e/>",
		"<sequence>s</sequence>": "s",
	} {
		p := parse(t, `<assign><copy><from><literal>`+content+`</literal></from><to variable="v"/></copy></assign>`)
		from := p.Scope.Body.(*syntax.Assign).Operations[0].(*syntax.Copy).From
		if from.Kind != syntax.LiteralSpec || from.Literal.Text() != want {
			t.Errorf("%q gives kind %d and %q, want %q", content, from.Kind, from.Literal.Text(), want)
		}
	}
}

func TestExpr(t *testing.T) {
	p := parse(t, "<while><condition xmlns:y='urn:y'><documentation>why</documentation>\n  $a &lt;</condition><empty/></while>")
	e := p.Scope.Body.(*syntax.While).Condition
	if space, _ := e.Namespaces.Lookup("y"); space != "urn:y" || e.Language != syntax.XPath1 || e.Text != "\n  $a <" {
		t.Errorf("got %+v", e)
	}
	if e.Tree != nil || e.Err == nil {
		t.Errorf("got the tree %v and the error %v", e.Tree, e.Err)
	}
	if got := e.Position().String(); got != "p.bpel:2:3" {
		t.Errorf("it starts at %s", got)
	}
}
