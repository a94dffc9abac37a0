package config

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"reflect"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on the configuration file, and on the files that it names.
const (
	maxFileSize   = 1 << 20
	maxFileDepth  = 64
	maxFileValues = 200_000
	maxBlockKeys  = 2000
	maxKeySize    = 1024
)

// Load reads a configuration file, with the secrets that it names. If the file
// can be read but is wrong, the error is an [Errors].
func Load(file string) (*Config, error) {
	text, err := ReadText(file)
	if err != nil {
		return nil, err
	}
	return Parse(file, text)
}

// Parse is [Load] for UTF-8 text that is at hand.
func Parse(file string, text []byte) (*Config, error) {
	if err := checkUTF8(file, text); err != nil {
		return nil, Errors{err}
	}
	root, errs := parseYAML(file, string(text))
	if errs != nil {
		return nil, errs
	}
	c := &Config{root: root}
	var d decoder
	d.value(root, field{}, "the configuration", literal, reflect.ValueOf(c).Elem())
	if d.errs != nil {
		return nil, d.errs
	}
	return c, nil
}

// ReadText returns a small file without its byte order mark, as UTF-8 if that
// says UTF-16.
func ReadText(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return decodeText(name, f)
}

func decodeText(name string, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxFileSize+1))
	if err == nil && len(text) > maxFileSize {
		err = fmt.Errorf("%s is larger than the limit of %v", name, Size(maxFileSize))
	}
	return text, err
}

func checkUTF8(file string, text []byte) *Error {
	i := bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	if i < 0 {
		return nil
	}
	lineStart := bytes.LastIndexByte(text[:i], '\n') + 1
	return &Error{
		File: file, Line: 1 + bytes.Count(text[:i], []byte("\n")), Column: 1 + utf8.RuneCount(text[lineStart:i]),
		Message: "the file's encoding is not UTF-8; save it as that",
	}
}

// Read is [Load] for a file that is open.
func Read(file string, r io.Reader) (*Config, error) {
	text, err := decodeText(file, r)
	if err != nil {
		return nil, err
	}
	return Parse(file, text)
}
