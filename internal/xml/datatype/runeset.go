package datatype

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type runeRange struct{ lo, hi rune }

// runeSet is a set of characters as sorted ranges that do not touch. Package
// regexp has no class subtraction, so every class is worked out as one.
type runeSet []runeRange

// setOf makes a set from the first and last character of each range.
func setOf(ends ...rune) runeSet {
	var s runeSet
	for pair := range slices.Chunk(ends, 2) {
		s = append(s, runeRange{pair[0], pair[1]})
	}
	return s.normalized()
}

func setOfTables(tables ...*unicode.RangeTable) runeSet {
	var s runeSet
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			s = append(s, runeRange{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			s = append(s, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return s.normalized()
}

// normalized sorts and merges any list of ranges, in place.
func (s runeSet) normalized() runeSet {
	slices.SortFunc(s, func(a, b runeRange) int { return cmp.Compare(a.lo, b.lo) })
	merged := s[:0]
	for _, r := range s {
		if last := len(merged) - 1; last >= 0 && r.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, r.hi)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s runeSet) complement() runeSet {
	var gaps runeSet
	var next rune
	for _, r := range s {
		if r.lo > next {
			gaps = append(gaps, runeRange{next, r.lo - 1})
		}
		next = r.hi + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, runeRange{next, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) minus(t runeSet) runeSet {
	return append(s.complement(), t...).normalized().complement()
}

// String writes the set as a class of package regexp.
func (s runeSet) String() string {
	if len(s) == 0 {
		return `[^\x{0}-\x{10ffff}]`
	}
	b := []byte{'['}
	for _, r := range s {
		b = strconv.AppendInt(append(b, `\x{`...), int64(r.lo), 16)
		b = strconv.AppendInt(append(b, `}-\x{`...), int64(r.hi), 16)
		b = append(b, '}')
	}
	return string(append(b, ']'))
}

// escapeClass returns the set of \s, \d, \w, \i or \c. The characters of names
// are those of XML 1.0, fifth edition, as in package tree.
func escapeClass(letter rune) runeSet {
	switch letter {
	case 's':
		return setOf(' ', ' ', '\t', '\n', '\r', '\r')
	case 'd':
		return setOfTables(unicode.Nd)
	case 'w':
		return setOfTables(unicode.P, unicode.Z, unicode.C).complement()
	case 'i':
		return setOf(':', ':', 'A', 'Z', '_', '_', 'a', 'z', 0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x2FF,
			0x370, 0x37D, 0x37F, 0x1FFF, 0x200C, 0x200D, 0x2070, 0x218F, 0x2C00, 0x2FEF,
			0x3001, 0xD7FF, 0xF900, 0xFDCF, 0xFDF0, 0xFFFD, 0x10000, 0xEFFFF)
	}
	return append(escapeClass('i'), setOf('-', '.', '0', '9', 0xB7, 0xB7, 0x300, 0x36F, 0x203F, 0x2040)...).normalized()
}

// namedClass returns the set of \p{name}.
func namedClass(name string) (runeSet, bool) {
	if wanted, ok := strings.CutPrefix(name, "Is"); ok {
		var s runeSet
		for _, b := range blocks {
			if b.name == wanted {
				s = append(s, runeRange{b.lo, b.hi})
			}
		}
		return s, s != nil
	}
	table := unicode.Categories[name]
	if table == nil || name == "LC" || name == "Cs" { // XSD has neither
		return nil, false
	}
	return setOfTables(table), true
}
