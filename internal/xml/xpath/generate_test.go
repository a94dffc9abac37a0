package xpath

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator makes documents and well-typed expressions from a seed.
type generator struct {
	*rand.Rand
	// hosted adds the variables of host, and what libxml2 does in its own way: the
	// text of fractions, the order of namespaces, and what follows an attribute.
	hosted   bool
	elements int
}

func newGenerator(seed uint64, hosted bool) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), hosted: hosted}
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) text() string {
	return g.pick("1", "2", "2", "3.5", "-4", " 2 ", "x", "x y", "é", "07")
}

// element gives each element its own power of two, so that a sum names a set.
func (g *generator) element(depth int) string {
	var b strings.Builder
	name := g.pick("a", "a", "b", "c", "w:a")
	fmt.Fprintf(&b, `<%s xmlns:w="urn:w" n="%d"`, name, 1<<g.elements)
	g.elements++
	for _, attr := range []string{"x", "w:y", "xml:lang"} {
		if g.IntN(3) == 0 {
			fmt.Fprintf(&b, ` %s="%s"`, attr, g.text())
		}
	}
	b.WriteString(">")
	for range g.IntN(3) + depth {
		if depth > 0 && g.elements < 28 && g.IntN(3) > 0 {
			b.WriteString(g.element(depth - 1))
		} else {
			b.WriteString(g.pick(g.text(), g.text(), g.text(), "<!--2-->", "<?p 1?>"))
		}
	}
	return b.String() + "</" + name + ">"
}

// expand picks a form, and fills in its N, F, S, B and X: a node-set, a number, a
// string, a boolean and any of them.
func (g *generator) expand(depth int, forms ...string) string {
	var b strings.Builder
	for _, r := range g.pick(forms...) {
		if i := strings.IndexRune("NFSBX", r); i >= 0 {
			b.WriteString([]func(int) string{g.nodes, g.number, g.string, g.boolean, g.any}[i](depth - 1))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (g *generator) any(depth int) string { return g.expand(depth+1, "N", "N", "F", "S", "B") }

func (g *generator) nodes(depth int) string {
	if depth > 0 && g.IntN(4) == 0 {
		return g.expand(depth, "(N | N)", "(N | N)/..", "(N)"+g.predicate(0), "(N)[B]", "(N)/*", "(N)//text()")
	}
	path := g.pick("", "", "", "/*/", "//", ".//")
	if g.hosted && g.IntN(3) == 0 {
		path = "$e/"
	}
	for range g.IntN(3) {
		path += g.step(depth) + g.pick("/", "/", "/", "//")
	}
	if g.IntN(4) == 0 {
		return path + g.pick("@x", "@*", "@w:*", "@n", "@*[2]", "@x/..", "@x/ancestor::*")
	}
	return path + g.step(depth)
}

func (g *generator) step(depth int) string {
	if g.IntN(12) == 0 {
		return g.pick(".", "..")
	}
	var step string
	if axis := Axis(g.IntN(26)); axis <= PrecedingAxis && (g.hosted || (axis != AttributeAxis && axis != NamespaceAxis)) {
		step = axis.String() + "::"
	}
	step += g.pick("*", "*", "*", "*", "node()", "node()", "a", "a", "b", "w:a", "w:*", "text()",
		g.pick("comment()", "processing-instruction()", "processing-instruction('p')"))
	for g.IntN(3) == 0 {
		step += g.predicate(depth)
	}
	return step
}

func (g *generator) predicate(depth int) string {
	switch {
	case depth > 0 && g.IntN(2) == 0:
		return g.expand(depth, "[X]", "[B]", "[position() "+g.comparison()+" F]")
	case g.hosted && g.IntN(4) == 0:
		return g.pick("[$i]", "[$any]", "[$b]", "[$i - 1]", "[position() < $any]")
	}
	return g.pick("[1]", "[2]", "[last()]", "[last() - 1]", "[position() mod 2 = 1]", "[@x]",
		"[position() "+g.comparison()+" "+g.pick("1", "2", "2.5")+"]")
}

func (g *generator) comparison() string { return g.pick("=", "=", "!=", "<", "<=", ">", ">=") }

func (g *generator) number(depth int) string {
	if depth <= 0 {
		return g.pick("0", "1", "2", "3", ".5", "2.25", "-1", "number()")
	}
	return g.expand(depth, "(F + F)", "(F - F * F)", "(F div F)", "(F mod F)", "-(X)", "count(N)", "count(N)", "sum(N)",
		"number(X)", "string-length(S)", "floor(F)", "ceiling(F)", "round(F)", "((N) + 1)")
}

func (g *generator) string(depth int) string {
	if depth <= 0 {
		return g.pick("'"+g.text()+"'", "'"+g.text()+"'", "''", "name()", "string()")
	}
	if g.hosted && g.IntN(8) == 0 {
		return g.expand(depth, "string(F)", "$s")
	}
	return g.expand(depth, "string(N)", "string(B)", "string(count(N))", "concat(S, N)", "substring(S, F)", "substring(S, F, F)",
		"substring-before(S, S)", "substring-after(N, S)", "normalize-space(N)", "translate(S, S, S)", "name(N)",
		"local-name(N)", "namespace-uri(N)")
}

func (g *generator) boolean(depth int) string {
	if depth <= 0 {
		return g.pick("true()", "false()", "lang('x')")
	}
	op := g.comparison()
	return g.expand(depth, "(X "+op+" X)", "(N "+op+" X)", "(X "+op+" N)", "(N "+op+" N)", "(X "+op+" X = X)",
		"(X and X)", "(X or X and B)", "not(X)", "boolean(N)", "contains(N, S)", "starts-with(S, S)")
}
