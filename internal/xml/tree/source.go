package tree

import (
	"bytes"
	"math/bits"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// toUTF8 returns data in UTF-8, with no byte order mark and with line ends
// normalised (XML 1.0 §2.11).
func toUTF8(data []byte, charset string) (string, *syntaxError) {
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		data, charset = data[3:], ""
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		data, charset = data[2:], "utf-16le"
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		data, charset = data[2:], "utf-16be"
	case charset == "":
		charset = declaredEncoding(data)
		if strings.HasPrefix(strings.ToUpper(charset), "UTF-16") {
			return "", errorAt(0, "the document declares %s but is not in that encoding", charset)
		}
	}
	if charset != "" && !strings.EqualFold(charset, "utf-8") {
		encoding, err := htmlindex.Get(charset)
		if err != nil {
			return "", errorAt(0, "encoding %.40q is not supported", charset)
		}
		// The decoder of UTF-8 would hide the errors that checkChars reports.
		if encoding != unicode.UTF8 {
			if data, err = encoding.NewDecoder().Bytes(data); err != nil {
				return "", errorAt(0, "the document is not valid %s: %v", charset, err)
			}
		}
	}
	text := string(data)
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text, nil
}

// declaredEncoding returns the encoding that the XML declaration names, if any.
func declaredEncoding(data []byte) string {
	if !bytes.HasPrefix(data, []byte("<?xml")) {
		return ""
	}
	s := scanner{src: string(data[:bytes.IndexByte(data, '>')+1])}
	encoding, _ := s.xmlDeclaration() // the parser meets any error again
	return encoding
}

// checkChars checks that s is UTF-8 and holds only characters that XML allows,
// so that the rest of the parser need not.
func checkChars(s string) *syntaxError {
	for i := printableEnd(s, 0); i < len(s); i = printableEnd(s, i) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 {
			return errorAt(i, "byte 0x%02X is not valid UTF-8 (is the encoding declared?)", s[i])
		}
		if r == 0 && i < 2 {
			return errorAt(i, "the document is not text, or is UTF-16 with no byte order mark; save it as UTF-8")
		}
		if !IsChar(r) {
			return errorAt(i, "character %U is not allowed in XML", r)
		}
		i += size
	}
	return nil
}

// printableEnd returns the end of the run of bytes from 0x20 to 0x7F that
// starts at s[i]. It reads eight at a time.
func printableEnd(s string, i int) int {
	const ones = 0x0101010101010101
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if others := (word | (word - ' '*ones)) & (0x80 * ones); others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	for i < len(s) && ' ' <= s[i] && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}
