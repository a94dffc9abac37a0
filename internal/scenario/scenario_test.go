package scenario_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/scenario"
)

// play runs the first scenario of a file beside testdata/relay.bpel.
func play(ctx context.Context, t *testing.T, yaml string, coverage *scenario.Coverage) error {
	t.Helper()
	files := fstest.MapFS{
		"t.test.yaml": {Data: []byte(yaml)},
		"retry.yaml":  {Data: []byte("partners: {retries: 2, backoff: 10s, timeout: 5s}")},
		"pair.json":   {Data: []byte(`{"word": "json", "n": 3}`)},
	}
	for _, name := range []string{"relay.bpel", "relay.wsdl"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: data}
	}
	p, err := scenario.Prepare(files, "t.test.yaml", app.Options{})
	if err != nil {
		return err
	}
	return p.Run(ctx, p.Scenarios[0], coverage).Err
}

// file has its mocks on line 1, and its steps on line 2.
func file(mocks, steps, rest string) string {
	return "mocks: [" + mocks + "]\nscenarios: [{name: t, steps: [" + steps + "]}]\n" + rest
}

const (
	echo = `{call: next.ask, reply: {word: "${word}!", n: "${n + 1}"}}`
	ask  = `{send: ask, message: {word: a, n: 1}`
	tell = `{send: tell, message: {word: a, n: 30}}`
)

func TestScenariosThatPass(t *testing.T) {
	for name, yaml := range map[string]string{
		"a mock reads its request": file(echo, ask+`, expect: ["word = 'a!'", n = 2]}`, ""),
		"a request reads earlier replies": file(echo,
			ask+`, as: first}, {send: ask, message: {word: "$${${word}}", n: "${$first/n}"}, expect: ["word = '${a!}!'", n = $first/n + 1]}`, ""),
		"XML stays text": file(`{call: Relay.next.ask, reply: "<m><word>${word}</word><n>1</n></m>"}`,
			`{send: ask, to: Relay, message: {word: "</word>&", n: 1}, expect: "word = '</word>&'"}`, ""),
		"XML as a request":  file(echo, `{send: ask, message: "<r:ask xmlns:r='urn:relay'><word>x</word><n>4</n></r:ask>", expect: n = 5}`, ""),
		"JSON files":        file(`{call: next.ask, file: pair.json}`, `{send: ask, file: pair.json, expect: "word = 'json'"}`, ""),
		"no, 007 stay text": file(echo, `{send: ask, message: {word: 007, n: 1}, expect: "word = '007!'"}`, ""),
		"when and times": file(`{call: next.ask, when: n = 1, times: 1, fail: down}, `+echo,
			`{send: ask, message: {word: a, n: 5}}, `+ask+`, fault: partnerFailure}, `+ask+`}, {calls: next.ask, count: 3, expect: "sum($calls/n) = 7"}`, ""),
		"a declared fault": file(`{call: next.ask, fault: busy, reply: {minutes: 5}}`,
			ask+`, fault: "r:busy", expect: "r:minutes = 5"}, {instance: Relay, status: faulted, fault: busy}`, "namespaces: {r: 'urn:relay'}"),
		"any other fault": file(`{call: next.ask, fault: "{urn:x}odd", reply: "<why>no</why>"}`, ask+`, fault: "{urn:x}odd", expect: ". = 'no'"}`, ""),
		"retries and limits go by the virtual clock": file(`{call: next.ask, after: 1h, times: 2, reply: {word: a, n: 1}}, `+echo,
			ask+`, took: 40s, expect: n = 2}`, "config: retry.yaml"),
		"a caller gives up": file(`{call: next.ask, after: 1h, reply: {word: a, n: 1}}`,
			ask+`, as: q, wait: false}, {advance: 1m}, {pending: q}, {await: q, took: 2m, fault: partnerFailure}`, ""),
		"the clock has a date": file(`{call: next.tell}`, tell+`, {advance: 50d23h}, {calls: next.tell, count: 0},
			{instance: Relay, status: running, ran: midsummer, not_ran: pass, expect: $pair.n = 30}, {advance: 1h}, {calls: next.tell}`,
			"clock: 2030-05-01T00:00:00Z"),
		"an instance by its number": file(echo, ask+`}, `+tell+`, {instance: Relay, count: 2, number: 1, status: completed}`, ""),
	} {
		if err := play(t.Context(), t, strings.ReplaceAll(yaml, "\n\t\t\t", " "), new(scenario.Coverage)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEachCheckCanFailAndSaysWhere(t *testing.T) {
	for _, c := range []struct{ mocks, steps, want string }{
		{echo, ask + `, expect: n = 7}`, `:2:77: expected n = 7, but the left side is '2'`},
		{echo, ask + `, expect: m = 7}`, "the left side is no node\nin <message><word>a!</word>"},
		{echo, ask + `, expect: $x}`, "there is no variable $x"},
		{echo, ask + `, fault: busy}`, "expected fault busy, but got the reply <message>"},
		{echo, ask + `, error: late}`, `expected an error with "late", but there was none`},
		{echo, ask + `, took: 1s}`, "expected the answer to take 1s, but it took 0s"},
		{echo, ask + `, as: q}, {pending: q}`, "expected q to have no answer yet"},
		{echo, `{await: q}`, `no earlier step sends a request as "q"`},
		{echo, ask + `}, {calls: next.ask, count: 2}`, "expected 2 calls to next.ask, but there are 1"},
		{echo, `{calls: next.ask}`, "but there are none"},
		{echo, `{calls: next.aks, count: 0}`, `did you mean "next.ask"?`},
		{echo, `{instance: Rely, count: 0}`, `did you mean "Relay"?`},
		{echo, ask + `}, {instance: Relay, status: running}`, `expected status "running" of Relay, but it is "completed"`},
		{echo, ask + `}, {instance: Relay, fault: busy}`, "to end with fault busy, but it is completed"},
		{echo, ask + `}, {instance: Relay, ran: midsummer}`, "to have run, but it has not"},
		{echo, ask + `}, {instance: Relay, not_ran: pass}`, "not to have run"},
		{echo, ask + `}, {instance: Relay, not_ran: pas}`, `has no activity "pas"`},
		{echo, ask + `}, {instance: Relay, number: 2}`, "no instance number 2"},
		{echo, `{send: aks}`, `did you mean "ask"?`},
		{echo, `{send: ask, message: {word: a, n: many}}`, `:2:65: in message pair: field "n"`},
		{echo, `{send: ask}`, `:2:31: in message pair: field "word": it is required`},
		{echo, `{send: ask, message: {word: "${", n: 1}}`, "${ has no }"},
		{echo, `{event: a.b}`, "none has"},
		{echo, `{start: nothing}`, "none is deployed"},
		{`{call: next.tell}`, ask + `, fault: partnerFailure}`, "relay.bpel:12:9: Relay calls next.ask, which no mock, binding or deployed process answers"},
		{`{call: next.ask, fault: busy, reply: {minutes: 1}}`, ask + `}`, "expected a reply, but got fault {urn:relay}busy"},
		{`{call: next.ask, fault: bussy}`, `{advance: 1s}`, `:1:33: operation ask declares no fault "bussy"`},
		{`{call: next.ask, reply: {word: a}}`, `{advance: 1s}`, `field "n": it is required`},
		{`{call: next.ask, reply: {word: "${nothing}", n: 1}}`, ask + `}`, ":1:40: ${nothing} selects no node"},
		{`{call: next.tell, reply: {word: a}}`, `{advance: 1s}`, "one-way"},
		// The rest are found as the file is read.
		{`{reply: {}}`, `{advance: 1s}`, "a mock needs call"},
		{`{call: next.ask, fail: x, fault: y}`, `{advance: 1s}`, "fail and fault do not go together"},
		{`{call: next.ask, file: gone.xml}`, `{advance: 1s}`, "gone.xml"},
		{"", `{advance: soon}`, `"soon" is not a duration`},
		{"", `{sned: ask}`, `did you mean "send"?`},
		{"", ask + `, expect: "n ="}`, "is not XPath"},
		{"", ask + `, expect: []}`, "expect needs a text"},
		{"", ask + `, wait: false, expect: n}`, "belongs to a later one with await"},
		{"", `{calls: next.ask, count: -1}`, "needs a whole number"},
		{"", ``, "needs a name and steps"},
	} {
		err := play(t.Context(), t, file(c.mocks, c.steps, ""), new(scenario.Coverage))
		if err == nil || !strings.HasPrefix(err.Error(), "t.test.yaml:") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s:\n got %v\nwant %s", c.mocks, c.steps, err, c.want)
		}
	}
}

func TestEndlessLoopEndsWithTheContext(t *testing.T) {
	cause := errors.New("out of time")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, cause)
	defer cancel()
	if err := play(ctx, t, file("", `{send: tell, message: {word: a, n: 0}}`, ""), new(scenario.Coverage)); err == nil || !strings.Contains(err.Error(), cause.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestCoverageAddsUpAndTellsLinksOfOneNameApart(t *testing.T) {
	var c scenario.Coverage
	for _, steps := range []string{ask + "}", tell + ", {advance: 365d}"} {
		if err := play(t.Context(), t, file(echo+", {call: next.tell}", steps, ""), &c); err != nil {
			t.Fatal(err)
		}
	}
	want := "relay.bpel:18:50: empty never ran\nrelay.bpel:26:13: empty never ran\nrelay.bpel:22:11: link \"same\" was never true"
	if got := strings.Join(c.Missed(), "\n"); got != want || c.Percent() != 100*13.0/16 {
		t.Errorf("got %v%% and\n%s", c.Percent(), got)
	}
}

func TestFileAsWindowsSavesIt(t *testing.T) {
	text := strings.ReplaceAll(file(echo, `{send: ask, message: {word: é, n: 1}, expect: "word = 'é!'"}`, ""), "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, yaml := range []string{"\uFEFF" + text, wide} {
		if err := errors.Join(err, play(t.Context(), t, yaml, new(scenario.Coverage))); err != nil {
			t.Error(err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file(echo, ask+`, expect: [n = 2]}, {advance: 1d}, {instance: Relay, ran: [a]}`, "clock: 2030-05-01T00:00:00Z"))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenario.Read(fstest.MapFS{"t": {Data: []byte(text)}}, "t")
		if err == nil && len(s.Scenarios) == 0 || err != nil && !strings.HasPrefix(err.Error(), "t:") {
			t.Errorf("got %v, %v", s, err)
		}
	})
}
