package tree

import "strings"

// xmlDeclaration reads the XML declaration (XML 1.0 §2.8), if there is one,
// and returns the encoding that it names.
func (s *scanner) xmlDeclaration() (encoding string, err *syntaxError) {
	if !s.at("<?xml") || !isSpace(s.peek(len("<?xml"))) {
		return "", nil
	}
	s.pos += len("<?xml")
	version, err := s.pseudoAttr("version", isVersion)
	if err != nil {
		return "", err
	}
	if version == "" {
		s.space()
		return "", s.expected("the version in the XML declaration")
	}
	if encoding, err = s.pseudoAttr("encoding", isEncodingName); err != nil {
		return "", err
	}
	if _, err := s.pseudoAttr("standalone", func(v string) bool { return v == "yes" || v == "no" }); err != nil {
		return "", err
	}
	if s.space(); !s.at("?>") {
		return "", s.expected(`"?>" to end the XML declaration`)
	}
	s.pos += len("?>")
	return encoding, nil
}

// pseudoAttr reads a part of the XML declaration, if that part comes next.
func (s *scanner) pseudoAttr(name string, valid func(string) bool) (string, *syntaxError) {
	start := spaceEnd(s.src, s.pos)
	if start == s.pos || !strings.HasPrefix(s.src[start:], name) {
		return "", nil
	}
	s.pos = start + len(name)
	if err := s.equals(); err != nil {
		return "", err
	}
	value, err := s.literal()
	if err == nil && !valid(value) {
		err = errorAt(start, "%s cannot be %.40q in an XML declaration", name, value)
	}
	return value, err
}

func isVersion(s string) bool {
	minor, ok := strings.CutPrefix(s, "1.")
	return ok && minor != "" && strings.Trim(minor, "0123456789") == ""
}

func isEncodingName(s string) bool {
	return IsNCName(s) && s[0] != '_' && printableEnd(s, 0) == len(s)
}
