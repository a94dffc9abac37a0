package xpath

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
)

type stoppedClock struct{}

func (stoppedClock) Now() time.Time { return time.Date(2030, time.January, 31, 9, 5, 7, 0, time.UTC) }

func evaluate2(t testing.TB, src string) (string, error) {
	doc, err := tree.Parse("order.xml", []byte(`<order xmlns:p="urn:p" due="2030-02-10"><n>10</n><n>9</n><n>10</n><p:s>a</p:s></order>`), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e, err := Parse2(src)
	if err != nil {
		return "", err
	}
	code, err := Compile(e, Static{Variable: func(name tree.Name) (Code, error) {
		text := func(*Context) (string, error) { return "9007199254740993", nil }
		if name.Local != "long" {
			return Code{}, errors.New("undeclared")
		}
		return Code{Type: StringType, String: text, SchemaType: "decimal"}, nil
	}})
	if err != nil {
		return "", err
	}
	root := tree.NewCursor(doc.Node, 0)
	return code.String(&Context{Node: root.Child(0), Position: 1, Size: 1, Env: stoppedClock{}, Budget: 3_000_000})
}

// Each line is an expression and its result, or "error:" and words of the message.
const cases2 = `
if (n[1] > 9) then 'many' else 'few' => many
for $i in 1 to 3, $j in (10, 20) return $i * $j => 10 20 20 40 30 60
for $n in n return for $n in $n + 1 return $n => 11 10 11
some $n in n satisfies $n = 9, every $n in n satisfies $n = 10, every $n in () satisfies false() => true false true
(1 to 5)[. mod 2 = 1][last()], (3, 1, 2)[2], count(()) => 5 1 0
n[1] < n[2], n[1] < 9, n[1] eq '10', 1 le 2, empty(() eq 1), 0e0 div 0 != 1 => true false true true true true
n[1] is n[3], n[1] << n[2], count(n except n[2]), count(n intersect n[2] union *:s) => false true 2 2
n/string(. * 2), n[2]/preceding-sibling::element()[1], attribute(), /order/(n[2], n[1]) => 20 18 20 10 2030-02-10 10 9
0.1 + 0.2, 1 div 3, 7 idiv 2, -7 mod 2, 1.5e3, +2, $long + 1 => 0.3 0.333333333333333333 3 -1 1500 2 9007199254740994
'it''s' (: a (: nested :) comment :) => it's
'12' cast as xs:integer + 1, '1.5' castable as xs:int, 300 castable as xs:byte, xs:int(2.9), xs:boolean('0') => 13 false false 2 false
count(xs:date(())), xs:decimal(true()), xs:token(' a  b '), xs:double('INF') => 0 1 a b INF
xs:dateTime('2030-01-31T10:00:00+02:00') + xs:yearMonthDuration('P1M') => 2030-02-28T10:00:00+02:00
@due - current-date(), xs:date(@due) gt current-date(), xs:time('23:30:00') + xs:dayTimeDuration('PT1H') => P10D true 00:30:00
xs:dayTimeDuration('PT1H') * 1.5, xs:dayTimeDuration('P1D') div xs:dayTimeDuration('PT6H'), xs:duration('P1Y') > 'P11M' => PT1H30M 4 true
current-dateTime(), year-from-date(@due), seconds-from-time('10:00:01.5'), days-from-duration('PT50H') => 2030-01-31T09:05:07Z 2030 1.5 2
adjust-dateTime-to-timezone(current-dateTime(), xs:dayTimeDuration('-PT10H')) => 2030-01-30T23:05:07-10:00
adjust-time-to-timezone(current-time(), ()), dateTime(@due, '08:00:00Z'), timezone-from-date(@due) => 09:05:07 2030-02-10T08:00:00Z
format-dateTime(current-dateTime(), '[FNn,*-3] [D] [MNn] [Y0001] [[[h]:[m01] [PN]]]') => Thu 31 January 2030 [9:05 AM]
fn:upper-case('straße'), ends-with('ab', 'b'), string-join(n, '+'), compare('a', 'b'), encode-for-uri('a b/é') => STRASSE true 10+9+10 -1 a%20b%2F%C3%A9
tokenize('a, b,c', ',\s*'), matches('Ab', '^ab$', 'i'), replace('x1y2', '(\d)', '[$1\$]') => a b c true x[1$]y[2$]
string-to-codepoints('Aé'), codepoints-to-string((72, 105)), substring('hello', 2, 2), string-length() => 65 233 Hi el 6
distinct-values(n), index-of(n, '10'), reverse(1 to 3), subsequence(1 to 9, 8), remove(1 to 3, 2) => 10 9 1 3 3 2 1 8 9 1 3
insert-before(1 to 2, 2, 'x'), exists(n), deep-equal(n[1], n[3]), name(root()/*) => 1 x 2 true true order
sum(n), sum(()), avg((1, 2)), max(n), min(('b', 'a')), sum((xs:dayTimeDuration('P1D'), xs:dayTimeDuration('PT1H'))) => 29 0 1.5 10 a P1DT1H
round(2.5), round(-2.5), floor(-0.5), ceiling(n[2] div 2), abs(-1.25), round-half-to-even(2.345, 2), round-half-to-even(250, -2) => 3 -2 -1 5 1.25 2.34 200
QName('urn:p', 'q:s'), QName('urn:p', 'q:s') eq node-name(*:s), QName('urn:q', 'p:s') = node-name(*:s), node-name(@due), count(node-name(n[1]/text())) => q:s true false due 0
for $q in resolve-QName('p:a', .) return (prefix-from-QName($q), local-name-from-QName($q), namespace-uri-from-QName($q)) => p a urn:p
xs:QName('n') eq QName('', 'n'), 'q:n' castable as xs:QName, count(prefix-from-QName(QName('urn:p', 'a'))) => true false 0
distinct-values((QName('urn:p', 'a:n'), QName('urn:p', 'b:n'), QName('urn:q', 'a:n'))) => a:n a:n
QName('', 'p:a') => error: needs a namespace
QName('urn:p', 'a b') => error: is not a QName
local-name-from-QName('a') => error: is not an xs:QName
1 div 0 => error: division by zero
xs:date('2030-02-30') => error: is not an xs:date
n eq 10 => error: single values
if ((1, 2)) then 1 else 2 => error: neither true nor false
exactly-one(n) => error: exactly-one(): there are 3 items
1 to 2000000 => error: limit
for $i in 1 to 2000, $j in 1 to 2000 return () => error: limit
1 instance of xs:integer => error: "instance of" is not supported
let $x := 1 return $x => error: "let" is XQuery
doc('a.xml') => error: doc() is not defined, or is not in the supported part
1 cast as xs:NOTATION => error: a cast to xs:NOTATION is not supported
for $i in 1 return $j => error: undeclared
`

func TestXPath2(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(cases2)) {
		src, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		got, err := evaluate2(t, src)
		words, fails := strings.CutPrefix(want, "error: ")
		if fails && (err == nil || !strings.Contains(err.Error(), words)) || !fails && (err != nil || got != want) {
			t.Errorf("%s\n got %q, %v\nwant %q", src, got, err, want)
		}
	}
}

func FuzzXPath2(f *testing.F) {
	for line := range strings.Lines(cases2) {
		if src, want, _ := strings.Cut(line, " => "); !strings.Contains(want, "limit") {
			f.Add(src)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		first, errFirst := evaluate2(t, src)
		if second, err := evaluate2(t, src); first != second || (err == nil) != (errFirst == nil) {
			t.Errorf("two runs gave %q, %v and %q, %v", first, errFirst, second, err)
		}
	})
}
