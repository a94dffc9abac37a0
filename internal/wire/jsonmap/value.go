package jsonmap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Kind is a type of JSON.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "an array", "an object"}[k]
}

// Value is JSON that has been read. Members keep their order, and numbers their
// text.
type Value struct {
	Kind Kind
	// Key is the name of a member of an object.
	Key   string
	Text  string
	Items []*Value
}

// Member returns the member of an object that has the key, or nil.
func (v *Value) Member(key string) *Value {
	for _, m := range v.Items {
		if v.Kind == Object && m.Key == key {
			return m
		}
	}
	return nil
}

func (v *Value) describe() string {
	switch v.Kind {
	case String:
		return "the string " + datatype.Quote(v.Text)
	case Bool, Number:
		return fmt.Sprintf("%.40s", v.Text)
	}
	return v.Kind.String()
}

// Parse reads one JSON value; nothing at all is an empty object. An error is a
// [*tree.Error] in the named source.
func Parse(name string, data []byte, maxDepth int) (*Value, error) {
	v := &Value{Kind: Object}
	err := Scan(name, data, func(d *json.Decoder) (err error) {
		v, err = (&parser{Decoder: d, maxDepth: maxDepth}).value(1)
		return err
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Scan has read take the one value of a JSON text, unless that is blank. The text is
// UTF-8, or UTF-16 with a byte order mark, and its numbers come as [json.Number].
// An error is a [*tree.Error] in the named source, at the place where read stopped.
func Scan(name string, data []byte, read func(*json.Decoder) error) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return errorAt(name, nil, err)
	}
	if _, valid, err := transform.Bytes(encoding.UTF8Validator, data); err != nil {
		return errorAt(name, data[:valid], errors.New("JSON must be in UTF-8"))
	}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return errorAt(name, data[:i], errors.New("the JSON is not text, or is UTF-16 with no byte order mark; save it as UTF-8"))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	switch err, end := read(d), d.InputOffset(); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(name, data, errors.New("the JSON ends too soon"))
	case err != nil:
		return errorAt(name, data[:end], err)
	case len(bytes.TrimSpace(data[end:])) > 0:
		return errorAt(name, data[:end], errors.New("something follows the JSON"))
	}
	return nil
}

// errorAt places an error at the end of what was read before it.
func errorAt(name string, before []byte, err error) error {
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	at := tree.Position{File: name, Line: 1 + bytes.Count(before, []byte{'\n'}), Column: 1 + utf8.RuneCount(line)}
	return &tree.Error{Position: at, Message: err.Error()}
}

type parser struct {
	*json.Decoder
	values, maxDepth int
}

func (p *parser) value(depth int) (*Value, error) {
	if p.values++; p.values > config.MaxJSONValues {
		return nil, fmt.Errorf("the JSON has more values than the limit of %d", config.MaxJSONValues)
	}
	token, err := p.Token()
	switch token := token.(type) {
	case json.Delim:
		return p.collection(token == '{', depth)
	case json.Number:
		return &Value{Kind: Number, Text: string(token)}, nil
	case string:
		return &Value{Kind: String, Text: token}, nil
	case bool:
		return &Value{Kind: Bool, Text: strconv.FormatBool(token)}, nil
	}
	return &Value{}, err
}

// collection reads the rest of an object or array.
func (p *parser) collection(object bool, depth int) (*Value, error) {
	if depth > p.maxDepth {
		return nil, fmt.Errorf("the JSON is nested deeper than the limit of %d", p.maxDepth)
	}
	v := &Value{Kind: Array}
	for p.More() {
		var key json.Token
		var err error
		if object {
			if key, err = p.Token(); err != nil {
				return nil, err
			}
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		item.Key, _ = key.(string)
		v.Items = append(v.Items, item)
	}
	if object {
		v.Kind = Object
	}
	_, err := p.Token()
	return v, err
}
