package xslt

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// sortKeys are compiled xsl:sort elements (XSLT 1.0 §10).
type sortKeys []sortKey

type sortKey struct {
	at    place
	value xpath.Code
	order func(*run) (ordering, error)
}

type ordering struct {
	numeric, descending, upperFirst bool
	lang                            string
}

func (c *compiler) sortKeys(children []*element) sortKeys {
	var keys sortKeys
	for _, e := range children {
		if e.kind() != "sort" {
			continue
		}
		c.only(e)
		src, ok := e.attr("select")
		if !ok {
			src = "."
		}
		order := derive(c, e, parseOrdering, c.valueTemplate(e, "data-type", "text"), c.valueTemplate(e, "order", "ascending"),
			c.valueTemplate(e, "case-order", "lower-first"), c.valueTemplate(e, "lang", ""))
		keys = append(keys, sortKey{e.place, c.site(e, "select").expression(src), order})
	}
	return keys
}

func parseOrdering(values []string) (o ordering, err error) {
	dataType, order, caseOrder := values[0], values[1], values[2]
	o = ordering{dataType == "number", order == "descending", caseOrder == "upper-first", values[3]}
	switch {
	case !o.numeric && dataType != "text" && !strings.Contains(dataType, ":"):
		err = fmt.Errorf("data-type is %q, but must be text or number", dataType)
	case !o.descending && order != "ascending":
		err = fmt.Errorf("order is %q, but must be ascending or descending", order)
	case !o.upperFirst && caseOrder != "lower-first":
		err = fmt.Errorf("case-order is %q, but must be upper-first or lower-first", caseOrder)
	}
	return o, err
}

// sorted returns a way to get the selected nodes in the order of the keys.
func (keys sortKeys) sorted(selection xpath.Nodes) func(*run) ([]tree.Cursor, error) {
	return func(r *run) ([]tree.Cursor, error) {
		nodes, err := selection(&r.Context)
		if err != nil || len(keys) == 0 || len(nodes) < 2 {
			return nodes, err
		}
		columns := make([]column, len(keys))
		for i, key := range keys {
			if columns[i], err = key.column(r, nodes); err != nil {
				return nil, key.at.locate(err)
			}
		}
		return arrange(nodes, columns), r.spend(len(nodes) * bits.Len(uint(len(nodes))))
	}
}

func arrange(nodes []tree.Cursor, columns []column) []tree.Cursor {
	places := make([]int, len(nodes))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int {
		for k := range columns {
			if order := columns[k].compare(i, j); order != 0 {
				return order
			}
		}
		return i - j
	})
	arranged := make([]tree.Cursor, len(nodes))
	for i, from := range places {
		arranged[i] = nodes[from]
	}
	return arranged
}

// column holds one key's value for each node, so that each is worked out once.
type column struct {
	ordering
	numbers []float64
	texts   [][]byte // collation keys
}

func (c *column) compare(i, j int) int {
	if c.descending {
		i, j = j, i
	}
	if c.numeric {
		return cmp.Compare(c.numbers[i], c.numbers[j]) // NaN comes first
	}
	return bytes.Compare(c.texts[i], c.texts[j])
}

func (k *sortKey) column(r *run, nodes []tree.Cursor) (col column, err error) {
	if col.ordering, err = k.order(r); err != nil {
		return col, err
	}
	if col.numeric {
		err = r.each(nodes, func(r *run) error {
			f, err := k.value.Number(&r.Context)
			col.numbers = append(col.numbers, f)
			return err
		})
		return col, err
	}
	collator, buffer := r.collatorFor(col.lang), new(collate.Buffer)
	err = r.each(nodes, func(r *run) error {
		s, err := k.value.String(&r.Context)
		if err != nil {
			return err
		}
		if col.upperFirst { // the collator puts lower case first
			s = strings.Map(swapCase, s)
		}
		key := collator.KeyFromString(buffer, s)
		col.texts = append(col.texts, key)
		return cmp.Or(r.spend(len(s)), r.hold(len(key)))
	})
	return col, err
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// collatorFor returns the Unicode collation for a language, or the root one. A
// collator has state, so each run has its own.
func (r *run) collatorFor(lang string) *collate.Collator {
	if r.collator == nil || r.collatorLang != lang {
		r.collator, r.collatorLang = collate.New(language.Make(lang)), lang
	}
	return r.collator
}
