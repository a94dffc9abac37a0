package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/xml/tree"
)

// maxValues limits the values in one object, at any depth, each of which costs
// far more memory than its text.
const maxValues = 100_000

// ParseData reads a JSON object of fields, or nothing at all. A member may be an
// object or an array, and its name a dotted path. An error has a position in the
// named source.
func ParseData(name string, data []byte) (flow.Record, error) {
	return parseData(name, data, config.MaxDepth)
}

func parseData(name string, data []byte, maxDepth int) (flow.Record, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return flow.Record{}, fmt.Errorf("%s: %w", name, err)
	}
	var top flow.Builder
	p := parser{Decoder: json.NewDecoder(bytes.NewReader(data)), maxDepth: maxDepth}
	p.UseNumber()
	if _, valid, err := transform.Bytes(encoding.UTF8Validator, data); err != nil {
		return flow.Record{}, errorAt(name, data[:valid], errors.New("JSON must be in UTF-8"))
	}
	if err := p.document(&top); err != nil {
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return flow.Record{}, errorAt(name, data, errors.New("the JSON ends too soon"))
		}
		return flow.Record{}, errorAt(name, data[:p.InputOffset()], err)
	}
	record, err := top.Record()
	if err != nil {
		return record, fmt.Errorf("%s: %w", name, err)
	}
	return record, nil
}

// errorAt places an error at the end of what was read before it.
func errorAt(name string, before []byte, err error) error {
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	at := tree.Position{File: name, Line: 1 + bytes.Count(before, []byte{'\n'}), Column: 1 + utf8.RuneCount(line)}
	return &tree.Error{Position: at, Message: err.Error()}
}

type parser struct {
	*json.Decoder
	values, depth, maxDepth int
}

func (p *parser) document(top *flow.Builder) error {
	switch first, err := p.Token(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case first == json.Delim('{'):
		if err := p.members(top, false); err != nil {
			return err
		}
	case first != nil:
		return errors.New(`the data must be a JSON object of fields, such as {"amount": 5}`)
	}
	if _, err := p.Token(); !errors.Is(err, io.EOF) {
		return errors.New("something follows the JSON object")
	}
	return nil
}

// members reads the rest of an object or array.
func (p *parser) members(b *flow.Builder, array bool) error {
	defer func() { p.depth-- }()
	if p.depth++; p.depth > p.maxDepth {
		return fmt.Errorf("the data nest deeper than the limit of %d (limits.message_depth)", p.maxDepth)
	}
	for i := 0; p.More(); i++ {
		name := strconv.Itoa(i)
		if !array {
			key, err := p.Token()
			if err != nil {
				return err
			}
			name, _ = key.(string)
		}
		if p.values += 1 + strings.Count(name, "."); p.values > maxValues {
			return fmt.Errorf("the data have more values than the limit of %d", maxValues)
		}
		place, err := b.At(name)
		if err != nil {
			return err
		}
		if err := p.value(place); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

func (p *parser) value(b *flow.Builder) error {
	token, err := p.Token()
	if err != nil {
		return err
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			b.SetList()
		}
		return p.members(b, token == '[')
	case json.Number:
		b.SetText(decimal(token))
	case string:
		b.SetText(token)
	case bool:
		b.SetText(strconv.FormatBool(token))
	default:
		b.SetText("")
	}
	return nil
}

// decimal returns a number as it was written, but without an exponent, which
// XPath 1.0 cannot read.
func decimal(n json.Number) string {
	if f, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), "eE") {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return n.String()
}
