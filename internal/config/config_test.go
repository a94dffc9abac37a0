package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
)

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

// mistakes has the beginning of the error for each file. Those that a JSON Schema
// can see too say so.
var mistakes = []struct {
	text, want string
	schema     bool
}{
	{"evnts: {}", `1:1: unknown key "evnts" in the configuration (did you mean "events"?)`, true},
	{"limits:\n  messageSize: 1MB", `2:3: unknown key "messageSize" in limits (did you mean "message_size"?)`, true},
	{"events: {colour: red}", `1:10: unknown key "colour" in events: choose one of level, mask`, true},
	{"events: {level: instence}", `1:17: level: unknown value "instence" (did you mean "instance"?): choose one of activity,`, true},
	{"events: instance", `1:9: events takes keys with values`, true},
	{"events:\n  level:\n", `2:10: level has no value`, true},
	{"events: {mask: card}", `1:16: mask takes a list`, true},
	{"listen: [a]", `1:9: listen takes a single value`, true},
	{"- a", `1:1: the configuration takes keys with values`, true},
	{"in_memory: yes", `1:12: in_memory: "yes" is neither true nor false`, true},
	{"partners: {timeout: 30}", `1:21: timeout: "30" is not a duration such as`, true},
	{"partners: {timeout: -1s}", `1:21: timeout: "-1s" is not a duration`, true},
	{"partners: {timeout: 0s}", `1:21: timeout: it must be above zero`, false},
	{"partners: {retries: -1}", `1:21: retries: it must be at least 0`, true},
	{"partners: {retries: 1.5}", `1:21: retries: "1.5" is not a whole number`, true},
	{"limits: {message_size: 3 bananas}", `1:24: message_size: "3 bananas" is not a size`, true},
	{"limits: {message_size: 1GB}", `1:24: message_size: it must be at most 536870912`, false},
	{"limits: {message_depth: 0}", `1:25: message_depth: it must be at least 1`, true},
	{"partners: {auth: {user: a, password: hunter2}}", `1:28: a secret does not go in this file: name an environment variable with password_env`, true},
	{"partners: {auth: {token_env: hunter2}}", `1:30: token_env: no environment variable of that name is set`, false},
	{"partners: {auth: {token_env: NOT_SET}}", `1:30: token_env: the environment variable NOT_SET is not set`, false},
	{"partners: {auth: {token_file: none}}", `1:31: token_file: open none: no such file`, false},
	{"partners: {auth: {token_env: KEY, token_file: a}}", `1:35: token_env and token_file say the same thing`, false},
	{"partners: {auth: {user: a}}", `1:18: auth: basic authentication needs both`, false},
	{"partners: {auth: {user: a, token_env: KEY}}", `1:18: auth: give either`, false},
	{"partners: {headers: {A: \"b\\nc\"}}", `1:22: the name or value of header "A" has a character`, false},
	{"partners: {headers: {a: b}, headers_env: {A: KEY}}", `1:43: header "A" is given twice`, false},
	{"partners: {tls: {cert: a.pem}}", `1:17: tls: cert and key go together`, false},
	{"partners: {tls: {ca: doc.go}}", `1:17: tls: doc.go holds no PEM certificate`, false},
	{"partners: {address: 'http://a'}", `1:12: unknown key "address" in partners`, true},
	{"tls:\n  cert: a.pem", `2:3: tls needs key`, true},
	{"processes: {P: {links: {l: {address: 'u:hunter2@host'}}}}", `1:29: address: "u:xxxxx@host" is not an http or https URL`, false},
	{"listen: 8080", `1:1: listen: "8080" is not an address such as`, false},
	{"public_url: example.com", `1:1: public_url: "example.com" is not a URL`, false},
	{"users: {ann: {}}", `1:14: ann: a user needs one of`, false},
	{"users: {anyone: {token_env: KEY}}", `1:9: a user's name cannot`, false},
	{"users: {a: {token_env: KEY}, b: {token_env: KEY}}", `1:30: users a and b have the same token`, false},
	{"users: {ann: {token_env: KEY}}\nprocesses: {P: {callers: [anne]}}", `2:17: callers: no user is named "anne" (did you mean "ann"?)`, false},
	{"listeners:\n  - path: a", `2:5: a listener needs type`, true},
	{"listen: a:1\nlisten: b:1", `2:1: not YAML: mapping key "listen" already defined`, false},
	{"listen: a:1\n---\ndata: b", `3:1: a second YAML document`, false},
	{"store: 'postgres://u:hunter2@h\ndata: a", `1:8: not YAML:`, false},
	{"events:\n\tlevel: off", `2:1: not YAML:`, false},
	{"allow: [*.example.com]", `1:9: no anchor &.example.com comes before this alias; put a value that starts with * in quotes`, false},
	{"data: !!binary YQ==", `1:7: a YAML tag has no meaning here`, false},
	{"data: caf\xe9", `1:10: the file's encoding is not UTF-8`, false},
	{"imports:\n" + strings.Repeat("  k: v\n", 2001), `2002:3: the keys of this block are past the limit of 2000`, false},
	{strings.Repeat("- k: v\n", 2001), `1:1: the configuration takes keys with values`, false},
	{strings.Repeat("k", 1025) + ": v", `1:1: the key is longer than the limit of 1024`, false},
	{"limits:\n  message_size:\u00a01MB", `2:3: this has a no-break space`, false},
	{"limits:\n\u00a0\u00a0message_size: 1MB", `2:1: this has a no-break space`, false},
	{"evnts: | # remarque\n  \u00a0text", `1:1: unknown key "evnts"`, false},
	{"evnts: Total:\u00a05", `1:1: unknown key "evnts"`, false},
	{"evnts:\n- Commande\u00a0:\u00a0faite", `1:1: unknown key "evnts"`, false},
	{"a: " + strings.Repeat("[", 100_000), `1:67: the nesting is past the limit of 64`, false},
	{strings.Repeat("- ", 100_000), `1:129: the nesting is past the limit of 64`, false},
	{aliasBomb(), `6:9: with its aliases written out, this is past the limit`, false},
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	t.Setenv("KEY", "hunter2")
	schema := loadSchema(t)
	for _, m := range mistakes {
		_, err := Parse("t.yaml", []byte(m.text))
		if err == nil || !strings.HasPrefix(err.Error(), "t.yaml:"+m.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.70q:\n got %.300v\nwant t.yaml:%s", m.text, err, m.want)
		}
		if m.schema && schema(m.text) == nil {
			t.Errorf("the schema takes %q", m.text)
		}
	}
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	_, err := Parse("t.yaml", []byte("lisen: a\nlimits: {inbox_size: many}\nvalidate: some"))
	if errs, _ := errors.AsType[Errors](err); len(errs) != 3 {
		t.Errorf("got %v, want three errors", err)
	}
}

func loadSchema(t *testing.T) func(text string) error {
	t.Helper()
	var s jsonschema.Schema
	text, err := os.ReadFile(schemaFile)
	if err := errors.Join(err, json.Unmarshal(text, &s)); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		var v any
		if err := yaml.Unmarshal([]byte(text), &v); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(v)
	}
}

func TestExamplesInTheManualAreRight(t *testing.T) {
	schema := loadSchema(t)
	for _, page := range []string{"../../docs/configuration.md"} {
		text, err := os.ReadFile(page)
		examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(text), -1)
		if len(examples) == 0 {
			t.Fatalf("%s has no example (%v)", page, err)
		}
		for _, example := range examples {
			for _, name := range regexp.MustCompile(`\b[A-Z]+_[A-Z_]+\b`).FindAllString(example[1], -1) {
				t.Setenv(name, "https://"+name)
			}
			_, err := Parse(page, []byte(example[1]))
			errs, _ := errors.AsType[Errors](err)
			for _, e := range errs {
				if !strings.Contains(e.Message, "no such file") {
					t.Errorf("%v, in\n%s", e, example[1])
				}
			}
			if err := schema(example[1]); err != nil {
				t.Errorf("the schema refuses an example in %s: %v", page, err)
			}
		}
	}
}

func TestNearerSettingsWin(t *testing.T) {
	t.Setenv("KEY", "k")
	c := parse(t, `
in_memory: true
validate: all
events: {level: off, mask: [a]}
partners: &usual
  {timeout: 1m, retries: 3, headers: {a: engine, b: engine}, auth: {token_env: KEY}}
processes:
  P:
    in_memory: false
    events: {mask: [b]}
    partners: {retries: 5, headers: {B: process}}
    links:
      own: {retries: 0, timeout: 1d12h, auth: {}, address: "http://own"}
      merged: {<<: *usual, timeout: 2s}
  "{urn:x}P":
    links: {own: {session: true}}
`)
	p := c.Process("urn:x", "P")
	own, other, merged := p.Link("own"), p.Link("other"), p.Link("merged")
	got := fmt.Sprintln(p.IsInMemory(), p.Validate, p.Events, "|",
		*own.Retries, own.Timeout, own.Auth.Token.IsSet(), own.Address, own.HasSession(), "|",
		*other.Retries, other.Timeout, other.Auth.Token.Reveal(), other.Headers["A"].Reveal(), other.Headers["B"].Reveal(), "|",
		*merged.Retries, merged.Timeout, "|",
		c.Process("urn:y", "P").Link("own").HasSession(), c.Process("", "Q").IsInMemory(), c.Partners.Headers["B"].Reveal())
	if want := "false all {off [a b]} | 0 36h0m0s false http://own true | 5 1m0s k engine process | 3 2s | false true engine\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}

	c.Flags = Options{Validate: "off", Partners: Partner{Timeout: time.Second}}
	if p := c.Process("urn:x", "P"); p.ValidatesRequests() || p.Link("own").Timeout != time.Second {
		t.Errorf("the flags did not win: %+v", p)
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const text = "# née\ndata: état\nusers:\n  ann:\n    # hers\n    password_file: key file\nlimits:\n  message_size: 1.5 MiB\n"
	for name, save := range map[string]func(string) string{
		"plain": func(s string) string { return s },
		"BOM":   func(s string) string { return "\uFEFF" + s },
		"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		dir := filepath.Join(t.TempDir(), "my folder")
		write(t, filepath.Join(dir, "key file"), save(" pâss \n"))
		c, err := Load(write(t, filepath.Join(dir, "t.yaml"), save(text)))
		if err != nil {
			t.Fatal(name, err)
		}
		if string(c.Data) != filepath.Join(dir, "état") || c.Users["ann"].Password.Reveal() != " pâss " || c.Limits.MessageSize != 3<<19 {
			t.Errorf("%s: got %+v", name, c)
		}
		if _, err = Load(write(t, filepath.Join(dir, "t.yaml"), save(text+"  wrong: 1\n"))); !strings.Contains(fmt.Sprint(err), "t.yaml:9:3: unknown key") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, empty := range []string{"", "# nothing\n", "---\n", "{}", "%YAML 1.2\n---\nlimits:\n...\n"} {
		c := parse(t, empty)
		if c.root = nil; !reflect.DeepEqual(c, &Config{}) {
			t.Errorf("%q gives %+v", empty, c)
		}
	}
	_, err := Load(write(t, filepath.Join(t.TempDir(), "t.yaml"), strings.Repeat("#", maxFileSize+1)))
	if !strings.Contains(fmt.Sprint(err), "larger than the limit of 1MB") {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAreNeverPrinted(t *testing.T) {
	t.Setenv("KEY", "hunter2")
	c := parse(t, `
store: postgres://u:hunter2@db/x
users: {ann: {password_env: KEY}}
partners: {headers: {a: hunter2}, headers_env: {b: KEY}, auth: {token_env: KEY}}
listeners: [{type: sql, url: "postgres://u:hunter2@db/x"}]
`)
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+[1]v %#[1]v %s %+v", *c, c.Users["ann"], *c.Partners.Auth)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "c", c)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "c", c)
	if strings.Contains(out.String(), "hunter2") || !strings.Contains(out.String(), "postgres://u:xxxxx@db/x") {
		t.Error(out.String())
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"http://host:80/a?b=c":                    "http://host:80/a?b=c",
		"postgres://u@db/x":                       "postgres://u@db/x",
		"postgres://u:p@db/x":                     "postgres://u:xxxxx@db/x",
		"postgres://u:p/@#?%@db/x":                "postgres://u:xxxxx@db/x",
		"u:p@db":                                  "u:xxxxx@db",
		"postgres://db/x?password=p&sslmode=full": "postgres://db/x?password=xxxxx&sslmode=full",
		"host=db password = 'p q' user=u":         "host=db password = xxxxx user=u",
		"https://h/?api_key=p&Access_Token=q":     "https://h/?api_key=xxxxx&Access_Token=xxxxx",
	} {
		if got := Redact(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestListenerReadsItsOwnKeys(t *testing.T) {
	t.Setenv("KEY", "k")
	c, err := Parse("etc/t.yaml", []byte(`listeners:
  - {type: hook, url: "http://a", secret_env: KEY, spool: s}
  - {type: hook, ulr: "http://a"}
  - {type: hook}
  - {type: hok}`))
	if err != nil {
		t.Fatal(err)
	}
	settings := struct {
		URL    URL `yaml:"url,required"`
		Secret Secret
		Spool  Path
		Batch  int
	}{Batch: 7}
	if err := c.Listeners[0].Decode(&settings); err != nil ||
		fmt.Sprint(settings.URL.Reveal(), settings.Secret.Reveal(), settings.Spool, settings.Batch) != "http://aketc/s7" {
		t.Errorf("got %+v, %v", settings, err)
	}
	for want, err := range map[string]error{
		`etc/t.yaml:3:18: unknown key "ulr" in the hook listener (did you mean "url"?)`: c.Listeners[1].Decode(&settings),
		`etc/t.yaml:4:5: the hook listener needs url or url_env or url_file`:            c.Listeners[2].Decode(&settings),
	} {
		if fmt.Sprint(err) != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range mistakes {
		if len(m.text) < 200 {
			f.Add(m.text)
		}
	}
	f.Add("a: &x {b: \"\\u00e9\\n\", c: [http://h/p, 'it''s']}\nd:\n  <<: *x\n  e: |\n    text\n  f:\n  - g: 1\n    ? h\n    : >-\n      more\n")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		var err error
		if strings.ContainsAny(text, `/\`) { // As settings, it could name a file outside the folder.
			_, errs := parseYAML("t.yaml", text)
			err = errs.Err()
		} else {
			_, err = Parse(filepath.Join(folder, "t.yaml"), []byte(text))
		}
		if errs, placed := errors.AsType[Errors](err); err != nil && (!placed || errs[0].Line < 1 || errs[0].Column < 1) {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
