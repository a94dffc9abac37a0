package check_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

// joinFindings checks a flow whose content starts on line 2. In it, [a>] stands
// for an empty activity that is the source of link a, and [>a] for its target element.
func joinFindings(t *testing.T, mustUnderstand, content string) string {
	t.Helper()
	content = regexp.MustCompile(`\[(\w)>\]`).ReplaceAllString(content, `<empty><sources><source linkName="$1"/></sources></empty>`)
	content = regexp.MustCompile(`\[>(\w)\]`).ReplaceAllString(content, `<target linkName="$1"/>`)
	var links string
	for _, m := range regexp.MustCompile(`<source linkName="(\w)"`).FindAllStringSubmatch(content, -1) {
		links += `<link name="` + m[1] + `"/>`
	}
	doc, err := tree.Parse("p.bpel", fmt.Appendf(nil, `<process name="P" targetNamespace="urn:p" xmlns:tt="urn:tutti:bpel:1"`+
		` xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:xs="http://www.w3.org/2001/XMLSchema">`+
		`<extensions><extension namespace="urn:tutti:bpel:1" mustUnderstand="%s"/></extensions>`+
		`<variables><variable name="x" type="xs:int"><from>1</from></variable></variables>`+
		"<flow><links>%s</links>\n%s</flow></process>", mustUnderstand, links, content), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, findings := checkDocument(doc, tree.NewFiles(nil))
	var lines []string
	for _, f := range findings {
		if f.Code != "SA00015" { // it has no start activity
			lines = append(lines, fmt.Sprintf("%d:%d %s %s: %s", f.Line, f.Column, f.Severity, f.Code, f.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func TestJoinFindings(t *testing.T) {
	const (
		either   = `<if><condition>$x = 1</condition>[a>]<else>[b>]</else></if>`
		oneOf3   = `<if><condition>$x = 1</condition>[a>]<elseif><condition>$x = 2</condition>[b>]</elseif><else>[c>]</else></if>`
		twoOf3   = `<empty><targets><joinCondition>$a + $b + $c >= 2</joinCondition>[>a][>b][>c]</targets></empty>`
		and      = `<empty><targets tt:join="and">[>a][>b]</targets></empty>`
		endOfB   = `<empty><targets>[>b]</targets></empty>`
		unsolved = `2:8 warning unsatisfiable-join: the join of <empty> can never be satisfied: `
	)
	join := func(attrs string) string { return `<empty><targets ` + attrs + `>[>a]</targets></empty>[a>]` }
	for name, c := range map[string]struct{ content, want string }{
		"sound": {join(`tt:join="first" tt:timeout="$x" tt:ignoreDeadPaths="yes"`), ""},
		"unknown kind": {join(`tt:join="frist"`),
			`2:17 error bad-keyword: tt:join is one of "or", "and", "unsynchronized-or", "first", not "frist" (did you mean "first"?)`},
		"unknown outcome": {`<empty><sources><source linkName="b" tt:on="success"/></sources></empty>` + endOfB,
			`2:38 error bad-keyword: tt:on is one of "unsatisfied", "timeout", "fault", not "success"`},
		"unknown attribute": {join(`tt:timout="1"`),
			`2:17 error unknown-attribute: <targets> has no attribute tt:timout (did you mean "timeout"?)`},
		"misplaced attribute": {`<empty tt:join="and"/>` + join(""),
			`2:8 error unknown-attribute: tt:join belongs on the activity's <targets>`},
		"kind and condition": {`<empty><targets tt:join="or"><joinCondition>$a</joinCondition>[>a]</targets></empty>[a>]`,
			`2:17 error bad-join: <targets> takes tt:join or a <joinCondition>, not both`},
		"timeout and deadline": {join(`tt:timeout="1" tt:deadline="'2030-01-01'"`),
			`2:32 error bad-join: <targets> takes tt:timeout or tt:deadline, not both`},
		"timeout with an unknown variable": {join(`tt:timeout="$nothing"`), `2:17 error SA00010: variable "nothing" is not declared`},
		"timeout with no quotes":           {join(`tt:timeout="PT10S"`), `2:17 warning SA00027: ...`},
		"endless": {join(`tt:ignoreDeadPaths="yes"`),
			`2:17 error endless-join: a join that ignores dead paths could wait for ever; give it a timeout or a deadline`},
		"timeout link with no timeout": {`<empty><sources><source linkName="b" tt:on="timeout"/></sources></empty>` + endOfB,
			`2:38 warning impossible-outcome: link "b" can never be true: the activity has no join with a timeout or a deadline`},
		"link out of a repeated activity": {`<sequence><targets tt:join="unsynchronized-or">[>a]</targets>[b>]</sequence>[a>]` + endOfB,
			`2:96 error repeated-link: link "b" is declared outside <sequence>, which an unsynchronized-or join may run more than once`},
		"and of parallel activities": {and + `[a>][b>]`, ""},
		"or of two branches":         {`<empty><targets tt:join="or">[>a][>b]</targets></empty>` + either, ""},
		"and of two branches":        {and + either, unsolved + `"a" and "b" come from different branches of <if>`},
		"and of two branches, a step on": {and + strings.Replace(either, "[b>]", "[c>]", 1) +
			`<empty><targets>[>c]</targets><sources><source linkName="b"/></sources></empty>`,
			unsolved + `"a" and "b" come from different branches of <if>`},
		"and of a branch and the lack of the other": {and + strings.Replace(either, "[b>]", "[c>]", 1) +
			`<empty><targets>[>c]</targets><sources><source linkName="b" tt:on="unsatisfied"/></sources></empty>`, ""},
		"and of two outcomes": {and + `<empty name="step"><sources><source linkName="a"/><source linkName="c" tt:on="fault"/></sources></empty>` +
			`<empty><targets>[>c]</targets><sources><source linkName="b"/></sources></empty>`,
			unsolved + `"a" and "b" come from different outcomes of <empty> "step"`},
		"two of three":          {twoOf3 + `[c>]` + either, ""},
		"two of three branches": {twoOf3 + oneOf3, strings.Replace(unsolved, "2:8", "2:17", 1) + "its condition is false..."},
	} {
		t.Run(name, func(t *testing.T) {
			got := joinFindings(t, "yes", c.content)
			if start, cut := strings.CutSuffix(c.want, "..."); got != c.want && (!cut || !strings.HasPrefix(got, start)) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestJoinExtensionMustBeUnderstood(t *testing.T) {
	got := joinFindings(t, "no", `<empty><targets tt:join="and" tt:timeout="1">[>a]</targets></empty>[a>]`)
	want := `2:17 error undeclared-extension: tt:join changes how the process runs, ` +
		`so <extensions> needs <extension namespace="urn:tutti:bpel:1" mustUnderstand="yes"/>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
