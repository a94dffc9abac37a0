package xpath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
)

const order = `<order xmlns:w="urn:w" no="7" xml:lang="en-GB"><w:n>10</w:n>` +
	`<item xml:id="i1" price="2.5">pen</item><!--note--><item xml:id="i2" price="4">ink<size>3</size></item>` +
	`<?print fast?><div>6</div></order>`

var errUnset = errors.New("the variable is not set")

func parse(tb testing.TB, text string) *tree.Document {
	tb.Helper()
	doc, err := tree.Parse("test.xml", []byte(text), tree.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

// host has variables of each type. Like a BPEL variable, $e is the root of its own tree.
func host(element *tree.Node) Static {
	variables := map[string]Code{
		"i":     {Type: NumberType, Number: func(*Context) (float64, error) { return 2, nil }},
		"s":     {Type: StringType, String: func(*Context) (string, error) { return "ink3", nil }},
		"b":     {Type: BoolType, Bool: func(*Context) (bool, error) { return true, nil }},
		"any":   {Value: func(*Context) (Value, error) { return NumberValue(2), nil }},
		"e":     {Type: NodesType, Node: func(*Context) (tree.Cursor, error) { return tree.NewCursor(element, 1), nil }},
		"unset": {Type: NodesType, Node: func(*Context) (tree.Cursor, error) { return tree.Cursor{}, errUnset }},
	}
	return Static{
		Namespaces: (*tree.Scope)(nil).Bind("w", "urn:w"),
		Variable:   func(name tree.Name) (Code, error) { return variables[name.Local], nil },
		Function: func(name tree.Name, args []Code, _ *Call) (Code, bool, error) {
			if name != (tree.Name{Space: "urn:w", Local: "same"}) || len(args) != 1 {
				return Code{}, false, nil
			}
			return args[0], true, nil
		},
	}
}

func compile(src string, s Static) (Code, error) {
	e, err := Parse(src)
	if err != nil {
		return Code{}, err
	}
	return Compile(e, s)
}

func mustCompile(tb testing.TB, src string, s Static) Code {
	tb.Helper()
	code, err := compile(src, s)
	if err != nil {
		tb.Fatalf("%.200s: %v", src, err)
	}
	return code
}

// atRoot returns a context at the document element.
func atRoot(doc *tree.Document) *Context {
	return &Context{Node: new(tree.NewCursor(doc.Node, 0)).Child(0), Position: 1, Size: 1}
}

// show gives a node-set as the names, or else the texts, of its nodes.
func show(v Value) string {
	if v.Type() != NodesType {
		return v.String()
	}
	var names []string
	for _, n := range v.Nodes() {
		if name := n.Node().Name().Local; name != "" {
			names = append(names, name)
		} else {
			names = append(names, "'"+n.Node().Text()+"'")
		}
	}
	return fmt.Sprint(names)
}

func TestEvaluation(t *testing.T) {
	doc := parse(t, order)
	for _, c := range [][2]string{
		{"1 + 2 * 3 - -4", "11"},
		{"8 div 2 div 2", "2"},
		{"div div div * 3", "3"},
		{"* * *", "100"},
		{"concat(5 mod -2, -5 mod 2, 5.5 mod 2, 1 mod 0)", "1-11.5NaN"},
		{"1 div (-4 mod 2)", "-Infinity"},
		{"3 > 2 > 1", "false"},
		{"1 = 2 = 0", "true"},
		{"'1.0' = 1 and '1.0' != '1' and 'a' = true()", "true"},
		{"item = 'pen' and item != 'pen' and not(w:n != 10)", "true"},
		{"none = none or none != none or none < 1", "false"},
		{"none = false() and none < true() and $e = true() and $e > false()", "true"},
		{"item/@price > //size and item/@price < //size", "true"},
		{"item[$i]/@price * $i", "8"},
		{"item[$any] = $s", "true"},
		{"item[1.5] | item[0] | item[0 div 0]", "[]"},
		{"*[position() > 1][position() < 3][last()]/text()", "['ink']"},
		{"//size/ancestor::*[1]", "[item]"},
		{"(//size/ancestor::*)[1]", "[order]"},
		{"//size/preceding::node()", "[n '10' item 'pen' 'note' 'ink']"},
		{"item[2]/@price/following::*", "[size div]"},
		{"item[2]/@price/preceding::*", "[n item]"},
		{"@no/following-sibling::node()", "[]"},
		{"div | @no | . | namespace::w | namespace::*", "[order xml w no div]"},
		{"comment() | processing-instruction('print') | w:*", "[n 'note' print]"},
		{"concat(name(*), ' ', local-name(*), ' ', namespace-uri(*), name(none))", "w:n n urn:w"},
		{"id('i2 i1 i9')/@price", "[price price]"},
		{"item[lang('EN') and not(lang('e'))]", "[item item]"},
		{"$e/item[/@no = 7]/..", "[order]"},
		{"count($e | $e | . | $e/..)", "2"},
		{"w:same(item)[2]/size", "[size]"},
		{"sum(item/@price) + count(//node())", "19.5"},
		{"substring('12345', 1.5, 2.6)", "234"},
		{"substring('12345', -42, 1 div 0)", "12345"},
		{"substring('12345', -1 div 0, 1 div 0)", ""},
		{"concat(substring('a𝄞é', 2, 1), string-length('a𝄞é'))", "𝄞3"},
		{"concat(substring-before('a/b', '/'), substring-after('a/b', ''), substring-before('a', 'x'))", "aa/b"},
		{"normalize-space(' a \t\n b\u00a0 ')", "a b\u00a0"},
		{"translate('--aéaç', 'aéa-', 'Ae')", "AeAç"},
		{"concat(round(2.5), round(-2.5), round(0.49999999999999994), 1 div round(-0.2))", "3-20-Infinity"},
		{"true() or $unset", "true"},
	} {
		v, err := mustCompile(t, c[0], host(doc.Root())).Value(atRoot(doc))
		if got := show(v); err != nil || got != c[1] {
			t.Errorf("%s: got %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestNumbersAsText(t *testing.T) {
	for f, want := range map[float64]string{
		math.Copysign(0, -1): "0", 1e21: "1000000000000000000000", 1e-7: "0.0000001", 1.0 / 3: "0.3333333333333333",
		-2.5: "-2.5", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		if got := FormatNumber(f); got != want {
			t.Errorf("FormatNumber(%v) = %s, want %s", f, got, want)
		}
	}
	for s, want := range map[string]float64{"\t12\n": 12, "-.5": -0.5, "3.": 3, "007": 7} {
		if got := ParseNumber(s); got != want {
			t.Errorf("ParseNumber(%q) = %v, want %v", s, got, want)
		}
	}
	for _, s := range []string{"", ".", "-", "+1", "1e3", "0x10", "1_0", "Infinity", "- 1", "1 2"} {
		if got := ParseNumber(s); !math.IsNaN(got) {
			t.Errorf("ParseNumber(%q) = %v, want NaN", s, got)
		}
	}
}

func TestStaticErrors(t *testing.T) {
	for src, want := range map[string]SyntaxError{
		"":                       {0, "expected an expression, but the expression ends"},
		"a b":                    {2, `expected an operator, found "b"`},
		"a[1":                    {3, `expected "]", but the expression ends`},
		"1 + 'x":                 {4, "the string has no closing quote"},
		"a && b":                 {2, `expected an operator, found "&"`},
		"up::a":                  {0, `expected the name of an axis, found "up"`},
		"a//":                    {3, "expected a name or a node test, but the expression ends"},
		"$ a":                    {0, `expected a variable name after "$"`},
		"a/p:b":                  {2, `prefix "p" is not declared`},
		"1 + $v":                 {4, "variable $v is not declared"},
		"not(f())":               {4, "function f() is not defined"},
		"substring('a')":         {0, "substring() takes 2 or 3 arguments, not 1"},
		strings.Repeat("(", 1e6): {200, "the expression nests deeper than the limit of 200"},
		strings.Repeat("-", 1e6): {200, "the expression nests deeper than the limit of 200"},
	} {
		_, err := compile(src, Static{})
		if got, ok := errors.AsType[*SyntaxError](err); !ok || *got != want {
			t.Errorf("%.20s: got %#v, want %#v", src, err, want)
		}
	}
}

func TestDynamicErrors(t *testing.T) {
	s := host(parse(t, order).Root())
	for _, src := range []string{"$unset", "$unset/a + 1", "count($unset//a)", "$e/item[$unset]", "$e/* = $unset/a", "$e/*[. = $unset]"} {
		if _, err := mustCompile(t, src, s).Bool(&Context{}); !errors.Is(err, errUnset) {
			t.Errorf("%s: got %v", src, err)
		}
	}
	for src, want := range map[string]string{
		"a": "context node", "/": "context node", "string()": "context node", "lang('en')": "context node",
		"$i/a": "found a number", "$any/.": "found a number", "count($s)": "found a string", "$e | $b": "found a boolean",
	} {
		if _, err := mustCompile(t, src, s).Bool(&Context{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", src, err, want)
		}
	}
}

func TestHostClosuresAreKept(t *testing.T) {
	code := mustCompile(t, "$v + 1", Static{Variable: func(tree.Name) (Code, error) {
		return Code{
			Type:   StringType,
			String: func(*Context) (string, error) { return "1e3", nil },
			Number: func(*Context) (float64, error) { return 1000, nil },
		}, nil
	}})
	if got, err := code.Number(&Context{}); got != 1001 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestInspect(t *testing.T) {
	e, err := Parse("f(-$a, $b[$c]/x[$d]) | $e")
	if err != nil {
		t.Fatal(err)
	}
	var offsets []int
	Inspect(e, func(e Expr) bool {
		if _, ok := e.(*Variable); ok {
			offsets = append(offsets, e.Offset())
		}
		return true
	})
	if want := []int{3, 7, 10, 16, 23}; !slices.Equal(offsets, want) {
		t.Errorf("got %v, want %v", offsets, want)
	}
}

func FuzzExpression(f *testing.F) {
	g := newGenerator(1, true)
	for range 30 {
		f.Add(g.any(3))
	}
	doc := parse(f, order)
	f.Fuzz(func(t *testing.T, src string) {
		code, err := compile(src, host(doc.Root()))
		if err != nil {
			if e, ok := errors.AsType[*SyntaxError](err); !ok || e.Offset < 0 || e.Offset > len(src) {
				t.Fatalf("bad error %#v", err)
			}
			return
		}
		c := atRoot(doc)
		c.Budget = 100_000
		nodes, _ := code.Nodes(c)
		for i := 1; i < len(nodes); i++ {
			if tree.Compare(nodes[i-1], nodes[i]) >= 0 {
				t.Fatalf("not a node-set: %s", show(NodesValue(nodes)))
			}
		}
		_, _ = code.Bool(c)
		_, _ = code.String(c)
	})
}
