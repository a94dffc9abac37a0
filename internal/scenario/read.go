package scenario

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Suite is a file of scenarios.
type Suite struct {
	File      string
	Scenarios []*Scenario

	fsys       fs.FS
	root       config.YAML
	start      time.Time
	namespaces *tree.Scope
	mocks      []mockSpec
}

// Scenario is one test.
type Scenario struct {
	Name  string
	at    config.YAML
	mocks []mockSpec
	steps []step
}

// A step is as it is written. Which of its fields it can have goes by its kind.
type step struct {
	config.YAML
	*stepKind
	// subject is the value of the key that gives it its kind.
	subject config.YAML
	content content
}

// A reader finds all that is wrong with the form of a file.
type reader struct {
	*Suite
	errs config.Errors
}

// Read reads a file of scenarios. If that is wrong, the error is a [config.Errors].
func Read(fsys fs.FS, name string) (*Suite, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	root, err := config.ReadYAML(name, f)
	if err != nil {
		return nil, err
	}
	r := reader{Suite: &Suite{File: name, fsys: fsys, root: root, start: Epoch()}}
	r.suite()
	slices.SortStableFunc(r.errs, func(a, b *config.Error) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return r.Suite, r.errs.Err()
}

func (r *reader) failf(y config.YAML, format string, args ...any) {
	r.errs = append(r.errs, y.Errorf(format, args...))
}

// check notes an error about a value, if there is one.
func (r *reader) check(y config.YAML, err error) {
	if err != nil {
		r.failf(y, "%v", err)
	}
}

// keys checks that y is a mapping with no other keys, and that each value has the
// form which its key has everywhere.
func (r *reader) keys(y config.YAML, what string, known ...string) bool {
	if !y.IsMapping() {
		r.failf(y, "expected %s, with keys such as %s", what, strings.Join(known[:min(3, len(known))], ", "))
	}
	for key, v := range y.Entries() {
		if slices.Contains(known, key.Text()) {
			r.form(key.Text(), v)
		} else {
			r.failf(key, "%s has no key %q%s", what, key.Text(), config.Offer(key.Text(), known))
		}
	}
	return y.IsMapping()
}

func (r *reader) form(key string, v config.YAML) {
	switch key {
	case "scenarios", "steps", "mocks", "message", "reply", "data":
	case "namespaces":
		if !v.IsMapping() {
			r.failf(v, "namespaces needs prefixes and their URIs")
		}
	case "expect", "deploy", "ran", "not_ran":
		if len(v.Items()) == 0 {
			r.failf(v, "%s needs a text or a list of them", key)
		}
		for _, item := range v.Items() {
			r.text(key, item)
		}
	default:
		r.text(key, v)
	}
}

func (r *reader) text(key string, v config.YAML) {
	var err error
	switch text := v.Text(); {
	case text == "":
		r.failf(v, "%s needs a text; put one that has { or \": \" in quotes", key)
	case key == "expect", key == "when":
		_, err = parse(text)
	case key == "advance", key == "after", key == "took":
		_, err = config.ParseDuration(text)
	case key == "times", key == "count", key == "number":
		if n, errCount := strconv.Atoi(text); errCount != nil || n < 0 {
			r.failf(v, "%s needs a whole number, not %q", key, text)
		}
	case key == "wait" && text != "true" && text != "false":
		r.failf(v, "wait needs true or false, not %q", text)
	case key == "as" && !tree.IsNCName(text):
		r.failf(v, "%q cannot be the name of a variable", text)
	}
	r.check(v, err)
}

// duration and number read values whose form has been checked.
func duration(y config.YAML) time.Duration {
	d, _ := config.ParseDuration(y.Text())
	return d
}

func number(y config.YAML, otherwise int) int {
	if n, err := strconv.Atoi(y.Text()); err == nil {
		return n
	}
	return otherwise
}

func (r *reader) suite() {
	if !r.keys(r.root, "a file of scenarios", "scenarios", "mocks", "deploy", "config", "clock", "namespaces") {
		return
	}
	if clock := r.root.Get("clock"); clock.IsText() {
		var err error
		if r.start, err = time.Parse(time.RFC3339, clock.Text()); err != nil || r.start.IsZero() {
			r.failf(clock, "%q is not a time such as 2030-01-01T09:00:00Z", clock.Text())
		}
	}
	for prefix, uri := range r.root.Get("namespaces").Entries() {
		r.namespaces = r.namespaces.Bind(prefix.Text(), uri.Text())
	}
	r.mocks = r.mockList(r.root.Get("mocks"))
	for _, y := range r.root.Get("scenarios").Items() {
		r.scenario(y)
	}
	if len(r.Scenarios)+len(r.errs) == 0 {
		r.failf(r.root, "the file has no scenarios")
	}
}

func (r *reader) scenario(y config.YAML) {
	if !r.keys(y, "a scenario", "name", "steps", "mocks") {
		return
	}
	s := &Scenario{Name: y.Get("name").Text(), at: y, mocks: r.mockList(y.Get("mocks"))}
	if !y.Get("name").IsSet() || len(y.Get("steps").Items()) == 0 {
		r.failf(y, "a scenario needs a name and steps")
	} else if slices.ContainsFunc(r.Scenarios, func(other *Scenario) bool { return other.Name == s.Name }) {
		r.failf(y, "another scenario is named %q", s.Name)
	}
	for _, y := range y.Get("steps").Items() {
		s.steps = append(s.steps, r.step(y))
	}
	r.Scenarios = append(r.Scenarios, s)
}

func (r *reader) step(y config.YAML) step {
	var names []string
	for _, kind := range stepKinds() {
		if names = append(names, kind.name); !y.Get(kind.name).IsSet() {
			continue
		}
		r.keys(y, "a step with "+kind.name, append([]string{kind.name}, kind.keys...)...)
		r.apart(y, "fault", "error")
		if y.Get("wait").Text() == "false" {
			for _, key := range []string{"expect", "fault", "error", "took"} {
				if y.Get(key).IsSet() {
					r.failf(y.Get(key), "this step does not wait, so %s belongs to a later one with await", key)
				}
			}
		}
		return step{y, &kind, y.Get(kind.name), r.content(y, "message", "data")}
	}
	first := y.Text()
	for key := range y.Entries() {
		first = cmp.Or(first, key.Text())
	}
	r.failf(y, "a step needs a key that says what it does%s", config.Offer(first, names))
	return step{}
}

// apart checks that y has at most one of some keys.
func (r *reader) apart(y config.YAML, keys ...string) {
	if set := slices.DeleteFunc(keys, func(key string) bool { return !y.Get(key).IsSet() }); len(set) > 1 {
		r.failf(y.Get(set[1]), "%s and %s do not go together", set[0], set[1])
	}
}

func (r *reader) mockList(list config.YAML) (mocks []mockSpec) {
	for _, y := range list.Items() {
		if !r.keys(y, "a mock", "call", "when", "reply", "file", "fault", "fail", "after", "times") {
			continue
		}
		if !y.Get("call").IsSet() {
			r.failf(y, "a mock needs call, as in call: partnerLink.operation")
		}
		r.apart(y, "fail", "fault")
		r.apart(y, "fail", "reply", "file")
		mocks = append(mocks, mockSpec{
			at: y, call: y.Get("call"), when: y.Get("when"), fault: y.Get("fault"), fail: y.Get("fail"),
			content: r.content(y, "reply"), after: duration(y.Get("after")), times: number(y.Get("times"), -1),
		})
	}
	return mocks
}

// content reads what y has under one of the keys, or in the file that it names.
func (r *reader) content(y config.YAML, keys ...string) content {
	for _, key := range keys {
		if y.Get(key).IsSet() {
			if key != "reply" {
				r.apart(y, key, "file")
			}
			return content{written: y.Get(key)}
		}
	}
	c := content{written: y.Get("file")}
	if c.written.IsText() {
		var err error
		c.file = r.beside(c.written.Text())
		c.data, err = readMessage(r.fsys, c.file)
		r.check(c.written, err)
	}
	return c
}

func readMessage(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, config.MaxMessageSize+1))
	if len(data) > config.MaxMessageSize {
		return nil, errors.New(name + " is larger than the limit of " + config.Size(config.MaxMessageSize).String())
	}
	return data, err
}

// beside resolves a name against the folder of the file.
func (s *Suite) beside(name string) string {
	if filepath.IsAbs(name) {
		return filepath.ToSlash(name)
	}
	return path.Join(path.Dir(s.File), strings.ReplaceAll(name, `\`, "/"))
}
