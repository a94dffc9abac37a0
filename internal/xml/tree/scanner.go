package tree

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

// A scanner reads the tokens of XML from a source that checkChars has passed.
type scanner struct {
	src string
	pos int
	// skimming says that values are only to be checked, not returned.
	skimming bool
	// Before these offsets, from pos on, there is no & and no ]]>. Searching
	// far ahead once is quicker than searching each text.
	nextReference, nextCDATAEnd int
	buf                         []byte // for a value that differs from its source
}

// A qname is a name as it is written.
type qname struct {
	text  string
	local int // where the local part starts
}

func (q qname) localPart() string { return q.text[q.local:] }
func (q qname) prefix() string    { return q.text[:max(0, q.local-1)] }

func (s *scanner) at(token string) bool { return strings.HasPrefix(s.src[s.pos:], token) }

// peek returns the byte i places ahead, or 0 past the end.
func (s *scanner) peek(i int) byte {
	if i += s.pos; uint(i) < uint(len(s.src)) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.peek(0) != c {
		return false
	}
	s.pos++
	return true
}

// space skips white space, and reports whether there was any.
func (s *scanner) space() bool {
	start := s.pos
	s.pos = spaceEnd(s.src, start)
	return s.pos > start
}

// find returns the offset of the next token, or the end of the source.
func (s *scanner) find(token string) int {
	if i := strings.Index(s.src[s.pos:], token); i >= 0 {
		return s.pos + i
	}
	return len(s.src)
}

// until returns what comes before the next token, and moves past the token.
func (s *scanner) until(token string) (string, bool) {
	before, _, found := strings.Cut(s.src[s.pos:], token)
	if found {
		s.pos += len(before) + len(token)
	}
	return before, found
}

func (s *scanner) expected(what string) *syntaxError {
	if s.pos == len(s.src) {
		return errorAt(s.pos, "expected %s, found the end of the document", what)
	}
	r, _ := utf8.DecodeRuneInString(s.src[s.pos:])
	return errorAt(s.pos, "expected %s, found %q", what, r)
}

func (s *scanner) qname(what string) (qname, *syntaxError) {
	start, local := s.pos, s.pos
	s.pos = ncNameEnd(s.src, start)
	if s.pos > start && s.accept(':') {
		local = s.pos
		s.pos = ncNameEnd(s.src, local)
	}
	if s.pos == local {
		return qname{}, s.expected(what)
	}
	return qname{s.src[start:s.pos], local - start}, nil
}

// equals reads the = after the name of an attribute.
func (s *scanner) equals() *syntaxError {
	if s.space(); !s.accept('=') {
		return s.expected(`"=" after the attribute's name`)
	}
	s.space()
	return nil
}

// literal reads text in quotes.
func (s *scanner) literal() (string, *syntaxError) {
	quote := s.peek(0)
	if quote != '"' && quote != '\'' {
		return "", s.expected("a value in quotes")
	}
	start := s.pos + 1
	length := strings.IndexByte(s.src[start:], quote)
	if length < 0 {
		return "", errorAt(s.pos, "the attribute's value has no closing quote")
	}
	s.pos = start + length + 1
	return s.src[start : start+length], nil
}

// attrValue reads a literal and normalises it (XML 1.0 §3.3.3). Unless it is
// wanted, a value may come back empty.
func (s *scanner) attrValue(wanted bool) (string, *syntaxError) {
	raw, err := s.literal()
	if err != nil || isPlainValue(raw) {
		return raw, err
	}
	end := s.pos - 1
	s.buf = s.buf[:0]
	for s.pos = end - len(raw); s.pos < end; {
		switch c := s.src[s.pos]; c {
		case '<':
			return "", errorAt(s.pos, `"<" in an attribute's value must be written &lt;`)
		case '&':
			if err := s.reference(); err != nil {
				return "", err
			}
		default:
			s.buf = append(s.buf, max(c, ' ')) // only white space is below ' '
			s.pos++
		}
	}
	s.pos++
	if !wanted {
		return "", nil
	}
	return string(s.buf), nil
}

func isPlainValue(raw string) bool {
	const special = 1<<'<' | 1<<'&' | 1<<'\t' | 1<<'\n'
	for i := range len(raw) {
		if uint64(special)>>raw[i]&1 != 0 {
			return false
		}
	}
	return true
}

// text reads character data, references and CDATA sections as one value.
func (s *scanner) text() (string, *syntaxError) {
	s.buf = s.buf[:0]
	for markup := -1; ; {
		if markup < s.pos {
			markup = s.find("<")
		}
		plain, err := s.charData(markup)
		if err != nil {
			return "", err
		}
		last := s.peek(0) != '&' && !s.at(cdataStart)
		if last && (s.skimming || len(s.buf) == 0) {
			return plain, nil
		}
		s.keep(plain)
		switch {
		case last:
			return string(s.buf), nil
		case s.peek(0) == '&':
			err = s.reference()
		default:
			err = s.cdata()
		}
		if err != nil {
			return "", err
		}
	}
}

func (s *scanner) keep(text string) {
	if s.skimming {
		s.buf = s.buf[:0]
	} else {
		s.buf = append(s.buf, text...)
	}
}

// lookAhead brings nextReference and nextCDATAEnd up to date.
func (s *scanner) lookAhead() {
	if s.nextReference <= s.pos {
		s.nextReference = s.find("&")
	}
	if s.nextCDATAEnd <= s.pos {
		s.nextCDATAEnd = s.find(cdataEnd)
	}
}

// charData reads up to the next reference, or else to the offset of markup.
func (s *scanner) charData(markup int) (string, *syntaxError) {
	s.lookAhead()
	start := s.pos
	s.pos = min(markup, s.nextReference)
	if s.nextCDATAEnd < s.pos {
		return "", errorAt(s.nextCDATAEnd, `"]]>" in text must be written ]]&gt;`)
	}
	return s.src[start:s.pos], nil
}

func (s *scanner) cdata() *syntaxError {
	start := s.pos
	s.pos += len(cdataStart)
	text, closed := s.until(cdataEnd)
	if !closed {
		return errorAt(start, "the CDATA section is not closed")
	}
	s.keep(text)
	return nil
}

// reference reads a reference (XML 1.0 §4.1) and appends its character to buf.
func (s *scanner) reference() *syntaxError {
	if s.peek(1) == '#' {
		return s.characterReference()
	}
	start := s.pos
	s.pos = ncNameEnd(s.src, start+1)
	name := s.src[start+1 : s.pos]
	if name == "" || !s.accept(';') {
		return errorAt(start, `"&" that starts no reference must be written &amp;`)
	}
	switch name {
	case "lt":
		s.buf = append(s.buf, '<')
	case "gt":
		s.buf = append(s.buf, '>')
	case "amp":
		s.buf = append(s.buf, '&')
	case "apos":
		s.buf = append(s.buf, '\'')
	case "quot":
		s.buf = append(s.buf, '"')
	default:
		return errorAt(start, "entity &%.80s; is not supported: only lt, gt, amp, apos and quot are", name)
	}
	return nil
}

func (s *scanner) characterReference() *syntaxError {
	start, base := s.pos, 10
	if s.pos += len("&#"); s.accept('x') {
		base = 16
	}
	digits, closed := s.until(";")
	code, err := strconv.ParseUint(digits, base, 31)
	if !closed || err != nil {
		return errorAt(start, "the character reference is malformed")
	}
	if !IsChar(rune(code)) {
		return errorAt(start, "character %U is not allowed in XML", code)
	}
	s.buf = utf8.AppendRune(s.buf, rune(code))
	return nil
}

func (s *scanner) comment() (string, *syntaxError) {
	start := s.pos
	s.pos += len("<!--")
	text, closed := s.until("--")
	if !closed {
		return "", errorAt(start, "the comment is not closed")
	}
	if !s.accept('>') {
		return "", errorAt(s.pos-2, `"--" is not allowed in a comment`)
	}
	return text, nil
}

func (s *scanner) instruction() (target, data string, err *syntaxError) {
	start := s.pos
	s.pos = ncNameEnd(s.src, start+len("<?"))
	target = s.src[start+len("<?") : s.pos]
	switch {
	case target == "":
		return "", "", s.expected("the target of a processing instruction")
	case strings.EqualFold(target, "xml"):
		return "", "", errorAt(start, "an XML declaration must be in lower case and at the very start")
	case !s.space() && !s.at("?>"):
		return "", "", s.expected(`white space or "?>"`)
	}
	data, closed := s.until("?>")
	if !closed {
		return "", "", errorAt(start, "the processing instruction is not closed")
	}
	return target, data, nil
}
