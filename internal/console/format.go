package console

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/xml/tree"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"link": link, "revised": revised, "local": local, "plural": plural, "span": span, "sentence": sentence, "clip": clip,
		"icon": diagram.Icon, "states": diagram.States, "standing": standing, "badge": badgeOf, "tidy": tidy, "indent": indent,
		"count":     func(n any) string { return message.NewPrinter(language.English).Sprint(n) },
		"namespace": func(name string) string { return strings.Trim(strings.TrimSuffix(name, local(name)), "{}") },
		"statuses":  func() []string { return []string{"running", "suspended", "completed", "faulted", "terminated"} },
		"points": func() map[string]string {
			return map[string]string{"activity": "before it", "guard": "at its guards", "call": "at its call", "fault": "at a fault", "join": "if its join fails"}
		},
		"short":   func(hash string) string { return hash[:min(len(hash), 8)] },
		"since":   func(t time.Time) string { return span(max(time.Since(t), time.Second).Truncate(time.Second)) },
		"until":   func(t time.Time) string { return span(max(time.Until(t), 0).Round(time.Second)) },
		"seconds": func(s float64) string { return span(time.Duration(s * float64(time.Second))) },
	}
}

// link returns the address of a page, with those pairs of a name and a value as its
// query whose value is not empty.
func link(page string, pairs ...string) string {
	return revised(&url.URL{Path: Prefix + page}, pairs...)
}

// revised is link for a page that may have a query already.
func revised(page *url.URL, pairs ...string) string {
	query := page.Query()
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Path: page.Path, RawQuery: query.Encode()}).RequestURI()
}

// A pager has the addresses of the first page and of the next, where those are others.
type pager struct{ First, Next string }

func pagerOf(r *http.Request, parameter, next string) (p pager) {
	if r.FormValue(parameter) != "" {
		p.First = revised(r.URL, parameter, "")
	}
	if next != "" {
		p.Next = revised(r.URL, parameter, next)
	}
	return p
}

func paging(r *http.Request, parameter string) operator.Paging {
	return operator.Paging{Cursor: r.FormValue(parameter), Limit: config.ConsoleRows}
}

// number returns a field of a form, or 0 if it is no number.
func number(r *http.Request, name string) uint64 {
	n, _ := strconv.ParseUint(r.FormValue(name), 10, 63) // 0 names nothing.
	return n
}

// typed returns the text of a text area, whose line ends a browser changes.
func typed(r *http.Request, name string) string {
	return strings.ReplaceAll(r.FormValue(name), "\r\n", "\n")
}

// local returns a name without its {namespace}.
func local(name string) string { return name[strings.LastIndexByte(name, '}')+1:] }

// byLocalName orders processes as a person would look for them.
func byLocalName(a, b string) int {
	return cmp.Or(cmp.Compare(strings.ToLower(local(a)), strings.ToLower(local(b))), cmp.Compare(a, b))
}

func count(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// span gives a duration in its one largest unit.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%.0f days", float64(d)/float64(day))
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	case d >= 2*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d >= time.Second || d == 0:
		return fmt.Sprintf("%.3g s", d.Round(100*time.Millisecond).Seconds())
	}
	return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
}

// sentence gives a message a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// clip cuts a text to about a number of bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// A badge is a word, and the state whose icon and colour it has.
type badge struct {
	Word  string
	State diagram.State
}

func badgeOf(s diagram.State) badge {
	if s == diagram.Failed {
		return badge{"needs repair", s}
	}
	return badge{string(s), s}
}

func standing(in operator.Instance) badge {
	if in.Ended.IsZero() && (in.Stuck || in.Parked > 0) {
		return badgeOf(diagram.Failed)
	}
	return badge{in.Status, map[string]diagram.State{
		"running": diagram.Running, "suspended": diagram.Paused, "completed": diagram.Done, "faulted": diagram.Faulted, "terminated": diagram.Terminated,
	}[in.Status]}
}

// indent gives each element of a document its own line, unless it stands among text.
// What is not XML stays as it is.
func indent(text string) string { return reformat(text, true) }

// tidy is indent for reading only: it also drops namespaces that no name uses, and
// cuts what is too long.
func tidy(text string) string { return clip(reformat(text, false), config.ShownText) }

func reformat(text string, keepNamespaces bool) string {
	if !strings.HasPrefix(text, "<") {
		return text
	}
	d, err := tree.Parse("", []byte(text), tree.Options{Charset: "utf-8"})
	if err != nil {
		return text
	}
	return indented(d.Root(), "\n", keepNamespaces).String()
}

func indented(n *tree.Node, margin string, keepNamespaces bool) *tree.Node {
	if n.Kind() != tree.ElementNode {
		return n
	}
	children := slices.Collect(n.Children())
	isText := func(c *tree.Node) bool { return c.Kind() == tree.TextNode }
	elements := slices.DeleteFunc(slices.Clone(children), func(c *tree.Node) bool { return isText(c) && tree.IsSpace(c.Text()) })
	if len(elements) > 0 && !slices.ContainsFunc(elements, isText) {
		children = nil
		for _, c := range elements {
			children = append(children, tree.NewText(margin+"  "), indented(c, margin+"  ", keepNamespaces))
		}
		children = append(children, tree.NewText(margin))
	}
	var scope *tree.Scope
	if keepNamespaces {
		scope = n.Scope()
	}
	return tree.NewElement(n.Name(), n.Prefix(), scope, n.Attrs(), children...)
}
