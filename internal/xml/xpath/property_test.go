package xpath

import (
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
)

// TestFastPathsAgreeWithPlain checks each closure of the usual code against the
// value from code that has no direct paths, early stops, pruning or rewritten steps.
func TestFastPathsAgreeWithPlain(t *testing.T) {
	for seed := range uint64(100) {
		g := newGenerator(seed, true)
		doc := parse(t, g.element(3))
		for range 100 {
			src := g.any(g.IntN(4))
			e, err := Parse(src)
			if err != nil {
				t.Fatalf("%s: %v", src, err)
			}
			plain, err := (&compiler{static: host(doc.Root()), plain: true}).expr(e)
			if err != nil {
				t.Fatalf("%s: %v", src, err)
			}
			want, err := plain.Value(atRoot(doc))
			if err != nil {
				t.Fatalf("%s: %v", src, err)
			}
			if !agrees(mustCompile(t, src, host(doc.Root())), atRoot(doc), want) {
				t.Fatalf("seed %d: %s should be %s in %s", seed, src, show(want), doc.Node)
			}
		}
	}
}

func agrees(code Code, c *Context, want Value) bool {
	v, err1 := code.Value(c)
	b, err2 := code.Bool(c)
	f, err3 := code.Number(c)
	s, err4 := code.String(c)
	if code.Tally != nil {
		first, count, err := code.Tally(c)
		if err != nil || count != len(want.Nodes()) || count > 0 && first != want.Nodes()[0].Node() {
			return false
		}
	}
	return err1 == nil && err2 == nil && err3 == nil && err4 == nil &&
		b == want.Bool() && s == want.String() && FormatNumber(f) == FormatNumber(want.Number()) &&
		v.Type() == want.Type() && slices.EqualFunc(v.Nodes(), SortNodes(slices.Clone(want.Nodes())), same)
}

func TestShortDecimalsAgreeWithStrconv(t *testing.T) {
	g := newGenerator(1, true)
	for range 20_000 {
		digits := strconv.Itoa(g.IntN(math.MaxInt) >> g.IntN(63))
		point := g.IntN(len(digits) + 1)
		s := digits[:point] + "." + digits[point:]
		if want, err := strconv.ParseFloat(s, 64); err != nil || ParseNumber(s) != want {
			t.Fatalf("ParseNumber(%q) = %v, want %v", s, ParseNumber(s), want)
		}
	}
}

// TestAgreesWithXmllint gives xmllint all the expressions for a document as one concat().
func TestAgreesWithXmllint(t *testing.T) {
	xmllint := testenv.Program(t, "xmllint")
	for seed := range uint64(150) {
		g := newGenerator(seed, false)
		text := g.element(3)
		doc := parse(t, text)
		var sources []string
		for range 20 {
			sources = append(sources, g.boolean(3), g.number(3), g.string(3), fingerprint(g.nodes(2)))
		}
		for i, src := range sources { // xmllint has no way to bind a prefix
			sources[i] = strings.NewReplacer(
				"w:a", "*[name() = 'w:a']", "w:*", "*[namespace-uri() = 'urn:w']").Replace(src)
		}
		cmd := exec.CommandContext(t.Context(), xmllint, "--xpath", "concat("+strings.Join(sources, ", '¦', ")+")", "-")
		cmd.Stdin = strings.NewReader(text)
		out, err := cmd.Output()
		answers := strings.Split(strings.TrimSuffix(string(out), "\n"), "¦")
		if err != nil || len(answers) != len(sources) {
			t.Fatalf("seed %d: xmllint gave %d answers, %v", seed, len(answers), err)
		}
		for i, src := range sources {
			got, err := mustCompile(t, src, Static{}).Value(&Context{Node: tree.NewCursor(doc.Node, 0)})
			if err != nil || !sameAnswer(got, answers[i]) {
				t.Errorf("seed %d: %s\ngot %q, %v; xmllint gives %q in\n%s", seed, src, got, err, answers[i], text)
			}
		}
	}
}

// fingerprint returns an expression for a string that tells node-sets apart.
func fingerprint(nodes string) string {
	return strings.ReplaceAll("concat(count(#), ' ', sum(#/@n), ' ', sum(#/../@n), ' ', #, ' ', name((#)[2]), (#)[2], (#)[last()])",
		"#", "("+nodes+")")
}

// sameAnswer allows for libxml2's writing numbers with 15 digits and an exponent.
func sameAnswer(got Value, answer string) bool {
	want, err := strconv.ParseFloat(answer, 64)
	return got.String() == answer ||
		(got.Type() == NumberType && err == nil && math.Abs(got.Number()-want) <= 1e-13*math.Abs(want))
}
