package xsd_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/xsd"
)

const orderSchema = "testdata/order.xsd"

// orders writes instances of orderSchema. One choice in odds is a slip, which
// may or may not make the order invalid; with odds of 0 there is none.
type orders struct {
	*rand.Rand
	odds int
}

func (o orders) slips() bool { return o.odds > 0 && o.IntN(o.odds) == 0 }

func (o orders) pick(choices ...string) string { return choices[o.IntN(len(choices))] }

// text returns one of some valid texts, or slips by one character.
func (o orders) text(valid ...string) string {
	s := o.pick(valid...)
	if !o.slips() {
		return s
	}
	i := o.IntN(len(s))
	return s[:i] + o.pick("", "0", "2", "9", "99", "-", ".", ":", "I", "a") + s[i+o.IntN(2):]
}

func (o orders) attribute(name string, valid ...string) string {
	if o.slips() {
		name = o.pick("", "extra", "xsi:nil")
	}
	if name == "" || name != "placed" && name != "sku" && o.slips() {
		return ""
	}
	return fmt.Sprintf(` %s="%s"`, name, o.text(valid...))
}

func (o orders) element(name, attributes string, content ...string) string {
	if len(content) > 1 && o.slips() {
		i, j := o.IntN(len(content)), o.IntN(len(content))
		content[i], content[j] = o.pick(content[j], content[i]+content[i], "text", "<extra/>", ""), o.pick(content[i], content[j])
	}
	return "<" + name + attributes + ">" + strings.Join(content, "") + "</" + name + ">\n"
}

func (o orders) leaf(name string, valid ...string) string {
	return o.element(name, "", o.text(valid...))
}

func (o orders) line(i int) string {
	return o.element("line", o.attribute("sku", fmt.Sprintf("AB-%d", i)),
		o.leaf("title", "x", "twenty letters, just"),
		o.leaf("quantity", "1", "65535", "007"),
		o.element("price", o.attribute("currency", "EUR", " USD "), o.text("0.01", "12.5", "1000")),
		o.pick("", o.leaf("due", "2024-02-29", "1999-12-31Z"), `<due xsi:nil="true"/>`),
		o.pick("", o.leaf("sizes", "1 true -128", "127")))
}

func (o orders) order(lines int) string {
	content := []string{o.pick(
		o.element("buyer", "", o.leaf("name", "Ann")),
		o.element("buyer", o.attribute("xsi:type", "Company"), o.leaf("name", "Acme"),
			o.pick(o.leaf("vat", "0aFF"), o.leaf("since", "1999", "2001+01:00"))))}
	for i := range lines {
		content = append(content, o.line(i))
	}
	content = append(content,
		o.pick("", o.leaf("gift", "AB-0")),
		o.pick(o.leaf("invoice", "P30D", "-P1Y2MT10H"),
			o.element("card", "", o.leaf("fee", "1.5", "-INF"), o.leaf("number", "9223372036854775807"))),
		o.pick("", `<note xmlns="urn:other">any</note>`))
	attributes := ` xmlns="urn:order" xmlns:xsi="` + xsd.InstanceNamespace + `" version="` + o.text("1", "1.00") + `"`
	return o.element("order", attributes+o.attribute("placed", "2024-12-31T23:59:59Z", "2023-02-28T00:00:00-13:30"), content...)
}

func writeFile(tb testing.TB, path, text string) {
	tb.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
}

func TestVerdictsAgreeWithXmllint(t *testing.T) {
	xmllint := testenv.Program(t, "xmllint")
	set := mustLoad(t, readFile(t, orderSchema))
	o, dir := orders{rand.New(rand.NewPCG(3, 4)), 30}, t.TempDir()
	var paths []string
	for i := range 3000 {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i, ".xml")))
		writeFile(t, paths[i], o.order(1+o.IntN(3)))
	}
	// The exit status says only that some file is invalid.
	output, _ := exec.CommandContext(t.Context(), xmllint, append([]string{"--noout", "--schema", orderSchema}, paths...)...).CombinedOutput()
	reported := map[string]bool{}
	for line := range strings.SplitSeq(string(output), "\n") {
		reported[line] = true
	}
	valid := 0
	for _, path := range paths {
		text, verdict := readFile(t, path), " fails to validate"
		err := set.Validate(parse(t, path, text).Root())
		if err == nil {
			valid, verdict = valid+1, " validates"
		}
		if !reported[path+verdict] {
			t.Errorf("xmllint disagrees with the verdict %v on\n%s", err, text)
		}
	}
	if valid < len(paths)/5 || valid > len(paths)*4/5 {
		t.Errorf("the verdicts are one-sided: %d of %d are valid", valid, len(paths))
	}
}
