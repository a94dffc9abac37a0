package diagram

import (
	"slices"
	"strings"
	"unicode"
)

// A style is a class of text in diagram.css.
type style struct {
	class string
	// size is that of the font in tenths of a pixel, more for a bold one.
	size, leading int
}

var (
	nameStyle    = style{"name", 140, 17}
	detailStyle  = style{"detail", 115, 15}
	captionStyle = style{"caption", 110, 15}
	labelStyle   = style{"label", 115, 15}
)

// The limits of a paragraph. What is left out is in the source.
const (
	maxLineWidth = 250
	maxLines     = 4
)

// advance is the width of a character in hundredths of the font's size: that of
// Helvetica and the fonts that stand in for it, rounded up.
func advance(r rune) int {
	switch {
	case strings.ContainsRune("ijl'|", r):
		return 26
	case strings.ContainsRune(" .,:;!/\\ftI[]·", r):
		return 31
	case strings.ContainsRune(`r()-{}"*`, r):
		return 38
	case strings.ContainsRune("mwMW@%", r):
		return 92
	case r >= 0x2000:
		return 105
	case unicode.IsUpper(r), r == '&', r > unicode.MaxLatin1:
		return 73
	}
	return 58
}

func (s style) width(text string) int {
	sum := 0
	for _, r := range text {
		sum += advance(r)
	}
	return sum*s.size/1000 + 1
}

type line struct {
	text string
	style
}

// lines wraps a text, with its white space collapsed.
func (s style) lines(text string) (lines []line) {
	for rest := []rune(strings.Join(strings.Fields(text), " ")); len(rest) > 0; {
		end := s.lineEnd(rest)
		if len(lines) == maxLines-1 && end < len(rest) {
			return append(lines, line{string(rest[:end]) + "…", s})
		}
		lines, rest = append(lines, line{strings.TrimSpace(string(rest[:end])), s}), rest[end:]
	}
	return lines
}

// lineEnd breaks at a space, or else after punctuation, or else between the words
// of a name, as long as that leaves a fair part of the line filled.
func (s style) lineEnd(text []rune) int {
	var sum, space, punctuation, capital int
	for i, r := range text {
		if sum += advance(r); sum*s.size/1000 > maxLineWidth {
			ends := []int{space, punctuation, capital, i}
			return ends[slices.IndexFunc(ends, func(end int) bool { return end > i/3 })]
		}
		switch {
		case r == ' ':
			space = i + 1
		case strings.ContainsRune("/(,_.", r):
			punctuation = i + 1
		case i > 0 && unicode.IsUpper(r) && unicode.IsLower(text[i-1]):
			capital = i
		}
	}
	return len(text)
}

func extent(lines []line) (width, height int) {
	for _, l := range lines {
		width, height = max(width, l.width(l.text)), height+l.leading
	}
	return width, height
}
