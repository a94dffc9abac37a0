package check_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
)

var (
	wantComment = regexp.MustCompile(`<!-- want (.+?) -->`)
	docsRow     = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| (error|warning|either) \\|")
)

func checkFile(tb testing.TB, name string, read func(string) ([]byte, error)) (*syntax.Process, diag.List) {
	tb.Helper()
	loader := tree.NewFiles(read)
	doc, err := loader.Load(nil, name)
	if err != nil {
		tb.Fatal(err)
	}
	return checkDocument(doc, loader)
}

// checkDocument parses, resolves and checks a process, and returns all findings in order.
func checkDocument(doc *tree.Document, loader tree.Loader) (*syntax.Process, diag.List) {
	p, malformed := syntax.Parse(doc)
	if p == nil {
		return nil, malformed
	}
	unresolved := resolve.Process(p, loader)
	return p, slices.Concat(malformed, unresolved, check.Resolved(p, loader)).Sorted()
}

func readTestdata(name string) ([]byte, error) { return os.ReadFile(filepath.Join("testdata", name)) }

func mustRead(tb testing.TB, path ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func processes(tb testing.TB) []string {
	tb.Helper()
	names, err := fs.Glob(os.DirFS("testdata"), "*.bpel")
	if err != nil || len(names) == 0 {
		tb.Fatalf("no processes: %v", err)
	}
	return names
}

// wanted adds "file:line: code" for each code in a want comment of a file.
func wanted(t *testing.T, into map[string]bool, name string) {
	t.Helper()
	for i, line := range strings.Split(mustRead(t, "testdata", name), "\n") {
		if m := wantComment.FindStringSubmatch(line); m != nil {
			for code := range strings.FieldsSeq(m[1]) {
				into[fmt.Sprintf("%s:%d: %s", name, i+1, code)] = true
			}
		}
	}
}

// TestRules compares the findings for each process, and for the files that it
// imports, with the comments beside the offending lines.
func TestRules(t *testing.T) {
	for _, name := range processes(t) {
		t.Run(name, func(t *testing.T) {
			p, found := checkFile(t, name, readTestdata)
			want, got := map[string]bool{}, map[string]bool{}
			wanted(t, want, name)
			if p != nil {
				for _, doc := range p.Documents {
					wanted(t, want, doc.Name)
				}
			}
			for _, d := range found {
				key := fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Code)
				if got[key] = true; !want[key] {
					t.Errorf("unexpected %v", d)
				}
			}
			for key := range want {
				if !got[key] {
					t.Errorf("missing %s", key)
				}
			}
		})
	}
}

// TestEveryCode wants a case and a row of the documentation for each rule,
// and wants them to agree on its severity.
func TestEveryCode(t *testing.T) {
	got, documented := map[string]string{}, map[string]string{}
	for _, name := range processes(t) {
		_, found := checkFile(t, name, readTestdata)
		for _, d := range found {
			if severity := string(d.Severity); cmp.Or(got[d.Code], severity) == severity {
				got[d.Code] = severity
			} else {
				got[d.Code] = "either"
			}
		}
	}
	// The codes of dialects come before, and have their cases with the dialects.
	_, ours, _ := strings.Cut(mustRead(t, testenv.Root(t), "docs", "checks.md"), "## Files and syntax")
	for _, row := range docsRow.FindAllStringSubmatch(ours, -1) {
		documented[row[1]] = row[2]
	}
	for n := 1; n <= 95; n++ {
		if code := fmt.Sprintf("SA%05d", n); n != 49 && got[code] == "" {
			t.Errorf("%s has no case", code)
		}
	}
	for _, code := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(documented))) {
		if got[code] != documented[code] {
			t.Errorf("%s is %q in the cases and %q in the documentation", code, got[code], documented[code])
		}
	}
}

func TestMessages(t *testing.T) {
	for name, messages := range map[string][]string{
		"syntax.bpel": {`<assgn> is not an element of WS-BPEL 2.0 (did you mean "assign"?)`},
		"messages.bpel": {
			`variable "ordr" is not declared (did you mean "order"?)`,
			`port type "Shop" has no operation "pong" (did you mean "ping"?)`,
			`partner link "oyu" is not declared (did you mean "you"?)`,
		},
		"declarations.bpel": {
			`no import defines the message "x:Order" (did you mean "s:Order"?)`,
			`no import defines the type "xs:integr" (did you mean "xs:integer"?)`,
			`variable "order" is already declared at declarations.bpel:29:9`,
		},
		"expressions.bpel": {`function cuont() is not known (did you mean "count"?)`},
		"paths.bpel": {
			`the schema gives <order> no child "id" (did you mean "s:id"?)`,
			`the schema gives <line> no attribute "stock" (did you mean "stocked"?)`,
		},
		"links.bpel": {`link "there" makes a cycle, with "back": its source must wait for its target`},
	} {
		_, found := checkFile(t, name, readTestdata)
		for _, message := range messages {
			if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Message == message }) {
				t.Errorf("%s: no finding says: %s\n%v", name, message, found)
			}
		}
	}
}

// TestABrokenImportHasNoEchoes wants no finding that the intact file would not bring,
// but for the names that a missing file leaves undefined.
func TestABrokenImportHasNoEchoes(t *testing.T) {
	place := func(d diag.Diagnostic) string { return fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Code) }
	for _, name := range processes(t) {
		_, intact := checkFile(t, name, readTestdata)
		for _, missing := range []bool{false, true} {
			_, found := checkFile(t, name, func(file string) ([]byte, error) {
				switch {
				case file != "shop.wsdl":
					return readTestdata(file)
				case missing:
					return nil, fs.ErrNotExist
				}
				return []byte("<definitions>"), nil
			})
			for _, d := range found {
				known := slices.ContainsFunc(intact, func(other diag.Diagnostic) bool { return place(other) == place(d) })
				lacking := d.Code == "SA00010" || d.Code == check.CodeBrokenImport
				if !known && d.Code != resolve.CodeImportFailed && (!missing || !lacking) {
					t.Errorf("%s, missing %t: %v", name, missing, d)
				}
			}
		}
	}
}

// TestAMistakenWriteIsNotAlsoAMissingOne wants the mistake alone to be reported.
func TestAMistakenWriteIsNotAlsoAMissingOne(t *testing.T) {
	head, _, _ := strings.Cut(mustRead(t, "testdata", "unset.bpel"), "<!-- Written too late. -->")
	to := func(spec string) string { return `<assign><copy><from>1</from>` + spec + `</copy></assign>` }
	for write, code := range map[string]string{
		to(`<to>$v.wrong</to>`):     "SA00010",
		to(`<to>$v.wrong[$n]</to>`): "SA00010",
		to(`<to>$w</to>`):           "SA00010",
		to(`<to variable="w"/>`):    "SA00010",
		to(`<to>$v[</to>`):          check.CodeXPathSyntax,
		`<receive partnerLink="me" operation="place" variable="w"/>`: "SA00010",
	} {
		text := head + `<scope><variables><variable name="v" messageType="s:Order"/></variables><sequence>` +
			write + `<validate variables="v"/></sequence></scope></sequence></process>`
		_, found := checkFile(t, "mistaken.bpel", func(file string) ([]byte, error) {
			if file == "mistaken.bpel" {
				return []byte(text), nil
			}
			return readTestdata(file)
		})
		has := func(code string) bool {
			return slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == code })
		}
		if !has(code) || has(check.CodeUnsetVariable) {
			t.Errorf("%s: want %s and no %s, got %v", write, code, check.CodeUnsetVariable, found)
		}
	}
}

// TestAsSaved checks files in the forms that editors give them.
func TestAsSaved(t *testing.T) {
	forms := map[string]func(string) []byte{
		"BOM":  func(s string) []byte { return []byte("\uFEFF" + s) },
		"CRLF": func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r\n")) },
		"UTF-16": func(s string) (data []byte) {
			for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return data
		},
	}
	for _, name := range processes(t) {
		_, want := checkFile(t, name, readTestdata)
		for form, save := range forms {
			_, got := checkFile(t, name, func(name string) ([]byte, error) {
				data, err := readTestdata(name)
				return save(string(data)), err
			})
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s with %s:\n got %v\nwant %v", name, form, got, want)
			}
		}
	}
}
