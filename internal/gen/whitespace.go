package gen

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// whiteSpace is a value of the whiteSpace facet (XML Schema Part 2 §4.3.6); a greater
// one is stricter.
type whiteSpace uint8

const (
	preserve whiteSpace = iota
	replace
	collapse
)

func whiteSpaceOf(d *datatype.Type) whiteSpace {
	if d == nil {
		return preserve
	}
	if len(d.Members) > 0 { // A union has no facet, so only what every member does is safe.
		least := collapse
		for _, m := range d.Members {
			least = min(least, whiteSpaceOf(m))
		}
		return least
	}
	for _, f := range d.Effective(datatype.WhiteSpace) {
		if i := slices.Index([]string{"preserve", "replace", "collapse"}, tree.TrimSpace(f.Value)); i >= 0 {
			return whiteSpace(i)
		}
	}
	return preserve
}

func (w whiteSpace) apply(text string) string {
	if w >= replace {
		text = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ").Replace(text)
	}
	if w == collapse {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
	}
	return text
}

// normalized returns the expression that applies w to text.
func (g *generator) normalized(w whiteSpace, text string) string {
	if w == preserve {
		return text
	}
	if g.applied[w] = true; w == replace {
		return "replaceSpace(" + text + ")"
	}
	return "collapseSpace(" + text + ")"
}

func (g *generator) whiteSpaceFunctions() {
	if g.applied[replace] {
		g.line(`func replaceSpace(text string) string {
			return strings.Map(func(r rune) rune {
				if isSpace(r) {
					return ' '
				}
				return r
			}, text)
		}` + "\n")
	}
	if g.applied[collapse] {
		g.line(`func collapseSpace(text string) string {
			if !strings.ContainsFunc(text, isSpace) {
				return text
			}
			return strings.Join(strings.FieldsFunc(text, isSpace), " ")
		}` + "\n")
	}
	if len(g.applied) > 0 {
		g.line(`func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }` + "\n")
	}
}
